package survey

import (
	"cmp"
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// Route finds the way from a bundle to a channel's head, given the result of All.
func (s *Survey) Route(ctx context.Context, result *report.Package, channel, from string) (report.Route, error) {
	index := indexEdges(result.Edges)
	routes := s.graph.Routes(channel, s.options.OLM, index.state)
	route := report.Route{Package: result.Name, Channel: channel, OLM: string(s.options.OLM), From: from, Head: routes.Head()}
	step := func(hop report.Hop) *report.Step {
		if hop.To == "" {
			return nil
		}
		choice, _ := routes.Choice(hop.From)
		return s.step(result, index.byHop[hop], choice == hop.To)
	}
	path, found := routes.Path(from)
	switch {
	case from == route.Head:
		route.Status = report.AtHead
		return route, nil
	case !found:
		route.Status, route.BlockedBy = report.NoRoute, step(index.blocker(routes, channel, from))
		var err error
		route.Suggestion, err = s.suggest(ctx, result, index, channel, from)
		return route, err
	}
	route.Status = report.Direct
	for i, to := range path[1:] {
		route.Steps = append(route.Steps, *step(report.Hop{From: path[i], To: to}))
		if !route.Steps[i].Chosen {
			route.Status = report.Pinned
		}
	}
	if hop, blocked := routes.Obstacle(from); blocked {
		route.BlockedBy = step(report.Hop(hop))
	}
	return route, nil
}

func (s *Survey) step(result *report.Package, e *report.Edge, chosen bool) *report.Step {
	step := &report.Step{From: e.From, To: e.To, Verdict: e.Verdict, Chosen: chosen, Harmless: e.Harmless, Error: e.Error}
	if listed := s.listed[e.To]; listed != nil {
		step.Version = listed.Version
	}
	// An edge's IDs are in the order of the package's findings.
	ids := e.Findings
	for _, f := range result.Findings {
		if len(ids) > 0 && f.ID == ids[0] {
			if ids = ids[1:]; f.Hazard || s.options.Verdict(f.Gates) != "" {
				step.Findings = append(step.Findings, f)
			}
		}
	}
	return step
}

// suggest looks for one more edge that would pass and open a route: from what
// a stranded bundle can reach, to a later bundle that can reach the head.
func (s *Survey) suggest(ctx context.Context, result *report.Package, index edgeIndex, channel, from string) (*report.Suggestion, error) {
	routes := s.graph.Routes(channel, s.options.OLM, index.state)
	order := map[string]int{}
	for i, b := range result.Bundles {
		order[b.Name] = i
	}
	var trials []graph.Edge
	reachable := routes.Reachable(from)
	for _, target := range slices.Backward(routes.Entries()) {
		if _, found := routes.Path(target); !found {
			continue
		}
		for _, source := range slices.Backward(reachable) {
			if order[source] < order[target] {
				trials = append(trials, graph.Edge{From: source, To: target})
			}
		}
	}
	verdicts, err := s.try(ctx, result, trials)
	if err != nil {
		return nil, err
	}
	for _, wanted := range []crdcheck.Verdict{crdcheck.Accepted, crdcheck.Conditional} {
		for i, trial := range trials {
			if verdicts[i] != wanted {
				continue
			}
			if suggestion := s.checkEdit(index, channel, from, trial); suggestion != nil {
				suggestion.Verdict = wanted
				return suggestion, nil
			}
		}
	}
	return nil, nil
}

// try judges edges that the catalog does not have, history included.
func (s *Survey) try(ctx context.Context, result *report.Package, trials []graph.Edge) ([]crdcheck.Verdict, error) {
	judged, err := s.judge(ctx, trials, s.verdictsOnly())
	if err != nil {
		return nil, err
	}
	edges := make([]history.Edge, len(trials))
	for i, trial := range trials {
		edges[i] = history.Edge{From: trial.From, To: trial.To, Refused: true} // no cluster has taken it
	}
	losses := s.carry(append(edges, takenEdges(result)...))
	verdicts := make([]crdcheck.Verdict, len(trials))
	for i, e := range judged {
		for _, loss := range losses[i] {
			e.gates = e.gates.Merge(s.lossGates(e.To, loss))
		}
		verdicts[i] = s.options.Verdict(e.gates)
	}
	return verdicts, nil
}

// checkEdit keeps the forms of an edit that really open a route. Under OLM v0,
// skipping a bundle also takes it out of the chain.
func (s *Survey) checkEdit(index edgeIndex, channel, from string, trial graph.Edge) *report.Suggestion {
	opens := func(edit func(*catalog.Entry)) bool {
		edited := *s.subject.Package
		i := slices.IndexFunc(edited.Channels, func(c catalog.Channel) bool { return c.Name == channel })
		entries := slices.Clone(edited.Channels[i].Entries)
		edit(&entries[slices.IndexFunc(entries, func(e catalog.Entry) bool { return e.Name == trial.To })])
		edited.Channels = []catalog.Channel{{Name: channel, Entries: entries}}
		_, found := Graph(&edited).Routes(channel, s.options.OLM, index.state).Path(from)
		return found
	}
	suggestion := &report.Suggestion{Entry: trial.To}
	if opens(func(e *catalog.Entry) { e.Skips = append(slices.Clip(e.Skips), trial.From) }) {
		suggestion.Skips = trial.From
	}
	if !opens(func(e *catalog.Entry) {
		if e.SkipRange != "" {
			e.SkipRange += " || "
		}
		e.SkipRange += "=" + s.listed[trial.From].Version
		suggestion.SkipRange = e.SkipRange
	}) {
		suggestion.SkipRange = ""
	}
	if cmp.Or(suggestion.Skips, suggestion.SkipRange) == "" {
		return nil
	}
	return suggestion
}
