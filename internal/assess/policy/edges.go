package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// pastEdges indexes the baseline's edges.
type pastEdges struct {
	Baseline
	byHop       map[result.Hop]*result.Edge
	platform    result.Platform
	rebuilt     sets.Set[string] // the bundles whose image is not the baseline's
	judgedAlike bool
	worsening   worsening
}

// pastEdges returns nil if there is no baseline.
func (p Policy) pastEdges(pkg *result.Package) *pastEdges {
	if p.Baseline == nil {
		return nil
	}
	past := &pastEdges{
		Baseline: p.Baseline, byHop: byHop(p.Baseline.past()), platform: p.Baseline.platform(p), rebuilt: sets.New[string](),
		judgedAlike: p.Baseline.judgedAlike(p), worsening: p.worseningOf(pkg),
	}
	images := imagesOf(p.Baseline.past())
	for _, b := range pkg.Bundles {
		if !catalog.SameImage(images[b.Name], b.Image) {
			past.rebuilt.Insert(b.Name)
		}
	}
	return past
}

func imagesOf(pkg *result.Package) map[string]string {
	images := map[string]string{}
	for _, b := range pkg.Bundles {
		images[b.Name] = b.Image
	}
	return images
}

// compareBundles marks as new the bundles that a change adds, edits or rebuilds.
func (p Policy) compareBundles(bundles []result.Bundle) []result.Bundle {
	published := imagesOf(p.Baseline.past())
	return lists.Map(bundles, func(b result.Bundle) result.Bundle {
		image, known := published[b.Name]
		b.New = !b.Candidate && !b.Pruned && (!known || p.Baseline.edits(b.Name) || !catalog.SameImage(image, b.Image))
		return b
	})
}

func byHop(pkg *result.Package) map[result.Hop]*result.Edge {
	index := make(map[result.Hop]*result.Edge, len(pkg.Edges))
	for i := range pkg.Edges {
		index[pkg.Edges[i].Hop()] = &pkg.Edges[i]
	}
	return index
}

// verdictOn gives the verdict of a baseline's edge on a platform. The edge may have been
// saved for the other OLM, but it has the verdicts of all gates.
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
	if !p.judgedAlike && !rebuilt && !promoted {
		e.NewlyDetected, verdict = p.newlyDetected(before, e, meaning, known.Difference(sets.New(reasons...)))
		reasons = without(reasons, sets.New(e.NewlyDetected...))
		known.Insert(e.NewlyDetected...)
	}
	if len(reasons) > 0 && (rebuilt || p.judgedAlike) {
		known.Delete(p.worsening.findings(before, e)...)
	}
	e.NewFindings = without(e.Findings, known)
	fresh := without(reasons, known)

	// An edge never counts as fixed merely because it could not be checked, in the baseline or now.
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
	// If the edge passed in the saved report only through a waiver, all its reasons count again, in case that waiver is gone.
	if before.Waived && before.Verdict != result.Unknown {
		return reasons
	}
	return fresh
}

// newlyDetected lists the reasons and hazards that the run which saved the baseline did not look for, except those in
// noNews. It also gives the verdict that the edge would have without any that were not looked for.
func (p *pastEdges) newlyDetected(before, e *result.Edge, meaning result.Meaning, noNews sets.Set[string]) (ids []string, verdict result.Verdict) {
	verdict = result.Accepted
	if e.Unchecked() {
		verdict = result.Unknown
	}
	for _, f := range slices.Concat(meaning.Reasons, meaning.Hazards) {
		if !p.overlooked(before, e, f) {
			verdict = result.Worst(verdict, meaning.Counting.Verdict(f.Gates))
		} else if !noNews.Has(f.ID) && !slices.Contains(ids, f.ID) {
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
	now, past := byHop(pkg), p.Baseline.past()
	var hops []result.Hop
	for i := range past.Edges {
		e := &past.Edges[i]
		was := verdictOn(p.Platform, e)
		if now[e.Hop()] == nil && (was == result.Rejected || p.FailOn.Counts(was) || p.FailOn == result.FailOnLikely && e.Likely) {
			hops = append(hops, e.Hop())
		}
	}
	return hops
}

// NewEdges lists the edges that the baseline lacks, or has with a better verdict. With no baseline there are none.
func (p Policy) NewEdges(pkg *result.Package) []result.Edge {
	if p.Baseline == nil {
		return nil
	}
	past := byHop(p.Baseline.past())
	return lists.Filter(pkg.Edges, func(e result.Edge) bool {
		return past[e.Hop()] == nil || e.Verdict.WorseThan(verdictOn(p.Platform, past[e.Hop()]))
	})
}
