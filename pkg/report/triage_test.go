package report_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// released is a dense package whose last release is new. Each finding has a message, and one of three rules.
func released(name string, releases, removals int, fails bool) result.Package {
	p := dense(name, releases, removals)
	for i := range p.Findings {
		f := &p.Findings[i]
		f.Rule, f.Message = []string{"type-changed", "pattern-added", "cel-rule-added"}[i%3], fmt.Sprint("change ", i, strings.Repeat(" at length", i%20))
	}
	last := &p.Bundles[releases-1]
	last.New = true
	for i := range p.Edges {
		e := &p.Edges[i]
		if e.To == last.Name {
			e.Change, e.Fails, e.Waived = result.New, e.Fails && fails, e.Fails && !fails
		} else {
			e.Change, e.Was, e.Fails = result.Unchanged, e.Verdict, false
		}
	}
	return p
}

func changeOf(packages ...result.Package) *result.Report {
	r := reportOf(packages...)
	r.Baseline = &result.Catalog{Source: "published", Kind: result.FromFolder}
	return r
}

func TestANewBundleIsClearedAmongUpgradesToPublishedOnes(t *testing.T) {
	const cleared = "are accepted. The change also bears on 1 upgrade whose target is published already."
	p := released("cogs", 3, 0, false)
	says(t, written(t, changeOf(p), "table", report.Style{}), false, "also bears on")
	p.Edges[0].Change, p.Edges[0].Verdict, p.Edges[0].Gates.APIServer = result.New, result.Rejected, result.Rejected
	says(t, written(t, changeOf(p), "table", report.Style{}), true, cleared)
	p.Edges[2].Verdict, p.Edges[2].Gates.APIServer = result.Rejected, result.Rejected
	says(t, written(t, changeOf(p), "table", report.Style{}), false, cleared)
}

func TestAGateFitsItsBudget(t *testing.T) {
	seeded.Check(t, func(rt *rapid.T) {
		fails := rapid.Bool().Draw(rt, "fails")
		var packages []result.Package
		for i := range rapid.IntRange(1, 9).Draw(rt, "packages") {
			p := released(fmt.Sprint("cogs", i), rapid.IntRange(2, 5).Draw(rt, "releases"), rapid.IntRange(0, 9).Draw(rt, "findings"), fails)
			for j := range rapid.IntRange(0, 6).Draw(rt, "problems") {
				p.Problems = append(p.Problems, result.Problem{Kind: fmt.Sprint("kind", j), Message: strings.Repeat("wrong ", 40), New: true})
			}
			if rapid.Bool().Draw(rt, "withdraws") {
				p.Withdrawn, p.Bundles[0].Pruned = []result.Hop{p.Edges[0].Hop()}, true
			}
			packages = append(packages, p)
		}
		r := changeOf(packages...)
		for range rapid.IntRange(0, 30).Draw(rt, "waivers") {
			r.Waivers = append(r.Waivers, result.Waiver{Rule: "type-changed", Reason: "Announced.", Status: result.WaiverUsed})
		}
		budget := map[result.Outcome]int{result.Pass: 20, result.Fail: 50}[r.Summary.Outcome]
		// The empty lines of Markdown take no room on the page.
		for _, text := range []string{written(t, r, "table", report.Style{}), strings.ReplaceAll(written(t, r, "markdown", report.Style{}), "\n\n", "\n")} {
			if lines := strings.Count(text, "\n"); lines > budget {
				rt.Fatalf("%d lines, of %d:\n%s", lines, budget, text)
			}
			if r.Summary.Outcome == result.Fail && !strings.Contains(text, "Fix:") {
				rt.Fatalf("no fix is left:\n%s", text)
			}
		}
	})
}

func TestAChangeLeadsWithItsOwnCauses(t *testing.T) {
	r := changeOf(released("cogs", 10, 2, true))
	for _, format := range []string{"table", "markdown", "github"} {
		text := written(t, r, format, report.Style{})
		says(t, text, true, ".spec.field16", ".spec.field17", "Fix for pattern-added")
		says(t, text, false, "Fix for type-changed")
		says(t, written(t, r, format, report.Style{All: true}), true, ".spec.field15")
	}
	own, older, _ := strings.Cut(written(t, r, "table", report.Style{}), "came with 1.8.0")
	says(t, own, true, ".spec.field17", "the 8 upgrades to 1.9.0 from 1.0.0 through 1.7.0")
	says(t, older, true, ".spec.field15")
	says(t, older, false, "Fix:")
}

func TestManyPackagesWithOneCauseAreAllNamed(t *testing.T) {
	var packages []result.Package
	for i := range 12 {
		p := released(fmt.Sprintf("cogs%02d", i), 2, 1, true)
		p.Problems = []result.Problem{{Kind: "invalid-range", Message: "a bad range", New: true}}
		packages = append(packages, p)
	}
	for _, format := range []string{"table", "markdown"} {
		text := written(t, changeOf(packages...), format, report.Style{})
		says(t, text, true, "cogs00 fails the run", "cogs11 fails the run", "(type-changed)")
		says(t, written(t, reportOf(packages...), format, report.Style{}), true, "(type-changed), in cogs00, cogs01, cogs02 and 9 more")
	}
}

func TestAStandingHazardIsToldOnce(t *testing.T) {
	p := dense("cogs", 5, 0)
	p.Findings = []result.Finding{{ID: "lax", Rule: "schema-not-enforced", CRD: "cogs.example.com", Message: "the schema is lax", Hazard: true}}
	for i := range p.Edges {
		p.Edges[i].Findings, p.Edges[i].Standing = []string{"lax"}, []string{"lax"}
	}
	for _, format := range []string{"table", "markdown", "github", "sarif"} {
		text := written(t, reportOf(p), format, report.Style{})
		if n := strings.Count(text, "the schema is lax"); n != 1 {
			t.Errorf("told %d times:\n%s", n, text)
		}
		says(t, text, false, "accepted, hazard", "ok!")
	}
}

func TestTheSwitchIsNotAdvisedWhereAnotherGateRejects(t *testing.T) {
	for _, other := range []result.Gates{{APIServer: no}, {OLMv0: no}, {InstallV0: no, InstallV1: ok}, {InstallV0: ok, InstallV1: no}} {
		p := dense("cogs", 2, 2)
		p.Findings[0].Rule, p.Findings[0].Impact, p.Findings[1].Gates = "description-edited", result.Harmless, other
		p.Edges[0].Gates = p.Edges[0].Gates.Merge(other)
		r := reportOf(p)
		r.Settings.OLM, r.Rules = "both", crdcheck.Rules()
		texts := []string{explained(t, r)}
		for _, format := range []string{"table", "markdown", "github", "sarif", "junit"} {
			texts = append(texts, written(t, r, format, report.Style{All: true}))
		}
		says(t, texts[0], true, "It would not")
		says(t, strings.Join(texts, "\n"), false, "enforcement", "turn the preflight off", "switch it off")
	}
}
