package survey

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/gate"
)

// findLeftovers notes, on each edge, the objects that earlier bundles may have
// left in the way of its target's. That is rare, so only then are all edges
// judged, to learn which ways a cluster can have come.
func (s *Survey) findLeftovers(ctx context.Context, judged []judgedEdge) error {
	ways := make([]history.Edge, len(s.edges))
	for i, e := range s.edges {
		ways[i] = history.Edge{From: e.From, To: e.To}
	}
	if !s.traceLeftovers(judged, ways) {
		return nil
	}
	all, err := s.judge(ctx, s.edges, s.verdictsOnly())
	if err != nil {
		return err
	}
	s.traceLeftovers(judged, historyEdges(all))
	return nil
}

// traceLeftovers reports whether any edge has some, given the ways by which clusters arrive.
func (s *Survey) traceLeftovers(judged []judgedEdge, ways []history.Edge) bool {
	contested := s.contestedObjects()
	if len(contested) == 0 {
		return false
	}
	if s.subject.Past != nil {
		ways = slices.Concat(ways, takenEdges(s.subject.Past))
	}
	sources := map[string][]string{}
	for _, way := range ways {
		if !way.Refused {
			sources[way.To] = append(sources[way.To], way.From)
		}
	}
	found := false
	for i := range judged {
		e := &judged[i]
		e.leftovers = nil
		for _, wanted := range s.objectsOf(e.To) {
			if contested[wanted.Key()] {
				e.leftovers = append(e.leftovers, s.leftBefore(e.From, wanted.Key(), sources)...)
			}
		}
		found = found || len(e.leftovers) > 0
	}
	return found
}

// objectsOf lists what a bundle installs beside its CRDs. It is empty if the bundle was not read.
func (s *Survey) objectsOf(bundle string) []gate.Object {
	if side, read := s.sides[bundle]; read {
		return side.installed.Objects
	}
	return nil
}

// contestedObjects names those that some bundle may leave behind, and on whose frozen fields bundles differ.
func (s *Survey) contestedObjects() map[gate.ObjectKey]bool {
	shipped := map[gate.ObjectKey][]gate.Object{}
	for _, side := range s.sides {
		for _, o := range side.installed.Objects {
			shipped[o.Key()] = append(shipped[o.Key()], o)
		}
	}
	contested := map[gate.ObjectKey]bool{}
	for key, all := range shipped {
		differs := func(o gate.Object) bool { return !slices.Equal(o.Frozen, all[0].Frozen) }
		if slices.ContainsFunc(all, lasts) && slices.ContainsFunc(all, differs) {
			contested[key] = true
		}
	}
	return contested
}

// lasts reports an object that may outlive its bundle, and then refuse an update.
func lasts(o gate.Object) bool {
	_, outlives := o.Outlives()
	return outlives && len(o.Frozen) > 0
}

// leftBefore goes back from a bundle, through those that lack an object, to the last that had it.
func (s *Survey) leftBefore(from string, key gate.ObjectKey, sources map[string][]string) []gate.Leftover {
	var found []gate.Leftover
	seen := map[string]bool{from: true}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		held := s.objectsOf(queue[0])
		if i := slices.IndexFunc(held, func(o gate.Object) bool { return o.Key() == key }); i >= 0 {
			if queue[0] != from && lasts(held[i]) {
				found = append(found, gate.Leftover{Object: held[i], From: queue[0]})
			}
			continue
		}
		for _, source := range sources[queue[0]] {
			if !seen[source] {
				seen[source], queue = true, append(queue, source)
			}
		}
	}
	return found
}
