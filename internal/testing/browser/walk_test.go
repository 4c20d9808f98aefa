package browser

import (
	_ "embed"
	"flag"
	"path/filepath"
	"slices"
	"testing"
)

var (
	//go:embed testdata/walk.js
	walkScript string

	walkSeed  = flag.Int("seed", 1, "the seed of the walk")
	walkSteps = flag.Int("steps", 120, "the length of the walk through each page, at each width")
	walkPages = flag.String("pages", "", "a glob of further pages to walk through")
)

// testWalk uses every kind of control, in a seeded order. Like every test here, it fails on a console message.
func testWalk(browser engine, t *testing.T) {
	if !thorough {
		t.Skip("set THOROUGH=1")
	}
	pages := [][2]string{
		{"sample", writePage(t, Sample())},
		{"long lists", writePage(t, sampleOf(ranged("long", 32)))},
		{"pull request", audit(t, 1, "check", proposed, "--bundles", bundles, "--baseline", demo)},
		{"cluster", audit(t, 1, "cluster", demo, "--from", dump, "--to-openshift", "4.19")},
		{"releases", audit(t, 1, "check", demo, "--openshift", "4.17-4.19")},
	}
	further, err := filepath.Glob(*walkPages)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range further {
		pages = append(pages, [2]string{filepath.Base(path), path})
	}
	var used []string
	for _, page := range pages {
		t.Run(page[0], func(t *testing.T) {
			b := openFile(browser, t, page[1], "")
			for _, width := range []int{1400, 380} {
				b.goTo("#")
				b.resize(width, 800)
				walk := evaluate[struct {
					Fault string
					Used  []string
				}](b, "(%s)(%d, %d)", walkScript, *walkSeed+width, *walkSteps)
				if walk.Fault != "" {
					t.Errorf("at a width of %d, %s", width, walk.Fault)
				}
				used = append(used, walk.Used...)
			}
		})
	}
	for _, kind := range []string{
		"view-matrix", "view-graph", "view-upgrades", "view-findings", "screen-route", "screen-upgrades",
		"pick-olm", "pick-openshift", "pick-verdict", "pick-via", "pick-impact", "pick-change", "search-q", "search-runs",
		"a.operator", "a.cell", "a.arc", "a.hop", "a.cause", "a.rule", "a.total", "a.channel", "a.resets", "summary.finding", "summary.way", "button.more",
	} {
		if !slices.Contains(used, kind) {
			t.Errorf("no walk used %s", kind)
		}
	}
}
