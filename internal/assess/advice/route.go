// Package advice finds catalog edits that mend what a survey found.
package advice

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// OpenRoute looks for one more edge that would pass and open a route: from what
// a stranded bundle can reach, to a later bundle that can reach the head. It
// returns nil if there is none, or if no cluster can run that bundle.
func OpenRoute(ctx context.Context, s *survey.Survey, surveyed *result.Package, channel, from string) (*result.Suggestion, error) {
	if s.Unreached(from) {
		return nil, nil
	}
	trials := trialEdges(s.Routes(surveyed, channel), surveyed, from)
	verdicts, err := s.Try(ctx, surveyed, trials)
	if err != nil {
		return nil, err
	}
	for _, wanted := range []result.Verdict{result.Accepted, result.Conditional} {
		for i, trial := range trials {
			if verdicts[i] != wanted {
				continue
			}
			suggestion, err := edit{s, surveyed, channel, from, trial, wanted}.suggest(ctx)
			if suggestion != nil || err != nil {
				return suggestion, err
			}
		}
	}
	return nil, nil
}

// trialEdges puts first those that get furthest.
func trialEdges(routes *graph.Routes, surveyed *result.Package, from string) []graph.Edge {
	order := map[string]int{}
	for i, b := range surveyed.Bundles {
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
	return trials
}

// edit is an edge to add to a channel, for the sake of a stranded bundle.
type edit struct {
	survey            *survey.Survey
	surveyed          *result.Package
	channel, stranded string
	edge              graph.Edge
	verdict           result.Verdict
}

// suggest keeps the forms of the edit that work. They differ: under OLM v0,
// skipping a bundle also takes it out of the chain.
func (e edit) suggest(ctx context.Context) (*result.Suggestion, error) {
	suggestion := &result.Suggestion{Entry: e.edge.To, Verdict: e.verdict}
	bySkips, err := e.works(ctx, func(entry *catalog.Entry) { entry.Skips = append(slices.Clip(entry.Skips), e.edge.From) })
	if err != nil {
		return nil, err
	}
	source := e.surveyed.Bundles[slices.IndexFunc(e.surveyed.Bundles, func(b result.Bundle) bool { return b.Name == e.edge.From })]
	var skipRange string
	byRange, err := e.works(ctx, func(entry *catalog.Entry) {
		skipRange = "=" + source.Version
		if entry.SkipRange != "" {
			skipRange = entry.SkipRange + " || " + skipRange
		}
		entry.SkipRange = skipRange
	})
	if err != nil || !bySkips && !byRange {
		return nil, err
	}
	if bySkips {
		suggestion.Skips = e.edge.From
	}
	if byRange {
		suggestion.SkipRange = skipRange
	}
	return suggestion, nil
}

// works applies the edit, and asks the survey of the edited catalog whether it
// opens a route, adds no fatal defect, and gets the promised verdict.
func (e edit) works(ctx context.Context, change func(*catalog.Entry)) (bool, error) {
	edited := e.survey.Edited(e.channel, e.edge.To, change)
	if _, found := edited.Routes(e.surveyed, e.channel).Path(e.stranded); !found || edited.FatalDefects() > e.survey.FatalDefects() {
		return false, nil
	}
	judged, err := edited.Some(ctx, func(hop result.Hop) bool { return hop.From == e.edge.From && hop.To == e.edge.To })
	return err == nil && len(judged.Edges) == 1 && judged.Edges[0].Verdict == e.verdict, err
}
