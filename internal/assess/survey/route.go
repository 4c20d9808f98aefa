package survey

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Route finds the way from a bundle to a channel's head, given the result of All.
// The target must count only one OLM.
func (s *Survey) Route(pkg *result.Package, channel, from string) result.Route {
	index := indexEdges(pkg.Edges, ownVerdict)
	routes := s.graph.Routes(channel, s.olm(), index.state)
	route := result.Route{Package: pkg.Name, Channel: channel, OLM: cmp.Or(s.options.Target.OLM, result.V1), From: from, Head: routes.Head()}
	if s.Unreached(from) {
		route.Hypothetical, route.Obstacle = true, s.obstacle(from)
	}
	interpreter := s.options.Target.Interpreter(pkg.Findings)
	chosen := func(hop result.Hop) bool {
		choice, _ := routes.Choice(hop.From)
		return choice == hop.To
	}
	step := func(hop result.Hop) *result.Step {
		if hop.To == "" {
			return nil
		}
		taken := s.step(interpreter.Meaning(index.byHop[hop]), index.byHop[hop], chosen(hop))
		taken.Chosen = taken.Chosen && !route.Hypothetical
		return taken
	}
	for _, hop := range s.withoutChannel(routes, index, from) {
		e := index.byHop[result.Hop(hop)]
		route.WithoutChannel = append(route.WithoutChannel, *s.step(interpreter.Meaning(e), e, true))
	}
	var path []string
	route.Status, path = statusOf(routes, from)
	if route.Status == result.NoRoute {
		route.BlockedBy = step(index.blocker(routes, channel, from))
	}
	if len(path) == 0 {
		return route
	}
	at := from
	for _, to := range path {
		route.Steps, at = append(route.Steps, *step(result.Hop{From: at, To: to})), to
	}
	if hop, blocked := routes.Obstacle(from); blocked {
		route.BlockedBy = step(result.Hop(hop))
	}
	return route
}

// statusOf also gives the bundles that follow from on the best route to the head.
func statusOf(routes *graph.Routes, from string) (result.RouteStatus, []string) {
	path, found := routes.Path(from)
	switch {
	case from == routes.Head():
		return result.AtHead, nil
	case !found:
		return result.NoRoute, nil
	}
	for i, to := range path[1:] {
		if choice, _ := routes.Choice(path[i]); choice != to {
			return result.Pinned, path[1:]
		}
	}
	return result.Direct, path[1:]
}

// withoutChannel is how far OLM v1 gets if no channel is named, unless it makes the same choices in the given one.
func (s *Survey) withoutChannel(channel *graph.Routes, index edgeIndex, from string) []graph.Hop {
	if s.olm() == graph.V0 || s.Unreached(from) {
		return nil
	}
	hops := s.graph.WithoutChannel(from)
	if i := slices.IndexFunc(hops, func(hop graph.Hop) bool { return index.state(hop.From, hop.To) == graph.Blocked }); i >= 0 {
		hops = hops[:i+1]
	}
	departs := slices.ContainsFunc(hops, func(hop graph.Hop) bool {
		choice, _ := channel.Choice(hop.From)
		return choice != hop.To
	})
	if !departs {
		return nil
	}
	return hops
}

// Routes answers how the target's OLM gets through a channel, given the result of All.
func (s *Survey) Routes(surveyed *result.Package, channel string) *graph.Routes {
	return s.graph.Routes(channel, s.olm(), indexEdges(surveyed.Edges, ownVerdict).state)
}

// step lists an edge's reasons and hazards as they stand on that edge.
func (s *Survey) step(meaning result.Meaning, e *result.Edge, chosen bool) *result.Step {
	step := &result.Step{From: e.From, To: e.To, Verdict: e.Verdict, Chosen: chosen, Harmless: e.Harmless, Likely: e.Likely, Assumed: e.Assumed, Error: e.Error}
	step.Hypothetical = s.options.Target.Hypothetical(e)
	if listed := s.listed[e.To]; listed != nil {
		step.Version = listed.Version
		step.NeedsRelease = !chosen && s.olm() != graph.V0 && listed.Release != "" &&
			slices.ContainsFunc(s.subject.Bundles, func(b catalog.Bundle) bool { return b.Name != e.To && b.Version == listed.Version })
	}
	reasons, hazards := sets.New(meaning.Reasons...), sets.New(meaning.Hazards...)
	for _, f := range meaning.Findings {
		if reasons.Has(f) || hazards.Has(f) {
			finding := *f
			finding.Hazard = hazards.Has(f)
			step.Findings = append(step.Findings, finding)
		}
	}
	return step
}
