package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// onlyAdds reports whether git shows the usual pull request: one that leaves every published bundle and entry as it was.
func (j *job) onlyAdds() bool {
	return j.run.options.Since != "" && len(j.run.candidates[j.listed.Name]) == 0 && j.listed.Extends(j.baseline.listed) && !j.around().bearsAnewOn(j.baseline.listed)
}

// auditAdditions judges the edges of the new bundles, and the rest of the package only if those bear on it.
func (j *job) auditAdditions(ctx context.Context) (*audited, error) {
	before := j.baseline.listed
	isNew := func(hop result.Hop) bool { return !before.Holds(hop.From) || !before.Holds(hop.To) }
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	surveyed, err := s.Some(ctx, isNew)
	if err != nil {
		return nil, err
	}
	if bearsOnOthers(j.policy(j.baseline, surveyed).Baseline.Scope, s, isNew) {
		surveyed, err = j.surveyWithBaseline(ctx)
	} else {
		j.baseline.judged, err = j.surveyVerdicts(before, j.subject.Contents, j.around().before.Of(before)).Some(ctx, func(result.Hop) bool { return false })
	}
	if err != nil {
		return nil, err
	}
	p := j.policy(j.baseline, surveyed)
	surveyed.Problems = append(surveyed.Problems, p.Misplaced(surveyed)...)
	done := j.conclude(*surveyed, p, false)
	*done.pkg = newPart(*done.pkg, func(e result.Edge) bool { return isNew(e.Hop()) })
	j.adviseOnNewBundles(done.pkg)
	return done, nil
}

func (j *job) surveyWithBaseline(ctx context.Context) (*result.Package, error) {
	if err := j.loadBaseline(ctx); err != nil {
		return nil, err
	}
	return j.surveyAll(ctx)
}

// bearsOnOthers reports whether a change may do something to the edges that were not judged with it.
func bearsOnOthers(scope *policy.Scope, s *survey.Survey, judged func(result.Hop) bool) bool {
	return scope.MayStrand() || slices.ContainsFunc(s.Hops(), func(hop result.Hop) bool { return scope.Touches(hop) && !judged(hop) })
}

// newPart keeps of a package some edges, all that is new, and the edges that strand bundles anew.
func newPart(pkg result.Package, keep func(result.Edge) bool) result.Package {
	pkg.Detours = nil
	pkg.Stranded = lists.Filter(pkg.Stranded, func(s result.Stranded) bool { return s.Change == result.New })
	blockers := sets.New(lists.Map(pkg.Stranded, func(s result.Stranded) result.Hop { return s.BlockedBy })...)
	return withEdges(pkg, func(e result.Edge) bool { return keep(e) || e.Change == result.New || blockers.Has(e.Hop()) })
}

func (j *job) adviseOnNewBundles(pkg *result.Package) {
	for _, b := range j.listed.Bundles {
		if !j.baseline.listed.Holds(b.Name) {
			pkg.Advice = append(pkg.Advice, j.rangeAdvice(pkg, b.Name)...)
		}
	}
}
