package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// findingUse is a finding at its worst over the edges on which it matters.
type findingUse struct {
	*result.Finding
	edges []*edgeView
	// latest is the index of its last edge.
	latest int
	// stops holds the gates that count and that it stops, in each entry in which it matters.
	stops map[*packageView]result.Gates
}

// uses gathers the findings that pick finds on the edges, in the package's order.
func (v *packageView) uses(edges []*edgeView, pick func(*edgeView) []*result.Finding) []*findingUse {
	found := map[string]*findingUse{}
	for i, e := range edges {
		for _, part := range e.parts() {
			for _, f := range pick(part) {
				use := found[f.ID]
				if use == nil {
					use = &findingUse{Finding: f, latest: -1, stops: map[*packageView]result.Gates{}}
					found[f.ID] = use
				}
				use.Finding = worseOf(use.Finding, f)
				if use.latest != i {
					use.edges, use.latest = append(use.edges, e), i
				}
				use.stops[part.entry] = use.stops[part.entry].Merge(gatesAmong(part.meaning.Counting, f.Gates))
			}
		}
	}
	var uses []*findingUse
	for i := range v.Findings {
		if use := found[v.Findings[i].ID]; use != nil {
			uses = append(uses, use)
		}
	}
	return uses
}

// gatesAmong drops the verdicts of all other gates.
func gatesAmong(set result.GateSet, g result.Gates) result.Gates {
	keep := func(gate result.Gate) result.Verdict { return result.Verdict(when(set.Has(gate), string(g.At(gate)))) }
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

// usesOf wraps the findings of a single edge.
func usesOf(findings []*result.Finding) []*findingUse {
	uses := make([]*findingUse, len(findings))
	for i, f := range findings {
		uses[i] = &findingUse{Finding: f}
	}
	return uses
}

// effect says what a finding does to the gates that count, and to objects.
func (v *packageView) effect(u *findingUse) string {
	harm := joined("; ", string(u.Impact), when(u.Hazard, "hazard"))
	stops := v.stopsWords(u)
	if u.Hazard && u.Impact == result.Harmless {
		harm = "harmless to objects, but a hazard"
	} else if stops == "" && u.Impact == result.Breaking {
		harm = "breaking, and let through"
	}
	waived := !slices.ContainsFunc(u.edges, func(e *edgeView) bool { return !e.Waived })
	return joined("; ", stops, when(u.Likely != "", "likely, as "+u.Likely), joined(" ", harm, when(stops == "", v.onOf(u))),
		when(stops == "" && v.escapesPreflight(u), "the preflight does not count, as OLM v1 cannot install the source"), when(waived, "waived"))
}

// escapesPreflight reports a break that the preflight would stop, on edges that only classic OLM takes though both count.
func (v *packageView) escapesPreflight(u *findingUse) bool {
	return u.Impact == result.Breaking && u.Gates.Preflight.Stops() && len(u.edges) > 0 &&
		!slices.ContainsFunc(u.edges, func(e *edgeView) bool { return !e.Hypothetical }) &&
		slices.ContainsFunc(v.parts(), func(entry *packageView) bool { return entry.platform.OLM == result.Both })
}

// onOf names the releases on which a finding matters, unless that is all.
func (v *packageView) onOf(u *findingUse) string {
	return v.on(releasesOfEntries(slices.Collect(maps.Keys(u.stops))))
}

// stopsWords says which gates a finding stops, and on which releases.
func (v *packageView) stopsWords(u *findingUse) string {
	var stops []stop
	for _, gate := range result.AllGates() {
		stopped := lists.Filter(v.parts(), func(entry *packageView) bool { return u.stops[entry].At(gate).Stops() })
		for _, same := range lists.Group(stopped, func(entry *packageView) result.Verdict { return u.stops[entry].At(gate) }) {
			stops = append(stops, stop{gate, u.stops[same[0]].At(gate), v.on(releasesOfEntries(same))})
		}
	}
	return stopWords(stops)
}

// ruleCounts counts findings by rule, the commonest first.
func ruleCounts(uses []*findingUse) string {
	groups := lists.Group(uses, func(u *findingUse) string { return u.Rule })
	slices.SortStableFunc(groups, func(a, b []*findingUse) int { return cmp.Compare(len(b), len(a)) })
	counts, rest := firstOf(lists.Map(groups, func(same []*findingUse) string { return number(len(same)) + " " + same[0].Rule }), 4)
	return strings.Join(counts, ", ") + when(rest > 0, " and others")
}
