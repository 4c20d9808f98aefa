package history

import "slices"

// graph is the upgrade graph with bundles numbered in the order given.
type graph struct {
	bundles []Bundle
	in      [][]arrival // every edge, by target
	out     [][]int     // the targets of edges that are not refused, by source
	order   []int       // sources before targets, as far as cycles allow
}

// arrival is an edge as seen from its target.
type arrival struct{ edge, from int }

func newGraph(bundles []Bundle, edges []Edge) *graph {
	g := &graph{bundles: slices.Clone(bundles), in: make([][]arrival, len(bundles)), out: make([][]int, len(bundles))}
	index := make(map[string]int, len(bundles))
	for n, b := range slices.Backward(bundles) {
		index[b.Name] = n
	}
	node := func(name string) int {
		n, ok := index[name]
		if !ok {
			n = len(g.bundles)
			index[name] = n
			g.bundles = append(g.bundles, Bundle{Name: name, Unread: true})
			g.in, g.out = append(g.in, nil), append(g.out, nil)
		}
		return n
	}
	for i, e := range edges {
		from, to := node(e.From), node(e.To)
		g.in[to] = append(g.in[to], arrival{i, from})
		if !e.Refused {
			g.out[from] = append(g.out[from], to)
		}
	}
	g.order = reversePostorder(g.out)
	return g
}

func reversePostorder(out [][]int) []int {
	var order []int
	seen := make([]bool, len(out))
	var visit func(int)
	visit = func(n int) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, to := range out[n] {
			visit(to)
		}
		order = append(order, n)
	}
	for n := range out {
		visit(n)
	}
	slices.Reverse(order)
	return order
}

// nodeSet holds one bit for each node.
type nodeSet []uint64

func (g *graph) newSet() nodeSet { return make(nodeSet, (len(g.bundles)+63)/64) }

func (s nodeSet) add(n int)      { s[n/64] |= 1 << (n % 64) }
func (s nodeSet) has(n int) bool { return s[n/64]&(1<<(n%64)) != 0 }

// merge adds the nodes of other, and reports whether any was new.
func (s nodeSet) merge(other nodeSet) bool {
	var added uint64
	for i, word := range other {
		added |= word &^ s[i]
		s[i] |= word
	}
	return added != 0
}
