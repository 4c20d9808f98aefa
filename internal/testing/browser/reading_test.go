package browser

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ranged is a chain in which every bundle also skips all before it. Its last bundle breaks something.
func ranged(name string, bundles int) result.Package {
	p := Chain(name, bundles)
	p.Findings = widgetFindings()[:1]
	step := p.Edges[0]
	p.Edges = nil
	for to, target := range p.Bundles {
		for from, source := range p.Bundles[:to] {
			edge := step
			edge.From, edge.To = source.Name, target.Name
			if from < to-1 {
				edge.Via = []string{"skipRange"}
			}
			if to == bundles-1 {
				edge.Verdict, edge.Gates.Preflight, edge.Findings = rejected, rejected, []string{"enum"}
				p.Channels[0].Entries[from].Next = target.Name
			}
			p.Edges = append(p.Edges, edge)
		}
	}
	return p
}

// manyFindings gives the broken edge enough findings for a search box.
func manyFindings() result.Package {
	p := widgets()
	p.Edges[3].Findings = nil
	p.Findings[5].Hazard = true
	for _, finding := range p.Findings {
		p.Edges[3].Findings = append(p.Edges[3].Findings, finding.ID)
	}
	return p
}

func testSearchBesideGraph(browser engine, t *testing.T) {
	b := openTab(browser, t, sampleOf(manyFindings()), brokenEdge+"&view=graph")
	b.click("#search-only")
	b.press("shrink")
	b.wantText("#panel .heading", "Findings 1 of 6")

	// To take the filter off changes which channel is the usual one, and so the links of the picture.
	p := sharedBreak()
	p.Channels = append(p.Channels, result.Channel{Name: "next", Entries: p.Channels[0].Entries})
	p.Edges[0].Verdict, p.Edges[0].Gates, p.Edges[0].Findings = accepted, gates(accepted, accepted, accepted), nil
	p.Edges[1].Channels, p.Edges[2].Channels = []string{"next"}, []string{"next"}
	b = openTab(browser, t, sampleOf(p), "#package=shared&view=graph&verdict=rejected")
	b.click(".graph .hop[data-hop]:has(.rejected)")
	b.pick("verdict", "")
	b.wantText(".channel[aria-current]", "next")
	b.wantCount(".arcs .arc.selected", 1)
}

func testGravestFirst(browser engine, t *testing.T) {
	p := Chain("mixed", 2)
	edge := &p.Edges[0]
	edge.Verdict, edge.Gates.Preflight = rejected, rejected
	for i := range 7 {
		f := result.Finding{Rule: "map-type-changed", Message: "map type removed", Impact: result.Harmless, Hazard: true}
		if i >= 4 {
			f = result.Finding{Rule: "type-changed", Message: "type changed", Impact: result.Breaking}
		}
		f.ID, f.Path, f.Gates.Preflight = fmt.Sprint(i), fmt.Sprint(".spec.field", i), rejected
		p.Findings, edge.Findings = append(p.Findings, f), append(edge.Findings, f.ID)
	}
	b := openTab(browser, t, sampleOf(p), "#package=mixed&from=mixed.v1.0.0&to=mixed.v1.1.0")
	b.wantCount("#panel .findings > .finding", 2)
	b.wantText("#panel .findings > .finding:first-child[open]", ".spec.field4 type changed and 2 more places", ".spec.field5", ".spec.field6")
}

func testStandingHazard(browser engine, t *testing.T) {
	p := Chain("standing", 4)
	p.Findings = []result.Finding{{ID: "old", Rule: "served-versions-disagree", Message: "two versions disagree", Hazard: true}}
	for i := range p.Edges {
		p.Edges[i].Findings, p.Edges[i].Standing = []string{"old"}, []string{"old"}
	}
	b := openTab(browser, t, sampleOf(p), "#package=standing&from=standing.v1.0.0&to=standing.v1.1.0")
	b.wantCount("#panel .findings, .cell.hazard", 0)
	b.wantText("#panel .listing", "Standing hazards 1")
	b.click("#close")
	b.wantText("#causes", "Causes 1", "two versions disagree already true of the source · 3 upgrades")
}

func testOwnBlockers(browser engine, t *testing.T) {
	p := ranged("ranged", 5)
	for bundle, source := range []int{1, 1, 2, 3} {
		p.Stranded = append(p.Stranded, result.Stranded{
			Channel: "stable", Bundle: p.Bundles[bundle].Name, BlockedBy: result.Hop{From: p.Bundles[source].Name, To: p.Bundles[4].Name},
		})
	}
	b := openTab(browser, t, sampleOf(p), "#package=ranged")
	b.wantText("#stranded", "4 bundles, 1.0.0 to 1.3.0 cannot get into 1.4.0")
	b.click("#stranded summary")
	b.waitFor(`document.querySelector('#stranded .body')`)
	b.wantText("#stranded", "1.3.0 blocked by × 1.3.0 → 1.4.0 1.2.0 blocked by × 1.2.0 → 1.4.0 1.0.0, 1.1.0 blocked by × 1.1.0 → 1.4.0")
}

// testAllFollowsSwitch compares each screen with that of an audit for the other OLM.
func testAllFollowsSwitch(browser engine, t *testing.T) {
	screens := []string{
		"", "package=widgets", "package=widgets&channel=fast&view=graph", "package=widgets&channel=*&view=upgrades",
		"package=widgets&view=findings", "package=widgets&view=route&runs=1.0.0", "package=widgets&view=route&runs=1.3.1&channel=fast",
	}
	const parts = ".totals, #packages, #causes, .channels, .columns.package, #routes"
	read := func(audited string) map[string]string {
		b, seen := openFile(browser, t, audit(t, 1, "check", demo, "--olm", audited), ""), map[string]string{}
		for _, olm := range []string{"v1", "v0"} {
			for _, screen := range screens {
				b.goTo("#olm=" + olm + "&" + screen)
				seen[olm+" "+screen] = b.text(parts)
			}
		}
		return seen
	}
	v1, v0 := read("v1"), read("v0")
	for screen, text := range v1 {
		if text != v0[screen] {
			t.Errorf("at %q, the audit for OLM v1 shows\n%s\nand that for OLM v0\n%s", screen, text, v0[screen])
		}
	}
	if fast := screens[2]; !strings.Contains(v0["v1 "+fast], "blocked by ≈ 1.3.1 → 1.4.0") || strings.Contains(v1["v0 "+fast], "stranded") {
		t.Errorf("1.3.1 is not stranded under OLM v1 alone:\n%s\n%s", v0["v1 "+fast], v1["v0 "+fast])
	}
}

func testCausesWithinReach(browser engine, t *testing.T) {
	r := Sample()
	for i := range 200 {
		r.Packages = append(r.Packages, Chain(fmt.Sprint("quiet-", i), 2))
	}
	r.Packages, r.Baseline, r.Settings.Candidates = append(r.Packages, ranged("ranged", 20)), nil, nil
	for _, fragment := range []string{"", "#package=ranged&view=upgrades"} {
		b := openTab(browser, t, Totalled(r), fragment)
		for tabs := 0; b.count("#causes :focus") == 0; tabs++ {
			if tabs == 20 {
				t.Fatalf("at %q, the causes are over 20 tabs away", fragment)
			}
			b.press(kb.Tab)
		}
		b.resize(380, 800)
		if down := evaluate[float64](b, `document.getElementById('causes').getBoundingClientRect().top + scrollY`); down > 1200 {
			t.Errorf("at %q, the causes are %.0f px down on a phone", fragment, down)
		}
	}
	b := openTab(browser, t, Sample(), "")
	b.resize(380, 800)
	b.wantText("#packages th", "New")
}

func testFocusStays(browser engine, t *testing.T) {
	b := openTab(browser, t, sampleOf(ranged("ranged", 3)), "")
	b.focus(".rule")
	b.press(kb.Enter)
	b.wantCount(".rule[aria-current]:focus", 1)
	b.focus("#clear")
	b.press(kb.Enter, kb.Tab)
	b.wantCount("#pick-verdict:focus", 1)

	b = openTab(browser, t, sampleOf(Chain("long", 40)), "#package=long")
	b.focus("#older")
	b.press(kb.Enter)
	b.wantCount("#older[aria-disabled]:focus", 1)
	b.press(kb.Tab)
	b.wantCount("#newer:focus", 1)
}

func testLinkFarDown(browser engine, t *testing.T) {
	const list, edge = "#package=long&view=upgrades", "&from=long.v1.3.0&to=long.v1.4.0"
	r := sampleOf(Chain("long", 250))
	for _, start := range []string{list + edge, list} {
		b := openTab(browser, t, r, start)
		b.goTo(list + edge)
		if !evaluate[bool](b, `((box) => box?.top >= 0 && box.bottom < innerHeight + 1)(document.querySelector('.upgrades .selected')?.getBoundingClientRect())`) {
			t.Error("the upgrade's row is out of sight")
		}
	}
}

func testBack(browser engine, t *testing.T) {
	r := sampleOf(Chain("long", 150))
	b := openTab(browser, t, r, "#package=long&view=upgrades")
	b.click(".card .more")
	b.click(".upgrades tbody tr:nth-child(140) a")
	before := evaluate[float64](b, "scrollY")
	b.click("#panel .facts a")
	b.wantCount(".way", 1)
	evaluate[struct{}](b, "history.back()")
	b.waitFor("document.querySelector('.upgrades')")
	b.wantCount(".upgrades tbody tr", 149)
	if after := evaluate[float64](b, "scrollY"); after != before || before == 0 {
		t.Errorf("the page was %.0f px down, and is now %.0f px down", before, after)
	}
}

func testResizing(browser engine, t *testing.T) {
	b := openTab(browser, t, sampleOf(Chain("long", 40)), "#package=long")
	b.unfold()
	b.click(".listing .more")
	b.wantText(".navigator", "Targets 12 to 39")
	b.resize(380, 800)
	b.waitFor(`!document.querySelector('.navigator').innerText.includes('Targets 12 to')`)
	b.wantCount(".listing[open] li", 24)
}

func testClearFilters(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "#verdict=rejected")
	b.click("#search-q")
	b.press("wid")
	b.click("#clear")
	b.wantCount("#packages tbody tr", 3)
}

func testCutShort(browser engine, t *testing.T) {
	path := writePage(t, Sample())
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, kept := range []int{strings.Index(string(page), `id="data-1"`), len(page) - 200} {
		if err := os.WriteFile(path, page[:kept], 0o600); err != nil {
			t.Fatal(err)
		}
		b := loadFile(browser, t, path, "")
		b.wantText("body", "the file is cut short")
	}
}

func testEntryInManyChannels(browser engine, t *testing.T) {
	p := Chain("many", 2)
	for i := range 30 {
		entries := slices.Clone(p.Channels[0].Entries)
		entries[1].File, entries[1].Line = "catalog.yaml", 100+i
		p.Channels = append(p.Channels, result.Channel{Name: fmt.Sprint("release-", i), Entries: entries})
		p.Edges[0].Channels = append(p.Edges[0].Channels, fmt.Sprint("release-", i))
	}
	b := openTab(browser, t, sampleOf(p), "#package=many&channel=release-7&from=many.v1.0.0&to=many.v1.1.0")
	b.wantText("#panel .facts", "Entry catalog.yaml:107 Route")
}
