package graph

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
)

// OLM is a generation of the Operator Lifecycle Manager.
type OLM string

// The generations of OLM.
const (
	// V0 upgrades only to entries on the head's replaces chain that nothing
	// skips, and takes the one nearest the head. In a channel with several
	// heads, none, or a cycle in that chain, it upgrades nothing.
	V0 OLM = "v0"
	// V1 upgrades to any entry. It takes the highest that is not deprecated, and
	// stays put if the installed bundle is in the channel and ranks at least as high.
	V1 OLM = "v1"
)

// ranks gives each node that OLM can upgrade to a positive number, higher for
// those it prefers. The rest get zero.
func (g *Graph) ranks(c *channel, olm OLM) []int {
	var targets []int // least preferred first
	if olm != V0 {
		targets = slices.Clone(c.entries)
		// Of equals it may take any: see Ties. The first by name stands for them.
		slices.SortFunc(targets, func(a, b int) int { return cmp.Or(g.compareForV1(a, b), cmp.Compare(g.nodes[b].Name, g.nodes[a].Name)) })
	} else if len(c.loop) == 0 {
		targets = slices.DeleteFunc(slices.Clone(c.chain), func(n int) bool {
			return c.skipped[n] || g.nodes[n].Prohibited
		})
		slices.Reverse(targets)
	}
	ranks := make([]int, len(g.nodes))
	for i, n := range targets {
		if !g.nodes[n].missing {
			ranks[n] = i + 1
		}
	}
	return ranks
}

func (g *Graph) compareForV1(a, b int) int {
	return cmp.Or(sorting.TrueFirst(g.nodes[a].Deprecated, g.nodes[b].Deprecated), g.nodes[a].withoutRelease().compareVersion(g.nodes[b].withoutRelease()))
}

// Ties lists the groups of a channel's entries that OLM v1 cannot order, so that it picks one at random on each
// reconcile. With byBuild, build metadata orders bundles of one version where it can, as from OLM v1.8.
// Entries of the very same version and release are a Problem instead.
func (g *Graph) Ties(channel string, byBuild bool) (ties [][]string) {
	order := func(a, b int) int {
		x, y := g.nodes[a].withoutRelease(), g.nodes[b].withoutRelease()
		if !byBuild {
			x.release, y.release = nil, nil
		}
		return cmp.Or(sorting.TrueFirst(x.Deprecated, y.Deprecated), x.compareVersion(y))
	}
	for _, c := range g.channels {
		if c.name != channel {
			continue
		}
		entries := slices.DeleteFunc(slices.Sorted(slices.Values(c.entries)), func(n int) bool { return g.nodes[n].version == nil })
		slices.SortStableFunc(entries, order)
		for start, end := 0, 0; start < len(entries); start = end {
			first, differ := g.nodes[entries[start]], false
			for end = start + 1; end < len(entries) && order(entries[start], entries[end]) == 0; end++ {
				differ = differ || g.nodes[entries[end]].Version != first.Version || g.nodes[entries[end]].Release != first.Release
			}
			if differ {
				ties = append(ties, g.names(entries[start:end]))
			}
		}
	}
	return ties
}

// WithoutChannel lists the upgrades that OLM v1 picks, one after another, for a
// ClusterExtension that names no channel and so has them all.
func (g *Graph) WithoutChannel(from string) []Hop {
	all := &channel{}
	out := make([][]step, len(g.nodes))
	for _, c := range g.channels {
		all.entries = append(all.entries, c.entries...)
	}
	ranks := g.ranks(all, V1)
	for _, c := range g.channels {
		for _, l := range c.links {
			if ranks[l.to] > 0 {
				out[l.from] = append(out[l.from], step{node: l.to})
			}
		}
	}
	var hops []Hop
	// Each choice outranks the one before, so this ends.
	for n, found := g.index[from]; found; {
		next := g.choose(&channel{}, n, out[n], ranks, V1).node
		if next == none {
			break
		}
		hops, n = append(hops, Hop{g.nodes[n].Name, g.nodes[next].Name}), next
	}
	return hops
}

// choose returns the step that OLM takes of those that leave a node.
func (g *Graph) choose(c *channel, from int, steps []step, ranks []int, olm OLM) step {
	// To classic OLM an entry that its own skipRange covers is a successor of itself, and ranks above those that it replaces.
	if olm == V0 && c.covered[from] {
		steps = slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return ranks[s.node] < ranks[from] })
	}
	if len(steps) == 0 {
		return step{node: none}
	}
	resolves := func(s step) bool {
		return olm != V0 || g.unresolvable == nil || !g.unresolvable(Hop{g.nodes[from].Name, g.nodes[s.node].Name})
	}
	best := slices.MaxFunc(steps, func(a, b step) int {
		return cmp.Or(sorting.TrueFirst(!resolves(a), !resolves(b)), cmp.Compare(ranks[a.node], ranks[b.node]))
	})
	if olm != V0 && ranks[from] > 0 && g.compareForV1(from, best.node) >= 0 {
		return step{node: none}
	}
	return best
}
