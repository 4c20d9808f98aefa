package graph

import (
	"fmt"
	"strings"
)

// Problem is a defect of the graph itself.
type Problem struct {
	// Kind is one of several-heads, no-head, cycle, off-chain, invalid-range,
	// missing-bundle, duplicate-entry, duplicate-channel, empty-channel,
	// invalid-version, duplicate-version and no-channel.
	Kind    string
	Channel string // empty if the problem lies in a bundle alone
	Bundle  string // empty if it lies in the channel as a whole
	Message string // a sentence that stands alone
}

// maxNamesShown bounds the list of bundles in a message.
const maxNamesShown = 6

func (g *Graph) report(kind, channel, bundle, format string, args ...any) {
	g.problems = append(g.problems, Problem{kind, channel, bundle, fmt.Sprintf(format, args...)})
}

func (g *Graph) checkDuplicates(definitions []Channel) {
	name := definitions[0].Name
	if len(definitions) > 1 {
		g.report("duplicate-channel", name, "", "channel %s is defined %d times; merge the definitions", name, len(definitions))
	}
	reported := map[string]bool{}
	for _, d := range definitions {
		seen := map[string]bool{}
		for _, e := range d.Entries {
			if seen[e.Name] && !reported[e.Name] {
				reported[e.Name] = true
				g.report("duplicate-entry", name, e.Name, "channel %s lists %s more than once; keep one entry", name, e.Name)
			}
			seen[e.Name] = true
		}
	}
}

func (g *Graph) checkEntry(channel string, listings []Entry, ranges rangeMatcher) {
	name := listings[0].Name
	if g.nodes[g.index[name]].missing {
		g.report("missing-bundle", channel, name,
			"channel %s lists %s, but the catalog has no such bundle; add the bundle or remove the entry", channel, name)
	}
	for _, e := range listings {
		if ranges.match(e.SkipRange).invalid {
			g.report("invalid-range", channel, name,
				"the skipRange %q of %s in channel %s is invalid, so opm serve refuses the whole catalog; %s", e.SkipRange, name, channel, rangeAdvice(e.SkipRange))
			return
		}
	}
}

func (g *Graph) checkShape(c *channel) {
	switch {
	case len(c.entries) == 0:
		g.report("empty-channel", c.name, "", "channel %s has no entries", c.name)
	case len(c.heads) == 0:
		g.report("no-head", c.name, "",
			"channel %s has no head, as replaces and skips form a cycle; classic OLM cannot use the channel", c.name)
	case len(c.heads) > 1:
		g.report("several-heads", c.name, "",
			"channel %s has %d heads (%s), so classic OLM cannot use it; replace or skip all but one", c.name, len(c.heads), g.list(c.heads, ", "))
	default:
		g.checkChain(c)
	}
}

func (g *Graph) checkChain(c *channel) {
	if len(c.loop) > 0 {
		first := g.nodes[c.loop[0]].Name
		g.report("cycle", c.name, first,
			"channel %s has a cycle (%s replaces %s), so classic OLM cannot use it", c.name, g.list(c.loop, " replaces "), first)
	}
	if off := c.offChain(); len(off) > 0 {
		g.report("off-chain", c.name, g.nodes[off[len(off)-1]].Name,
			"in channel %s, nothing skips %s, and the head's replaces chain ends or meets a skipped entry before it gets there; opm refuses to validate or serve this",
			c.name, g.list(off, ", "))
	}
}

func (g *Graph) checkBundles() {
	listed := make([]bool, len(g.nodes))
	for _, c := range g.channels {
		for _, n := range c.entries {
			listed[n] = true
		}
	}
	holders := map[[2]string]string{}
	for i, n := range g.nodes {
		version := [2]string{n.Version, n.Release}
		if first, taken := holders[version]; taken && listed[i] {
			g.report("duplicate-version", "", n.Name,
				"%s and %s both have the version %s, so opm serve refuses the whole catalog; give each its own", first, n.Name, n.Version)
		} else if listed[i] && n.version != nil {
			holders[version] = n.Name
		}
		if n.version == nil && !n.missing {
			g.report("invalid-version", "", n.Name,
				"the version %q of %s is not a semantic version such as 1.2.3, so no skipRange can match it", n.Version, n.Name)
		}
		if !listed[i] {
			g.report("no-channel", "", n.Name, "%s is in no channel; add an entry for it or remove the bundle", n.Name)
		}
	}
}

func (g *Graph) list(nodes []int, separator string) string {
	names := g.names(nodes[:min(len(nodes), maxNamesShown)])
	if more := len(nodes) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return strings.Join(names, separator)
}
