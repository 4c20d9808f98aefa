package report_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", "golden", name)
	if *updateGolden {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); -update rewrites it:\n%s", file, diff)
	}
}

// textFormats leaves out the page, whose data is compressed and has tests of its own.
func textFormats() []string {
	var names []string
	for _, format := range report.Formats() {
		if format.Name != "html" {
			names = append(names, format.Name)
		}
	}
	return names
}

func TestGoldenFormats(t *testing.T) {
	for _, format := range textFormats() {
		golden(t, "sample."+format, written(t, sample(), format, report.Style{}))
	}
	for _, format := range []string{"table", "markdown", "github"} {
		golden(t, "baseline."+format, written(t, gated(), format, report.Style{}))
	}
}

func TestGoldenTables(t *testing.T) {
	many := reportOf(dense("bolts", 3, 0), dense("cogs", 4, 1), gadgets(), gizmos(), widgets())
	golden(t, "catalog.table", written(t, many, "table", report.Style{Width: 80}))
	golden(t, "list.table", written(t, reportOf(dense("cogs", 12, 1)), "table", report.Style{Width: 60}))
	golden(t, "pair.table", written(t, pair(), "table", report.Style{}))
}

func TestGoldenEdges(t *testing.T) {
	golden(t, "harmless.explain", explained(t, only(widgets(), 2)))
	golden(t, "conditional.explain", explained(t, only(widgets(), 3)))
	golden(t, "breaking.explain", explained(t, only(widgets(), 4)))
	golden(t, "unknown.explain", explained(t, only(gadgets(), 0)))
}

func routes() []result.Route {
	findings := widgets().Findings
	onlyV0 := func(f result.Finding) bool { return f.Rule == "served-versions-disagree" }
	blocked := &result.Step{From: "w.v1", To: "w.v3", Version: "3.0.0", Verdict: no, Chosen: true, Findings: slices.DeleteFunc(slices.Clone(findings[2:]), onlyV0)}
	steps := []result.Step{
		{From: "w.v1", To: "w.v2", Version: "2.0.0", Verdict: ok, Findings: findings[1:2]},
		{From: "w.v2", To: "w.v3", Version: "3.0.0", Verdict: "unknown", Chosen: true, Error: "w.v3 could not be read"},
	}
	return []result.Route{
		{Package: "w", Channel: "old", OLM: "v1", From: "w.v1", Head: "w.v1", Status: result.AtHead},
		{Package: "w", Channel: "slow", OLM: "v1", From: "w.v1", Head: "w.v2", Status: result.Direct, Steps: steps[:1]},
		{Package: "w", Channel: "stable", OLM: "v1", From: "w.v1", Head: "w.v3", Status: result.Pinned, Steps: steps, BlockedBy: blocked},
		{Package: "w", Channel: "fast", OLM: "v1", From: "w.v1", Head: "w.v4", Status: result.NoRoute, BlockedBy: blocked,
			Suggestion: &result.Suggestion{Entry: "w.v4", Replaces: "w.v3", SkipRange: "1.0.0", Verdict: ok}},
		{Package: "w", Channel: "ranged", OLM: "v0", From: "w.v1", Head: "w.v4", Status: result.NoRoute,
			Suggestion: &result.Suggestion{Entry: "w.v4", Replaces: "w.v3", SkipRange: "=1.0.0", Verdict: maybe}},
		{Package: "w", Channel: "closed", OLM: "v1", From: "w.v1", Head: "w.v5", Status: result.NoRoute},
		{Package: "w", Channel: "shut", OLM: "v1", From: "w.v1", Head: "w.v5", Status: result.NoRoute},
	}
}

func TestGoldenRoutes(t *testing.T) {
	var out bytes.Buffer
	if err := report.WriteRoutes(&out, routes(), report.Style{}); err != nil {
		t.Fatal(err)
	}
	golden(t, "routes.path", out.String())
}
