package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/plan"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (s *shelf) resolver(ctx context.Context, o *cluster.Operator) plan.Resolver {
	return plan.Resolver{Relations: s.relations(ctx, o), Provider: s.provider(ctx, o), SeesAll: func() bool { return s.visibleTo(ctx, o).All }}
}

// relations sets a package among the other operators of classic OLM that bear on it.
func (s *shelf) relations(ctx context.Context, o *cluster.Operator) func(*catalog.Package) *dependencies.Among {
	var neighbours []dependencies.Neighbour
	for _, other := range s.state.Operators {
		if other != o && other.OLM == result.V0 && other.Bundle != "" && (other.Namespace == o.Namespace || other.Overlaps(o)) {
			running := catalog.Bundle{Name: other.Bundle, Version: other.Version, Relations: catalog.Relations(other.Properties)}
			neighbours = append(neighbours, dependencies.Neighbour{
				Package: other.Package, SameNamespace: other.Namespace == o.Namespace, Bundle: running,
				Channel: func() *dependencies.Index {
					return s.channels.Get(other, func() *dependencies.Index { return s.channelOf(ctx, other, running) })
				},
			})
		}
	}
	visible := sync.OnceValue(func() dependencies.Visible { return s.visibleTo(ctx, o) })
	return func(p *catalog.Package) *dependencies.Among { return dependencies.NewAmong(p, neighbours, visible) }
}

// channelOf holds what OLM offers another operator. It is nil if that is not known.
func (s *shelf) channelOf(ctx context.Context, o *cluster.Operator, running catalog.Bundle) *dependencies.Index {
	switch offer := s.offers(ctx, o)[0]; {
	case offer.Package != nil:
		pkg, _ := plan.Subscribed(o, offer.Package, running)
		if s.today != nil {
			plan.Bridge(o, plan.Offers{From: s.today.offers(ctx, o)}, plan.Offers{From: []plan.Offer{offer}, Target: gate.Target{OpenShift: s.release}}, pkg)
		}
		return dependencies.NewIndex([]*catalog.Package{pkg.Outline()})
	case offer.Problem == rule.NotChecked:
		return nil
	}
	return dependencies.NewIndex(nil)
}

// provider reads a bundle from the first catalog that has it.
func (s *shelf) provider(ctx context.Context, o *cluster.Operator) func(pkg, bundle string) (catalog.Bundle, survey.Content) {
	return func(pkg, bundle string) (catalog.Bundle, survey.Content) {
		catalogs, _ := s.catalogsVisibleTo(ctx, o)
		fetcher, failure := s.sources.Package(ctx, pkg), errors.New("no catalog has it")
		for _, c := range lists.Filter(catalogs, func(c *source.Catalog) bool { return c.Has(pkg) }) {
			listed, err := fetcher.In(ctx, c)
			if err != nil {
				failure = err
			} else if i := slices.IndexFunc(listed.Bundles, func(b catalog.Bundle) bool { return b.Name == bundle }); i >= 0 {
				return listed.Bundles[i], survey.Content{Found: fetcher.Bundle(ctx, listed.Bundles[i])}
			}
		}
		return catalog.Bundle{Name: bundle}, survey.Content{Found: source.Found{Err: failure}}
	}
}

// catalogsVisibleTo also reports whether those are all in which OLM would look.
func (s *shelf) catalogsVisibleTo(ctx context.Context, o *cluster.Operator) (_ []*source.Catalog, all bool) {
	named := lists.Filter(s.state.Catalogs, func(c cluster.Catalog) bool { return c.VisibleTo(o) })
	catalogs := lists.Filter(s.given, func(given *source.Catalog) bool {
		namesake := func(c cluster.Catalog) bool { return standsFor(given.Origin.Source, c) }
		return slices.ContainsFunc(named, namesake) || !slices.ContainsFunc(s.state.Catalogs, namesake)
	})
	all = len(named) > 0 && o.CSV != nil
	for _, c := range named {
		if len(s.given) > 0 {
			all = all && (c.Serves(o) || s.has(c))
		} else if image := s.pull(ctx, c); image.err == nil {
			catalogs = append(catalogs, image.Catalog)
		} else {
			all = false
		}
	}
	return catalogs, all
}

func (s *shelf) visibleTo(ctx context.Context, o *cluster.Operator) dependencies.Visible {
	catalogs, all := s.catalogsVisibleTo(ctx, o)
	key := fmt.Sprintf("%q", lists.Map(catalogs, func(c *source.Catalog) string { return c.Origin.Source }))
	visible := s.indexes.Get(key, func() dependencies.Visible {
		var packages []*catalog.Package
		for _, c := range catalogs {
			packages = append(packages, c.Outlines(ctx, c.Names())...)
		}
		return dependencies.NewVisible(packages)
	})
	visible.All = all
	return visible
}
