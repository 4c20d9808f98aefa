package graph

import (
	"slices"
	"strings"
	"sync"
)

// State says whether an edge can be taken.
type State int

// The states of an edge. Their order means nothing, and any other value counts as Blocked.
const (
	Unknown     State = iota // it could not be checked
	Open                     // it goes through
	Conditional              // it fails on some clusters
	Blocked                  // it fails
)

// Hop is one upgrade along a route.
type Hop struct{ From, To string }

// none stands for no node.
const none = -1

// step is an edge as seen from one of its ends.
type step struct {
	node  int // the other end
	state State
}

// tolerance is a set of states, one bit each, that a path may pass through.
type tolerance uint8

func (t tolerance) allows(s State) bool { return s >= 0 && s < Blocked && t&(1<<s) != 0 }

const anyButBlocked tolerance = 1<<Open | 1<<Conditional | 1<<Unknown

// tier holds the shortest paths to the head under one tolerance.
type tier struct {
	tolerance
	next []int // the following node, or none if there is no path
}

// Routes answers how one OLM gets through one channel. It uses only that
// channel's edges, and only those whose target is a bundle that this OLM can upgrade to.
type Routes struct {
	graph   *Graph
	entries []int
	covered map[int]bool
	ranks   []int
	head    int
	out     [][]step
	choice  []step
	tiers   func() []tier // best first; most callers want only OLM's choices, and never call it
}

// Routes works out the routes of a channel, calling state once for each edge
// that this OLM can take. A channel that does not exist is treated as empty.
func (g *Graph) Routes(channelName string, olm OLM, state func(from, to string) State) *Routes {
	c := &channel{}
	if i, ok := slices.BinarySearchFunc(g.channels, channelName, func(c *channel, name string) int {
		return strings.Compare(c.name, name)
	}); ok {
		c = g.channels[i]
	}
	ranks := g.ranks(c, olm)
	r := &Routes{graph: g, entries: c.entries, covered: c.covered, ranks: ranks, head: c.head(), out: make([][]step, len(g.nodes))}

	for _, l := range c.links {
		if ranks[l.to] > 0 {
			r.out[l.from] = append(r.out[l.from], step{l.to, state(g.nodes[l.from].Name, g.nodes[l.to].Name)})
		}
	}
	r.choice, r.tiers = make([]step, len(r.out)), sync.OnceValue(r.findTiers)
	for from, steps := range r.out {
		r.choice[from] = g.choose(c, from, steps, ranks, olm)
	}
	return r
}

func (r *Routes) findTiers() (tiers []tier) {
	in := make([][]step, len(r.out))
	for from, steps := range r.out {
		for _, s := range steps {
			in[s.node] = append(in[s.node], step{from, s.state})
		}
	}
	for _, t := range []tolerance{1 << Open, 1<<Open | 1<<Conditional, 1<<Open | 1<<Unknown, anyButBlocked} {
		tiers = append(tiers, tier{t, search(in, r.head, t)})
	}
	return tiers
}

// search goes breadth first from start. For each node it returns the one it was
// reached from, the highest of equals, or none. For start it returns start.
func search(steps [][]step, start int, t tolerance) []int {
	parent := slices.Repeat([]int{none}, len(steps))
	if start == none {
		return parent
	}
	parent[start] = start
	for level := []int{start}; len(level) > 0; {
		var reached []int
		for _, n := range slices.Backward(level) {
			for _, s := range steps[n] {
				if parent[s.node] == none && t.allows(s.state) {
					parent[s.node] = n
					reached = append(reached, s.node)
				}
			}
		}
		slices.Sort(reached)
		level = reached
	}
	return parent
}

// Head returns the entry that no entry replaces or skips. Of several it returns
// the highest, and with none the highest entry. An empty channel gives "".
func (r *Routes) Head() string {
	if r.head == none {
		return ""
	}
	return r.graph.nodes[r.head].Name
}

// Entries returns the channel's entries in version order.
func (r *Routes) Entries() []string { return r.graph.names(r.entries) }

// Offers reports whether this OLM can take a bundle from the channel, as an upgrade or as a dependency.
func (r *Routes) Offers(name string) bool {
	n, ok := r.graph.index[name]
	return ok && r.ranks[n] > 0
}

// Candidates lists the upgrades that classic OLM tries for a bundle, the one that it prefers first.
// The list ends with the bundle itself if its own skipRange covers it, as OLM then looks no further.
func (r *Routes) Candidates(from string) []string {
	n, ok := r.graph.index[from]
	if !ok {
		return nil
	}
	var nodes []int
	for _, s := range r.out[n] {
		if !r.covered[n] || r.ranks[s.node] > r.ranks[n] {
			nodes = append(nodes, s.node)
		}
	}
	if r.covered[n] && r.ranks[n] > 0 {
		nodes = append(nodes, n)
	}
	slices.SortFunc(nodes, func(a, b int) int { return r.ranks[b] - r.ranks[a] })
	return r.graph.names(nodes)
}

// Choice returns the upgrade that OLM picks when left alone. It ignores the
// state of edges, as neither OLM tries another when its pick fails.
func (r *Routes) Choice(from string) (to string, ok bool) {
	n, ok := r.graph.index[from]
	if !ok || r.choice[n].node == none {
		return "", false
	}
	return r.graph.nodes[r.choice[n].node].Name, true
}

// Path returns the bundles from one bundle, which may be outside the channel,
// to the head, both included, with no Blocked hop. It prefers a path with no
// Unknown hop, then one with no Conditional hop, then the one made wholly of
// OLM's own choices, then the shortest, then the one with the higher bundle first.
func (r *Routes) Path(from string) ([]string, bool) {
	start, ok := r.graph.index[from]
	if !ok {
		return nil, false
	}
	for _, t := range r.tiers() {
		if t.next[start] == none {
			continue
		}
		path := r.ownPath(start, t.tolerance)
		if path == nil {
			path = []int{start}
			for n := start; n != r.head; n = t.next[n] {
				path = append(path, t.next[n])
			}
		}
		return r.graph.names(path), true
	}
	return nil, false
}

// ownPath returns OLM's choices from start to the head, or nil if they do not get there.
func (r *Routes) ownPath(start int, t tolerance) []int {
	path := []int{start}
	for n := start; n != r.head; {
		s := r.choice[n]
		if s.node == none || !t.allows(s.state) || len(path) > len(r.entries) {
			return nil
		}
		n = s.node
		path = append(path, n)
	}
	return path
}

// Obstacle returns the first Blocked edge that OLM runs into when left alone.
func (r *Routes) Obstacle(from string) (Hop, bool) {
	n, ok := r.graph.index[from]
	// More hops than entries would be going round a cycle.
	for hops := 0; ok && hops <= len(r.entries) && r.choice[n].node != none; hops++ {
		s := r.choice[n]
		if !anyButBlocked.allows(s.state) {
			return Hop{r.graph.nodes[n].Name, r.graph.nodes[s.node].Name}, true
		}
		n = s.node
	}
	return Hop{}, false
}

// Reachable returns, in version order, a bundle and all that it can be upgraded
// to with no Blocked hop. It returns nil for a name that is not in the graph.
func (r *Routes) Reachable(from string) []string {
	start, ok := r.graph.index[from]
	if !ok {
		return nil
	}
	reached, seen := []int{start}, make([]bool, len(r.out))
	seen[start] = true
	for i := 0; i < len(reached); i++ {
		for _, s := range r.out[reached[i]] {
			if !seen[s.node] && anyButBlocked.allows(s.state) {
				seen[s.node], reached = true, append(reached, s.node)
			}
		}
	}
	slices.Sort(reached)
	return r.graph.names(reached)
}

// Stranded returns the entries that have no Path, in version order.
func (r *Routes) Stranded() []string {
	tiers := r.tiers()
	next := tiers[len(tiers)-1].next
	return r.graph.names(slices.DeleteFunc(slices.Clone(r.entries), func(n int) bool { return next[n] != none }))
}
