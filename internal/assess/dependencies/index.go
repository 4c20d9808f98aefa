// Package dependencies finds the upgrades that other packages of a catalog hold
// back. Classic OLM resolves a whole namespace at once, and leaves a Subscription
// where it is, with no error, if the next bundle does not fit.
//
// Which bundles can share a namespace is decided by classic OLM's own resolver. For a catalog, Relations asks it
// about one bundle at a time. For a cluster, Namespace asks it for one InstallPlan after another.
//
// It reads only catalog properties, so it pulls no bundle.
package dependencies

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Index holds the bundles that a catalog's channels offer. It is safe for concurrent use.
type Index struct {
	memory     *Memory
	offered    []*bundle
	dependents []*bundle // those of offered that require something
	byKind     map[schema.GroupKind][]*bundle
	providers  memo.Table[string, []*bundle] // by a requirement's text
	successors map[string]func() map[string][]*bundle
	packages   map[string]listing
	// partial means that some package could not be read in full.
	partial bool
	// shortfalls remembers the resolver's answers.
	shortfalls memo.Table[wants, shortfall]
}

// listing is a package with the bundles that its channels offer, by name.
type listing struct {
	*catalog.Package
	bundles map[string]*bundle
}

// NewIndex takes the catalog's packages, which need no inline objects.
func NewIndex(packages []*catalog.Package) *Index {
	return new(Memory).Index(packages)
}

// Index is NewIndex with a memory.
func (m *Memory) Index(packages []*catalog.Package) *Index {
	index := &Index{memory: m, byKind: map[schema.GroupKind][]*bundle{}, successors: map[string]func() map[string][]*bundle{}}
	index.packages = map[string]listing{}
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
	byName := map[string]*bundle{}
	for _, b := range p.Bundles {
		if entries.Has(b.Name) && !b.Prohibited {
			byName[b.Name] = index.offer(p.Name, b)
		}
	}
	index.packages[p.Name], index.partial = listing{p, byName}, index.partial || p.Opaque()
	index.successors[p.Name] = sync.OnceValue(func() map[string][]*bundle {
		next := map[string][]*bundle{}
		for _, e := range p.Graph().Edges() {
			if to := byName[e.To]; to != nil {
				next[e.From] = append(next[e.From], to)
			}
		}
		return next
	})
}

func (index *Index) offer(pkg string, b catalog.Bundle) *bundle {
	r := index.memory.bundleOf(pkg, b)
	index.offered = append(index.offered, r)
	if len(r.requirements) > 0 {
		index.dependents = append(index.dependents, r)
	}
	for kind := range r.kinds {
		index.byKind[kind] = append(index.byKind[kind], r)
	}
	return r
}

func (index *Index) successorsOf(r *bundle) []*bundle { return index.successors[r.pkg]()[r.name] }

// providersOf lists the bundles that meet a requirement, in any package.
func (index *Index) providersOf(need requirement) []*bundle {
	return index.providers.Get(need.text, func() (providers []*bundle) {
		for _, r := range index.offered {
			if need.matches(r) {
				providers = append(providers, r)
			}
		}
		return providers
	})
}

func (index *Index) provides(pkg string, need requirement) bool {
	return slices.ContainsFunc(index.providersOf(need), func(provider *bundle) bool { return provider.pkg == pkg })
}

// wants is the key of a question to the resolver: a bundle, and some of its requirements.
type wants struct {
	bundle *bundle
	texts  string
}

// shortfall lists requirements that OLM cannot meet. together means that it could meet each one alone.
type shortfall struct {
	needs    []requirement
	together bool
}

// shortOf asks the resolver which of some requirements of a bundle the catalog cannot meet, in a namespace that holds nothing else.
func (index *Index) shortOf(to *bundle, needs []requirement) shortfall {
	if len(needs) == 0 {
		return shortfall{}
	}
	texts := strings.Join(lists.Map(needs, func(need requirement) string { return need.text }), "\x00")
	return index.shortfalls.Get(wants{to, texts}, func() (short shortfall) {
		q := question{seats: []seat{{options: []*bundle{to}, member: member{bundle: to}}}, visible: func() Visible { return Visible{Sources: []Source{{Index: index}}} }}
		failsWith := func(kept []requirement) bool {
			q.ignores = func(holder *bundle, need requirement) bool {
				return holder == to && !slices.ContainsFunc(kept, func(other requirement) bool { return other.text == need.text })
			}
			return len(kept) > 0 && q.fails(q.everySeat())
		}
		if failsWith(needs) {
			short.needs, short.together = culprits(needs, failsWith)
		}
		return short
	})
}
