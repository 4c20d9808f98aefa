package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func indexBaseline(baseline *report.Package) map[report.Hop]*report.Edge {
	index := map[report.Hop]*report.Edge{}
	if baseline != nil {
		for i := range baseline.Edges {
			index[hopOf(&baseline.Edges[i])] = &baseline.Edges[i]
		}
	}
	return index
}

// rebuiltBundles names the bundles whose image is not the baseline's.
func rebuiltBundles(baseline, pkg *report.Package) map[string]bool {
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
func (p Policy) compare(e, before *report.Edge, reasons []string, rebuilt bool) []string {
	if before == nil {
		e.Change = report.New
		return reasons
	}
	// The baseline may have been saved for the other OLM, but has all gates.
	e.Was = p.Verdict(before.Gates)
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
	unchecked := e.Verdict != e.Was && e.Verdict != crdcheck.Accepted && (e.Verdict == crdcheck.Unknown || e.Was == crdcheck.Unknown)
	// A channel that gains an edge offers it to clusters that never had it.
	promoted := e.Verdict != crdcheck.Accepted && slices.ContainsFunc(e.Channels, func(c string) bool { return !slices.Contains(before.Channels, c) })
	switch {
	case unchecked || rebuilt && e.Verdict == crdcheck.Unknown || promoted || e.Verdict.WorseThan(e.Was):
		e.Change = report.New
		return reasons
	case len(fresh) > 0:
		e.Change = report.New
	case e.Was.WorseThan(e.Verdict):
		e.Change = report.Fixed
	default:
		e.Change = report.Unchanged
	}
	// What a waiver let into a saved report counts again once the waiver is gone.
	if before.Waived && before.Verdict != crdcheck.Unknown {
		return reasons
	}
	return fresh
}

// compareStranded fails a newly stranded bundle, unless the edge in its way is excused.
func (p Policy) compareStranded(pkg *report.Package, excused map[report.Hop]bool) {
	was := map[[2]string]bool{}
	for _, s := range p.Baseline.Stranded {
		was[[2]string{s.Channel, s.Bundle}] = true
	}
	for i := range pkg.Stranded {
		s := &pkg.Stranded[i]
		s.Change = report.Unchanged
		if !was[[2]string{s.Channel, s.Bundle}] {
			s.Change = report.New
			s.Fails = p.FailOn != report.FailOnNever && !excused[s.BlockedBy] && !p.Waivers.applyToStranded(pkg.Name, s.Bundle)
		}
	}
}

func (p Policy) compareProblems(pkg *report.Package) {
	for i, problem := range pkg.Problems {
		pkg.Problems[i].New = problem.New || !slices.ContainsFunc(p.Baseline.Problems, func(old report.Problem) bool {
			return old.Kind == problem.Kind && old.Channel == problem.Channel && old.Bundle == problem.Bundle
		})
	}
}

// RemovedChannels lists, as problems, the baseline's channels that a package has lost.
func (p Policy) RemovedChannels(pkg *report.Package) []report.Problem {
	if p.Baseline == nil {
		return nil
	}
	var problems []report.Problem
	for _, old := range p.Baseline.Channels {
		if !slices.ContainsFunc(pkg.Channels, func(c report.Channel) bool { return c.Name == old.Name }) {
			problems = append(problems, report.Problem{
				Kind: "channel-removed", Channel: old.Name, New: true,
				Message: "channel " + old.Name + " is gone, so its subscribers get no upgrade until they switch to another",
			})
		}
	}
	return problems
}

// Withdrawn lists the baseline's failing edges that a package, judged in
// full, no longer has.
func (p Policy) Withdrawn(pkg *report.Package) []report.Hop {
	if p.Baseline == nil {
		return nil
	}
	now := indexBaseline(pkg)
	failsOnConditional := p.FailOn == report.FailOnConditional || p.FailOn == report.FailOnHazard
	var hops []report.Hop
	for i := range p.Baseline.Edges {
		e := &p.Baseline.Edges[i]
		was := p.Verdict(e.Gates)
		if now[hopOf(e)] == nil && (was == crdcheck.Rejected || was == crdcheck.Conditional && failsOnConditional) {
			hops = append(hops, hopOf(e))
		}
	}
	return hops
}
