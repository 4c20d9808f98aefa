package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// problemsBeyond tells what a change does beyond the packages and the releases that were judged.
func (all runs) problemsBeyond(ctx context.Context, judgedAny bool) ([]result.Problem, error) {
	if all[0].baseline == nil {
		return nil, nil
	}
	problems := slices.Concat(all.otherReleases(), all.absentPackages())
	for _, p := range problems {
		all[0].sources.Warn(p.Message)
	}
	gaps, err := all.uncovered(ctx, judgedAny)
	for _, gap := range gaps {
		gap.Kind, gap.Unchecked, gap.New = rule.Unjudged, true, true
		gap.Waived = all[0].policy("").Waives("", gap)
		problems = append(problems, gap)
	}
	return problems, err
}

// addCoverage adds those problems to a report, and the changed packages that a filter leaves out.
func (all runs) addCoverage(ctx context.Context, report *result.Report, problems []result.Problem, selected map[string]runs) {
	report.Problems = problems
	hasGap := slices.ContainsFunc(problems, isOpenGap)
	if hasGap && report.Summary.Outcome == result.Pass && report.Settings.FailOn != result.FailOnNever {
		report.Summary.Outcome = result.Incomplete
	}
	if all[0].baseline != nil {
		report.Summary.HiddenChanges = sortedSet(slices.Concat(report.Summary.HiddenChanges, all.changedButNotSelected(ctx, selected)))
	}
}

// baselineOrigin says what the baseline was read from, and for which releases it has catalogs of its own.
func (r *run) baselineOrigin() (origin result.Catalog, releases []string, isWhole bool) {
	saved, isSaved := r.baseline.(savedReport)
	if !isSaved {
		return r.sides.Before.Origin, r.sides.Before.Releases, r.sides.Before.IsWhole()
	}
	if isWhole = saved.Catalog.Kind == result.FromRepository || saved.Catalog.Kind == result.FromReleases; isWhole || saved.Catalog.Kind == result.FromCatalogs {
		releases = saved.Settings.OpenShift
	}
	return saved.Catalog, releases, isWhole
}

// seesRemovals reports whether what only the baseline has is gone: it is the same source, or both have all their
// packages. Otherwise the source may be a few packages under review, set against a whole published catalog.
func (r *run) seesRemovals() bool {
	if r.baseline == nil || r.sides.After == nil {
		return false
	}
	then, _, isWhole := r.baselineOrigin()
	now := r.sides.After
	return isWhole && now.IsWhole() || filepath.Clean(then.Source) == filepath.Clean(now.Origin.Source) && now.Origin.Kind != result.FromStdin
}

func (all runs) absentPackages() (problems []result.Problem) {
	if first := all[0]; first.seesRemovals() || len(first.options.Packages)+len(first.options.Candidates) > 0 {
		return nil
	}
	var absent []string
	for _, r := range all {
		absent = append(absent, slices.DeleteFunc(r.baseline.packageNames(), r.catalog.Has)...)
	}
	if len(absent) == 0 {
		return nil
	}
	return []result.Problem{{Kind: rule.NotCompared, Message: "the baseline has packages that this catalog lacks, and they were not checked: " + lists.Some(sortedSet(absent))}}
}

// otherReleases tells of the releases of OpenShift that only one side has catalogs for.
func (all runs) otherReleases() (problems []result.Problem) {
	first := all[0]
	_, before, _ := first.baselineOrigin()
	after := first.sides.After.Releases
	if was := first.sides.Before; was != nil && first.seesRemovals() && len(was.Releases)+len(was.Others) > 1 {
		for _, gone := range lists.Filter(was.Others, func(name string) bool { return !slices.Contains(first.sides.After.Others, name) }) {
			problems = append(problems, result.Problem{Kind: rule.ReleaseRemoved, New: true,
				Message: "the baseline has the catalog " + gone + ", which the source lacks; what becomes of those clusters was not judged"})
		}
	}
	if len(before) == 0 || len(after) == 0 && (first.before() == nil || !first.seesRemovals()) {
		return problems
	}
	for _, gone := range lists.Filter(before, func(name string) bool { return !slices.Contains(after, name) }) {
		problems = append(problems, result.Problem{Kind: rule.ReleaseRemoved, New: true,
			Message: "the baseline has catalogs for OpenShift " + gone + ", which the source lacks; what becomes of those clusters was not judged"})
	}
	if added := lists.Filter(all.openShift(), func(name string) bool { return name != "" && !slices.Contains(before, name) }); len(added) > 0 {
		effect := "every upgrade there counts as new"
		if first.before() == nil {
			effect = "the nearest release that it has stands in"
		}
		problems = append(problems, result.Problem{Kind: rule.ReleaseAdded, New: true, Message: "the baseline has no catalog for OpenShift " + release.Words(added) + ", so " + effect})
	}
	return problems
}

// uncovered lists the parts of a change that no target was there to judge. A user who names
// releases means to leave out the others, unless that leaves nothing of the change.
func (all runs) uncovered(ctx context.Context, judgedAny bool) (gaps []result.Problem, err error) {
	after := all[0].sides.After
	for _, stray := range after.ChangedStrays() {
		path := filepath.ToSlash(stray.Path)
		gaps = append(gaps, result.Problem{File: path, Message: fmt.Sprintf("the change to %s was not judged, as %s", path, stray.Why)})
	}
	if unseen := after.Unseen(); len(unseen) > 0 && judgedAny {
		gaps = append(gaps, result.Problem{Message: "this sparse checkout of a partial clone lacks packages that may depend on those that changed (" +
			lists.Some(unseen) + "); run `git sparse-checkout disable`, or clone without --filter"})
	}
	others := lists.Filter(after.Releases, func(name string) bool { return !slices.Contains(all.openShift(), name) })
	if len(after.Releases) > 0 {
		others = append(others, lists.Filter(after.Others, func(name string) bool { return !slices.Contains(all.catalogNames(), name) })...)
	}
	if judgedAny || len(others) == 0 || all[0].before() == nil {
		return gaps, nil
	}
	changed, err := all.releasesChanged(ctx, others)
	if len(changed) > 0 {
		gaps = append(gaps, result.Problem{Message: fmt.Sprintf("nothing was checked, as the change is only to %s, and this run is for %s",
			catalogWords(changed), release.Words(all.openShift()))})
	}
	return gaps, err
}

// catalogWords names releases of OpenShift, and catalogs for plain Kubernetes.
func catalogWords(names []string) string {
	words := lists.Map(lists.Filter(names, func(name string) bool { return !repository.IsOpenShift(name) }), func(name string) string { return "the catalog " + name })
	if releases := lists.Filter(names, repository.IsOpenShift); len(releases) > 0 {
		words = append(words, "OpenShift "+release.Words(releases))
	}
	return strings.Join(words, " and ")
}

// releasesChanged keeps those of some releases on which a package that was asked about differs.
func (all runs) releasesChanged(ctx context.Context, releases []string) (changed []string, err error) {
	first := all[0]
	after, errAfter := first.sides.After.Catalogs(ctx, releases)
	before, errBefore := first.sides.Before.Catalogs(ctx, releases)
	if err := cmp.Or(errAfter, errBefore); err != nil {
		return nil, err
	}
	for i, name := range releases {
		differs := func(pkg string) bool {
			if after[i].Untouched(pkg) || len(first.options.Packages) > 0 && !slices.Contains(first.options.Packages, pkg) {
				return false
			}
			return !first.sameIn(ctx, pkg, before[i], after[i])
		}
		if slices.ContainsFunc(after[i].Names(), differs) || first.seesRemovals() && slices.ContainsFunc(before[i].Names(), differs) {
			changed = append(changed, name)
		}
	}
	return changed, nil
}

// sameIn is false if either catalog cannot be read.
func (r *run) sameIn(ctx context.Context, pkg string, before, after *source.Catalog) bool {
	fetcher := r.sources.Package(ctx, pkg)
	was, errWas := fetcher.In(ctx, before)
	is, errIs := fetcher.In(ctx, after)
	return errWas == nil && errIs == nil && (was.Fingerprint == is.Fingerprint || was.Empty() && is.Empty())
}

// changedButNotSelected names the changed packages that --package or --channel leaves out.
func (all runs) changedButNotSelected(ctx context.Context, selected map[string]runs) (names []string) {
	for _, r := range all {
		saved, isSaved := r.baseline.(savedReport)
		for _, name := range r.allPackageNames() {
			switch {
			case isSaved && filtersOut(saved.Settings, result.Settings{}) && len(saved.bundleNames(name)) == 0: // that run left it out too
			case selected[name] != nil || slices.Contains(names, name) || r.catalog.Untouched(name):
			case r.before() != nil && r.sameIn(ctx, name, r.before(), r.catalog):
			case r.before() == nil && slices.Equal(r.baseline.bundleNames(name), r.catalog.BundleNames(name)):
			default:
				names = append(names, name)
			}
		}
	}
	return names
}
