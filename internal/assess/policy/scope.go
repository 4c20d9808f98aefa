package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Scope says which edges a change to a package bears on. A run passes only if
// all of those were judged.
type Scope struct {
	routes  routeRisk
	changed sets.Set[string] // bundles that are new, or have other content
	added   sets.Set[result.Hop]
	// downstream holds the bundles at which clusters may now arrive with another history.
	downstream sets.Set[string]
}

// routeRisk says what a change may have done to the routes to a head.
type routeRisk int

const (
	routesKept routeRisk = iota
	// cutAtHead means that a new edge out of the former head is rejected. Every bundle
	// that this strands is blocked by that edge, so older edges cannot change the result.
	cutAtHead
	// cutAnywhere means that who is newly stranded can hang on any edge.
	cutAnywhere
)

// offer is an edge in one channel.
type offer struct {
	channel string
	result.Hop
}

// ScopeOf compares a package with what it was. judged holds some or all of its edges.
func (p Policy) ScopeOf(before, after *catalog.Package, judged []result.Edge) *Scope {
	was, is := before.Graph(), after.Graph()
	s := &Scope{changed: changedBundles(before, after), added: sets.New[result.Hop](), downstream: sets.New[string]()}
	oldOffers, newOffers := offersOf(was), offersOf(is)
	for o := range newOffers.Difference(oldOffers) {
		s.added.Insert(o.Hop)
	}
	s.routes = cutAnywhere
	if newOffers.IsSuperset(oldOffers) {
		s.routes = routesKept
		for _, line := range p.Platform.Lines() {
			s.routes = max(s.routes, s.riskTo(after.Channels, was, is, graph.OLM(line.Line()), judged))
		}
	}
	// Stored versions from earlier bundles can make an edge conditional, but never rejected.
	if p.FailOn.Counts(result.Conditional) {
		wasOutside := survey.Outside(was)
		for name := range survey.Outside(is) {
			if wasOutside[name] == "" {
				s.downstream.Insert(name)
			}
		}
		s.markDownstream(is.Edges())
	}
	return s
}

// BearsBeyond reports whether the change may do something to edges other than those that were judged for it.
func (s *Scope) BearsBeyond(all []result.Hop, judged func(result.Hop) bool) bool {
	return s.mayStrand() || slices.ContainsFunc(all, func(hop result.Hop) bool { return s.touches(hop) && !judged(hop) })
}

func (s *Scope) touches(hop result.Hop) bool {
	return s.routes == cutAnywhere || s.editsEdge(hop) || s.downstream.Has(hop.From)
}

func (s *Scope) mayStrand() bool { return s.routes != routesKept }

func (s *Scope) edits(bundle string) bool { return s.changed.Has(bundle) }

// editsEdge reports whether the change adds an edge, or changes either end.
func (s *Scope) editsEdge(hop result.Hop) bool {
	return s.added.Has(hop) || s.changed.HasAny(hop.From, hop.To)
}

func changedBundles(before, after *catalog.Package) sets.Set[string] {
	old := map[string]catalog.Bundle{}
	for _, b := range before.Bundles {
		old[b.Name] = b
	}
	changed := sets.New[string]()
	for _, b := range after.Bundles {
		was, existed := old[b.Name]
		if !existed || b.Candidate || !catalog.SameContent(was, b) || !slices.Equal(was.Requires, b.Requires) {
			changed.Insert(b.Name)
		}
	}
	return changed
}

func offersOf(g *graph.Graph) sets.Set[offer] {
	offers := sets.New[offer]()
	for _, e := range g.Edges() {
		for _, channel := range e.Channels {
			offers.Insert(offer{channel, result.Hop{From: e.From, To: e.To}})
		}
	}
	return offers
}

// riskTo says what a change may have done to routes. It takes them to be kept only if OLM can still take every edge
// that it could, and each channel's former head and new entries reach its head by edges that pass.
func (s *Scope) riskTo(channels []catalog.Channel, was, is *graph.Graph, olm graph.OLM, judged []result.Edge) routeRisk {
	passes, passesOrNew := sets.New[result.Hop](), sets.New[result.Hop]()
	for i := range judged {
		switch e := &judged[i]; {
		case e.Verdict == result.Accepted || e.Verdict == result.Conditional:
			passes.Insert(e.Hop())
			passesOrNew.Insert(e.Hop())
		case s.added.Has(e.Hop()):
			passesOrNew.Insert(e.Hop())
		}
	}
	risk := routesKept
	for _, channel := range channels {
		old, couldTake := routesOver(was, channel.Name, olm, passes)
		now, canTake := routesOver(is, channel.Name, olm, passes)
		for hop := range couldTake {
			if !canTake.Has(hop) || s.editsEdge(hop) && !passes.Has(hop) {
				return cutAnywhere
			}
		}
		for entry := range sets.New(now.Entries()...).Delete(old.Entries()...) {
			if !reachesHead(now, entry) {
				return cutAnywhere
			}
		}
		if old.Head() == "" || reachesHead(now, old.Head()) {
			continue
		}
		if offered, _ := routesOver(is, channel.Name, olm, passesOrNew); !reachesHead(offered, old.Head()) {
			return cutAnywhere
		}
		risk = cutAtHead
	}
	return risk
}

func reachesHead(routes *graph.Routes, from string) bool {
	_, found := routes.Path(from)
	return found
}

// routesOver works out routes on which only the given edges pass. It also returns every edge that OLM could take.
func routesOver(g *graph.Graph, channel string, olm graph.OLM, open sets.Set[result.Hop]) (*graph.Routes, sets.Set[result.Hop]) {
	eligible := sets.New[result.Hop]()
	return g.Routes(channel, olm, func(from, to string) graph.State {
		hop := result.Hop{From: from, To: to}
		eligible.Insert(hop)
		if open.Has(hop) {
			return graph.Open
		}
		return graph.Blocked
	}), eligible
}

// markDownstream follows the edges on from each one that the change edits.
func (s *Scope) markDownstream(edges []graph.Edge) {
	for size := -1; size != s.downstream.Len(); {
		size = s.downstream.Len()
		for _, e := range edges {
			if s.editsEdge(result.Hop{From: e.From, To: e.To}) || s.downstream.Has(e.From) {
				s.downstream.Insert(e.To)
			}
		}
	}
}
