package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func indexBaseline(baseline *result.Package) map[result.Hop]*result.Edge {
	index := map[result.Hop]*result.Edge{}
	if baseline != nil {
		for i := range baseline.Edges {
			index[hopOf(&baseline.Edges[i])] = &baseline.Edges[i]
		}
	}
	return index
}

// rebuiltBundles names the bundles whose image is not the baseline's.
func rebuiltBundles(baseline, pkg *result.Package) map[string]bool {
	if baseline == nil {
		return nil
	}
	images, rebuilt := map[string]string{}, map[string]bool{}
	for _, b := range baseline.Bundles {
		images[b.Name] = b.Image
	}
	for _, b := range pkg.Bundles {
		rebuilt[b.Name] = images[b.Name] != b.Image
	}
	return rebuilt
}

// compare marks how an edge has changed, and returns the reasons that are new.
func (p Policy) compare(e, before *result.Edge, reasons []string, rebuilt bool) []string {
	if before == nil {
		e.Change = result.New
		return reasons
	}
	// The baseline may have been saved for the other OLM, but has all gates.
	e.Was = p.Platform.Counting().Verdict(before.Gates)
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
	case unchecked || rebuilt && e.Verdict == result.Unknown || promoted || e.Verdict.WorseThan(e.Was):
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

// compareStranded fails a newly stranded bundle, unless the edge in its way is excused.
func (p Policy) compareStranded(pkg *result.Package, excused map[result.Hop]bool) {
	was := map[[2]string]bool{}
	for _, s := range p.Baseline.Stranded {
		was[[2]string{s.Channel, s.Bundle}] = true
	}
	for i := range pkg.Stranded {
		s := &pkg.Stranded[i]
		s.Change = result.Unchanged
		if !was[[2]string{s.Channel, s.Bundle}] {
			s.Change = result.New
			s.Fails = p.FailOn != result.FailOnNever && !excused[s.BlockedBy] && !p.Waivers.applyToStranded(pkg.Name, s.Bundle)
		}
	}
}

func (p Policy) compareProblems(pkg *result.Package) {
	for i, problem := range pkg.Problems {
		pkg.Problems[i].New = problem.New || !slices.ContainsFunc(p.Baseline.Problems, func(old result.Problem) bool {
			return old.Kind == problem.Kind && old.Channel == problem.Channel && old.Bundle == problem.Bundle
		})
	}
}

// RemovedChannels lists, as problems, the baseline's channels that a package has lost.
func (p Policy) RemovedChannels(pkg *result.Package) []result.Problem {
	if p.Baseline == nil {
		return nil
	}
	var problems []result.Problem
	for _, old := range p.Baseline.Channels {
		if !slices.ContainsFunc(pkg.Channels, func(c result.Channel) bool { return c.Name == old.Name }) {
			problems = append(problems, result.Problem{
				Kind: "channel-removed", Channel: old.Name, New: true,
				Message: "channel " + old.Name + " is gone, so its subscribers get no upgrade until they switch to another",
			})
		}
	}
	return problems
}

// Withdrawn lists the baseline's failing edges that a package, judged in
// full, no longer has.
func (p Policy) Withdrawn(pkg *result.Package) []result.Hop {
	if p.Baseline == nil {
		return nil
	}
	now := indexBaseline(pkg)
	failsOnConditional := p.FailOn == result.FailOnConditional || p.FailOn == result.FailOnHazard
	var hops []result.Hop
	for i := range p.Baseline.Edges {
		e := &p.Baseline.Edges[i]
		was := p.Platform.Counting().Verdict(e.Gates)
		if now[hopOf(e)] == nil && (was == result.Rejected || was == result.Conditional && failsOnConditional) {
			hops = append(hops, hopOf(e))
		}
	}
	return hops
}
