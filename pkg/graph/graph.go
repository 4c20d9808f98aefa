// Package graph turns the channel entries of one OLM package into upgrade
// edges, and finds the routes that lead to each channel's head.
//
// A broken graph is never an error: [Graph.Problems] says what is wrong, and
// the rest is still worked out. A Graph and its Routes are safe for concurrent use.
package graph

import (
	"cmp"
	"maps"
	"slices"
)

// Bundle is one version of the package.
type Bundle struct {
	Name    string
	Version string // a semantic version
	Release string // orders bundles of one version; if empty, and for OLM v1, build metadata does

	Deprecated bool // named by olm.deprecations, so OLM v1 picks it last
	Prohibited bool // has the legacy olm.deprecated property, so classic OLM never picks it
}

// Entry puts a bundle in a channel and says which bundles may upgrade to it.
type Entry struct {
	Name      string
	Replaces  string
	Skips     []string
	SkipRange string
}

// Channel is a named set of entries.
type Channel struct {
	Name    string
	Entries []Entry
}

// Via is the field of an entry that offers an upgrade.
type Via string

// The fields that offer upgrades.
const (
	Replaces  Via = "replaces"
	Skips     Via = "skips"
	SkipRange Via = "skipRange"
)

// Edge is an upgrade between two distinct bundles, however many channels offer it.
type Edge struct {
	From, To string
	Channels []string // sorted
	Via      []Via    // in the order Replaces, Skips, SkipRange
}

// Reference is a name that the entry Bundle of a channel replaces or skips.
type Reference struct {
	Channel, Bundle, Name string
	Via                   Via
}

// Graph is the upgrade graph of one package.
type Graph struct {
	nodes        []node         // in version order, so a higher index is a later bundle
	index        map[string]int // into nodes
	channels     []*channel     // in name order
	problems     []Problem
	dangling     []Reference
	unresolvable func(Hop) bool // may be nil
}

// PassingOver returns the graph in which classic OLM cannot resolve some upgrades, as for
// want of a dependency. It then takes the next successor, if there is one.
func (g *Graph) PassingOver(unresolvable func(Hop) bool) *Graph {
	changed := *g
	changed.unresolvable = unresolvable
	return &changed
}

// New builds the graph. Of two bundles with one name the first counts; two
// channels or entries with one name are merged.
func New(bundles []Bundle, channels []Channel) *Graph {
	g := &Graph{}
	g.nodes, g.index = orderNodes(bundles, channels)

	byName := map[string][]Channel{}
	for _, c := range channels {
		byName[c.Name] = append(byName[c.Name], c)
	}
	ranges := rangeMatcher{nodes: g.nodes, known: map[string]rangeMatch{}}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		g.addChannel(byName[name], ranges)
	}
	g.checkBundles()
	return g
}

// Bundles returns the bundles by version, then release, then name. Those whose
// version cannot be parsed come first.
func (g *Graph) Bundles() []Bundle {
	bundles := slices.Grow([]Bundle(nil), len(g.nodes))
	for _, n := range g.nodes {
		if !n.missing {
			bundles = append(bundles, n.Bundle)
		}
	}
	return bundles
}

// Edges returns every upgrade, ordered by To and then From as in [Graph.Bundles].
// Either end may be an entry that has no bundle, which sorts as an unparsable version does.
func (g *Graph) Edges() []Edge {
	type offer struct {
		link
		channel int
	}
	size := 0
	for _, c := range g.channels {
		size += len(c.links)
	}
	offers := make([]offer, 0, size)
	for i, c := range g.channels {
		for _, l := range c.links {
			offers = append(offers, offer{l, i})
		}
	}
	slices.SortFunc(offers, func(a, b offer) int {
		return cmp.Or(a.compare(b.link), cmp.Compare(a.channel, b.channel))
	})

	edges := slices.Grow([]Edge(nil), size)
	for len(offers) > 0 {
		pair := offers[0].link
		var channels []string
		for ; len(offers) > 0 && offers[0].compare(pair) == 0; offers = offers[1:] {
			channels = append(channels, g.channels[offers[0].channel].name)
			pair.via |= offers[0].via
		}
		edges = append(edges, Edge{
			From: g.nodes[pair.from].Name, To: g.nodes[pair.to].Name,
			Channels: channels, Via: pair.via.list(),
		})
	}
	return edges
}

// ChannelsOf returns, in name order, the channels in which to look for a route
// from a bundle: those that list it. If none does, they are the channels that
// offer an upgrade from it, and if there is none of those either, all channels.
func (g *Graph) ChannelsOf(bundle string) []string {
	n, known := g.index[bundle]
	var listing, offering, all []string
	for _, c := range g.channels {
		all = append(all, c.name)
		switch {
		case !known:
		case slices.Contains(c.entries, n):
			listing = append(listing, c.name)
		case slices.ContainsFunc(c.links, func(l link) bool { return l.from == n }):
			offering = append(offering, c.name)
		}
	}
	switch {
	case len(listing) > 0:
		return listing
	case len(offering) > 0:
		return offering
	}
	return all
}

// Problems returns what is wrong with the graph: each channel's problems in
// order of channel name, then those of single bundles.
func (g *Graph) Problems() []Problem { return slices.Clone(g.problems) }

// Dangling returns the references to names that are neither a bundle nor an
// entry. They are ordinary in a pruned catalog, and make no edge.
func (g *Graph) Dangling() []Reference { return slices.Clone(g.dangling) }

func (g *Graph) names(nodes []int) []string {
	names := slices.Grow([]string(nil), len(nodes))
	for _, n := range nodes {
		names = append(names, g.nodes[n].Name)
	}
	return names
}
