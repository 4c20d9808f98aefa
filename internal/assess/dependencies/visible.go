package dependencies

import (
	"cmp"
	"slices"
	"sync"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Visible is what classic OLM can install in a namespace.
type Visible struct {
	*Index
	// All means that it holds every catalog that OLM would look in.
	All bool
	// packages holds each package as every catalog has it.
	packages map[string][]*catalog.Package
}

// NewVisible takes the packages of all those catalogs.
func NewVisible(packages []*catalog.Package) Visible {
	v := Visible{Index: NewIndex(packages), packages: map[string][]*catalog.Package{}}
	for _, p := range packages {
		v.packages[p.Name] = append(v.packages[p.Name], p)
	}
	return v
}

func (v Visible) inDefault(r *release) bool {
	return slices.ContainsFunc(v.packages[r.pkg], func(p *catalog.Package) bool { return p.Entries(r.name)[p.DefaultChannel].Name != "" })
}

// choose takes the latest of the default channel, as OLM does. Its order among other channels, packages and catalogs is not modelled.
func (v Visible) choose(providers []*release) (chosen *release, certain bool) {
	preferred := lists.Filter(providers, v.inDefault)
	certain = v.All && len(v.packages[providers[0].pkg]) == 1 && (len(preferred) > 0 || len(providers) == 1) &&
		!slices.ContainsFunc(providers, func(r *release) bool { return r.pkg != providers[0].pkg })
	if len(preferred) == 0 {
		preferred = providers
	}
	return slices.MaxFunc(preferred, func(a, b *release) int {
		first, _ := semver.Parse(a.version) // an invalid one comes last
		second, _ := semver.Parse(b.version)
		return cmp.Or(cmp.Compare(b.pkg, a.pkg), first.Compare(second))
	}), certain
}

// asPeer is a bundle that OLM has installed by itself.
func (v Visible) asPeer(r *release) peer {
	return peer{channel: sync.OnceValue(func() *Index { return v.channelOf(r) })}.at(r)
}

// channelOf holds the channel to which OLM subscribes for a bundle.
func (v Visible) channelOf(r *release) *Index {
	var subscribed []*catalog.Package
	for _, p := range v.packages[r.pkg] {
		cut, entries := p.Clone(), p.Entries(r.name)
		cut.Channels = lists.Filter(cut.Channels, func(c catalog.Channel) bool {
			if len(entries) == 0 { // it came from an earlier release's catalog
				return c.Name == p.DefaultChannel
			}
			return entries[c.Name].Name != "" && (c.Name == p.DefaultChannel || !v.inDefault(r))
		})
		if !cut.Holds(r.name) {
			cut.Bundles = append(cut.Bundles, catalog.Bundle{Name: r.name, Version: r.version})
		}
		subscribed = append(subscribed, cut)
	}
	return NewIndex(subscribed)
}
