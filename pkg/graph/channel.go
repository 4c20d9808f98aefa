package graph

import (
	"cmp"
	"maps"
	"slices"
)

// viaSet holds one bit for each Via.
type viaSet uint8

const (
	viaReplaces viaSet = 1 << iota
	viaSkips
	viaSkipRange
)

func (s viaSet) list() []Via {
	var list []Via
	for bit, via := range [...]Via{Replaces, Skips, SkipRange} {
		if s&(1<<bit) != 0 {
			list = append(list, via)
		}
	}
	return list
}

// link is an edge of one channel, between positions in Graph.nodes.
type link struct {
	from, to int
	via      viaSet
}

func (l link) compare(other link) int {
	return cmp.Or(cmp.Compare(l.to, other.to), cmp.Compare(l.from, other.from))
}

// channel is a Channel with its names resolved to positions in Graph.nodes.
type channel struct {
	name    string
	entries []int  // ascending
	links   []link // distinct, by target and then source

	heads   []int        // entries that no entry replaces or skips, ascending
	covered map[int]bool // the entries that their own skipRange covers
	skipped map[int]bool // what some entry skips
	chain   []int        // the entries along replaces from the only head
	loop    []int        // the end of chain, if its last entry replaces an earlier one
}

// addChannel adds the channel that the definitions, all of one name, describe.
func (g *Graph) addChannel(definitions []Channel, ranges rangeMatcher) {
	c := &channel{name: definitions[0].Name, covered: map[int]bool{}, skipped: map[int]bool{}}
	listings := map[int][]Entry{}
	for _, d := range definitions {
		for _, e := range d.Entries {
			listings[g.index[e.Name]] = append(listings[g.index[e.Name]], e)
		}
	}
	c.entries = slices.Sorted(maps.Keys(listings))
	g.checkDuplicates(definitions)
	for _, to := range c.entries {
		g.checkEntry(c.name, listings[to], ranges)
		c.covered[to] = slices.ContainsFunc(listings[to], func(e Entry) bool { return slices.Contains(ranges.match(e.SkipRange).nodes, to) })
		c.links = append(c.links, g.linksInto(c.name, listings[to], ranges)...)
	}
	g.findChain(c, listings)
	g.checkShape(c)
	g.channels = append(g.channels, c)
}

// linksInto returns the links to one entry, which may be listed more than
// once, and records its dangling references.
func (g *Graph) linksInto(channel string, listings []Entry, ranges rangeMatcher) []link {
	target := listings[0].Name
	to := g.index[target]
	var links []link
	dangling := map[Reference]bool{}
	refer := func(name string, via Via, bit viaSet) {
		if name == "" {
			return
		}
		if from, ok := g.index[name]; ok {
			links = append(links, link{from, to, bit})
		} else if ref := (Reference{channel, target, name, via}); !dangling[ref] {
			dangling[ref] = true
			g.dangling = append(g.dangling, ref)
		}
	}
	for _, e := range listings {
		for _, from := range ranges.match(e.SkipRange).nodes {
			links = append(links, link{from, to, viaSkipRange})
		}
		refer(e.Replaces, Replaces, viaReplaces)
		for _, name := range e.Skips {
			refer(name, Skips, viaSkips)
		}
	}
	return mergeLinks(links)
}

// mergeLinks leaves one link for each pair of distinct nodes.
func mergeLinks(links []link) []link {
	slices.SortFunc(links, link.compare)
	merged := links[:0]
	for _, l := range links {
		if last := len(merged) - 1; last >= 0 && merged[last].compare(l) == 0 {
			merged[last].via |= l.via
		} else if l.from != l.to {
			merged = append(merged, l)
		}
	}
	return merged
}

// findChain finds the heads and, if there is just one, follows replaces from
// it. As in opm and classic OLM, an entry that names itself is not a head.
func (g *Graph) findChain(c *channel, listings map[int][]Entry) {
	replaced := map[int]bool{}
	replaces := map[int]int{}
	for _, n := range c.entries {
		for _, e := range listings[n] {
			if old, ok := g.index[e.Replaces]; ok && e.Replaces != "" && listings[old] != nil {
				replaced[old] = true
				replaces[n] = old
			}
			for _, name := range e.Skips {
				if old, ok := g.index[name]; ok && name != "" {
					c.skipped[old] = true
				}
			}
		}
	}
	c.heads = slices.DeleteFunc(slices.Clone(c.entries), func(n int) bool { return replaced[n] || c.skipped[n] })
	if len(c.heads) != 1 {
		return
	}
	place := map[int]int{}
	for n, more := c.heads[0], true; more; n, more = replaces[n] {
		if start, seen := place[n]; seen {
			c.loop = c.chain[start:]
			return
		}
		place[n] = len(c.chain)
		c.chain = append(c.chain, n)
	}
}

// head returns the highest head, or else the highest entry, or else none.
func (c *channel) head() int {
	for _, candidates := range [][]int{c.heads, c.entries} {
		if len(candidates) > 0 {
			return candidates[len(candidates)-1]
		}
	}
	return none
}

// offChain returns the entries that opm validate calls stranded. Unlike OLM
// v0, opm stops following the chain at the first skipped entry.
func (c *channel) offChain() []int {
	onChain := map[int]bool{}
	for _, n := range c.chain {
		if c.skipped[n] {
			break
		}
		onChain[n] = true
	}
	return slices.DeleteFunc(slices.Clone(c.entries), func(n int) bool { return onChain[n] || c.skipped[n] })
}
