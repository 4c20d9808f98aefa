package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const brokenEdge = "#package=widgets&from=widgets.v1.2.0&to=widgets.v2.0.0"

const (
	demo     = "../../../testdata/catalogs/demo"
	dump     = "../../../testdata/cluster/demo.yaml"
	proposed = "../../../testdata/catalogs/proposed"
	bundles  = "../../../testdata/bundles"
)

func TestPageInChromium(t *testing.T) { testPage(startChromium(t), t) }

func TestPageInFirefox(t *testing.T) {
	if !thorough {
		t.Skip("set THOROUGH=1")
	}
	testPage(startFirefox(t), t)
}

func testPage(browser engine, t *testing.T) {
	for _, test := range []struct {
		name string
		run  func(engine, *testing.T)
	}{
		{"from search to finding", testSearchToFinding},
		{"hostile catalog", testHostileCatalog},
		{"a pass that loses data", testPassThatLosesData},
		{"what a change removes", testWhatAChangeRemoves},
		{"hostile text", testHostileText},
		{"policy", testPolicy},
		{"filters", testFilters},
		{"sorting", testSorting},
		{"other OLM", testOtherOLM},
		{"OpenShift releases", testReleases},
		{"a release without bundles", testReleaseWithoutBundles},
		{"a release without OLM v1", testReleaseWithoutV1},
		{"each release has its own causes", testEachReleaseHasItsOwnCauses},
		{"routes agree with path", testRoutesAgreeWithPath},
		{"route link keeps the channel", testRouteLinkKeepsChannel},
		{"a team's page", testTeamPage},
		{"back", testBack},
		{"roles", testRoles},
		{"harmless under the other OLM", testHarmlessUnderOtherOLM},
		{"outcome", testOutcome},
		{"likely", testLikely},
		{"assumed edge", testAssumedEdge},
		{"graph defects", testGraphDefects},
		{"newly detected", testNewlyDetected},
		{"package", testPackage},
		{"witness", testWitness},
		{"keyboard", testKeyboard},
		{"long channel", testLongChannel},
		{"crowded graph", testCrowdedGraph},
		{"many channels", testManyChannels},
		{"causes", testCauses},
		{"finding search", testFindingSearch},
		{"comparison", testComparison},
		{"pair", testPair},
		{"narrow", testNarrow},
		{"stale links", testStaleLinks},
		{"route", testRoute},
		{"route past several blockers", testRouteBlockers},
		{"route by release", testRouteByRelease},
		{"route of a candidate", testRouteOfCandidate},
		{"hypothetical route", testHypotheticalRoute},
		{"standing hazard", testStandingHazard},
		{"pull request", testPullRequest},
		{"news outside the default channel", testNewsInAnotherChannel},
		{"inherited causes", testInherited},
		{"two failing releases", testTwoFailingReleases},
		{"an edit", testEdit},
		{"unchanged baseline", testUnchangedBaseline},
		{"search beside the graph", testSearchBesideGraph},
		{"gravest cause first", testGravestFirst},
		{"each under its own blocker", testOwnBlockers},
		{"all follows the switch", testAllFollowsSwitch},
		{"causes within reach", testCausesWithinReach},
		{"focus stays", testFocusStays},
		{"link far down a list", testLinkFarDown},
		{"resizing", testResizing},
		{"clearing filters", testClearFilters},
		{"file cut short", testCutShort},
		{"entry in many channels", testEntryInManyChannels},
		{"cluster", testCluster},
		{"one package twice", testInstalledTwice},
		{"walk", testWalk},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(browser, t) })
	}
}

func testSearchToFinding(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.wantText(".outcome", "The audit fails: 1 upgrade fails the run, and 1 upgrade could not be checked (1 waived).")
	b.wantCount(".packages tbody tr", 3)
	b.click("#search-q")
	b.press("WID")
	b.wantCount(".packages tbody tr", 1)
	b.click(".packages tbody a")
	b.click(".matrix .cell.rejected")
	read := func() {
		b.wantText("#panel h2", "1.2.0 → 2.0.0")
		b.wantText(".gates", "The preflight × Rejected", "The API server ✓ Accepted", "Classic OLM The CRD check ! Conditional")
		b.wantText("#panel .finding", ".spec.mode", "no longer allows Slow", `Unsupported value: "Slow"`, "Fix: Keep the value.")
		b.wantText(".comparison del", "Slow")
		b.wantText("#panel", "catalog/widgets.yaml:12", "Did not have this upgrade")
		b.wantCount("#panel .finding", 2)
		b.wantCount(".cell.rejected.selected", 1)
	}
	read()
	b.reload()
	read()
	b.click("#overview")
	b.wantCount(".packages tbody tr", 1)
}

func testHostileText(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "#q=script")
	b.wantText("h1", Hostile)
	b.click(".packages tbody a")
	b.wantText("h1", Hostile)
	b.wantText(".callout", Hostile+`\u202e\u200b\u001b`)
	b.click(".matrix .cell.unknown")
	b.reload()
	b.wantText("#panel", "Could not be checked: pull failed: "+Hostile)
	b.click(".matrix .cell.accepted")
	b.wantText(".gate.idle", "The preflight × Rejected turned off", "The CRD check ? Unknown not counted")
	b.unfold()
	b.wantText("#panel .listing .message", Hostile)
	for _, view := range []string{"graph", "upgrades", "findings", "matrix"} {
		b.click("#view-" + view)
		b.unfold()
		b.wantText(".card", Hostile)
		b.wantCount("img", 0)
	}
}

// testPolicy also shows that the tab hears the browser's complaints.
func testPolicy(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	if evaluate[bool](b, `(() => { try { document.body.innerHTML = '<b>'; return true; } catch { return false; } })()`) {
		t.Error("the page let a string become markup")
	}
	if evaluate[bool](b, `Object.assign(new Image(), { src: 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>' })
		.decode().then(() => true, () => false)`) {
		t.Error("the page loaded an image")
	}
	evaluate[int](b, `setTimeout(() => { throw new Error('thrown'); })`)
	b.waitFor("true") // One more exchange lets the last events arrive.
	if heard := b.takeComplaints(); !slices.ContainsFunc(heard, func(c string) bool { return strings.Contains(c, "thrown") }) {
		t.Errorf("the exception went unheard: %q", heard)
	}
}

func testFilters(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	for filter, want := range map[string]int{
		"": 4, "verdict=rejected": 2, "verdict=unknown": 0, "via=skips": 1, "change=new": 2, "change=new&verdict=rejected": 1,
		"impact=breaking": 1, "impact=harmless": 1, "impact=hazard": 1, "impact=unproven": 0, "rule=pattern-removed": 1,
	} {
		b.goTo("#package=widgets&" + filter)
		if got := b.count(".matrix .cell"); got != want {
			t.Errorf("%q leaves %d cells, want %d", filter, got, want)
		}
	}
	b.click(".brand")
	b.click("#total-unknown")
	b.wantCount(".packages tbody tr", 1)
	b.click("#total-unknown")
	b.click(".rule")
	b.wantText("#total-rejected b", "1")
	b.wantText(".packages tbody", "widgets")
}

func testSorting(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	const first = ".packages tbody tr:first-child"
	b.wantText(first, "widgets")
	b.wantText(".packages th", "Stuck Breaks At head") // The order rests on these.
	b.click("#sort-name")
	b.wantText(first, Hostile)
	b.click("#sort-name")
	b.wantText(first, "widgets")
}

func testOtherOLM(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.wantText(".totals", "Rejected 2", "Unknown 1", "Conditional 1", "Accepted 4")
	b.pick("olm", "v0")
	// One edge has no verdict at that gate, which must not pass for accepted.
	b.wantText(".totals", "Rejected 0", "Unknown 2", "Conditional 2", "Accepted 4")
	b.wantText(".callout", "The outcome is that of OLM v1")
}

func testPackage(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "#package=widgets&view=graph")
	b.wantText(".graph li", "2.0.0headcandidate", "1.2.0stranded", "1.0.0detourdeprecated")
	b.wantCount(".graph .arc", 4)
	b.wantCount(".graph .arc.choice", 3)
	b.wantText("#news", ">=1.1.0 <2.0.0", ">=1.1.0 <1.2.0")
	b.click(".graph .arc.harmless circle")
	b.wantText("#panel", "Rejected, but harmless", "enforcement: None", "Agreed with users", "Out of support.")
	b.click(".graph .hop[href$='to=widgets.v2.0.0'][href*='from=widgets.v1.2.0']")
	b.unfold()
	b.wantText("#panel .listing", "OLM v1 cannot install this bundle")
	b.wantText("main .listing", "OLM v1 cannot install this bundle")
	b.click("#view-findings")
	b.wantCount("main .findings .finding", 5)
	b.click("#view-upgrades")
	b.wantText(".upgrades tbody tr:first-child", "1.2.0 → 2.0.0", "enum-value-removed")
	b.wantText(".upgrades .cause", "stored-version-history", "crd-removed")
}

func testWitness(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), brokenEdge)
	b.click(".witness .copy")
	b.waitFor(`document.querySelector('.witness .copy').textContent === 'Copied'`)
	copied, err := yaml.YAMLToJSON([]byte(evaluate[string](b, `navigator.clipboard.readText()`)))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(decodeExactly(t, Witness), decodeExactly(t, string(copied))); diff != "" {
		t.Errorf("the copied YAML is another object (-want +got):\n%s", diff)
	}
	b.unfold()
	b.wantText(".witness", "Given the same content as v2, the new CRD refuses that edit.", "size: 2", "size: 1")
}

func decodeExactly(t *testing.T, text string) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func testKeyboard(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.press("/")
	b.wantCount("#search-q:focus", 1)
	// Unlike a keyboard, chromedp types the character even if its key press was cancelled.
	b.press(kb.Backspace, "widg", kb.Enter)
	b.focus("#view-findings")
	b.press(kb.Tab, kb.ArrowRight, kb.ArrowUp, kb.ArrowDown, kb.Enter)
	b.wantText("#panel:focus h2", "1.1.0 → 2.0.0")
	b.press(kb.Escape)
	b.wantCount("#panel[hidden]", 1)
	b.wantCount(".cell.conditional:focus", 1)
}

func testLongChannel(browser engine, t *testing.T) {
	r := sampleOf(Chain("long", 400))
	b := openTab(browser, t, r, "#package=long")
	b.wantText(".navigator", "Targets 372 to 399 of 399")
	b.click("#older")
	b.wantText(".navigator", "Targets 344 to 371 of 399")
	b.click("#view-upgrades")
	b.wantCount(".upgrades tbody tr", 100)
	b.click(".card .more")
	b.wantCount(".upgrades tbody tr", 200)
	b = openTab(browser, t, r, "#package=long&from=long.v1.199.0&to=long.v1.200.0")
	b.wantCount(`.cell.selected[title^="1.199.0 → 1.200.0"]`, 1)
}

func testCrowdedGraph(browser engine, t *testing.T) {
	p := Chain("dense", 20)
	for to := range p.Bundles {
		for from := range max(0, to-1) {
			edge := p.Edges[0]
			edge.From, edge.To, edge.Via = p.Bundles[from].Name, p.Bundles[to].Name, []string{"skipRange"}
			if from == 0 && to >= 10 {
				edge.Verdict, edge.Gates.Preflight = rejected, rejected
			}
			p.Edges = append(p.Edges, edge)
		}
	}
	b := openTab(browser, t, sampleOf(p), "#package=dense&view=graph")
	b.wantCount(".arcs .choice", 19)
	b.wantCount(".arcs .other", 1)
	b.wantCount(`.arcs .rejected[href$="to=dense.v1.10.0"]`, 1)
	b.focus(".graph li:last-child a")
	b.wantCount(".graph .lit .arc", 19)
	b.wantCount(".graph .lit .rejected", 10)
}

func testManyChannels(browser engine, t *testing.T) {
	p := Chain("many", 3)
	for i := range 30 {
		p.Channels = append(p.Channels, result.Channel{Name: fmt.Sprint("release-", i), Entries: p.Channels[0].Entries})
	}
	p.Edges[1].Channels = []string{"release-29"}
	b := openTab(browser, t, sampleOf(p), "#package=many&from=many.v1.1.0&to=many.v1.2.0")
	b.wantCount(".cell.selected", 1)
	b.click("#close")
	b.click("#view-upgrades")
	b.wantText(".channel[aria-current]", "release-29")
	b.wantText(".channels button", "24 left")
	b.click(".channels button")
	b.wantCount(".channel", 16)
}

func testCauses(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.wantText("main", "Could not be checked 1 upgrade: c"+Hostile+" could not be read")
	b.wantText(".split", "1 rejected with a proven break 1 rejected for harmless changes only")
	b.click(".packages tbody a")
	b.wantText(".side", "The gravest first. × .spec.mode the enum no longer allows Slow", "introduced by 2.0.0 · 1 upgrade",
		"1.2.0 blocked by × 1.2.0 → 2.0.0", "1.0.0 blocked by ≈ 1.0.0 → 1.2.0")
	b.click(".side .hop")
	b.wantText("#panel h2", "1.2.0 → 2.0.0")
	b.press(kb.Escape)
	b.wantCount(".side .hop:focus", 1)
	b.click("#causes li:last-child a")
	b.wantText("#panel .finding", "the pattern was removed")
	b.goTo("#package=widgets&view=findings&rule=pattern-removed")
	b.wantCount("main .finding", 1)
}

func testFindingSearch(browser engine, t *testing.T) {
	b := openTab(browser, t, sampleOf(manyFindings()), brokenEdge)
	b.click("#search-only")
	b.press("shrink")
	b.reload()
	b.wantText("#panel .heading", "Findings 1 of 6")
	b.click(".matrix .cell.conditional")
	b.wantText("#panel .finding", "clusters may have stored this version")
}

func testComparison(browser engine, t *testing.T) {
	p := widgets()
	p.Findings[0].Old, p.Findings[0].New = []byte(`"self.size <= 100 && ok"`), []byte(`"self.size <= 10 && ok"`)
	b := openTab(browser, t, sampleOf(p), brokenEdge)
	if got := evaluate[string](b, `[...document.querySelectorAll('.comparison mark')].map((e) => e.textContent).join()`); got != "100,10" {
		t.Errorf("the marked words are %q, want the old number and the new", got)
	}
}

// sampleOf is the sample report with one package in place of its own.
func sampleOf(p result.Package) *result.Report {
	r := Sample()
	r.Packages = []result.Package{p}
	return Totalled(r)
}

func testPair(browser engine, t *testing.T) {
	r, p := Sample(), widgets()
	edge := p.Edges[3]
	edge.Channels, edge.Via, edge.Change = nil, nil, ""
	r.Catalog, r.Baseline = result.Catalog{Kind: result.FromPair}, nil
	r.Packages = []result.Package{{Name: p.Name, Edges: []result.Edge{edge}, Findings: p.Findings}}
	b := openTab(browser, t, Totalled(r), "")
	b.wantText("main", "widgets.v1.2.0 → widgets.v2.0.0", "no longer allows Slow", "Notes")
	b.pick("olm", "v0")
	b.wantText(".verdict", "Conditional")
}

func testNarrow(browser engine, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.resize(380, 800)
	for _, selector := range []string{"#sort-name", ".packages tbody a", "#view-graph", "#view-upgrades", ".upgrades a", "#close"} {
		b.click(selector)
		if evaluate[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
			t.Errorf("the page scrolls sideways after a click on %s", selector)
		}
	}
}

func testStaleLinks(browser engine, t *testing.T) {
	openTab(browser, t, Sample(), "#package=gone&sort=constructor&olm=v9").wantText("main", "no such package: gone", "gadgets")
	openTab(browser, t, Sample(), "#package=widgets&channel=gone&view=gone&from=a&to=b").wantText("#panel", "No such upgrade")
	r := Sample()
	r.Packages = nil
	openTab(browser, t, Totalled(r), "").wantText("main", "The audit passes:")
}
