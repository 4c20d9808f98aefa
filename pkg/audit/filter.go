package audit

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func (r *run) wantsChannel(name string) bool {
	return len(r.options.Channels) == 0 || slices.Contains(r.options.Channels, name)
}

func (r *run) wantsVia(via string) bool {
	return len(r.options.Edges) == 0 || slices.Contains(r.options.Edges, graph.Via(via))
}

// filter drops the channels and edges that were not asked for. It comes after
// the survey, because clusters arrive by any channel and any kind of edge.
func (r *run) filter(p *report.Package) {
	if len(r.options.Channels)+len(r.options.Edges) == 0 {
		return
	}
	unwanted := func(channel string) bool { return channel != "" && !r.wantsChannel(channel) }
	p.Channels = slices.DeleteFunc(p.Channels, func(c report.Channel) bool { return unwanted(c.Name) })
	p.Stranded = slices.DeleteFunc(p.Stranded, func(s report.Stranded) bool { return unwanted(s.Channel) })
	p.Detours = slices.DeleteFunc(p.Detours, func(d report.Detour) bool { return unwanted(d.Channel) })
	p.Problems = slices.DeleteFunc(p.Problems, func(problem report.Problem) bool { return unwanted(problem.Channel) })
	p.Dangling = slices.DeleteFunc(p.Dangling, func(d report.Dangling) bool { return unwanted(d.Channel) })
	for i := range p.Edges {
		p.Edges[i].Channels = slices.DeleteFunc(slices.Clone(p.Edges[i].Channels), unwanted)
	}
	p.Edges = slices.DeleteFunc(p.Edges, func(e report.Edge) bool { return len(e.Channels) == 0 || !slices.ContainsFunc(e.Via, r.wantsVia) })

	used := map[string]bool{}
	for _, e := range p.Edges {
		for _, id := range e.Findings {
			used[id] = true
		}
	}
	p.Findings = slices.DeleteFunc(p.Findings, func(f crdcheck.Finding) bool { return !used[f.ID] })
}
