package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// pastEdges indexes the baseline's edges.
type pastEdges struct {
	byHop    map[result.Hop]*result.Edge
	counting result.GateSet
	rebuilt  sets.Set[string] // the bundles whose image is not the baseline's
}

// pastEdges returns nil if there is no baseline.
func (p Policy) pastEdges(pkg *result.Package) *pastEdges {
	if p.Baseline == nil {
		return nil
	}
	past := &pastEdges{byHop(p.Baseline.Package), p.Platform.Counting(), sets.New[string]()}
	images := map[string]string{}
	for _, b := range p.Baseline.Bundles {
		images[b.Name] = b.Image
	}
	for _, b := range pkg.Bundles {
		if !catalog.SameImage(images[b.Name], b.Image) {
			past.rebuilt.Insert(b.Name)
		}
	}
	return past
}

func byHop(pkg *result.Package) map[result.Hop]*result.Edge {
	index := make(map[result.Hop]*result.Edge, len(pkg.Edges))
	for i := range pkg.Edges {
		index[pkg.Edges[i].Hop()] = &pkg.Edges[i]
	}
	return index
}

// compare marks how an edge has changed, and returns the reasons that are new.
func (p *pastEdges) compare(e *result.Edge, reasons []string) []string {
	before := p.byHop[e.Hop()]
	if before == nil {
		e.Change = result.New
		return reasons
	}
	// The baseline may have been saved for the other OLM, but has all gates.
	e.Was = p.counting.Verdict(before.Gates)
	had := make(map[string]bool, len(before.Findings))
	for _, id := range before.Findings {
		had[id] = true
	}
	known := func(id string) bool { return had[id] }
	if fresh := slices.DeleteFunc(slices.Clone(e.Findings), known); len(fresh) > 0 {
		e.NewFindings = fresh
	}
	fresh := slices.DeleteFunc(slices.Clone(reasons), known)

	// An edge that was not checked, then or now, is never fixed by that.
	unchecked := e.Verdict != e.Was && e.Verdict != result.Accepted && (e.Verdict == result.Unknown || e.Was == result.Unknown)
	// A channel that gains an edge offers it to clusters that never had it.
	promoted := e.Verdict != result.Accepted && slices.ContainsFunc(e.Channels, func(c string) bool { return !slices.Contains(before.Channels, c) })
	switch {
	case unchecked || p.rebuilt.HasAny(e.From, e.To) && e.Verdict == result.Unknown || promoted || e.Verdict.WorseThan(e.Was):
		e.Change = result.New
		return reasons
	case len(fresh) > 0:
		e.Change = result.New
	case e.Was.WorseThan(e.Verdict):
		e.Change = result.Fixed
	default:
		e.Change = result.Unchanged
	}
	// What a waiver let into a saved report counts again once the waiver is gone.
	if before.Waived && before.Verdict != result.Unknown {
		return reasons
	}
	return fresh
}

// Withdrawn lists the baseline's failing edges that a package, judged in
// full, no longer has.
func (p Policy) Withdrawn(pkg *result.Package) []result.Hop {
	if p.Baseline == nil {
		return nil
	}
	now := byHop(pkg)
	var hops []result.Hop
	for i := range p.Baseline.Edges {
		e := &p.Baseline.Edges[i]
		was := p.Platform.Counting().Verdict(e.Gates)
		if now[e.Hop()] == nil && (was == result.Rejected || p.FailOn.Counts(was) || p.FailOn == result.FailOnLikely && e.Likely) {
			hops = append(hops, e.Hop())
		}
	}
	return hops
}
