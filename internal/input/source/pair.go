package source

import (
	"cmp"
	"context"
	"fmt"

	"github.com/catalog-audit/catalog-audit/pkg/bundle"
)

// Side is one of two things to compare.
type Side struct {
	*bundle.Bundle
	// Label is the CSV's name, or else the source as given.
	Label string
}

// Pair opens two bundles, CRD files or folders of CRDs.
func (s *Sources) Pair(ctx context.Context, old, next string) (from, to Side, err error) {
	reader := bundle.NewReader()
	if from.Bundle, err = s.crds(ctx, reader, old); err != nil {
		return from, to, err
	}
	if to.Bundle, err = s.crds(ctx, reader, next); err != nil {
		return from, to, err
	}
	if from.Label, to.Label = cmp.Or(from.Name, old), cmp.Or(to.Name, next); from.Label == to.Label {
		from.Label, to.Label = old, next
	}
	return from, to, nil
}

// CatalogPair opens two bundles of a catalog, from one of the given packages if any.
func (s *Sources) CatalogPair(ctx context.Context, name string, packages []string, old, next string) (from, to Side, err error) {
	opened, err := s.Catalog(ctx, name)
	if err != nil {
		return from, to, err
	}
	pkgName, err := opened.PackageOf(packages, old, next)
	if err = cmp.Or(opened.CheckPackages(packages), err); err != nil {
		return from, to, err
	}
	pkg, err := opened.Package(pkgName)
	if err != nil {
		return from, to, err
	}
	fetcher := s.Package(ctx, pkgName)
	side := func(name string) (Side, error) {
		listed, err := FindBundle(pkg, name)
		if err != nil {
			return Side{}, err
		}
		content, err := fetcher.Bundle(ctx, listed)
		if err != nil {
			return Side{}, fmt.Errorf("%s: %w", listed.Name, err)
		}
		return Side{content, listed.Name}, nil
	}
	if from, err = side(old); err == nil {
		to, err = side(next)
	}
	return from, to, err
}
