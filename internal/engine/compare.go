package engine

import (
	"context"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// compare audits a package before and after a change, and marks what is new. It never learns how the change was named.
func (j *job) compare(ctx context.Context) (*audited, error) {
	if j.isUnchanged() {
		j.progress.add(len(j.listed.Bundles))
		return &audited{}, nil
	}
	for _, b := range lists.Filter(j.listed.Bundles, func(b catalog.Bundle) bool { return b.Candidate && !b.Placed }) {
		j.run.sources.WarnOfStandIn(b.Name)
	}
	remarks, unpublishable := j.addition().Misplaced()
	if gaps := j.obscuringGaps(remarks, unpublishable); len(gaps) > 0 {
		return j.unknown(gaps), nil
	}
	surveyed, past, judgedAll, err := j.surveyBoth(ctx)
	if err == nil && j.listed.Published != nil {
		surveyed, err = j.withPublishedGraph(ctx, *surveyed, judgedAll)
	}
	if err != nil {
		return nil, err
	}
	changed, p := *surveyed, j.run.policy(j.listed.Name)
	changed.Problems = slices.Concat(remarks, policy.Removed(j.former.listing(), j.listed), j.former.unjudged(j), changed.Problems)
	p.Baseline = j.former.against(j, past, changed.Edges)
	done, err := j.decide(changed, p, judgedAll)
	if err != nil {
		return nil, err
	}
	if j.run.onlyChanges {
		*done.pkg, done.whole = j.changedPart(*done.pkg), false
	}
	return done, nil
}

// isUnchanged also asks whether the other packages still do the same to this one.
func (j *job) isUnchanged() bool {
	return j.run.before() != nil && j.former.listing().Fingerprint == j.listed.Fingerprint &&
		!j.listed.Opaque() && !hasCandidate(j.listed) && !j.around().bearsAnewOn(j.listed)
}

// isNew reports whether a bundle was not published before the change.
func (j *job) isNew(bundle string) bool {
	was := j.former.listing().Bundle(bundle)
	return was == nil || was.Candidate
}

func (j *job) touchesNew(hop result.Hop) bool { return j.isNew(hop.From) || j.isNew(hop.To) }

func (j *job) addition() policy.Addition {
	before, after := j.former.listing(), j.listed.Clone()
	after.Bundles = append(after.Bundles, lists.Filter(before.Bundles, func(b catalog.Bundle) bool { return j.listed.Bundle(b.Name) == nil })...)
	after.Bundles = append(after.Bundles, j.retired...)
	return policy.Addition{Before: before, After: after, WaiverFile: j.waiverFile(), IsNew: func() (bool, []string) {
		return !slices.ContainsFunc(j.run.all, func(r *run) bool { return len(r.baseline.bundleNames(before.Name)) > 0 }), j.run.baseline.packageNames()
	}}
}

// newlyUnread lists the files that one side of a change cannot read in full, and the other can.
func newlyUnread(side, other *catalog.Package) (gaps []result.Problem) {
	for _, n := range side.Notices {
		// A baseline may lie in another folder.
		same := func(known catalog.Notice) bool { return known.Kind == n.Kind && sameEnding(known.File, n.File) }
		if (n.Kind == rule.Unreadable || n.Kind == rule.UnknownKey) && (len(side.Bundles) == 0 || !slices.ContainsFunc(other.Notices, same)) {
			gaps = append(gaps, n.Problem())
		}
	}
	return gaps
}

// obscuringGaps lists the causes, if any, for which it is not known what the change does to the package's graph. To compare
// all the same would blame the change for what follows from them, such as every bundle behind a broken file being stranded.
func (j *job) obscuringGaps(remarks []result.Problem, unpublishable bool) []result.Problem {
	gaps := newlyUnread(j.listed, j.former.listing())
	if unpublishable && len(gaps) == 0 {
		gaps = lists.Filter(remarks, func(p result.Problem) bool { return p.Kind == rule.Unjudged })
	}
	// A waiver is for one gap, and must not hide the rest of the change.
	if len(j.listed.Bundles) > 0 && !slices.ContainsFunc(gaps, func(gap result.Problem) bool { return !j.run.policy(j.listed.Name).Waives(j.listed.Name, gap) }) {
		return nil
	}
	return gaps
}

// decide is conclude for a change. If the baseline could not be read, what fails may well be old: the run is then incomplete instead.
func (j *job) decide(changed result.Package, p policy.Policy, judgedAll bool) (*audited, error) {
	done, err := j.conclude(changed, p, judgedAll)
	unread := lists.Filter(newlyUnread(j.former.listing(), j.listed), func(gap result.Problem) bool { return gap.Kind == rule.Unreadable })
	if err != nil || len(unread) == 0 || !done.fails() {
		return done, err
	}
	gap := result.Problem{Kind: rule.Unjudged, Unchecked: true, New: true,
		Message: "some upgrades fail, and whether they did before is not known; compare with a baseline that can be read. This one could not: " + unread[0].Message}
	gap.Waived, p.FailOn = p.Waives(changed.Name, gap), result.FailOnNever
	if done, err = j.conclude(changed, p, judgedAll); err == nil {
		done.pkg.Problems, done.incomplete = append(done.pkg.Problems, gap), !gap.Waived
	}
	return done, err
}

// unknown is the result for a package of which only some gaps can be told.
func (j *job) unknown(gaps []result.Problem) *audited {
	j.progress.add(len(j.listed.Bundles))
	pkg := result.Package{Name: j.listed.Name, Built: j.listed.Built, Channels: []result.Channel{}}
	for _, gap := range gaps {
		gap.New = true
		pkg.Problems = append(pkg.Problems, gap)
	}
	for _, b := range lists.Filter(j.listed.Bundles, func(b catalog.Bundle) bool { return b.Candidate }) {
		pkg.Bundles = append(pkg.Bundles, result.Bundle{Name: b.Name, Version: b.Version, Candidate: true})
	}
	decided, incomplete := j.run.policy(pkg.Name).Apply(pkg)
	return &audited{pkg: &decided, incomplete: incomplete, obscured: true}
}

// surveyBoth judges the package as it is and as it was. For the usual pull request, which leaves all that is
// published as it was, it judges only the edges of the new bundles, unless those bear on the others.
func (j *job) surveyBoth(ctx context.Context) (surveyed, past *result.Package, judgedAll bool, err error) {
	if was := j.former.listing(); j.run.onlyChanges && j.run.before() != nil && j.listed.Extends(was) && !j.around().bearsAnewOn(was) {
		s, err := j.load(ctx)
		if err == nil {
			surveyed, err = s.Some(ctx, j.touchesNew)
		}
		if err != nil {
			return nil, nil, false, err
		}
		if p := j.run.policy(was.Name); !p.NeedsWholeGraph(surveyed, j.isNew) && !p.ScopeOf(was, j.listed, surveyed.Edges).BearsBeyond(s.Hops(), j.touchesNew) {
			past, err = j.surveyVerdicts(survey.Subject{Package: was, Contents: j.subject.Contents}).Some(ctx, noEdge)
			return surveyed, past, false, err
		}
	}
	if past, err = j.former.recall(ctx, j); err == nil {
		surveyed, err = j.surveyAll(ctx)
	}
	return surveyed, past, true, err
}

func noEdge(result.Hop) bool { return false }

// withPublishedGraph takes the stranded bundles and the problems from the package without the bundles that nothing publishes yet.
func (j *job) withPublishedGraph(ctx context.Context, surveyed result.Package, judgedAll bool) (_ *result.Package, err error) {
	subject := j.subject
	subject.Package = j.listed.Published.Clone()
	subject.Bundles = append(subject.Bundles, lists.Filter(j.subject.Bundles, func(b catalog.Bundle) bool { return j.subject.Contents[b.Name].Pruned })...)
	subject.Notices, subject.Problems = j.listed.Notices, j.listed.Problems
	var published *result.Package
	if s := j.surveyVerdicts(subject); judgedAll {
		published, err = s.All(ctx)
	} else {
		published, err = s.Some(ctx, noEdge)
	}
	if err != nil {
		return nil, err
	}
	// The images of a bundle are the same whether or not it is published.
	ofImages := func(p result.Problem) bool { return rule.IsOfImages(p.Kind) }
	surveyed.Problems = slices.Concat(slices.DeleteFunc(published.Problems, ofImages), lists.Filter(surveyed.Problems, ofImages))
	surveyed.Stranded, surveyed.Detours = published.Stranded, published.Detours
	return &surveyed, nil
}

// changedPart keeps of a package the edges that the change bears on, and those that strand bundles anew.
func (j *job) changedPart(pkg result.Package) result.Package {
	pkg.Detours = nil
	pkg.Problems = lists.Filter(pkg.Problems, func(p result.Problem) bool { return !j.wasUnreached(p) })
	pkg.Stranded = lists.Filter(pkg.Stranded, func(s result.Stranded) bool { return s.Change == result.New })
	blockers := sets.New(lists.Map(pkg.Stranded, func(s result.Stranded) result.Hop { return s.BlockedBy })...)
	changed := sets.New(lists.Map(lists.Filter(pkg.Bundles, func(b result.Bundle) bool { return b.New || b.Candidate || b.Pruned }), func(b result.Bundle) string { return b.Name })...)
	mendsFile := slices.ContainsFunc(pkg.Problems, func(p result.Problem) bool { return p.Kind == rule.BaselineUnreadable })
	return withEdges(pkg, func(e result.Edge) bool {
		unexcused := e.Unchecked() && j.run.before() == nil
		return e.Change != result.Unchanged || changed.HasAny(e.From, e.To) || blockers.Has(e.Hop()) || unexcused || mendsFile
	})
}

// wasUnreached reports whether a problem only says that nothing leads to a bundle, just as it did before the change.
// Many packages have such old bundles, and a pull request has nothing to do with them.
func (j *job) wasUnreached(p result.Problem) bool {
	return (p.Kind == rule.LeftOut || p.Kind == rule.NoUpgrade) && !p.New && !p.Unchecked &&
		slices.ContainsFunc(j.former.listing().Notices, func(n catalog.Notice) bool { return n.Message == p.Message })
}

// sameEnding reports whether two paths agree in their last two names.
func sameEnding(a, b string) bool {
	return path.Base(a) == path.Base(b) && path.Base(path.Dir(a)) == path.Base(path.Dir(b))
}
