package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

// open starts an audit of a catalog, and gives each run its catalog and its baseline.
func open(ctx context.Context, name string, options Request) (_ runs, err error) {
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
	sides, err := sources.Sides(ctx, name, source.Change{
		Since: options.Since, Baseline: options.Baseline, Candidates: options.Candidates, Packages: all[0].options.Packages,
		Released: options.Released, Layout: all[0].options.Layout, Texts: options.Texts, Scans: options.scans,
	})
	if err != nil {
		return nil, err
	}
	if all, err = all.aimedAt(ctx, sides, options); err != nil {
		return nil, err
	}
	if all, err = all.withOthers(sides.After, options); err != nil {
		return nil, err
	}
	catalogs, err := sides.After.Catalogs(ctx, all.catalogNames())
	if err != nil {
		return nil, err
	}
	for i, r := range all {
		r.all, r.sides, r.catalog, r.few = all, sides, catalogs[i], true
		r.onlyChanges = options.Since != "" || len(options.Candidates) > 0 || sides.Released != nil && sides.Before != nil
		r.whole = sync.OnceValue(func() *surroundings { return r.everything(ctx) })
	}
	switch {
	case sides.Report != nil:
		err = all.useSaved(options.Baseline, sides.Report)
	case sides.Before != nil:
		err = all.useCatalog(ctx, sides)
	}
	if err != nil {
		return nil, err
	}
	return all, all.checkPackages()
}

// openShift names the release of each run, which is empty for a target that is not OpenShift.
func (all runs) openShift() []string {
	return lists.Map(all, func(r *run) string { return r.target.OpenShift })
}

// catalogNames is openShift, with the name of a run's catalog if that is for plain Kubernetes, and not the source's only one.
func (all runs) catalogNames() []string {
	return lists.Map(all, func(r *run) string { return cmp.Or(r.other, r.target.OpenShift) })
}

// withOthers adds a run for each catalog for plain Kubernetes that a source has among several, unless the user names releases that it has.
func (all runs) withOthers(opened *source.Source, options Request) (runs, error) {
	if len(opened.Releases)+len(opened.Others) < 2 || len(opened.Others) == 0 || len(opened.Releases) > 0 && len(options.OpenShift) > 0 {
		return all, nil
	}
	plain, _, err := runsFor(options)
	if err != nil {
		return nil, err
	}
	first := all[0]
	if len(opened.Releases) == 0 {
		all = nil
	}
	for _, name := range opened.Others {
		for _, p := range plain {
			r := *first
			r.target, r.other, r.waivers = p.target, name, first.waivers.On(p.target.OpenShift)
			all = append(all, &r)
		}
	}
	return all, nil
}

// aimedAt plans anew, for the releases that the source is for. options are as the user gave them.
func (all runs) aimedAt(ctx context.Context, sides source.Sides, options Request) (runs, error) {
	opened, sources, asked := sides.After, all[0].sources, all[0].options.OpenShift
	if len(asked) > 0 || options.KubeVersion != "" {
		opened.DropOthersReleases()
		sides.Before.DropOthersReleases()
	}
	offers := fmt.Sprintf("%s has catalogs for OpenShift %s", opened.Origin.Source, release.Words(opened.Releases))
	tooOld := lists.Filter(opened.Releases, release.TooOld)
	options.OpenShift = lists.Filter(opened.Releases, func(name string) bool {
		return !release.TooOld(name) && (len(asked) == 0 || slices.Contains(asked, name))
	})
	switch named, lacking := opened.Release(), lists.Filter(asked, func(name string) bool { return !slices.Contains(opened.Releases, name) }); {
	case len(opened.Releases) > 0 && len(options.OpenShift) == 0 && len(asked) > 0:
		return nil, fmt.Errorf("%s, and none for %s", offers, release.Words(asked))
	case len(opened.Releases) > 0 && len(options.OpenShift) == 0:
		return nil, fmt.Errorf("%s, which is older than this program knows; name one of those folders, with --olm v0 and --kube-version", offers)
	case len(opened.Releases) > 0 && len(lacking) > 0:
		sources.Warn(fmt.Sprintf("%s, so %s was not judged", offers, release.Words(lacking)))
	case len(tooOld) > 0 && len(asked) == 0:
		sources.Warn(fmt.Sprintf("OpenShift %s is older than this program knows, and was not judged", release.Words(tooOld)))
	case len(opened.Releases) > 0:
	case named == "" || len(asked) > 0 || options.OLM != "" || options.KubeVersion != "":
		return all, nil
	case release.TooOld(named):
		sources.Warn(fmt.Sprintf("%s seems to be for OpenShift %s, which is older than this program knows; to judge it for that, pass --olm v0 and --kube-version", opened.Origin.Source, named))
		return all, nil
	default:
		options.OpenShift = []string{named}
	}
	split, warnings, err := runsFor(options)
	if err != nil {
		return nil, fmt.Errorf("%s, which is as if you passed --openshift: %w", offers, err)
	}
	return split.using(ctx, sources, warnings), nil
}

// useCatalog gives each run the earlier side's catalog for its release.
func (all runs) useCatalog(ctx context.Context, sides source.Sides) error {
	before, releases := sides.Before, all.catalogNames()
	if len(before.Releases) > 0 && releases[0] == "" {
		releases[0] = sides.After.Release()
		if releases[0] == "" && all[0].options.Baseline != "" {
			return fmt.Errorf("the baseline has catalogs for OpenShift %s; say which to compare with, by --openshift", release.Words(before.Releases))
		}
	}
	catalogs, err := before.Catalogs(ctx, releases)
	if err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	for i, r := range all {
		r.baseline = formerCatalog{catalogs[i]}
		if r.options.Since+r.options.Baseline != "" { // the source without its candidates has no name
			r.comparedWith = &before.Origin
		}
	}
	return nil
}
