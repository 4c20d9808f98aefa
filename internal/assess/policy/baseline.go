package policy

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// pastEdges indexes the baseline's edges.
type pastEdges struct {
	byHop    map[result.Hop]*result.Edge
	platform result.Platform
	checks   int
	rebuilt  sets.Set[string] // the bundles whose image is not the baseline's
	// judgedAlike means that this run judged the baseline, and so with the same settings.
	judgedAlike bool
	worsening   worsening
}

// pastEdges returns nil if there is no baseline.
func (p Policy) pastEdges(pkg *result.Package) *pastEdges {
	if p.Baseline == nil {
		return nil
	}
	past := &pastEdges{
		byHop: byHop(p.Baseline.Package), platform: p.Platform, checks: p.Baseline.Checks, rebuilt: sets.New[string](),
		judgedAlike: p.Baseline.Scope != nil, worsening: p.worseningOf(pkg),
	}
	past.platform.OLM = cmp.Or(p.Baseline.OLM, p.Platform.OLM)
	images, unpublished := map[string]string{}, sets.New[string]()
	for _, b := range p.Baseline.Bundles {
		images[b.Name] = b.Image
		if b.Candidate && p.Baseline.Scope == nil {
			unpublished.Insert(b.Name)
		}
	}
	// A report on a candidate shows what would have been, and excuses none of it.
	maps.DeleteFunc(past.byHop, func(hop result.Hop, _ *result.Edge) bool { return unpublished.HasAny(hop.From, hop.To) })
	for _, b := range pkg.Bundles {
		if !catalog.SameImage(images[b.Name], b.Image) {
			past.rebuilt.Insert(b.Name)
		}
	}
	return past
}

// compareBundles marks those that a change adds or rebuilds.
func (p Policy) compareBundles(bundles []result.Bundle) []result.Bundle {
	published := map[string]string{}
	for _, b := range p.Baseline.Bundles {
		if !b.Candidate {
			published[b.Name] = b.Image
		}
	}
	bundles = slices.Clone(bundles)
	for i := range bundles {
		b := &bundles[i]
		image, known := published[b.Name]
		changed := p.Baseline.Scope != nil && p.Baseline.Scope.changed.Has(b.Name)
		b.New = !b.Candidate && !b.Pruned && (!known || changed || !catalog.SameImage(image, b.Image))
	}
	return bundles
}

func byHop(pkg *result.Package) map[result.Hop]*result.Edge {
	index := make(map[result.Hop]*result.Edge, len(pkg.Edges))
	for i := range pkg.Edges {
		index[pkg.Edges[i].Hop()] = &pkg.Edges[i]
	}
	return index
}

// verdictOn is for an edge of the baseline, which may have been saved for the other OLM, but has all gates.
func verdictOn(platform result.Platform, e *result.Edge) result.Verdict {
	return platform.CountingOn(e).Verdict(e.Gates)
}

// compare marks how an edge has changed, and returns the reasons that are new.
func (p *pastEdges) compare(e *result.Edge, meaning result.Meaning, reasons []string) []string {
	before := p.byHop[e.Hop()]
	if before == nil {
		e.Change = result.New
		return reasons
	}
	e.Was = verdictOn(p.platform, before)
	known, rebuilt, verdict := sets.New(before.Findings...), p.rebuilt.HasAny(e.From, e.To), e.Verdict
	// A channel that gains an edge offers it to clusters that never had it.
	promoted := slices.ContainsFunc(e.Channels, func(c string) bool { return !slices.Contains(before.Channels, c) })
	if p.checks < rule.Revision && !rebuilt && !promoted {
		e.NewlyDetected, verdict = p.newlyDetected(e, meaning, known)
		reasons = without(reasons, sets.New(e.NewlyDetected...))
		known.Insert(e.NewlyDetected...)
	}
	if len(reasons) > 0 && (rebuilt || p.judgedAlike) {
		known.Delete(p.worsening.findings(before, e)...)
	}
	e.NewFindings = without(e.Findings, known)
	fresh := without(reasons, known)

	// An edge that was not checked, then or now, is never fixed by that.
	unchecked := verdict != e.Was && (verdict == result.Unknown || e.Was == result.Unknown) || rebuilt && verdict == result.Unknown
	troubled := verdict != result.Accepted || len(reasons) > 0
	switch {
	case unchecked && verdict != result.Accepted, promoted && troubled, verdict.WorseThan(e.Was):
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

// newlyDetected lists the reasons and hazards that the release which saved the
// baseline did not look for, and gives the verdict without them.
func (p *pastEdges) newlyDetected(e *result.Edge, meaning result.Meaning, known sets.Set[string]) (ids []string, verdict result.Verdict) {
	verdict = result.Accepted
	if e.Unchecked() {
		verdict = result.Unknown
	}
	for _, f := range meaning.Reasons {
		if rule.Since(f) > p.checks {
			ids = append(ids, f.ID)
		} else {
			verdict = result.Worst(verdict, meaning.Counting.Verdict(f.Gates))
		}
	}
	for _, f := range meaning.Hazards {
		if rule.Since(f) > p.checks && !known.Has(f.ID) && !slices.Contains(ids, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	return ids, verdict
}

// without returns nil if nothing is left.
func without(ids []string, unwanted sets.Set[string]) (rest []string) {
	for _, id := range ids {
		if !unwanted.Has(id) {
			rest = append(rest, id)
		}
	}
	return rest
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
		was := verdictOn(p.Platform, e)
		if now[e.Hop()] == nil && (was == result.Rejected || p.FailOn.Counts(was) || p.FailOn == result.FailOnLikely && e.Likely) {
			hops = append(hops, e.Hop())
		}
	}
	return hops
}
