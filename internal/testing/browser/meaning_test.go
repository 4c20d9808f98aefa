package browser

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/testing/pagedata"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// sharedBreak has one proven break on three edges. OLM v0 stops it on the first
// and not on the second, and on the third it is proven harmless.
func sharedBreak() result.Package {
	p := Chain("shared", 4)
	p.Findings = widgetFindings()[:1]
	for i := range p.Edges {
		p.Edges[i].Verdict, p.Edges[i].Gates, p.Edges[i].Findings = rejected, gates(rejected, accepted, accepted), []string{"enum"}
	}
	p.Edges[0].Gates.OLMv0 = conditional
	p.Edges[2].Overrides = []result.Override{{Finding: "enum", Gates: gates(rejected, "", ""), Harmless: true}}
	p.Edges[2].Harmless = true
	return p
}

// underV0 is the report of an audit with --olm v0.
func underV0(p result.Package) *result.Report {
	for i := range p.Edges {
		p.Edges[i].Verdict, p.Edges[i].Harmless = p.Edges[i].Gates.OLMv0, false
	}
	r := sampleOf(p)
	r.Settings.OLM = "v0"
	return r
}

func TestEitherAuditHandsOverBothMeanings(t *testing.T) {
	enum := []string{"enum"}
	key := func(from, to, olm string) pagedata.Key {
		return pagedata.Key{Package: "shared", From: "shared.v" + from, To: "shared.v" + to, OLM: olm}
	}
	want := map[pagedata.Key]pagedata.Edge{
		key("1.0.0", "1.1.0", "v1"): {Verdict: rejected, Reasons: enum},
		key("1.0.0", "1.1.0", "v0"): {Verdict: conditional, Reasons: enum},
		key("1.1.0", "1.2.0", "v1"): {Verdict: rejected, Reasons: enum},
		key("1.1.0", "1.2.0", "v0"): {Verdict: accepted, Hazards: enum},
		key("1.2.0", "1.3.0", "v1"): {Verdict: rejected, Reasons: enum, Harmless: true},
		key("1.2.0", "1.3.0", "v0"): {Verdict: accepted},
	}
	for _, r := range []*result.Report{sampleOf(sharedBreak()), underV0(sharedBreak())} {
		var page bytes.Buffer
		if err := report.Write(&page, r, "html", report.Style{}); err != nil {
			t.Fatal(err)
		}
		got, err := pagedata.Read(page.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got.Edges); diff != "" {
			t.Errorf("audited for OLM %s (-want +got):\n%s", r.Settings.OLM, diff)
		}
	}
}

func testRoles(browser engine, t *testing.T) {
	b := openTab(browser, t, sampleOf(sharedBreak()), "#package=shared")
	b.wantCount(".matrix .cell.hazard", 0)
	b.click(".matrix .cell.harmless")
	b.wantText("#panel .finding summary", "harmless")
	b.wantCount("#panel .witness", 0)

	b.goTo("#package=shared&olm=v0")
	b.wantCount(".matrix .cell.hazard", 1)
	b.click(".matrix .cell.accepted.hazard")
	b.wantText("#panel .findings summary", "breaking", "hazard")
	b.wantText(".gate.idle", "The preflight × Rejected not counted")
	b.click(".matrix .cell.accepted:not(.hazard)")
	b.wantCount("#panel .findings", 0)
	b.wantText("#panel .listing", "Notes 1")

	b.goTo("#package=shared&olm=v0&view=findings")
	b.wantText("main .findings summary", "! .spec.mode", "introduced by 1.1.0", "– .spec.mode", "introduced by 1.2.0")
}

func testHarmlessUnderOtherOLM(browser engine, t *testing.T) {
	b := openTab(browser, t, underV0(sharedBreak()), "#package=shared")
	b.wantCount(".matrix .cell.harmless", 0)
	b.pick("olm", "v1")
	b.wantCount(".matrix .cell.harmless", 1)
}

func testLikely(browser engine, t *testing.T) {
	p := sharedBreak()
	p.Edges[0].Overrides = []result.Override{{Finding: "enum", Gates: gates(rejected, "", conditional), Likely: "every existing Widget fails"}}
	p.Findings[0].Witness = &result.Witness{
		Outcome: result.Refused, StatusSubresource: true,
		Object: []byte(`{"apiVersion":"example.com/v1","metadata":{"name":"example"},"status":{"phase":"Off"}}`),
	}
	b := openTab(browser, t, sampleOf(p), "#olm=v0")
	b.wantText(".split", "1 conditional and likely to fail")
	b.goTo("#package=shared&olm=v0&view=upgrades&impact=likely")
	b.wantCount(".upgrades tbody tr", 1)
	b.click(".upgrades tbody a")
	b.wantText("#panel .callout", "Likely to fail wherever the operator is in use: every existing Widget fails.")
	b.wantText("#panel .witness", "kubectl patch widgets.v1.example.com/example --subresource=status")
	b.goTo("#package=shared&view=upgrades&impact=likely")
	b.wantCount(".upgrades tbody tr", 0)
}

// testOutcome has a bundle that is stranded in two channels, and counts once.
func testOutcome(browser engine, t *testing.T) {
	p := widgets()
	p.Stranded[0].Fails = true
	p.Stranded = append(p.Stranded, p.Stranded[0])
	p.Stranded[1].Channel = "fast"
	b := openTab(browser, t, sampleOf(p), "")
	b.wantText(".outcome", "The audit fails: 1 upgrade and 1 stranded bundle fail the run (1 waived).")
	b.wantText(".packages tbody td:nth-child(3)", "2")
}

func testAssumedEdge(browser engine, t *testing.T) {
	p := Chain("gadgets", 3)
	p.Bundles[2].Candidate, p.Edges[1].Assumed, p.Channels[0].Entries[1].Next = true, true, ""
	b := openTab(browser, t, sampleOf(p), "#package=gadgets&view=upgrades")
	b.wantText("#news", "declares no")
	b.wantText(".upgrades tbody tr:first-child", "+ Accepted, if the edge is added")
	b.click(".upgrades tbody a")
	b.wantText("#panel", "This edge is assumed.", "In replaces mode, such a bundle is never offered", "Assumed in stable")
	b.click(".upgrades tbody tr:last-child a")
	b.wantText("#panel", "Offered by replaces in stable")
	b.wantCount("#panel .callout", 0)
}

func testGraphDefects(browser engine, t *testing.T) {
	p := Chain("gadgets", 2)
	p.Problems = []result.Problem{
		{Kind: "several-heads", Channel: "stable", Message: "two heads", New: true, Fails: true},
		{Kind: "empty-channel", Channel: "fast", Message: "no entries", New: true, Waived: true},
	}
	b := openTab(browser, t, sampleOf(p), "#change=new")
	b.wantText(".packages tbody td:nth-child(3)", "1")
	b.goTo("#package=gadgets")
	b.wantText("#news", "What fails the run in gadgets two heads")
	b.wantText(".listing .tag", "new fails the audit new waived")
}

func testNewlyDetected(browser engine, t *testing.T) {
	p := widgets()
	p.Stranded[0].Change, p.Stranded[0].NewlyDetected = result.Unchanged, true
	p.Stranded = append(p.Stranded, result.Stranded{Channel: "stable", Bundle: "widgets.v1.1.0", BlockedBy: p.Stranded[0].BlockedBy, Change: result.Unchanged})
	b := openTab(browser, t, sampleOf(p), "#package=widgets")
	b.wantCount(".side .reason .tag", 1)
	b.wantText(".side .reason .tag", "newly detected")
}
