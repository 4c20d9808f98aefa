// Package dependencies finds the upgrades that other packages of a catalog hold
// back. Classic OLM resolves a whole namespace at once, and leaves a Subscription
// where it is, with no error, if the next bundle does not fit.
//
// It reads only catalog properties, so it pulls no bundle.
package dependencies

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
)

// Index holds the bundles that a catalog's channels offer. It is safe for concurrent use.
type Index struct {
	memory     *Memory
	offered    []*release
	dependents []*release // those of offered that require something
	byKind     map[schema.GroupKind][]*release
	providers  memo.Table[string, []*release] // by a requirement's text
	successors map[string]func() map[string][]*release
	// takeable has, by package, a set for each catalog that lists it.
	takeable map[string][]func() sets.Set[*release]
}

// NewIndex takes the catalog's packages, which need no inline objects.
func NewIndex(packages []*catalog.Package) *Index {
	return new(Memory).Index(packages)
}

// Index is NewIndex with a memory.
func (m *Memory) Index(packages []*catalog.Package) *Index {
	index := &Index{memory: m, byKind: map[schema.GroupKind][]*release{}, successors: map[string]func() map[string][]*release{}}
	index.takeable = map[string][]func() sets.Set[*release]{}
	for _, p := range packages {
		index.add(p)
	}
	return index
}

func (index *Index) add(p *catalog.Package) {
	entries := sets.New[string]()
	for _, channel := range p.Channels {
		for _, entry := range channel.Entries {
			entries.Insert(entry.Name)
		}
	}
	byName := map[string]*release{}
	for _, b := range p.Bundles {
		if entries.Has(b.Name) && !b.Prohibited {
			byName[b.Name] = index.offer(p.Name, b)
		}
	}
	index.takeable[p.Name] = append(index.takeable[p.Name], sync.OnceValue(func() sets.Set[*release] {
		g, takeable := p.Graph(), sets.New[*release]()
		for _, channel := range p.Channels {
			routes := g.Routes(channel.Name, graph.V0, func(_, _ string) graph.State { return graph.Open })
			for name, r := range byName {
				if routes.Offers(name) {
					takeable.Insert(r)
				}
			}
		}
		return takeable
	}))
	index.successors[p.Name] = sync.OnceValue(func() map[string][]*release {
		next := map[string][]*release{}
		for _, e := range p.Graph().Edges() {
			if to := byName[e.To]; to != nil {
				next[e.From] = append(next[e.From], to)
			}
		}
		return next
	})
}

func (index *Index) offer(pkg string, b catalog.Bundle) *release {
	r := index.memory.releaseOf(pkg, b)
	index.offered = append(index.offered, r)
	if len(r.requirements) > 0 {
		index.dependents = append(index.dependents, r)
	}
	for kind := range r.kinds {
		index.byKind[kind] = append(index.byKind[kind], r)
	}
	return r
}

func (index *Index) successorsOf(r *release) []*release { return index.successors[r.pkg]()[r.name] }

// canTake is false for a bundle that is skipped, or off the replaces chain, in every channel. Classic OLM never looks at one.
func (index *Index) canTake(r *release) bool {
	return slices.ContainsFunc(index.takeable[r.pkg], func(inCatalog func() sets.Set[*release]) bool { return inCatalog().Has(r) })
}

// providersOf lists the bundles that meet a requirement, in any package.
func (index *Index) providersOf(need requirement) []*release {
	return index.providers.Get(need.text, func() (providers []*release) {
		for _, r := range index.offered {
			if need.matches(r) {
				providers = append(providers, r)
			}
		}
		return providers
	})
}

// canSupply reports whether a bundle meets its own requirement, or OLM can install
// another that does: one whose requirements can be met in turn.
func (index *Index) canSupply(need requirement, to *release, installable map[*release]bool) bool {
	return need.matches(to) || slices.ContainsFunc(index.providersOf(need), func(provider *release) bool {
		if provider.excludes(to) || !index.canTake(provider) {
			return false
		}
		if _, known := installable[provider]; !known {
			installable[provider] = true // for bundles that require each other
			installable[provider] = !slices.ContainsFunc(provider.requirements, func(own requirement) bool {
				return !own.opaque && !own.matches(to) && !index.canSupply(own, provider, installable)
			})
		}
		return installable[provider]
	})
}
