package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Path finds the way from a bundle to the head of each channel that lists it,
// or of each of Request.Channels, around rejected edges. Each OLM that counts has
// routes of its own, and so has each group of OpenShift releases.
func Path(ctx context.Context, source, from string, options Request) ([]result.Route, error) {
	options.FailOn = ""
	all, err := open(ctx, source, options)
	if err != nil {
		return nil, err
	}
	defer all.close()
	jobs, err := all.perLine().jobsFor(ctx, func(j *namedJob) error {
		_, err := j.channelsFor(j.names[0])
		return err
	}, from)
	if err != nil {
		return nil, err
	}
	var routes []result.Route
	for _, j := range jobs {
		found, err := j.routesFrom(ctx, j.names[0])
		if err != nil {
			return nil, err
		}
		for _, route := range found {
			// Where both count, OLM v1 does so only if it can install the bundle.
			if !route.Hypothetical || j.run.options.OLM != result.Both {
				route.OpenShift = j.run.releases()
				routes = fold.AddRoute(routes, route)
			}
		}
	}
	return routes, all.suggest(ctx, jobs[0], routes)
}

// suggest gives each route that does not reach the head the entry with which the next bundle would open one.
func (all runs) suggest(ctx context.Context, asked *namedJob, routes []result.Route) error {
	if !slices.ContainsFunc(routes, func(r result.Route) bool { return r.Status == result.NoRoute }) {
		return nil
	}
	jobs, err := all.finish(ctx, asked.job)
	if err != nil {
		return err
	}
	edits, opens := bench(ctx, jobs).NextEntries(func(s result.Stranded) bool { return s.Bundle == asked.names[0] })
	for i := range routes {
		for j, edit := range edits {
			if opens[j](routes[i]) {
				routes[i].Suggestion = edit.Next
			}
		}
	}
	return context.Cause(ctx)
}

func (j *job) routesFrom(ctx context.Context, from string) ([]result.Route, error) {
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
	routes := make([]result.Route, len(channels))
	for i, channel := range channels {
		routes[i] = s.Route(surveyed, channel, from)
	}
	return routes, nil
}

// channelsFor picks the channels in which to look for a route.
func (j *job) channelsFor(from string) ([]string, error) {
	var all []string
	for _, channel := range j.subject.Channels {
		all = append(all, channel.Name)
	}
	for _, channel := range j.run.options.Channels {
		if !slices.Contains(all, channel) {
			return nil, fmt.Errorf("package %s has no channel %q%s", j.subject.Name, channel, suggest.Hint(channel, all))
		}
	}
	channels := firstNonEmpty(j.run.options.Channels, j.subject.Package.Graph().ChannelsOf(from))
	if len(channels) == 0 {
		return nil, fmt.Errorf("package %s has no channel", j.subject.Name)
	}
	return channels, nil
}
