package browser

import (
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func testPullRequest(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", proposed, "--bundles", bundles, "--baseline", demo), "")
	b.wantText("#news", "What fails the run in widgets", "field removed", "Fix:")
	b.wantNoText("#news", "enum no longer allows") // The baseline has that too.
	if !evaluate[bool](b, `document.querySelector('#news .entry a').getBoundingClientRect().bottom < document.querySelector('.totals').getBoundingClientRect().top`) {
		t.Error("the totals come before what is new")
	}
	b.click("#news .entry a")
	b.wantText("#panel h2", "→ 2.0.0")
	b.wantText("#panel .finding[open]", "field removed")
	b.wantCount(".cell.new.selected", 1)
}

// The candidate removes a field, and its range reaches back over a release that removed a stored version.
func testInherited(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "check", demo, "--candidate", bundles+"/widgets.v2.0.0", "--skip-range", ">=1.0.0 <2.0.0"), "")
	b.click("#news .entry a")
	b.wantText("#panel .finding[open]", "field removed", "Fix:")
	b.goTo("#package=widgets&from=widgets.v1.0.0&to=widgets.v2.0.0")
	b.wantText("#panel", "From earlier versions × this version was removed", "introduced by 1.2.0")
}

// testTwoFailingReleases has a template for each release, and both need an edit.
func testTwoFailingReleases(browser engine, t *testing.T) {
	r := onReleases(func(p []result.Package) {
		for i, finding := range []string{"enum", "pattern"} {
			e := &p[i+1].Edges[1]
			e.Verdict, e.Gates.Preflight, e.Findings, e.Change, e.Was, e.Fails = rejected, rejected, []string{finding}, result.New, "", true
			p[i+1].Bundles[2].Candidate = true
		}
		p[2].Bundles[0].Pruned, p[2].Edges[0].Change, p[2].Edges[0].Was = true, result.Fixed, rejected
	})
	r.Catalog.Source, r.Baseline = ".", &result.Catalog{Source: ".", Since: "main", Commit: "0123456789abcdef"}
	r.Edits = []result.Edit{{Package: "gadgets", Patch: "+++ b/v4.18.yaml\n"}, {Package: "gadgets", Patch: "+++ b/v4.19.yaml\n"}}
	b := openTab(browser, t, r, "")
	b.wantText("h1", "gadgets: changes since commit 0123456789ab")
	b.wantText("#news", "Keep the value.", "Turn the preflight off.", "v4.18.yaml", "v4.19.yaml", "Fixed", "Pruned from the catalog")
}

func testEdit(browser engine, t *testing.T) {
	r := sampleOf(Chain("gadgets", 2))
	r.Edits = []result.Edit{{Package: "gadgets", File: "csv.yaml", Line: 7, Root: ".", Summary: Hostile, Patch: "+  replaces: <b>\n", Mends: []string{"1.0.0 is stranded"}, Remaining: 1}}
	r.Unmended = []result.Unmended{{Package: "gadgets"}}
	b := openTab(browser, t, r, "#package=gadgets")
	b.wantText("#news", "This edit was tried", "It mends this: 1.0.0 is stranded. 1 other failure remains.", "replaces: <b>", "--write", "mends the rest.")
	b.wantCount("#news :is(pre b, img, script)", 0)
	openTab(browser, t, r, "#package=gadgets&olm=v0").wantCount("#news pre", 0) // The edit was tried for the audited OLM.
}

func testNewsInAnotherChannel(browser engine, t *testing.T) {
	p := Chain("gadgets", 4)
	p.Channels = append(p.Channels, result.Channel{Name: "next", Head: p.Channels[0].Head, Entries: p.Channels[0].Entries[2:]})
	p.Channels[0].Entries, p.Channels[0].Head = p.Channels[0].Entries[:3], p.Bundles[2].Name
	p.Edges[2].Channels, p.Edges[2].Change, p.Edges[2].Was = []string{"next"}, result.New, ""
	b := openTab(browser, t, sampleOf(p), "#package=gadgets")
	b.wantText("#news tbody", "1.2.0 1.3.0")
	b.wantText(".channel[aria-current]", "next", "1 new")
	b.wantCount(".matrix .cell.new", 1)
}

func testUnchangedBaseline(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 0, "check", demo, "--baseline", demo), "")
	b.wantText("#news", "No upgrade is new or worse.", "1 package is unchanged")
	b.wantNoText("main", "No package matches")
}

func testPassThatLosesData(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 0, "check", proposed, "--bundles", bundles, "--baseline", demo, "--olm", "v0"), "")
	b.wantText(".outcome.conditional", "The audit passes:", "1 new upgrade loses user data: widgets.example.com .spec.ports[].networkId (field-removed).")
	b.wantText("#news .lead", "but it loses user data")
}

func testWhatAChangeRemoves(browser engine, t *testing.T) {
	r := sampleOf(result.Package{Name: "cogs", Problems: []result.Problem{{Kind: "package-removed", Message: "cogs is gone", New: true}}})
	r.Problems = []result.Problem{{Kind: "release-removed", Message: "4.12 is gone"}, {Kind: "change-not-judged", Message: "no target covers <b>", Unchecked: true}}
	b := openTab(browser, t, r, "")
	b.wantText("main", "Could not be checked no target covers <b>", "4.12 is gone")
	b.wantText("#news", "the change removes 1 OpenShift release and 1 package", "cogs is gone")
	b.click("#news h3 a")
	b.wantText("main", "cogs is gone")
	r.Packages = nil
	openTab(browser, t, r, "").wantText("main", "no target covers <b>", "4.12 is gone")
}
