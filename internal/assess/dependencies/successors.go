package dependencies

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
)

// Subscribed cuts a package to the channels that an operator names, if it names any, and adds the bundle that runs, which it may lack.
func Subscribed(offered *catalog.Package, channels []string, running catalog.Bundle) *catalog.Package {
	p := offered.Clone()
	p.Bundles = append(slices.DeleteFunc(p.Bundles, func(b catalog.Bundle) bool { return b.Name == running.Name }), running)
	p.Channels = slices.DeleteFunc(p.Channels, func(c catalog.Channel) bool { return len(channels) > 0 && !slices.Contains(channels, c.Name) })
	return p
}

// Successors gives the upgrades that classic OLM tries for a bundle, the one that it prefers first. The package comes
// from Subscribed. Of several channels, OLM takes the default one, and then the rest by name.
func Successors(p *catalog.Package) func(bundle string) []string {
	g, channels := p.Graph(), slices.Clone(p.Channels)
	slices.SortStableFunc(channels, func(a, b catalog.Channel) int {
		return sorting.TrueFirst(a.Name == p.DefaultChannel, b.Name == p.DefaultChannel)
	})
	routes := lists.Map(channels, func(c catalog.Channel) *graph.Routes {
		return g.Routes(c.Name, graph.V0, func(_, _ string) graph.State { return graph.Open })
	})
	return func(bundle string) (all []string) {
		for _, r := range routes {
			for _, next := range r.Candidates(bundle) {
				if next == bundle {
					return all
				}
				if !slices.Contains(all, next) {
					all = append(all, next)
				}
			}
		}
		return all
	}
}

// upgrades gives the bundles that OLM tries for one that runs.
type upgrades func(*bundle) []*bundle

func (n *simulation) upgradesIn(p *catalog.Package) upgrades {
	if p == nil {
		return func(*bundle) []*bundle { return nil }
	}
	successors, bundles := Successors(p), map[string]*bundle{}
	for _, b := range p.Bundles {
		bundles[b.Name] = n.memory.bundleOf(p.Name, b)
	}
	return func(r *bundle) []*bundle {
		return lists.Map(successors(r.name), func(name string) *bundle { return bundles[name] })
	}
}

// upgradesOf is for a dependency that OLM has installed, and subscribed to the channel that it came from.
func (n *simulation) upgradesOf(m member) []*bundle {
	sources := lists.Filter(n.Visible().Sources, func(s Source) bool { return s.packages[m.pkg].Package != nil })
	if len(sources) == 0 {
		return nil
	}
	// After a move to another release of OpenShift, its catalog may go by another name.
	p := sources[max(0, slices.IndexFunc(sources, func(s Source) bool { return s.Name == m.catalog }))].packages[m.pkg].Package
	return n.upgradesIn(Subscribed(p, []string{m.channel}, catalog.Bundle{Name: m.name, Version: m.version}))(m.bundle)
}
