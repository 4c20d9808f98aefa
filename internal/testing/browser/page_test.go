package browser

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/pkg/report"
)

const brokenEdge = "#package=widgets&from=widgets.v1.2.0&to=widgets.v2.0.0"

func TestPage(t *testing.T) {
	browser := startChromium(t)
	for _, test := range []struct {
		name string
		run  func(context.Context, *testing.T)
	}{
		{"from search to finding", testSearchToFinding},
		{"hostile text", testHostileText},
		{"policy", testPolicy},
		{"filters", testFilters},
		{"sorting", testSorting},
		{"other OLM", testOtherOLM},
		{"package", testPackage},
		{"witness", testWitness},
		{"keyboard", testKeyboard},
		{"long channel", testLongChannel},
		{"pair", testPair},
		{"narrow and dark", testNarrowAndDark},
		{"stale links", testStaleLinks},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(browser, t) })
	}
}

func testSearchToFinding(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.wantText(".outcome", "The audit fails. 1 upgrade counts against it.")
	b.wantCount(".packages tbody tr", 3)
	b.click("#search-q")
	b.press("WID")
	b.wantCount(".packages tbody tr", 1)
	b.click(".packages tbody a")
	b.click(".matrix .cell.rejected")
	read := func() {
		b.wantText("#panel h2", "1.2.0 → 2.0.0")
		b.wantText(".gates", "OLM v1 preflight × Rejected", "API server ✓ Accepted", "OLM v0 ! Conditional")
		b.wantText("#panel .finding", ".spec.mode", "no longer allows Slow", `Unsupported value: "Slow"`, "Fix: Keep the value.")
		b.wantText(".comparison del", "Slow")
		b.wantText("#panel", "catalog/widgets.yaml:12", "Did not have this upgrade")
		b.wantCount("#panel .finding", 2)
		b.wantCount(".cell.rejected.selected", 1)
	}
	read()
	b.do(chromedp.Reload())
	read()
	b.click("#overview")
	b.wantCount(".packages tbody tr", 1)
}

func testHostileText(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "#q=script")
	b.wantText("h1", Hostile)
	b.click(".packages tbody a")
	b.wantText("h1", Hostile)
	b.wantText(".callout", Hostile+`\u202e\u001b`)
	b.click(".matrix .cell.unknown")
	b.do(chromedp.Reload())
	b.wantText("#panel", "Could not be checked: pull failed: "+Hostile)
	b.click(".matrix .cell.accepted")
	b.wantText("#panel .message", Hostile)
	for _, view := range []string{"graph", "upgrades", "findings", "matrix"} {
		b.click("#view-" + view)
		b.unfold()
		b.wantText(".card", Hostile)
		b.wantCount("img", 0)
	}
}

// testPolicy also shows that the tab hears the browser's complaints.
func testPolicy(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	if evaluate[bool](b, `try { document.body.innerHTML = '<b>'; true } catch { false }`) {
		t.Error("the page let a string become markup")
	}
	blocked := evaluate[string](b, `new Promise((done) => {
		addEventListener('securitypolicyviolation', (e) => e.effectiveDirective === 'img-src' && done(e.disposition));
		Object.assign(new Image(), { src: 'missing.png' });
	})`)
	if blocked != "enforce" {
		t.Errorf("the policy on images is %q, want it enforced", blocked)
	}
	b.count("body") // One more exchange lets the last events arrive.
	if heard := b.takeComplaints(); !slices.ContainsFunc(heard, func(c string) bool { return strings.Contains(c, "missing.png") }) {
		t.Errorf("the blocked image went unheard: %q", heard)
	}
}

func testFilters(browser context.Context, t *testing.T) {
	for filter, want := range map[string]int{
		"": 4, "verdict=rejected": 2, "verdict=unknown": 0, "via=skips": 1, "change=new": 2, "change=new&verdict=rejected": 1,
		"impact=breaking": 1, "impact=harmless": 1, "impact=hazard": 1, "impact=unproven": 0, "rule=pattern-removed": 1,
	} {
		t.Run(filter, func(t *testing.T) {
			openTab(browser, t, Sample(), "#package=widgets&"+filter).wantCount(".matrix .cell", want)
		})
	}
	b := openTab(browser, t, Sample(), "")
	b.click("#total-unknown")
	b.wantCount(".packages tbody tr", 1)
	b.click("#total-unknown")
	b.click(".rule")
	b.wantText("#total-rejected b", "1")
	b.wantText(".packages tbody", "widgets")
}

func testSorting(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	const first = ".packages tbody tr:first-child"
	b.wantText(first, "widgets")
	b.click("#sort-name")
	b.wantText(first, Hostile)
	b.click("#sort-name")
	b.wantText(first, "widgets")
}

func testOtherOLM(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.wantText(".totals", "Rejected 2", "Unknown 1", "Conditional 1", "Accepted 4")
	b.pick("olm", "v0")
	// One edge has no verdict at that gate, which must not pass for accepted.
	b.wantText(".totals", "Rejected 0", "Unknown 2", "Conditional 2", "Accepted 4")
	b.wantText(".callout", "are still those of OLM v1")
}

func testPackage(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "#package=widgets&view=graph")
	b.wantText(".graph li", "2.0.0headcandidate", "1.2.0stranded", "1.0.0detourdeprecated")
	b.wantCount(".graph .arc", 4)
	b.wantCount(".graph .arc.choice", 3)
	b.wantText(".callout", "Narrow >=1.1.0 <2.0.0 to >=1.1.0 <1.2.0")
	b.click(".graph .arc.harmless circle")
	b.wantText("#panel", "Rejected, but harmless", "enforcement: None", "Agreed with users", "Out of support.")
	b.unfold()
	b.wantText(".appendix", "blocked by × 1.2.0 → 2.0.0", "OLM stops at ≈ 1.0.0 → 1.2.0", "OLM v1 cannot install this bundle", "1.1.0 → 1.2.0")
	b.click("#view-findings")
	b.wantCount("main .findings .finding", 5)
	b.click("#view-upgrades")
	b.wantText(".upgrades tbody tr:first-child", "1.2.0 → 2.0.0", "enum-value-removed")
}

func testWitness(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), brokenEdge)
	if _, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-read"}, Setting: cdpbrowser.PermissionSettingGranted,
	}); err != nil {
		t.Fatal(err)
	}
	b.click(".witness .copy")
	b.do(chromedp.Poll[chromedp.Void](`document.querySelector('.witness .copy').textContent === 'Copied'`))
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

func testKeyboard(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.press("/")
	b.wantCount("#search-q:focus", 1)
	// Unlike a keyboard, chromedp types the character even if its key press was cancelled.
	b.press(kb.Backspace, "widg", kb.Enter)
	b.do(chromedp.Focus(chromedp.CSS("#view-findings")))
	b.press(kb.Tab, kb.ArrowRight, kb.ArrowUp, kb.ArrowDown, kb.Enter)
	b.wantText("#panel:focus h2", "1.1.0 → 2.0.0")
	b.press(kb.Escape)
	b.wantCount("#panel[hidden]", 1)
	b.wantCount(".cell.conditional:focus", 1)
}

func testLongChannel(browser context.Context, t *testing.T) {
	r := Sample()
	r.Packages = []report.Package{Chain("long", 400)}
	b := openTab(browser, t, Totalled(r), "#package=long")
	b.wantText(".navigator", "Targets 368 to 399 of 399")
	b.click("#older")
	b.wantText(".navigator", "Targets 336 to 367 of 399")
	b.click("#view-upgrades")
	b.wantCount(".upgrades tbody tr", 100)
	b.click(".card .more")
	b.wantCount(".upgrades tbody tr", 200)
	b = openTab(browser, t, r, "#package=long&from=long.v1.199.0&to=long.v1.200.0")
	b.wantCount(`.cell.selected[title^="1.199.0 → 1.200.0"]`, 1)
}

func testPair(browser context.Context, t *testing.T) {
	r, p := Sample(), widgets()
	edge := p.Edges[3]
	edge.Channels, edge.Via, edge.Change = nil, nil, ""
	r.Catalog, r.Baseline = report.Catalog{Kind: report.FromPair}, nil
	r.Packages = []report.Package{{Name: p.Name, Edges: []report.Edge{edge}, Findings: p.Findings}}
	b := openTab(browser, t, Totalled(r), "")
	b.wantText("main", "widgets.v1.2.0 → widgets.v2.0.0", "no longer allows Slow", "Notes")
	b.pick("olm", "v0")
	b.wantText(".verdict", "Conditional")
}

func testNarrowAndDark(browser context.Context, t *testing.T) {
	b := openTab(browser, t, Sample(), "")
	b.do(chromedp.EmulateViewport(380, 800))
	for _, selector := range []string{"#sort-name", ".packages tbody a", "#view-graph", "#view-upgrades", ".upgrades a", "#close"} {
		b.click(selector)
		if evaluate[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
			t.Errorf("the page scrolls sideways after a click on %s", selector)
		}
	}
	const background = `getComputedStyle(document.body).backgroundColor`
	before := evaluate[string](b, background)
	b.click("#theme")
	if after := evaluate[string](b, background); after == before {
		t.Errorf("the other theme has the same background, %s", after)
	}
}

func testStaleLinks(browser context.Context, t *testing.T) {
	openTab(browser, t, Sample(), "#package=gone&sort=constructor&olm=v9").wantText("main", "no such package: gone", "gadgets")
	openTab(browser, t, Sample(), "#package=widgets&channel=gone&view=gone&from=a&to=b").wantText("#panel", "No such upgrade")
	r := Sample()
	r.Packages = nil
	openTab(browser, t, Totalled(r), "").wantText("main", "The audit passes.")
}
