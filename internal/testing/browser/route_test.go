package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func testRoute(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", demo, "--olm", "v1"), "#package=widgets")
	b.click("#screen-route")
	b.wantText(".versions", "✓ 1.2.0", "! 1.1.0", "× 1.0.0")
	b.click("#search-runs")
	b.press("v1.0.0")
	read := func() {
		b.wantText(".way summary", "OLM is stopped at 1.0.0: its upgrade to 1.2.0 is rejected. There is a way round, by pinned versions, which is conditional.")
		b.wantText(".way .route:first-of-type", "1.0.0 → 1.2.0 Rejected", "this version was removed",
			"Switching the preflight off does not clear this. It is rejected by the API server.", "1.2.0 → 1.3.1 Acceptedhead")
		b.wantText(".way .route:last-of-type", "1.0.0 → 1.1.0 Accepted", "1.1.0 → 1.2.0 Conditional", "1.2.0 → 1.3.1")
	}
	read()
	b.reload()
	read()
	b.click(".step a")
	b.wantText("#panel h2", "1.0.0 → 1.2.0")
	b.press(kb.Escape)
	b.wantCount(".step a:focus", 1)
	b.click(".channel:last-child")
	b.wantText(".channel[aria-current]", "No channel named")
	b.wantText(".way", "1.3.1 → 1.4.0")

	b.click("#all-versions")
	b.click("#search-runs")
	b.press("7.7")
	b.wantText("#routes", "The catalog has no 7.7, so no upgrade from it was checked.")
	b.press(kb.Backspace, kb.Backspace, kb.Backspace, "1.4", kb.Enter)
	b.wantText(".way", "1.4.0 is the head already.")
}

func testRouteBlockers(browser engine, t *testing.T) {
	p := Chain("chain", 12)
	p.Findings = widgetFindings()[:2]
	for i, finding := range map[int]string{1: "pattern", 9: "enum"} {
		p.Edges[i].Verdict, p.Edges[i].Gates.Preflight, p.Edges[i].Findings, p.Edges[i].Harmless = rejected, rejected, []string{finding}, i == 1
	}
	b := openTab(browser, t, sampleOf(p), "#package=chain&view=route&runs=1.0.0")
	b.wantText(".way", "OLM is stopped at 1.1.0: its upgrade to 1.2.0 is rejected, and so is 1 later step.", "1.2.0 → 1.9.0 in 7 accepted steps")
	b.wantText(".switch", "clears this. Every change that it objects to is proven harmless.", "clears this, at a cost.", "Objects that are valid now would be refused")
	b.unfold()
	b.wantCount(".step a.version", 11)
	b.pick("olm", "v0")
	b.wantText(".way summary", "Under classic OLM", "OLM gets to the head, 1.11.0, by itself in 11 steps.")
	b.wantCount(".switch", 0)
}

func testRouteByRelease(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", demo, "--openshift", "4.17-4.19"), "#package=widgets&channel=fast")
	b.click("#stranded .version a")
	b.wantText(".way:not([open])", "classic OLM on OpenShift 4.17-4.19 OLM gets to the head")
	b.wantText(".way[open]", "OLM v1 on OpenShift 4.18-4.19 OLM is stopped at 1.3.1", "Switching the preflight off clears this.")
	b.click(".way[open] .step a")
	b.wantText("#panel header", "under OLM v1 on OpenShift 4.18-4.19")
	b.click("#close")
	if hash := evaluate[string](b, "location.hash"); strings.Contains(hash, "olm=") || strings.Contains(hash, "openshift=") {
		t.Errorf("opening a step turned a switch: %s", hash)
	}
	b.wantCount(".way", 2)
	b.pick("openshift", "4.17")
	b.wantCount(".way", 1)
	b.wantText(".way", "1.3.1 → 1.4.0 Accepted")
}

// The edge is also in a channel that comes first by name, and in which nothing follows it.
func testRouteLinkKeepsChannel(browser engine, t *testing.T) {
	p := Chain("gadgets", 3)
	p.Channels = append([]result.Channel{{Name: "preview", Head: p.Bundles[1].Name, Entries: p.Channels[0].Entries[:2]}}, p.Channels...)
	p.Edges[0].Channels, p.Edges[1].Verdict, p.Edges[1].Gates.Preflight = []string{"preview", "stable"}, rejected, rejected
	b := openTab(browser, t, sampleOf(p), "#package=gadgets")
	b.click(".matrix .cell.accepted")
	b.click("#panel .facts a")
	b.wantText(".channel[aria-current]", "stable")
	b.wantText(".way", "OLM is stopped at 1.1.0")
}

// An audit of a candidate leaves out the other upgrades, which must not pass for accepted.
func testRouteOfCandidate(browser engine, t *testing.T) {
	page := audit(t, 1, "check", demo, "--candidate", bundles+"/widgets.v2.0.0", "--olm", "v1")
	b := openFile(browser, t, page, "#package=widgets&view=route&runs=1.2.0")
	b.wantText(".way", "1.2.0 → 1.3.1 Not part of this audit", "1.3.1 → 2.0.0 Rejected")
	b.goTo("#package=widgets&view=route&runs=1.3.1&channel=fast")
	b.wantText(".way summary", "? Under OLM v1", "Part of the route could not be checked")
}

func testHypotheticalRoute(browser engine, t *testing.T) {
	p := Chain("classic", 2)
	p.Bundles[0].Obstacle, p.Edges[0].Hypothetical = "it has dependencies", true
	b := openTab(browser, t, sampleOf(p), "#package=classic&view=route")
	b.wantText(".versions", "– 1.0.0")
	b.click(".versions a:last-child")
	b.wantText(".way", "– Under OLM v1 Hypothetical", "OLM v1 cannot install 1.0.0: it has dependencies.")
	b.click(".way .callout a")
	b.wantText(".way", "✓ Under classic OLM OLM gets to the head")
}
