package policy

import (
	"slices"
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// required is a package whose one edge has one finding, which the preflight rejects.
func required(classic result.Verdict, likely string, edits ...func(*result.Edge)) *result.Package {
	gates := result.Gates{Preflight: result.Rejected, APIServer: result.Accepted, OLMv0: classic}
	edge := result.Edge{From: "w.v1", To: "w.v2", Gates: gates, Findings: []string{"f"}, Overrides: []result.Override{{Finding: "f", Gates: gates, Likely: likely}}}
	for _, edit := range edits {
		edit(&edge)
	}
	return &result.Package{Name: "w", Edges: []result.Edge{edge}, Findings: []result.Finding{{ID: "f", Gates: gates, Impact: result.Breaking}}}
}

func TestAKnownFindingFailsOnceItStopsMore(t *testing.T) {
	const why = "every object fails"
	promoted := func(e *result.Edge) { e.Channels = []string{"lts"} }
	for name, test := range map[string]struct {
		olm     string
		level   result.FailOn
		was, is *result.Package
		fails   bool
	}{
		"it was likely already":         {result.Both, result.FailOnLikely, required(result.Conditional, why), required(result.Conditional, why), false},
		"it has become likely":          {result.V0, result.FailOnLikely, required(result.Conditional, ""), required(result.Conditional, why), true},
		"it stops classic OLM too":      {result.Both, result.FailOnLikely, required(result.Accepted, ""), required(result.Conditional, why), true},
		"that is under the threshold":   {result.Both, result.FailOnLikely, required(result.Accepted, ""), required(result.Conditional, ""), false},
		"classic OLM does not count":    {result.V1, result.FailOnLikely, required(result.Accepted, ""), required(result.Conditional, why), false},
		"it stops less":                 {result.Both, result.FailOnConditional, required(result.Conditional, why), required(result.Conditional, ""), false},
		"a break that is let through":   {result.V0, result.FailOnBreaking, required(result.Accepted, ""), required(result.Accepted, ""), false},
		"a further channel offers that": {result.V0, result.FailOnBreaking, required(result.Accepted, ""), required(result.Accepted, "", promoted), true},
	} {
		p := Policy{FailOn: test.level, Platform: result.Platform{OLM: test.olm}, Baseline: Judged{Package: test.was, Scope: &Scope{}}}
		e := &test.is.Edges[0]
		e.Verdict = verdictOn(p.Platform, e)
		if fails := outcome(t, p, test.is) == result.Fail; fails != test.fails {
			t.Errorf("%s: fails is %t", name, fails)
		}
		// Reports lead with the new findings.
		if e = &test.is.Edges[0]; slices.Contains(e.NewFindings, "f") != (test.fails && e.Channels == nil) {
			t.Errorf("%s: the new findings are %q", name, e.NewFindings)
		}
	}
}
