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
	verdict  func(*result.Edge) result.Verdict
}

func ownVerdict(e *result.Edge) result.Verdict { return e.Verdict }

func verdictUnder(line result.Platform) func(*result.Edge) result.Verdict {
	return func(e *result.Edge) result.Verdict { return line.CountingOn(e).Verdict(e.Gates.Known()) }
}

func indexEdges(edges []result.Edge, verdict func(*result.Edge) result.Verdict) edgeIndex {
	index := edgeIndex{make(map[result.Hop]*result.Edge, len(edges)), map[string][]*result.Edge{}, verdict}
	for i := range edges {
		e := &edges[i]
		index.byHop[e.Hop()] = e
		if verdict(e) == result.Rejected {
			index.rejected[e.From] = append(index.rejected[e.From], e)
		}
	}
	return index
}

func (index edgeIndex) state(from, to string) graph.State {
	e := index.byHop[result.Hop{From: from, To: to}]
	if e == nil {
		return graph.Unknown
	}
	switch index.verdict(e) {
	case result.Unknown:
		return graph.Unknown
	case result.Rejected:
		return graph.Blocked
	case result.Conditional:
		return graph.Conditional
	default:
		return graph.Open
	}
}

// blocker names the rejected edge that cuts a stranded bundle off: one out of
// the furthest bundle that it can reach, and OLM's own choice if that is one.
func (index edgeIndex) blocker(routes *graph.Routes, channel, from string) result.Hop {
	reachable := routes.Reachable(from)
	for _, source := range slices.Backward(reachable) {
		var found result.Hop
		choice, _ := routes.Choice(source)
		for _, e := range index.rejected[source] {
			if (found.To == "" || e.To == choice) && slices.Contains(e.Channels, channel) && !slices.Contains(reachable, e.To) {
				found = result.Hop{From: source, To: e.To}
			}
		}
		if found.To != "" {
			return found
		}
	}
	return result.Hop{}
}

// findStuck lists the bundles that have no route to a channel's head, and those whose route needs a detour.
func (s *Survey) findStuck(pkg *result.Package, index edgeIndex) (stranded []result.Stranded, detours []result.Detour) {
	leftOver := s.formerEntries(pkg)
	wayOut := map[string]bool{}
	for _, channel := range pkg.Channels {
		routes := s.graph.Routes(channel.Name, s.olm(), index.state)
		for _, name := range slices.Concat(s.outside(channel.Name, routes.Entries(), leftOver[channel.Name]), routes.Entries()) {
			if _, found := routes.Path(name); !found {
				stranded = append(stranded, result.Stranded{Channel: channel.Name, Bundle: name, BlockedBy: index.blocker(routes, channel.Name, name)})
			} else if hop, blocked := routes.Obstacle(name); blocked && !s.Unreached(name) {
				detours = append(detours, result.Detour{Channel: channel.Name, Bundle: name, BlockedBy: result.Hop(hop)})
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
		return stranded, detours
	}
	// What is left are withdrawn channels, whose users may switch to another.
	for _, channel := range s.subject.Past.Channels {
		for _, name := range leftOver[channel.Name] {
			if !wayOut[name] && name != channel.Head {
				stranded = append(stranded, result.Stranded{Channel: channel.Name, Bundle: name})
			}
		}
	}
	return stranded, detours
}

// outside lists, in version order, the bundles whose users may be on a channel
// though it has no entry for them: its former entries, and the sources of its edges,
// present or published.
func (s *Survey) outside(channel string, entries, former []string) (ordered []string) {
	names := sets.New(former...).Insert(s.sourcesIn()[channel]...).Delete(entries...)
	if names.Len() == 0 {
		return nil
	}
	for _, b := range s.graph.Bundles() {
		if names.Has(b.Name) {
			ordered = append(ordered, b.Name)
		}
	}
	return ordered
}

// sourcesByChannel lists the source of each edge, present or published, under each of the edge's channels.
func (s *Survey) sourcesByChannel() map[string][]string {
	sources := map[string][]string{}
	add := func(from string, channels []string) {
		for _, channel := range channels {
			sources[channel] = append(sources[channel], from)
		}
	}
	for _, e := range s.edges {
		add(e.From, e.Channels)
	}
	if past := s.subject.Past; past != nil {
		for i := range past.Edges {
			add(past.Edges[i].From, past.Edges[i].Channels)
		}
	}
	return sources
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
