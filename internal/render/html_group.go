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

// htmlGroupOf describes an edge, given its findings as indexes and the audit's OLM.
func htmlGroupOf(p *result.Package, edge *result.Edge, findings []int, olm string) htmlGroup {
	group := htmlGroup{
		V1: htmlJudge(p, edge, findings, judge{preflightOff: p.PreflightOff}), V0: htmlJudge(p, edge, findings, judge{v0: true}),
		Change: edge.Change, Fails: edge.Fails, Harmless: edge.Harmless, Via: edge.Via,
	}
	// The audit has the last word on the OLM that it ran for.
	if olm == "v0" {
		group.V0.Verdict = htmlKnown(edge.Verdict)
	} else {
		group.V1.Verdict = htmlKnown(edge.Verdict)
	}
	for _, i := range findings {
		f := &p.Findings[i]
		group.Breaking = group.Breaking || f.Impact == result.Breaking
		group.Unproven = group.Unproven || f.Impact == result.Unproven && !isNote(f)
		group.Hazard = group.Hazard || f.Hazard
	}
	return group
}

func htmlJudge(p *result.Package, edge *result.Edge, findings []int, j judge) htmlJudgment {
	var judgment htmlJudgment
	for _, gate := range j.gates(edge.Gates) {
		if gate.counts {
			judgment.Verdict = result.Worst(judgment.Verdict, htmlKnown(gate.verdict))
		}
	}
	for _, i := range findings {
		f := &p.Findings[i]
		if j.verdict(onEdge(f.Gates, edge.Gates)) == result.Rejected && !slices.Contains(judgment.Rules, f.Rule) {
			judgment.Rules = append(judgment.Rules, f.Rule)
		}
	}
	slices.Sort(judgment.Rules)
	return judgment
}

// htmlKnown makes a missing or unfamiliar verdict unknown, so it never reads as accepted.
func htmlKnown(v result.Verdict) result.Verdict {
	if isUnknown(v) {
		return result.Unknown
	}
	return v
}
