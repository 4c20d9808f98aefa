package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/internal/version"
)

func openCluster(ctx context.Context, o ClusterRequest) (cluster.Source, error) {
	if len(o.Dumps) == 0 {
		return cluster.Connect(o.Kubeconfig, o.Context, "catalog-audit/"+version.Tool().Version)
	}
	if o.Kubeconfig+o.Context != "" {
		return nil, errors.New("--from reads a dump, so it takes no --kubeconfig or --context")
	}
	return cluster.OpenDump(ctx, o.Dumps, o.Stdin, func(message string) {
		if o.Warn != nil {
			o.Warn(message)
		}
	})
}

// openBaseline takes a saved report as the baseline. A catalog only supplies bundles, and excuses nothing.
func (a *clusterAudit) openBaseline(ctx context.Context) error {
	name := a.options.Baseline
	if name == "" {
		return nil
	}
	opened, text, err := a.sources.Baseline(ctx, name)
	switch {
	case err != nil:
		return fmt.Errorf("baseline (a catalog or a JSON report): %w", err)
	case opened != nil:
		published, err := catalogFor(ctx, opened, a.target.OpenShift)
		a.published = a.shelfOf(published)
		if a.moved.OpenShift != "" {
			a.comparedWith = &opened.Origin
		}
		return err
	}
	if err := (runs{a.run}).useSaved(name, text); err != nil || a.baseline.(savedReport).Cluster != nil {
		return err
	}
	return errors.New(name + " is not the report of a cluster; save one with cluster -o json=FILE")
}

func (a *clusterAudit) openCatalogs(ctx context.Context, names []string) error {
	if err := a.openBaseline(ctx); err != nil {
		return err
	}
	given, current := a.shelfOf(), a.shelfOf()
	for _, name := range names {
		opened, err := a.sources.Catalog(ctx, name)
		if err != nil {
			return err
		}
		if to := a.moved.OpenShift; to != "" && len(opened.Releases) > 0 && !slices.Contains(opened.Releases, to) {
			return fmt.Errorf("%s has catalogs for OpenShift %s, and none for --to-openshift %s", name, release.Words(opened.Releases), to)
		}
		offered, err := catalogFor(ctx, opened, cmp.Or(a.moved.OpenShift, a.target.OpenShift))
		if err != nil {
			return err
		}
		given.given = append(given.given, offered)
		if a.moved.OpenShift != "" && slices.Contains(opened.Releases, a.target.OpenShift) {
			offered, err = catalogFor(ctx, opened, a.target.OpenShift)
			if err != nil {
				return err
			}
			current.given = append(current.given, offered)
		}
	}
	a.today = given
	if a.moved.OpenShift == "" {
		return nil
	}
	a.next = a.shelfOf(given.given...)
	a.next.release = a.moved.OpenShift
	switch {
	case a.published != nil:
		a.today = a.published
	case len(current.given) == len(names):
		a.today = current
	default:
		a.todayUnseen = true
	}
	a.next.today = a.today
	return nil
}
