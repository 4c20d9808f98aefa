package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

// fewPackages is how many packages are still audited faster by searching for their neighbours than by reading all.
const fewPackages = 8

// surroundings is what stands around a package: the other packages, and the candidates.
type surroundings struct {
	// before is nil unless the baseline is a catalog.
	now, before *dependencies.Index
	// affected names the packages around on whose edges a change bears.
	affected func() []string
}

// bearsAnewOn reports whether the other packages no longer do the same to one.
func (s *surroundings) bearsAnewOn(p *catalog.Package) bool {
	return s.now.Of(p).Digest() != s.before.Of(p).Digest()
}

// indexKey lets the runs that have the same catalog and candidates share an index.
type indexKey struct {
	catalog    *source.Catalog
	candidates string
}

func (r *run) candidateListings() map[string][]catalog.Bundle {
	listings := map[string][]catalog.Bundle{}
	for pkg := range r.candidates {
		listings[pkg] = lists.Map(r.candidates[pkg], candidate.listing)
	}
	return listings
}

func (r *run) indexOfAll(ctx context.Context, c *source.Catalog, candidates map[string][]catalog.Bundle) *dependencies.Index {
	return r.indexes.Get(indexKey{c, fmt.Sprint(candidates)}, func() *dependencies.Index {
		return r.indexed.Index(c.Outlines(ctx, c.Around()), candidates)
	})
}

// everything is the surroundings that hold every package.
func (r *run) everything(ctx context.Context) *surroundings {
	s := &surroundings{now: r.indexOfAll(ctx, r.catalog, r.candidateListings())}
	if r.baseline.isCatalog() {
		s.before = r.indexOfAll(ctx, r.baseline.catalog, nil)
	}
	s.affected = sync.OnceValue(func() []string { return s.among(r.catalog.Outlines(ctx, r.catalog.Names())) })
	return s
}

func (s *surroundings) among(outlines []*catalog.Package) []string {
	return lists.Map(lists.Filter(outlines, s.bearsAnewOn), func(p *catalog.Package) string { return p.Name })
}

// surround reads of a repository only the packages that can bear on this one.
func (j *job) surround(ctx context.Context) *surroundings {
	r, candidates := j.run, j.run.candidateListings()
	if !r.few || !r.catalog.IsBuilt() {
		return r.whole()
	}
	versions := []*catalog.Package{{Name: j.listed.Name, Bundles: slices.Concat(j.listed.Bundles, candidates[j.listed.Name])}}
	if r.baseline.isCatalog() {
		versions = append(versions, j.baseline.listed)
	}
	others, bounded := j.neighbours(ctx, r.catalog, versions)
	if !bounded {
		return r.whole()
	}
	s := &surroundings{now: r.indexed.Index(withOwn(others, j.listed), candidates)}
	s.affected = func() []string { return s.among(others) }
	if !r.baseline.isCatalog() {
		return s
	}
	former, bounded := j.neighbours(ctx, r.baseline.catalog, versions)
	if !bounded {
		return r.whole()
	}
	s.before = r.indexed.Index(withOwn(former, j.baseline.listed), nil)
	return s
}

func (j *job) neighbours(ctx context.Context, c *source.Catalog, versions []*catalog.Package) (outlines []*catalog.Package, bounded bool) {
	return dependencies.Neighbours(versions, func(names []string) []*catalog.Package {
		found := sets.New(c.Mentioning(ctx, names)...).Insert(lists.Filter(sortedKeys(j.run.candidates), c.Has)...)
		return c.Outlines(ctx, sets.List(found.Delete(j.listed.Name)))
	})
}

// withOwn keeps the order of names, which the messages follow.
func withOwn(others []*catalog.Package, own *catalog.Package) []*catalog.Package {
	return slices.SortedFunc(slices.Values(append(slices.Clip(others), own)), func(a, b *catalog.Package) int { return cmp.Compare(a.Name, b.Name) })
}
