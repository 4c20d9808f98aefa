package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Baseline is a package as it was before a change: [Judged] or [Saved].
type Baseline interface {
	// past is the package before the change. It is an empty package if the change adds it.
	past() *result.Package
	// touches reports whether the change may bear on an edge, edits whether it gives a bundle other
	// content, and mayStrand whether it may have cut a route.
	touches(result.Hop) bool
	edits(bundle string) bool
	mayStrand() bool
	// judgedAlike reports whether it was judged by today's checks, for this very target.
	judgedAlike(Policy) bool
	// judgedFor is the platform for which the baseline's stranded bundles were found.
	judgedFor(Policy) result.Platform
	// platform is the one whose gates give the baseline's verdicts.
	platform(Policy) result.Platform
	// overlooked reports whether the run behind the baseline did not look for a finding, so that the edge may have had it then too.
	overlooked(was, is *result.Edge, f *result.Finding) bool
	overlookedProblem(result.Problem) bool
}

// Judged is a baseline that this run has judged itself, from a catalog.
type Judged struct {
	Package *result.Package
	*Scope
}

func (j Judged) past() *result.Package                              { return j.Package }
func (Judged) judgedAlike(Policy) bool                              { return true }
func (Judged) judgedFor(p Policy) result.Platform                   { return p.Platform }
func (Judged) platform(p Policy) result.Platform                    { return p.Platform }
func (Judged) overlooked(_, _ *result.Edge, _ *result.Finding) bool { return false }
func (Judged) overlookedProblem(result.Problem) bool                { return false }

// Saved is a baseline from a saved report. It cannot tell which edges a change bears on. And an edge that it could not
// check may have met the same registry outage as this run. So it excuses no edge that was not checked.
type Saved struct {
	Package *result.Package
	// Tool is the version of catalog-audit that saved the report, and Platform is what it judged for.
	result.Tool
	Platform result.Platform
	// OtherCluster means that it was saved for another version of Kubernetes, or for no OpenShift.
	OtherCluster bool
	// OtherRelease means that another release of OpenShift stands in for one that the report lacks.
	OtherRelease bool
	// routeless means that the version of catalog-audit which saved an operator's
	// plan would find no upgrade for that operator today either.
	routeless bool
}

func (s Saved) past() *result.Package            { return s.Package }
func (s Saved) judgedFor(Policy) result.Platform { return s.Platform }
func (Saved) touches(result.Hop) bool            { return true }
func (Saved) edits(string) bool                  { return false }
func (Saved) mayStrand() bool                    { return true }

func (s Saved) judgedAlike(p Policy) bool {
	return s.Checks == rule.Revision && slices.Equal(s.AddedRules, rule.Added()) && s.Platform == p.Platform && !s.OtherCluster && !s.OtherRelease
}

// platform is the saved one if a release of OpenShift that had only classic OLM stands in for a later
// release. Otherwise the report would excuse what OLM v1 rejects on the later release.
func (s Saved) platform(p Policy) result.Platform {
	if s.OtherRelease && s.Platform.OLM == result.V0 {
		return s.Platform
	}
	return p.Platform
}

func (s Saved) overlooked(was, is *result.Edge, f *result.Finding) bool {
	furtherOLM := !s.OtherRelease && f.Gates != result.Gates{} && !s.Platform.CountingOn(is).Verdict(f.Gates).Stops()
	// Earlier versions of catalog-audit chose the target differently, and took more bundles to be impossible for OLM v1 to install.
	judgedOtherwise := s.Checks < rule.Revision && (s.OtherCluster || was.Hypothetical && !is.Hypothetical)
	// They also guessed at a cluster's dependencies, and compiled no CEL constraint. But a finding
	// that such a version did report, with the same verdict, was not overlooked.
	guessed := s.Checks < rule.BothOLMs && (s.Package.OLM == result.V0 && s.Package.Installation != "" && rule.IsOfResolver(f.Rule) || f.Rule == string(rule.DependencyInvalid)) &&
		(was.Verdict != is.Verdict || !slices.Contains(was.Findings, f.ID))
	return !rule.Sought(s.Tool, f) || furtherOLM || judgedOtherwise || guessed || s.routeless
}

func (s Saved) overlookedProblem(problem result.Problem) bool {
	if rule.IsOfImages(problem.Kind) && slices.ContainsFunc(s.Package.Bundles, func(b result.Bundle) bool { return b.Name == problem.Bundle }) {
		return !slices.Contains(s.AddedRules, problem.Kind)
	}
	if problem.Kind != rule.DuplicateVersion || s.Checks >= rule.Installs {
		return false
	}
	bundles := s.Package.Bundles
	i := slices.IndexFunc(bundles, func(b result.Bundle) bool { return b.Name == problem.Bundle })
	return i >= 0 && slices.ContainsFunc(bundles, func(b result.Bundle) bool { return b.Name != problem.Bundle && b.Version == bundles[i].Version })
}

// Published removes the candidates from a saved package, with their edges and problems.
// They were never published, so they must not excuse a failure.
func Published(pkg *result.Package) *result.Package {
	candidates := sets.New(lists.Map(lists.Filter(pkg.Bundles, func(b result.Bundle) bool { return b.Candidate }), bundleName)...)
	if candidates.Len() == 0 {
		return pkg
	}
	published := *pkg
	published.Bundles = lists.Filter(pkg.Bundles, func(b result.Bundle) bool { return !b.Candidate })
	published.Edges = lists.Filter(pkg.Edges, func(e result.Edge) bool { return !candidates.HasAny(e.From, e.To) })
	published.Problems = lists.Filter(pkg.Problems, func(p result.Problem) bool { return !candidates.Has(p.Bundle) })
	published.Stranded = lists.Filter(pkg.Stranded, func(s result.Stranded) bool { return !candidates.HasAny(s.Bundle, s.BlockedBy.From, s.BlockedBy.To) })
	published.Channels = lists.Map(pkg.Channels, func(c result.Channel) result.Channel {
		c.Entries = lists.Filter(c.Entries, func(e result.Entry) bool { return !candidates.Has(e.Bundle) })
		c.Listed = lists.Filter(c.Listed, func(l result.Listing) bool { return !candidates.Has(l.Bundle) })
		return c
	})
	published.Channels = lists.Filter(published.Channels, func(c result.Channel) bool { return len(c.Entries) > 0 })
	return &published
}

func bundleName(b result.Bundle) string { return b.Name }

// strandedByToday finds who was stranded in the baseline's graph under each OLM that counts,
// if the edges that the change left alone had been judged then as they are now.
func (p Policy) strandedByToday(decided *result.Package) map[place]sets.Set[string] {
	past, today := *p.Baseline.past(), byHop(decided)
	past.Edges = lists.Map(past.Edges, func(e result.Edge) result.Edge {
		if is := today[e.Hop()]; is != nil && is.Change != result.New {
			e.Gates, e.Hypothetical, e.Stalls = is.Gates, is.Hypothetical, is.Stalls
		}
		return e
	})
	return strandedOn(survey.Reopen(&past), p.Baseline.platform(p))
}
