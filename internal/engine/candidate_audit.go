package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/advice"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// auditCandidates judges the edges that touch a candidate, and the rest of the
// package if the candidates bear on it.
func (j *job) auditCandidates(ctx context.Context) (*audited, error) {
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	surveyed, err := s.Some(ctx, j.touchesCandidate)
	if err != nil {
		return nil, err
	}
	if err := j.checkFilters(surveyed); err != nil {
		return nil, err
	}
	baseline := j.baseline
	if baseline == nil {
		baseline = &packageBaseline{listed: j.withoutCandidates(), checks: rule.Revision}
	}
	wholePackage := bearsOnOthers(j.policy(baseline, surveyed).Baseline.Scope, s, j.touchesCandidate)
	if wholePackage {
		surveyed, err = s.All(ctx)
	}
	if err == nil && j.baseline == nil {
		baseline.judged, err = j.judgeWithoutCandidates(ctx, baseline.listed, wholePackage)
	}
	if err != nil {
		return nil, err
	}
	done := j.conclude(*surveyed, j.policy(baseline, surveyed), false)
	*done.pkg = j.candidatesPart(*done.pkg)
	return done, nil
}

func (j *job) touchesCandidate(hop result.Hop) bool {
	return j.subject.Contents[hop.From].Candidate || j.subject.Contents[hop.To].Candidate
}

// checkFilters refuses filters that would let a candidate pass unchecked.
func (j *job) checkFilters(surveyed *result.Package) error {
	for _, c := range j.run.candidates[j.listed.Name] {
		into := lists.Filter(surveyed.Edges, func(e result.Edge) bool { return e.To == c.content.Name })
		wanted := func(e result.Edge) bool {
			return slices.ContainsFunc(e.Channels, j.run.wantsChannel) && j.run.wantsKind(e)
		}
		if len(into) > 0 && !slices.ContainsFunc(into, wanted) {
			return fmt.Errorf("candidate: %s: --channel, --edges and --chosen leave out every upgrade into it, so nothing would be checked", c.Source)
		}
	}
	return nil
}

// withoutCandidates is the baseline of a run that names none. The catalog may
// list a candidate already. Its entry stays only if another one builds on it.
func (j *job) withoutCandidates() *catalog.Package {
	before := j.listed.Clone()
	for _, c := range slices.Backward(j.run.candidates[j.listed.Name]) {
		name := c.content.Name
		for i := range before.Channels {
			channel := &before.Channels[i]
			if !slices.ContainsFunc(channel.Entries, func(e catalog.Entry) bool { return e.BuildsOn(name) }) {
				channel.Entries = lists.Filter(channel.Entries, func(e catalog.Entry) bool { return e.Name != name })
			}
		}
	}
	return before
}

// judgeWithoutCandidates finds the defects of the graph, and if wholePackage is set, the
// verdicts and the stranded bundles.
func (j *job) judgeWithoutCandidates(ctx context.Context, before *catalog.Package, wholePackage bool) (*result.Package, error) {
	contents, err := j.fetchAll(ctx, before.Bundles, func(b catalog.Bundle) survey.Content {
		if content := j.subject.Contents[b.Name]; !content.Candidate || len(channelsHolding(before, b.Name)) == 0 {
			return content
		}
		return survey.Content{Found: j.fetcher.Published(ctx, b)}
	})
	if err != nil {
		return nil, err
	}
	s := j.surveyVerdicts(before, contents, j.around().now.Of(before))
	var judged *result.Package
	if wholePackage {
		judged, err = s.All(ctx)
	} else {
		judged, err = s.Some(ctx, func(result.Hop) bool { return false })
	}
	if err != nil {
		return nil, err
	}
	// A candidate's own edges and defects are never excused as old.
	judged.Problems = lists.Filter(judged.Problems, func(p result.Problem) bool { return !j.subject.Contents[p.Bundle].Candidate })
	judged.Edges = lists.Filter(judged.Edges, func(e result.Edge) bool { return !j.touchesCandidate(e.Hop()) })
	return judged, nil
}

// candidatesPart keeps of a package what the candidates change.
func (j *job) candidatesPart(pkg result.Package) result.Package {
	pkg = newPart(pkg, func(e result.Edge) bool {
		unexcused := e.Unchecked() && j.run.baseline != nil && !j.run.baseline.isCatalog()
		return j.touchesCandidate(e.Hop()) || unexcused
	})
	if j.baseline == nil {
		pkg.Edges = lists.Map(pkg.Edges, func(e result.Edge) result.Edge {
			e.Change, e.Was, e.NewFindings = "", "", nil
			// Nothing else tells an upgrade out of a backport from one that the catalog has.
			if !j.listed.Holds(e.From) && j.subject.Contents[e.From].Candidate && !j.subject.Contents[e.To].Candidate {
				e.Change = result.New
			}
			return e
		})
	}
	pkg.Problems = lists.Map(slices.Concat(pkg.Problems, j.notices), func(problem result.Problem) result.Problem {
		problem.New = true
		return problem
	})
	for _, c := range j.run.candidates[pkg.Name] {
		pkg.Advice = append(pkg.Advice, j.rangeAdvice(&pkg, c.content.Name)...)
	}
	return pkg
}

func (j *job) rangeAdvice(pkg *result.Package, bundle string) []result.RangeAdvice {
	return advice.Ranges(j.subject.Package, pkg, bundle, j.run.targetFor(pkg.Name).Platform, j.run.options.FailOn)
}
