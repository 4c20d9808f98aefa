package triage

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Harm is what a package does to the people who run it. Only Hypothetical counts
// edges and bundles that no cluster with the platform's OLM can be on.
type Harm struct {
	// Stuck counts the bundles from which OLM's own choices do not lead to a channel's head.
	Stuck int
	// Breaks counts the bundles that introduced a proven break, on an edge that OLM chooses.
	Breaks int
	// Mendable counts the heads into which OLM chooses a rejected edge. The next bundle can still mend those.
	Mendable int
	// Edges counts the edges by verdict, Likely those that are likely, and Hazards those with a hazard that is not standing.
	Edges           result.Counts
	Likely, Hazards int
	Hypothetical    result.Counts
}

// HarmOf measures one entry of a report.
func HarmOf(platform result.Platform, p *result.Package) Harm {
	var harm Harm
	interpreter, origins, chosen := platform.Interpreter(p.Findings), OriginsOf(p), Chosen(p)
	breaking, mendable := sets.New[string](), sets.New[string]()
	for i := range p.Edges {
		e := &p.Edges[i]
		if platform.Hypothetical(e) {
			harm.Hypothetical.Add(e.Verdict)
			continue
		}
		harm.Edges.Add(e.Verdict)
		m := interpreter.Meaning(e)
		harm.Likely += count(e.Likely)
		harm.Hazards += count(slices.ContainsFunc(m.Hazards, func(f *result.Finding) bool { return !origins.Of(e, f).Standing }))
		if len(e.ChosenIn) == 0 && !chosen.Has(e.Hop()) {
			continue
		}
		for _, f := range m.Findings {
			if origin := origins.Of(e, f); f.Impact == result.Breaking && !origin.Standing {
				breaking.Insert(origin.Release)
			}
		}
		if e.Verdict == result.Rejected && slices.ContainsFunc(p.Channels, func(c result.Channel) bool { return c.Head == e.To }) {
			mendable.Insert(e.To)
		}
	}
	harm.Stuck, harm.Breaks, harm.Mendable = Stuck(platform, p).Len(), breaking.Len(), mendable.Len()
	return harm
}

func count(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

// Chosen gives the edges that OLM takes by itself from an entry of some channel.
func Chosen(p *result.Package) sets.Set[result.Hop] {
	chosen := sets.New[result.Hop]()
	for _, c := range p.Channels {
		for _, entry := range c.Entries {
			chosen.Insert(result.Hop{From: entry.Bundle, To: entry.Next}, result.Hop{From: entry.Bundle, To: entry.NextV1})
		}
	}
	return chosen
}

// Stuck names the bundles that are stranded, or that reach a head only by a detour, and that the platform can run.
func Stuck(platform result.Platform, p *result.Package) sets.Set[string] {
	stuck := sets.New[string]()
	for _, s := range p.Stranded {
		stuck.Insert(s.Bundle)
	}
	for _, d := range p.Detours {
		stuck.Insert(d.Bundle)
	}
	for _, b := range p.Bundles {
		if platform.Hypothetical(&result.Edge{Hypothetical: b.Obstacle != ""}) {
			stuck.Delete(b.Name)
		}
	}
	return stuck
}

// CompareHarm is the one order of packages, the most harmful first. The kinds of harm that a package does count before
// their amounts, so that a package does not lead merely because a wide skipRange gives it many edges.
func CompareHarm(a, b Harm) int {
	return cmp.Or(sorting.TrueFirst(a.Stuck > 0, b.Stuck > 0), sorting.TrueFirst(a.Breaks > 0, b.Breaks > 0), sorting.TrueFirst(a.Mendable > 0, b.Mendable > 0),
		slices.Compare(b.amounts(), a.amounts()))
}

func (h Harm) amounts() []int {
	return []int{
		h.Stuck, h.Breaks, h.Mendable, h.Edges.Rejected, h.Edges.Unknown, h.Likely, h.Edges.Conditional, h.Hazards,
		h.Hypothetical.Rejected, h.Hypothetical.Unknown, h.Hypothetical.Conditional,
	}
}
