package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// FindingUse is a finding at its worst over the edges on which it matters.
type FindingUse struct {
	*result.Finding
	Edges []*Edge
	// Latest is the index of its last edge.
	Latest int
	// stops holds the gates that count and that it stops, in each entry in which it matters.
	stops map[*Package]result.Gates
}

// Uses gathers the findings that pick finds on the edges, in the package's order.
func (v *Package) Uses(edges []*Edge, pick func(*Edge) []*result.Finding) []*FindingUse {
	found := map[string]*FindingUse{}
	for i, e := range edges {
		for _, part := range e.Parts() {
			for _, f := range pick(part) {
				use := found[f.ID]
				if use == nil {
					use = &FindingUse{Finding: f, Latest: -1, stops: map[*Package]result.Gates{}}
					found[f.ID] = use
				}
				use.Finding = worseOf(use.Finding, f)
				if use.Latest != i {
					use.Edges, use.Latest = append(use.Edges, e), i
				}
				use.stops[part.In] = use.stops[part.In].Merge(gatesAmong(part.Meaning.Counting, f.Gates))
			}
		}
	}
	var uses []*FindingUse
	for i := range v.Findings {
		if use := found[v.Findings[i].ID]; use != nil {
			uses = append(uses, use)
		}
	}
	return uses
}

// gatesAmong drops the verdicts of all other gates.
func gatesAmong(set result.GateSet, g result.Gates) result.Gates {
	keep := func(gate result.Gate) result.Verdict {
		return result.Verdict(say.If(set.Has(gate), string(g.At(gate))))
	}
	return result.Gates{
		Preflight: keep(result.Preflight), APIServer: keep(result.APIServer), OLMv0: keep(result.OLMv0),
		InstallV0: keep(result.InstallV0), InstallV1: keep(result.InstallV1),
	}
}

// worseOf joins what one finding does on two edges.
func worseOf(a, b *result.Finding) *result.Finding {
	if a.Gates == b.Gates && a.Impact == b.Impact && (a.Likely != "" || b.Likely == "") {
		return a
	}
	worse := *a
	if a.Impact == result.Harmless {
		worse = *b
	}
	worse.Gates, worse.Likely = a.Gates.Merge(b.Gates), cmp.Or(a.Likely, b.Likely)
	return &worse
}

// OnOf names the releases on which a finding matters, unless that is all.
func (v *Package) OnOf(u *FindingUse) string {
	return v.on(ReleasesOfEntries(slices.Collect(maps.Keys(u.stops))))
}

// RuleCounts counts findings by rule, the commonest first.
func RuleCounts(findings []*result.Finding) string {
	groups := lists.Group(findings, func(f *result.Finding) string { return f.Rule })
	slices.SortStableFunc(groups, func(a, b []*result.Finding) int { return cmp.Compare(len(b), len(a)) })
	return strings.Join(lists.Map(groups, func(same []*result.Finding) string { return say.Number(len(same)) + " " + same[0].Rule }), ", ")
}
