package graph

import (
	"cmp"
	"slices"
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
		slices.SortStableFunc(targets, g.compareForV1)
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
	return cmp.Or(compareBool(!g.nodes[a].Deprecated, !g.nodes[b].Deprecated), g.nodes[a].compareVersion(g.nodes[b]))
}

// choose returns the step that OLM takes of those that leave a node.
func (g *Graph) choose(from int, steps []step, ranks []int, olm OLM) step {
	if len(steps) == 0 {
		return step{node: none}
	}
	best := slices.MaxFunc(steps, func(a, b step) int { return cmp.Compare(ranks[a.node], ranks[b.node]) })
	if olm != V0 && ranks[from] > 0 && g.compareForV1(from, best.node) >= 0 {
		return step{node: none}
	}
	return best
}
