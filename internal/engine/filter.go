package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (r *run) filters() bool {
	return len(r.options.Channels)+len(r.options.Edges) > 0 || r.options.Chosen
}

func (r *run) wantsChannel(name string) bool {
	return len(r.options.Channels) == 0 || name == "" || slices.Contains(r.options.Channels, name)
}

func (r *run) wantsVia(via string) bool {
	return len(r.options.Edges) == 0 || slices.Contains(r.options.Edges, graph.Via(via))
}

// wantsKind is for --edges and --chosen. An assumed edge is what OLM would choose, were it declared.
func (r *run) wantsKind(e result.Edge) bool {
	return slices.ContainsFunc(e.Via, r.wantsVia) && (!r.options.Chosen || e.Assumed || slices.ContainsFunc(e.ChosenIn, r.wantsChannel))
}

// filtered lacks the channels and edges that were not asked for. It comes after
// the survey, because clusters arrive by any channel and any kind of edge.
func (r *run) filtered(pkg result.Package, p policy.Policy) result.Package {
	pkg.Channels = lists.Filter(pkg.Channels, func(c result.Channel) bool { return r.wantsChannel(c.Name) })
	pkg.Stranded = lists.Filter(pkg.Stranded, func(s result.Stranded) bool { return r.wantsChannel(s.Channel) })
	pkg.Detours = lists.Filter(pkg.Detours, func(d result.Detour) bool { return r.wantsChannel(d.Channel) })
	pkg.Problems = lists.Filter(pkg.Problems, func(problem result.Problem) bool { return r.wantsChannel(problem.Channel) })
	pkg.Dangling = lists.Filter(pkg.Dangling, func(d result.Dangling) bool { return r.wantsChannel(d.Channel) })
	pkg.Edges = lists.Map(pkg.Edges, func(e result.Edge) result.Edge {
		e.Channels, e.ChosenIn = lists.Filter(e.Channels, r.wantsChannel), lists.Filter(e.ChosenIn, r.wantsChannel)
		return e
	})
	return withEdges(pkg, func(e result.Edge) bool {
		// Who is stranded hangs on every kind of edge.
		return len(e.Channels) > 0 && (r.wantsKind(e) || e.Unchecked() && p.MayStrand())
	})
}

// blockersOf keeps of a package the edges that are in a stranded bundle's way.
func blockersOf(pkg result.Package) result.Package {
	blockers := sets.New(lists.Map(pkg.Stranded, func(s result.Stranded) result.Hop { return s.BlockedBy })...)
	return withEdges(pkg, func(e result.Edge) bool { return blockers.Has(e.Hop()) })
}

// withEdges keeps some edges, and the findings on them.
func withEdges(pkg result.Package, keep func(result.Edge) bool) result.Package {
	pkg.Edges = lists.Filter(pkg.Edges, keep)
	used := sets.New[string]()
	for i := range pkg.Edges {
		used.Insert(pkg.Edges[i].Findings...)
	}
	pkg.Findings = lists.Filter(pkg.Findings, func(f result.Finding) bool { return used.Has(f.ID) })
	return pkg
}
