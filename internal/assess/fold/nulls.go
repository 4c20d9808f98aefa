package fold

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// WithoutNulls spares readers of the JSON a null where they expect a list. It changes nothing
// that p points to, and copies the edges, which may take much memory, only if one of them has a null.
func WithoutNulls(p result.Package) result.Package {
	p.Bundles, p.Findings, p.Stranded = lists.OrEmpty(p.Bundles), lists.OrEmpty(p.Findings), lists.OrEmpty(p.Stranded)
	if p.Edges == nil || slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return e.Channels == nil || e.Via == nil || e.Findings == nil }) {
		p.Edges = lists.Map(p.Edges, func(e result.Edge) result.Edge {
			e.Channels, e.Via, e.Findings = lists.OrEmpty(e.Channels), lists.OrEmpty(e.Via), lists.OrEmpty(e.Findings)
			return e
		})
	}
	return p
}
