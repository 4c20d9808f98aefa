package triage_test

import (
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestWhichFindingsLoseData(t *testing.T) {
	pruned, refused := &result.Witness{Outcome: result.Pruned}, &result.Witness{Outcome: result.Refused}
	for name, test := range map[string]struct {
		finding result.Finding
		want    bool
	}{
		"a removed field":             {result.Finding{Rule: "field-removed", Path: ".spec.a", Impact: result.Breaking, Witness: refused}, true},
		"the same with no proofs":     {result.Finding{Rule: "field-removed", Path: ".spec.a"}, true},
		"one that is still preserved": {result.Finding{Rule: "field-removed", Path: ".spec.a", Impact: result.Harmless}, false},
		"one in the status":           {result.Finding{Rule: "field-removed", Path: ".status.a", Impact: result.Breaking, Witness: pruned}, false},
		"one named like the status":   {result.Finding{Rule: "field-removed", Path: ".statusPage", Impact: result.Breaking, Witness: pruned}, true},
		"pruned unknown fields":       {result.Finding{Rule: "unknown-fields-pruned", Path: ".spec", Impact: result.Breaking, Witness: pruned}, true},
		"refused unknown fields":      {result.Finding{Rule: "unknown-fields-pruned", Path: ".spec", Impact: result.Breaking, Witness: refused}, false},
		"pruned between versions":     {result.Finding{Rule: "served-version-mismatch", Path: ".spec.a", Impact: result.Breaking, Witness: pruned}, true},
		"a pruned null":               {result.Finding{Rule: "null-forbidden", Path: ".spec.a", Impact: result.Breaking, Witness: pruned}, false},
		"a refused value":             {result.Finding{Rule: "enum-value-removed", Path: ".spec.a", Impact: result.Breaking, Witness: refused}, false},
		"a removed CRD":               {result.Finding{Rule: "crd-removed", Hazard: true}, true},
		"one that is kept":            {result.Finding{Rule: "crd-removed"}, false},
		"no more conversion":          {result.Finding{Rule: "conversion-webhook-removed", Hazard: true}, true},
		"a version that is gone":      {result.Finding{Rule: "served-version-removed", Hazard: true}, false},
	} {
		if got := triage.Losses(v1, &result.Package{}, &result.Edge{}, []*result.Finding{&test.finding}); (len(got) > 0) != test.want {
			t.Errorf("%s: got %v, want a loss: %t", name, got, test.want)
		}
	}
}

func TestDataIsLostOnlyWhereAnOLMTakesTheUpgrade(t *testing.T) {
	field, crd := &result.Finding{Rule: "field-removed", Path: ".spec.a"}, &result.Finding{Rule: "crd-removed", Hazard: true}
	for name, test := range map[string]struct {
		platform result.Platform
		edge     result.Edge
		finding  *result.Finding
		want     bool
	}{
		"the preflight stops it":       {v1, result.Edge{Gates: rejected}, field, false},
		"the preflight is off":         {result.Platform{OLM: result.V1, PreflightOff: true}, result.Edge{Gates: rejected}, field, true},
		"classic OLM has no preflight": {result.Platform{OLM: result.Both}, result.Edge{Gates: rejected}, field, true},
		"the API server stops both":    {result.Platform{OLM: result.Both}, result.Edge{Gates: result.Gates{APIServer: result.Rejected}}, field, false},
		"OLM v1 deletes a CRD":         {result.Platform{OLM: result.Both}, result.Edge{}, crd, true},
		"classic OLM leaves it":        {result.Platform{OLM: result.V0}, result.Edge{}, crd, false},
		"OLM v1 cannot be on the edge": {result.Platform{OLM: result.Both}, result.Edge{Hypothetical: true}, crd, false},
	} {
		if got := triage.Losses(test.platform, &result.Package{}, &test.edge, []*result.Finding{test.finding}); (len(got) > 0) != test.want {
			t.Errorf("%s: got %v, want a loss: %t", name, got, test.want)
		}
	}
}
