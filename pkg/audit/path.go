package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/advice"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// Path finds the way from a bundle to the head of each channel that holds it,
// or of each of Options.Channels, around rejected edges.
func Path(ctx context.Context, source, from string, options Options) ([]report.Route, error) {
	options.FailOn = ""
	r, err := start(ctx, options)
	if err != nil {
		return nil, err
	}
	defer r.sources.Close()
	j, names, err := r.jobFor(ctx, source, from)
	if err != nil {
		return nil, err
	}
	from = names[0]
	channels, err := j.channelsFor(from)
	if err != nil {
		return nil, err
	}
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	surveyed, err := s.All(ctx)
	if err != nil {
		return nil, err
	}
	routes := make([]report.Route, len(channels))
	for i, channel := range channels {
		routes[i] = s.Route(surveyed, channel, from)
		if routes[i].Status != report.NoRoute {
			continue
		}
		routes[i].Suggestion, err = advice.OpenRoute(ctx, s, surveyed, channel, from)
		if err != nil {
			return nil, err
		}
	}
	return routes, nil
}

// channelsFor picks the channels in which to look for a route.
func (j *job) channelsFor(from string) ([]string, error) {
	var all, offering []string
	for _, channel := range j.subject.Channels {
		all = append(all, channel.Name)
	}
	for _, channel := range j.run.options.Channels {
		if !slices.Contains(all, channel) {
			return nil, fmt.Errorf("package %s has no channel %q%s", j.subject.Name, channel, suggest.Hint(channel, all))
		}
	}
	for _, e := range slices.DeleteFunc(survey.Graph(j.subject.Package).Edges(), func(e graph.Edge) bool { return e.From != from }) {
		offering = append(offering, e.Channels...)
	}
	channels := firstNonEmpty(j.run.options.Channels, channelsHolding(j.subject.Package, from), sortedSet(offering), all)
	if len(channels) == 0 {
		return nil, fmt.Errorf("package %s has no channel", j.subject.Name)
	}
	return channels, nil
}
