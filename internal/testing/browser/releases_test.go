package browser

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/cli"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func testReleases(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", demo, "--openshift", "4.17-4.19"), "")
	b.wantText(".totals", "Rejected 3")
	b.wantCount("#packages tbody tr", 1)
	b.wantText("#releases", "4.17", "4.18-4.19")
	b.click("#releases tbody a")
	b.wantText(".totals", "Rejected 1")
	b.wantCount("#packages tbody tr", 1)

	// Each standing opens the upgrade on its releases, and a phone hides none.
	b.click("#packages tbody a")
	b.wantText(".by-release", "Worst of allfails 3 rejected 4.17fails 1 rejected 4.18-4.19fails 3 rejected")
	b.resize(380, 800)
	b.wantText("#releases", "1.3.1 → 1.4.0 ✓ 4.17 Accepted ≈ 4.18-4.19 Rejected, but harmless description-edited")
	if evaluate[bool](b, `[...document.querySelectorAll('#releases a')].some((a) => a.getBoundingClientRect().right > innerWidth)`) {
		t.Error("a release is out of sight")
	}
	b.resize(1400, 800)
	b.click("#releases .standings a:last-child")
	b.wantText("#panel", "under both OLMs on OpenShift 4.18-4.19", "Rejected, but harmless")
	b.wantText(".by-release [aria-current]", "4.17") // The panel leaves the switch alone.

	b.goTo("#package=widgets&channel=fast")
	b.wantText(".side", "under OLM v1 on 4.18-4.19")
	b.pick("olm", "v0")
	b.wantText(".totals", "Rejected 1")
	b.wantText(".callout", "The outcome is that of both OLMs")
}

// onReleases is a report with one entry of a package for each of 4.17, 4.18 and 4.19, which a function may edit.
func onReleases(edit func(p []result.Package)) *result.Report {
	r := sampleOf(Chain("gadgets", 3))
	r.Baseline, r.Packages, r.Waivers = nil, nil, nil
	r.Settings = result.Settings{OLM: result.Both, FailOn: result.FailOnLikely, OpenShift: []string{"4.17", "4.18", "4.19"}}
	for _, name := range r.Settings.OpenShift {
		p := Chain("gadgets", 3)
		p.OpenShift, p.Findings = []string{name}, widgetFindings()[:2]
		r.Packages = append(r.Packages, p)
	}
	r.Packages[0].OLM = result.V0
	edit(r.Packages)
	return r
}

func testReleaseWithoutBundles(browser engine, t *testing.T) {
	b := openTab(browser, t, onReleases(func(p []result.Package) { p[1] = result.Package{Name: "gadgets", OpenShift: p[1].OpenShift} }), "#package=gadgets&openshift=4.18")
	b.wantText(".title", "0 upgrades · 0 bundles")
	b.goTo("#package=gadgets&view=route&runs=1.0.0")
	b.wantText(".way h2", "Under classic OLM on OpenShift 4.17, 4.19")
}

func testReleaseWithoutV1(browser engine, t *testing.T) {
	b := openTab(browser, t, onReleases(func([]result.Package) {}), "#package=gadgets&olm=v1&openshift=4.17")
	b.wantText("main", "OpenShift 4.17 has no OLM v1, so nothing is shown for it.")
	b.wantCount(".totals", 0)
	b.click(".callout a")
	b.wantText(".totals", "Accepted 2")
}

// The first upgrade is rejected on 4.18, and the second on 4.19. On 4.17 the second is likely to fail, and the finding that rejects it on 4.19 is a note.
func testEachReleaseHasItsOwnCauses(browser engine, t *testing.T) {
	b := openTab(browser, t, onReleases(func(p []result.Package) {
		likely := &p[0].Edges[1]
		likely.Verdict, likely.Gates, likely.Likely, likely.Fails = conditional, gates(rejected, accepted, conditional), true, true
		likely.Findings, likely.Overrides = []string{"enum", "pattern"}, []result.Override{{Finding: "enum", Gates: gates("", "", conditional), Likely: "all fail"}}
		for i, on := range []*result.Package{&p[1], &p[2]} {
			e := &on.Edges[i]
			e.Verdict, e.Gates.Preflight, e.Findings = rejected, rejected, []string{"pattern"}
			on.Stranded = []result.Stranded{{Channel: "stable", Bundle: "gadgets.v1.0.0", BlockedBy: e.Hop(), OLM: result.V1}}
		}
		p[1].Edges[0].Findings = []string{"enum"}
	}), "#package=gadgets")
	b.wantText(".by-release", "4.17fails 0 rejected, 1 likely to fail")
	b.wantText("#stranded", "× 1.0.0 → 1.1.0 under OLM v1 on 4.18", "× 1.1.0 → 1.2.0 under OLM v1 on 4.19")
	b.wantText("#causes", "the pattern was removed")
	b.click(".matrix .cell.conditional")
	b.wantText("#panel .findings", "the pattern was removed", "stops it on 4.19")
	b.wantNoText("body", "Notes")
}

func testTeamPage(browser engine, t *testing.T) {
	saved, site := filepath.Join(t.TempDir(), "report.json"), t.TempDir()
	audit(t, 1, "check", demo, "-o", "json="+saved)
	if code := cli.Run(t.Context(), []string{"render", saved, "--split", site}, nil, io.Discard, io.Discard); code != 1 {
		t.Fatalf("render --split exits with %d", code)
	}
	b := openFile(browser, t, filepath.Join(site, "widgets.html"), "")
	b.wantText("h1", "widgets")
	b.wantText(".outcome", "The audit fails")
	b.wantCount(".matrix", 1)
	b.click("#screen-route")
	b.click("#search-runs")
	b.press("1")
	b.wantCount("#crumbs a[href='index.html']", 1)
}
