package survey

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// edgeIndex finds judged edges by their ends.
type edgeIndex struct {
	byHop    map[result.Hop]*result.Edge
	rejected map[string][]*result.Edge // by source, in the order of targets
}

func indexEdges(edges []result.Edge) edgeIndex {
	index := edgeIndex{make(map[result.Hop]*result.Edge, len(edges)), map[string][]*result.Edge{}}
	for i := range edges {
		e := &edges[i]
		index.byHop[result.Hop{From: e.From, To: e.To}] = e
		if e.Verdict == result.Rejected {
			index.rejected[e.From] = append(index.rejected[e.From], e)
		}
	}
	return index
}

func (index edgeIndex) state(from, to string) graph.State {
	e := index.byHop[result.Hop{From: from, To: to}]
	switch {
	case e == nil || e.Verdict == result.Unknown:
		return graph.Unknown
	case e.Verdict == result.Rejected:
		return graph.Blocked
	case e.Verdict == result.Conditional:
		return graph.Conditional
	}
	return graph.Open
}

// blocker names the rejected edge that cuts a stranded bundle off: one out of
// the furthest bundle that it can reach, and OLM's own choice if that is one.
func (index edgeIndex) blocker(routes *graph.Routes, channel, from string) result.Hop {
	reachable := routes.Reachable(from)
	for _, source := range slices.Backward(reachable) {
		var found result.Hop
		choice, _ := routes.Choice(source)
		for _, e := range index.rejected[source] {
			if slices.Contains(e.Channels, channel) && !slices.Contains(reachable, e.To) && (found.To == "" || e.To == choice) {
				found = result.Hop{From: source, To: e.To}
			}
		}
		if found.To != "" {
			return found
		}
	}
	return result.Hop{}
}

func (s *Survey) findStranded(pkg *result.Package) {
	index := indexEdges(pkg.Edges)
	leftOver := s.formerEntries(pkg)
	wayOut := map[string]bool{}
	for _, channel := range pkg.Channels {
		routes := s.graph.Routes(channel.Name, s.olm(), index.state)
		for _, name := range slices.Concat(s.outside(channel.Name, routes.Entries(), leftOver[channel.Name]), routes.Entries()) {
			if _, found := routes.Path(name); !found {
				pkg.Stranded = append(pkg.Stranded, result.Stranded{Channel: channel.Name, Bundle: name, BlockedBy: index.blocker(routes, channel.Name, name)})
			} else if hop, blocked := routes.Obstacle(name); blocked && !s.Unreached(name) {
				pkg.Detours = append(pkg.Detours, result.Detour{Channel: channel.Name, Bundle: name, BlockedBy: result.Hop(hop)})
			}
		}
		delete(leftOver, channel.Name)
		for _, names := range leftOver {
			for _, name := range names {
				_, found := routes.Path(name)
				wayOut[name] = wayOut[name] || found
			}
		}
	}
	if s.subject.Past == nil {
		return
	}
	// What is left are withdrawn channels, whose users may switch to another.
	for _, channel := range s.subject.Past.Channels {
		for _, name := range leftOver[channel.Name] {
			if !wayOut[name] && name != channel.Head {
				pkg.Stranded = append(pkg.Stranded, result.Stranded{Channel: channel.Name, Bundle: name})
			}
		}
	}
}

// outside lists, in version order, the bundles whose users may be on a channel
// though it has no entry for them: its former entries, and the sources of its edges,
// present or published.
func (s *Survey) outside(channel string, entries, former []string) []string {
	names := sets.New(former...)
	for _, e := range s.edges {
		if slices.Contains(e.Channels, channel) {
			names.Insert(e.From)
		}
	}
	if s.subject.Past != nil {
		for i := range s.subject.Past.Edges {
			if e := &s.subject.Past.Edges[i]; slices.Contains(e.Channels, channel) {
				names.Insert(e.From)
			}
		}
	}
	names.Delete(entries...)
	var ordered []string
	for _, b := range s.graph.Bundles() {
		if names.Has(b.Name) {
			ordered = append(ordered, b.Name)
		}
	}
	return ordered
}

// formerEntries lists, by channel, the published entries that it has lost.
func (s *Survey) formerEntries(pkg *result.Package) map[string][]string {
	if s.subject.Past == nil {
		return nil
	}
	current := map[[2]string]bool{}
	for _, channel := range pkg.Channels {
		for _, entry := range channel.Entries {
			current[[2]string{channel.Name, entry.Bundle}] = true
		}
	}
	former := map[string][]string{}
	for _, channel := range s.subject.Past.Channels {
		for _, entry := range channel.Entries {
			if !current[[2]string{channel.Name, entry.Bundle}] {
				former[channel.Name] = append(former[channel.Name], entry.Bundle)
			}
		}
	}
	return former
}
