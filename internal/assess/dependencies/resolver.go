package dependencies

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/sirupsen/logrus"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// This file puts a question to classic OLM's resolver.
//
// The resolver takes Subscriptions in a random order, so it may answer the same question in two ways. To choose that
// order, we give it no Subscriptions. It gets one root bundle instead, which requires each installed operator (a seat)
// in turn, by a label that only the bundles which that operator may run next have.

// The resolver knows catalogs by namespace. It prefers those of the namespace that it resolves.
const ownNamespace, globalNamespace = "own", "global"

// answer is a set of bundles that the resolver allows in one namespace.
type answer struct {
	// picks has a bundle for each seat, or nil for one that was left out.
	picks []*bundle
	// added holds the packages that the resolver installs for the requirements of the picks, by name.
	added []member
}

// ask has the resolver fill the listed seats, which choose in that order.
// The error is a solver.NotSatisfiable if no set of bundles fits.
func (q question) ask(order []int) (answer, error) {
	in := q.input(order)
	quiet := logrus.New()
	quiet.SetOutput(io.Discard)
	namespaces := []string{ownNamespace, globalNamespace}
	catalogs := cache.New(in.catalogs, cache.WithSourcePriorityProvider(in)).Namespaced(namespaces...)
	chosen, err := resolver.NewDefaultResolver(rooted{catalogs, in.root}, quiet).Resolve(namespaces, nil)
	a := answer{picks: make([]*bundle, len(q.seats))}
	for _, entry := range chosen {
		if o := in.origins[place{entry.SourceInfo.Catalog, entry.Package(), entry.Channel(), entry.Name}]; o.seat >= 0 {
			a.picks[o.seat] = o.bundle
		} else {
			a.added = append(a.added, member{bundle: o.bundle, catalog: o.catalog, channel: entry.Channel()})
		}
	}
	slices.SortFunc(a.added, byPackage)
	return a, err
}

// input is a question in the resolver's own types.
type input struct {
	question
	order      []int
	root       *cache.Entry
	catalogs   cache.StaticSourceProvider
	priorities map[cache.SourceKey]int
	origins    map[place]origin
}

// place tells the resolver's entries apart.
type place struct {
	catalog              cache.SourceKey
	pkg, channel, bundle string
}

// origin is what an entry stands for. seat is negative for a bundle of a package that is not installed.
type origin struct {
	*bundle
	seat    int
	catalog string
}

// Priority tells the resolver's cache how to order the catalogs.
func (in *input) Priority(key cache.SourceKey) int { return in.priorities[key] }

func (q question) input(order []int) *input {
	// Staying put is a seat's last option, so the bundles that run are in a catalog that ranks last.
	running := cache.SourceKey{Name: "running", Namespace: globalNamespace}
	in := &input{
		question: q, order: order, catalogs: cache.StaticSourceProvider{}, priorities: map[cache.SourceKey]int{running: math.MinInt}, origins: map[place]origin{},
		root: &cache.Entry{Name: "root", SourceInfo: &cache.OperatorSourceInfo{Catalog: cache.NewVirtualSourceKey(ownNamespace)}},
	}
	keys := in.addProviders()
	for _, i := range order {
		s, label := q.seats[i], `{"label":"seat `+strconv.Itoa(i)+`"}`
		in.root.Properties = append(in.root.Properties, &api.Property{Type: catalog.TypeLabelRequired, Value: label})
		for rank, option := range s.options {
			key, known := keys[s.catalog]
			if option == s.bundle {
				key = running
			} else if !known {
				key = cache.SourceKey{Name: "upgrades", Namespace: globalNamespace}
			}
			// The resolver prefers channels in the order of their names.
			entry := in.add(origin{bundle: option, seat: i}, key, fmt.Sprintf("%06d %d", rank, i))
			entry.Properties = append(entry.Properties, &api.Property{Type: catalog.TypeLabel, Value: label})
		}
	}
	return in
}

func (in *input) add(o origin, key cache.SourceKey, channel string) *cache.Entry {
	entry := o.entry(in.open(o.bundle))
	entry.SourceInfo = &cache.OperatorSourceInfo{Package: o.pkg, Channel: channel, Catalog: key}
	if in.catalogs[key] == nil {
		in.catalogs[key] = &cache.Snapshot{}
	}
	snapshot := in.catalogs[key].(*cache.Snapshot)
	snapshot.Entries, in.origins[place{key, o.pkg, channel, o.name}] = append(snapshot.Entries, entry), o
	return entry
}

// open lists the requirements of a bundle that the resolver has to decide.
func (in *input) open(r *bundle) []requirement {
	return lists.Filter(r.requirements, func(need requirement) bool { return !in.settles(r, need, in.order) })
}

// addProviders adds the packages that are not installed and may meet an open requirement, and then those that may meet theirs.
// It returns the keys of the catalogs that it has looked in, by name.
func (in *input) addProviders() map[string]cache.SourceKey {
	var needs []requirement
	for _, i := range in.order {
		for _, option := range in.seats[i].options {
			needs = append(needs, in.open(option)...)
		}
	}
	keys, asked := map[string]cache.SourceKey{}, map[string]bool{}
	for ; len(needs) > 0; needs = needs[1:] {
		need := needs[0]
		if asked[need.text] || in.holds(need.pkg) {
			continue
		}
		asked[need.text] = true
		for i, source := range in.visible().Sources {
			key := cache.SourceKey{Name: fmt.Sprintf("%06d", i), Namespace: globalNamespace}
			if source.Local {
				key.Namespace = ownNamespace
			}
			keys[source.Name], in.priorities[key] = key, source.Priority
			for _, provider := range source.providersOf(need) {
				if !in.holds(provider.pkg) {
					in.addChannels(source, key, provider)
					needs = append(needs, in.open(provider)...)
				}
			}
		}
	}
	return keys
}

// addChannels adds the channels that list a bundle. They go in whole, as the resolver ranks entries by their replaces chain.
func (in *input) addChannels(source Source, key cache.SourceKey, provider *bundle) {
	listed := source.packages[provider.pkg]
	for _, channel := range listed.Channels {
		_, added := in.origins[place{key, provider.pkg, channel.Name, provider.name}]
		if added || !slices.ContainsFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == provider.name }) {
			continue
		}
		for _, e := range channel.Entries {
			if _, repeated := in.origins[place{key, provider.pkg, channel.Name, e.Name}]; repeated {
				continue
			}
			r := listed.bundles[e.Name]
			if r == nil { // it is prohibited or missing, and only links the chain
				r = &bundle{pkg: provider.pkg, name: e.Name}
			}
			entry := in.add(origin{r, -1, source.Name}, key, channel.Name)
			entry.Replaces, entry.Skips, entry.SourceInfo.DefaultChannel = e.Replaces, e.Skips, channel.Name == listed.DefaultChannel
			if listed.bundles[e.Name] == nil {
				entry.Properties = append(entry.Properties, &api.Property{Type: "olm.deprecated", Value: "{}"})
			}
			if len(r.faults) > 0 { // the resolver fails on this as on the fault, which might make it panic
				entry.Properties = append(entry.Properties, &api.Property{Type: "olm.constraint", Value: "{}"})
			}
		}
	}
}

// rooted shows the root as installed, and keeps it out of the search for providers, where a negated constraint would match it.
type rooted struct {
	cache.MultiCatalogOperatorFinder
	root *cache.Entry
}

func (r rooted) Namespaced(...string) cache.MultiCatalogOperatorFinder { return r }

func (r rooted) Catalog(key cache.SourceKey) cache.OperatorFinder {
	if key.Virtual() {
		return entries{r.root}
	}
	return r.MultiCatalogOperatorFinder.Catalog(key)
}

type entries []*cache.Entry

func (e entries) Find(p ...cache.Predicate) []*cache.Entry { return cache.Filter(e, p...) }
