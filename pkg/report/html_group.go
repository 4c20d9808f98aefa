package report

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// htmlGroup stands for the edges of a package that no filter can tell apart,
// which lets the overview apply filters without unpacking any package.
type htmlGroup struct {
	Edges    int          `json:"edges"`
	V1       htmlJudgment `json:"v1"`
	V0       htmlJudgment `json:"v0"`
	Via      []string     `json:"via,omitempty"`
	Change   Change       `json:"change,omitempty"`
	Breaking bool         `json:"breaking,omitempty"`
	Unproven bool         `json:"unproven,omitempty"`
	Harmless bool         `json:"harmless,omitempty"`
	Hazard   bool         `json:"hazard,omitempty"`
}

// htmlJudgment is what becomes of an edge under one OLM.
type htmlJudgment struct {
	Verdict crdcheck.Verdict `json:"verdict"`
	// Rules names the rules that reject the edge.
	Rules []string `json:"rules,omitempty"`
}

// htmlGroupOf describes an edge, given its findings as indexes and the audit's OLM.
func htmlGroupOf(p *Package, edge *Edge, findings []int, olm string) htmlGroup {
	group := htmlGroup{
		V1: htmlJudge(p, edge, findings, "v1"), V0: htmlJudge(p, edge, findings, "v0"),
		Change: edge.Change, Harmless: edge.Harmless, Via: edge.Via,
	}
	// The audit has the last word on the OLM that it ran for.
	if olm == "v0" {
		group.V0.Verdict = htmlKnown(edge.Verdict)
	} else {
		group.V1.Verdict = htmlKnown(edge.Verdict)
	}
	for _, i := range findings {
		f := &p.Findings[i]
		group.Breaking = group.Breaking || f.Impact == crdcheck.Breaking
		group.Unproven = group.Unproven || f.Impact == crdcheck.Unproven && !htmlIsNote(f)
		group.Hazard = group.Hazard || f.Hazard
	}
	return group
}

func htmlJudge(p *Package, edge *Edge, findings []int, olm string) htmlJudgment {
	// own picks the gate that counts beside the API server's.
	own := func(g crdcheck.Gates) crdcheck.Verdict {
		switch {
		case olm == "v0":
			return g.OLMv0
		case p.PreflightOff:
			return crdcheck.Accepted
		}
		return g.Preflight
	}
	judgment := htmlJudgment{Verdict: crdcheck.Worst(htmlKnown(edge.Gates.APIServer), htmlKnown(own(edge.Gates)))}
	// A finding's gates are its worst over all edges, so this edge must agree.
	byServer, byOLM := edge.Gates.APIServer == crdcheck.Rejected, own(edge.Gates) == crdcheck.Rejected
	for _, i := range findings {
		f := &p.Findings[i]
		rejects := byServer && f.Gates.APIServer == crdcheck.Rejected || byOLM && own(f.Gates) == crdcheck.Rejected
		if rejects && !slices.Contains(judgment.Rules, f.Rule) {
			judgment.Rules = append(judgment.Rules, f.Rule)
		}
	}
	slices.Sort(judgment.Rules)
	return judgment
}

// htmlKnown makes a missing or unfamiliar verdict unknown, so it never reads as accepted.
func htmlKnown(v crdcheck.Verdict) crdcheck.Verdict {
	switch v {
	case crdcheck.Accepted, crdcheck.Conditional, crdcheck.Rejected:
		return v
	}
	return crdcheck.Unknown
}
