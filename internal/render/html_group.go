package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// htmlGroup stands for the edges of a package that no filter can tell apart,
// which lets the overview apply filters without unpacking any package.
type htmlGroup struct {
	Edges    int           `json:"edges"`
	V1       htmlJudgment  `json:"v1"`
	V0       htmlJudgment  `json:"v0"`
	Via      []string      `json:"via,omitempty"`
	Change   result.Change `json:"change,omitempty"`
	Fails    bool          `json:"fails,omitempty"`
	Breaking bool          `json:"breaking,omitempty"`
	Unproven bool          `json:"unproven,omitempty"`
	Harmless bool          `json:"harmless,omitempty"`
	Hazard   bool          `json:"hazard,omitempty"`
}

// htmlJudgment is what becomes of an edge under one OLM.
type htmlJudgment struct {
	Verdict result.Verdict `json:"verdict"`
	// Rules names the rules that reject the edge.
	Rules []string `json:"rules,omitempty"`
}

// htmlGroupOf describes an edge, given its meaning under each OLM and the audit's OLM.
func htmlGroupOf(edge *result.Edge, v1, v0 result.Meaning, olm string) htmlGroup {
	group := htmlGroup{V1: htmlJudgmentOf(v1), V0: htmlJudgmentOf(v0), Change: edge.Change, Fails: edge.Fails, Harmless: edge.Harmless, Via: edge.Via}
	// The audit has the last word on the OLM that it ran for.
	if olm == "v0" {
		group.V0.Verdict = edge.Verdict.Known()
	} else {
		group.V1.Verdict = edge.Verdict.Known()
	}
	for _, f := range v1.Findings {
		group.Breaking = group.Breaking || f.Impact == result.Breaking
		group.Unproven = group.Unproven || f.Impact == result.Unproven
		group.Hazard = group.Hazard || f.Hazard
	}
	return group
}

func htmlJudgmentOf(m result.Meaning) htmlJudgment {
	rules := mapped(m.Failing(result.FailOnRejected), func(f *result.Finding) string { return f.Rule })
	slices.Sort(rules)
	return htmlJudgment{Verdict: m.Verdict, Rules: slices.Compact(rules)}
}
