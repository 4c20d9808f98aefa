package audit

import (
	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// relationsOf says how a package stands to the others of the catalog, and to the candidates.
func (r *run) relationsOf(p *catalog.Package) *dependencies.Relations {
	return r.indexes.Get(r.catalog, func() *dependencies.Index {
		candidates := map[string][]catalog.Bundle{}
		for pkg := range r.candidates {
			candidates[pkg] = mapped(r.candidates[pkg], candidate.listing)
		}
		return dependencies.NewIndex(r.catalog.Outlines(), candidates)
	}).Of(p)
}

// publishedRelationsOf is relationsOf within a baseline catalog.
func (r *run) publishedRelationsOf(p *catalog.Package) *dependencies.Relations {
	return r.indexes.Get(r.baseline.catalog, func() *dependencies.Index { return dependencies.NewIndex(r.baseline.catalog.Outlines(), nil) }).Of(p)
}
