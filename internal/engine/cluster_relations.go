package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/plan"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

// searched is a catalog in which classic OLM looks for dependencies. as is zero if the catalog is named after none of the cluster's.
type searched struct {
	*source.Catalog
	as cluster.Catalog
}

func (s *shelf) resolver(ctx context.Context, o *cluster.Operator) plan.Resolver {
	return plan.Resolver{
		Visible: func() dependencies.Visible { return s.visibleTo(ctx, o) },
		Provider: func(a dependencies.Arrival) (catalog.Bundle, survey.Content) {
			catalogs, _ := s.catalogsVisibleTo(ctx, o)
			return s.provider(ctx, catalogs, a)
		},
	}
}

// provider reads a dependency from the catalog that OLM takes it from, or else from any that has it.
func (s *shelf) provider(ctx context.Context, catalogs []searched, a dependencies.Arrival) (catalog.Bundle, survey.Content) {
	fetcher, failure := s.sources.Package(ctx, a.Package), errors.New("no catalog has it")
	for _, c := range append(lists.Filter(catalogs, func(c searched) bool { return c.Origin.Source == a.Catalog }), catalogs...) {
		if !c.Has(a.Package) {
			continue
		}
		listed, err := fetcher.In(ctx, c.Catalog)
		if err != nil {
			failure = err
		} else if b := listed.Bundle(a.Bundle); b != nil {
			return *b, survey.Content{Found: fetcher.Bundle(ctx, *b)}
		}
	}
	return catalog.Bundle{Name: a.Bundle}, survey.Content{Found: source.Found{Err: failure}}
}

// catalogsVisibleTo lists those of an operator's namespace, and reports whether they are all in which OLM would look.
func (s *shelf) catalogsVisibleTo(ctx context.Context, o *cluster.Operator) (catalogs []searched, all bool) {
	named := lists.Filter(s.state.Catalogs, func(c cluster.Catalog) bool { return c.VisibleTo(o) })
	slices.SortStableFunc(named, func(a, b cluster.Catalog) int { return cmp.Compare(a.Name, b.Name) })
	neighbours := lists.Filter(s.state.Operators, o.SharesPlans)
	all = len(named) > 0 && !slices.ContainsFunc(neighbours, func(other *cluster.Operator) bool { return other.Bundle != "" && other.CSV == nil })
	for _, c := range named {
		switch i := slices.IndexFunc(s.given, func(given *source.Catalog) bool { return standsFor(given.Origin.Source, c) }); {
		case i >= 0:
			catalogs = append(catalogs, searched{s.given[i], c})
		case len(s.given) > 0:
			all = all && slices.ContainsFunc(neighbours, c.Serves)
		case s.pull(ctx, c).err == nil:
			catalogs = append(catalogs, searched{s.pull(ctx, c).Catalog, c})
		default:
			all = false
		}
	}
	for _, given := range s.given {
		if !slices.ContainsFunc(s.state.Catalogs, func(c cluster.Catalog) bool { return standsFor(given.Origin.Source, c) }) {
			catalogs = append(catalogs, searched{Catalog: given})
		}
	}
	return catalogs, all
}

func (s *shelf) visibleTo(ctx context.Context, o *cluster.Operator) dependencies.Visible {
	catalogs, all := s.catalogsVisibleTo(ctx, o)
	return dependencies.Visible{All: all, Sources: lists.Map(catalogs, func(c searched) dependencies.Source {
		index := s.indexes.Get(c.Catalog, func() *dependencies.Index { return dependencies.NewIndex(c.Outlines(ctx, c.Names())) })
		return dependencies.Source{Index: index, Name: c.Origin.Source, Priority: c.as.Priority, Local: c.as.Namespace == o.Namespace}
	})}
}
