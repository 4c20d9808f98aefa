package browser

import (
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func testPullRequest(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", proposed, "--bundles", bundles, "--baseline", demo), "")
	b.wantText("#news", "widgets", "field removed", "Fix:", "1.3.1 → 2.0.0")
	b.wantNoText("#news", "enum no longer allows") // The baseline has that too.
	if !evaluate[bool](b, `document.querySelector('#news .cause').getBoundingClientRect().bottom < document.querySelector('.totals').getBoundingClientRect().top`) {
		t.Error("the totals come before what is new")
	}
	b.click("#news .cause")
	b.wantText("#panel h2", "→ 2.0.0")
	b.wantText("#panel .finding[open]", "field removed")
	b.wantCount(".cell.new.selected", 1)
}

// The candidate removes a field, and its range reaches back over a release that removed a stored version.
func testInherited(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", demo, "--candidate", bundles+"/widgets.v2.0.0", "--skip-range", ">=1.0.0 <2.0.0"), "")
	b.wantText(".news", "What 2.0.0 changes × field removed", "Inherited from")
	b.wantNoText(".news .cause", "stored")
	b.click(".news .callout a")
	b.wantText("#panel", "Inherited from 1.2.0", "From earlier releases × the version in which objects are stored was removed", "introduced by 1.2.0")
	b.wantNoText("#panel .finding[open]", "Fix:")
	b.click(".news .cause")
	b.wantText("#panel .finding[open]", "field removed", "Fix:")
}

func testEdit(browser engine, t *testing.T) {
	r := sampleOf(Chain("gadgets", 2))
	r.Edits = []result.Edit{{Package: "gadgets", File: "csv.yaml", Line: 7, Root: ".", Summary: Hostile, Patch: "+  replaces: <b>\n", Mends: []string{"1.0.0 is stranded"}, Remaining: 1}}
	r.Unmended = []result.Unmended{{Package: "gadgets"}}
	b := openTab(browser, t, r, "#package=gadgets")
	b.wantText("#advice", "An edit that was tried, in csv.yaml:7", "What it mends: 1.0.0 is stranded. 1 other failure remains.", "replaces: <b>", "--write", "mends the rest.")
	b.wantCount("#advice :is(b, img, script)", 0)
	openTab(browser, t, r, "#package=gadgets&olm=v0").wantCount("#advice", 0) // The edit was tried for the audited OLM.
}

func testNewsInAnotherChannel(browser engine, t *testing.T) {
	p := Chain("gadgets", 4)
	p.Channels = append(p.Channels, result.Channel{Name: "next", Head: p.Channels[0].Head, Entries: p.Channels[0].Entries[2:]})
	p.Channels[0].Entries, p.Channels[0].Head = p.Channels[0].Entries[:3], p.Bundles[2].Name
	p.Edges[2].Channels, p.Edges[2].Change, p.Edges[2].Was = []string{"next"}, result.New, ""
	b := openTab(browser, t, sampleOf(p), "#package=gadgets")
	b.wantText("#news", "1.2.0 → 1.3.0")
	b.wantText(".channel[aria-current]", "next", "1 new")
	b.wantCount(".matrix .cell.new", 1)
}

func testUnchangedBaseline(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 0, "check", demo, "--baseline", demo), "")
	b.wantText("#news", "No upgrade is new or worse.", "1 package is as in the baseline")
	b.wantNoText("main", "No package matches")
}

func testPassThatLosesData(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 0, "check", proposed, "--bundles", bundles, "--baseline", demo, "--olm", "v0"), "")
	b.wantText(".outcome.conditional", "The audit passes.", "But 1 new upgrade loses user data: widgets.example.com .spec.ports[].networkId (field-removed).")
	b.wantText("#news .lead", "but it loses user data")
}

func testWhatAChangeRemoves(browser engine, t *testing.T) {
	r := sampleOf(result.Package{Name: "cogs", Problems: []result.Problem{{Kind: "package-removed", Message: "cogs is gone", New: true}}})
	r.Problems = []result.Problem{{Kind: "release-removed", Message: "4.12 is gone"}, {Kind: "change-not-judged", Message: "no target covers <b>", Unchecked: true}}
	b := openTab(browser, t, r, "")
	b.wantText("main", "Could not be checked no target covers <b>.", "4.12 is gone.")
	b.wantText("#news", "the change removes 1 OpenShift release and 1 package", "cogs is gone.")
	b.click("#news h3 a")
	b.wantText("main", "cogs is gone")
	r.Packages = nil
	openTab(browser, t, r, "").wantText("main", "no target covers <b>.", "4.12 is gone.")
}
