package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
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
		if len(a.moves) > 0 {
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
	var opened []*source.Source
	for _, name := range names {
		one, err := a.sources.Catalog(ctx, name)
		if err != nil {
			return err
		}
		if to := a.destination(); to != "" && len(one.Releases) > 0 && !slices.Contains(one.Releases, to) {
			return fmt.Errorf("%s has catalogs for OpenShift %s, and none for --to-openshift %s", name, release.Words(one.Releases), to)
		}
		opened = append(opened, one)
	}
	if err := a.openMoves(ctx, opened); err != nil {
		return err
	}
	var err error
	switch lacksToday := func(s *source.Source) bool { return !slices.Contains(s.Releases, a.target.OpenShift) }; {
	case len(a.moves) > 0 && a.published != nil:
		a.today = a.published
	case len(a.moves) > 0 && slices.ContainsFunc(opened, lacksToday):
		a.today, a.todayUnseen = a.shelfOf(a.later[0].given...), true
	default:
		a.today, err = a.shelfOn(ctx, opened, a.target.OpenShift)
	}
	return err
}

// openMoves finds the catalogs of each release that the cluster moves to. It leaves out a release on the way for which the sources have none.
func (a *clusterAudit) openMoves(ctx context.Context, opened []*source.Source) error {
	byRelease := lists.Filter(opened, func(s *source.Source) bool { return len(s.Releases) > 0 })
	var judged []gate.Target
	for _, move := range a.moves {
		lacksIt := func(s *source.Source) bool { return !slices.Contains(s.Releases, move.OpenShift) }
		if move.OpenShift != a.destination() && len(opened) > 0 && (len(byRelease) == 0 || slices.ContainsFunc(byRelease, lacksIt)) {
			a.unjudged = append(a.unjudged, move.OpenShift)
			continue
		}
		later, err := a.shelfOn(ctx, opened, move.OpenShift)
		if err != nil {
			return err
		}
		later.release, a.later, judged = move.OpenShift, append(a.later, later), append(judged, move)
	}
	a.moves = judged
	return nil
}

func (a *clusterAudit) shelfOn(ctx context.Context, opened []*source.Source, openShift string) (*shelf, error) {
	s := a.shelfOf()
	for _, one := range opened {
		offered, err := catalogFor(ctx, one, openShift)
		if err != nil {
			return nil, err
		}
		s.given = append(s.given, offered)
	}
	return s, nil
}
