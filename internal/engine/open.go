package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

// open starts an audit of a catalog, and gives each run its catalog, baseline and candidates.
func open(ctx context.Context, name string, options Options) (_ runs, err error) {
	all, err := start(ctx, options)
	if err != nil {
		return nil, err
	}
	sources := all[0].sources
	defer func() {
		if err != nil {
			sources.Close()
		}
	}()
	opened, err := sources.Catalog(ctx, name)
	if err != nil {
		return nil, err
	}
	// Git comes first, as it knows the releases that a sparse checkout lacks.
	var former *source.Source
	switch first := all[0].options; {
	case first.Since != "":
		former, err = sources.Since(ctx, opened, first.Since)
		if err != nil {
			return nil, fmt.Errorf("--since %s: %w", first.Since, err)
		}
	case first.Baseline == "":
		opened.SetAside(lists.Map(first.Candidates, func(c Candidate) string { return c.Source }))
	}
	if len(options.OpenShift) > 0 || options.KubeVersion != "" {
		opened.DropOthersReleases()
		former.DropOthersReleases()
	}
	if len(opened.Releases) > 0 {
		all, err = all.splitBy(opened, options)
		if err != nil {
			return nil, err
		}
	}
	if err := all.openBaselines(ctx, opened, former); err != nil {
		return nil, err
	}
	catalogs, err := opened.Catalogs(ctx, all.openShift())
	if err != nil {
		return nil, err
	}
	for i, r := range all {
		r.catalog, r.few = catalogs[i], true
		r.whole = sync.OnceValue(func() *surroundings { return r.everything(ctx) })
	}
	if err := all.readCandidates(ctx); err != nil {
		return nil, fmt.Errorf("candidate: %w", err)
	}
	return all, all.checkPackages()
}

// openShift names the release of each run, which is empty for a target that is not OpenShift.
func (all runs) openShift() []string {
	return lists.Map(all, func(r *run) string { return r.target.OpenShift })
}

// splitBy plans anew, for the releases that have a catalog in the source. options are as the user gave them.
func (all runs) splitBy(opened *source.Source, options Options) (runs, error) {
	sources, asked := all[0].sources, all[0].options.OpenShift
	offers := fmt.Sprintf("%s has catalogs for OpenShift %s", opened.Origin.Source, release.Words(opened.Releases))
	tooOld := lists.Filter(opened.Releases, release.TooOld)
	options.OpenShift = lists.Filter(opened.Releases, func(name string) bool {
		return !release.TooOld(name) && (len(asked) == 0 || slices.Contains(asked, name))
	})
	switch lacking := lists.Filter(asked, func(name string) bool { return !slices.Contains(opened.Releases, name) }); {
	case len(options.OpenShift) == 0 && len(asked) > 0:
		return nil, fmt.Errorf("%s, and none for %s", offers, release.Words(asked))
	case len(options.OpenShift) == 0:
		return nil, fmt.Errorf("%s, which is older than this program knows; name one of those folders, with --olm v0 and --kube-version", offers)
	case len(lacking) > 0:
		sources.Warn(fmt.Sprintf("%s, so %s was not judged", offers, release.Words(lacking)))
	case len(tooOld) > 0 && len(asked) == 0:
		sources.Warn(fmt.Sprintf("OpenShift %s is older than this program knows, and was not judged", release.Words(tooOld)))
	}
	split, warnings, err := runsFor(options)
	if err != nil {
		return nil, fmt.Errorf("%s, which is as if you passed --openshift: %w", offers, err)
	}
	return split.using(sources, warnings), nil
}

// openBaselines gives each run the baseline of its release. before is nil unless git has given it.
func (all runs) openBaselines(ctx context.Context, now, before *source.Source) (err error) {
	if before == nil && all[0].options.Baseline != "" {
		before, err = all.readBaseline(ctx)
		if err != nil {
			return fmt.Errorf("baseline (a catalog or a JSON report): %w", err)
		}
	}
	if before == nil {
		all.warnOfReleasesOfReport(now)
		return nil
	}
	releases := all.openShift()
	if len(before.Releases) > 0 && releases[0] == "" {
		releases[0] = now.Release()
		if releases[0] == "" && before.Origin.Since == "" {
			return fmt.Errorf("the baseline has catalogs for OpenShift %s; say which to compare with, by --openshift", release.Words(before.Releases))
		}
	}
	all.warnOfOtherReleases(now, before)
	now.CompareWith(before)
	catalogs, err := before.Catalogs(ctx, releases)
	if err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	for i, r := range all {
		r.baseline = &baseline{origin: before.Origin, catalog: catalogs[i]}
	}
	return nil
}
