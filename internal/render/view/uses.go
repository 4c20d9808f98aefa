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

func depth(path string) int { return strings.Count(path, ".") }

// UsesOf wraps the findings of a single edge.
func UsesOf(findings []*result.Finding) []*FindingUse {
	uses := make([]*FindingUse, len(findings))
	for i, f := range findings {
		uses[i] = &FindingUse{Finding: f}
	}
	return uses
}

// effect says what a finding does to the gates that count, and to objects.
func (v *Package) effect(u *FindingUse) string {
	harm := say.Join("; ", string(u.Impact), say.If(u.Hazard, "hazard"))
	stops := v.stopsWords(u)
	if u.Hazard && u.Impact == result.Harmless {
		harm = "harmless to objects, but a hazard"
	} else if stops == "" && u.Impact == result.Breaking {
		harm = "breaking, and let through"
	}
	waived := !slices.ContainsFunc(u.Edges, func(e *Edge) bool { return !e.Waived })
	return say.Join("; ", stops, say.If(u.Likely != "", "likely, as "+u.Likely), say.Join(" ", harm, say.If(stops == "", v.OnOf(u))),
		say.If(stops == "" && v.escapesPreflight(u), "the preflight does not count, as OLM v1 cannot install the source"), say.If(waived, "waived"))
}

// escapesPreflight reports a break that the preflight would stop, on edges that only classic OLM takes though both count.
func (v *Package) escapesPreflight(u *FindingUse) bool {
	return u.Impact == result.Breaking && u.Gates.Preflight.Stops() && len(u.Edges) > 0 &&
		!slices.ContainsFunc(u.Edges, func(e *Edge) bool { return !e.Hypothetical }) &&
		slices.ContainsFunc(v.Parts(), func(entry *Package) bool { return entry.Platform.OLM == result.Both })
}

// OnOf names the releases on which a finding matters, unless that is all.
func (v *Package) OnOf(u *FindingUse) string {
	return v.on(ReleasesOfEntries(slices.Collect(maps.Keys(u.stops))))
}

// stopsWords says which gates a finding stops, and on which releases.
func (v *Package) stopsWords(u *FindingUse) string {
	var stops []stop
	for _, gate := range result.AllGates() {
		stopped := lists.Filter(v.Parts(), func(entry *Package) bool { return u.stops[entry].At(gate).Stops() })
		for _, same := range lists.Group(stopped, func(entry *Package) result.Verdict { return u.stops[entry].At(gate) }) {
			stops = append(stops, stop{gate, u.stops[same[0]].At(gate), v.on(ReleasesOfEntries(same))})
		}
	}
	return stopWords(stops)
}

// RuleCounts counts findings by rule, the commonest first.
func RuleCounts(uses []*FindingUse) string {
	groups := lists.Group(uses, func(u *FindingUse) string { return u.Rule })
	slices.SortStableFunc(groups, func(a, b []*FindingUse) int { return cmp.Compare(len(b), len(a)) })
	counts, rest := lists.First(lists.Map(groups, func(same []*FindingUse) string { return say.Number(len(same)) + " " + same[0].Rule }), 4)
	return strings.Join(counts, ", ") + say.If(rest > 0, " and others")
}
