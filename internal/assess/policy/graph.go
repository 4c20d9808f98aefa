package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// place is a bundle in a channel.
type place struct{ channel, bundle string }

// compareStranded fails a newly stranded bundle, unless the edge in its way is excused.
func (p Policy) compareStranded(pkg *result.Package, excused sets.Set[result.Hop]) []result.Stranded {
	wasStranded := sets.New[place]()
	for _, s := range p.Baseline.Stranded {
		wasStranded.Insert(place{s.Channel, s.Bundle})
	}
	entries, wasSource := entriesOf(pkg).Union(entriesOf(p.Baseline.Package)), sourcesOf(p.Baseline.Package)
	var pastRoutes memo.Table[string, *graph.Routes]
	hadRoute := func(at place) bool {
		_, found := pastRoutes.Get(at.channel, func() *graph.Routes { return p.pastRoutes(at.channel) }).Path(at.bundle)
		return found
	}
	stranded := slices.Clone(pkg.Stranded)
	for i := range stranded {
		s := &stranded[i]
		s.Change = result.Unchanged
		switch at := (place{s.Channel, s.Bundle}); {
		case wasStranded.Has(at):
		case !entries.Has(at) && !wasSource.Has(at): // it had no way into the channel, so it has lost none
		case !entries.Has(at) && p.Baseline.Checks < rule.SourcesStranded && !hadRoute(at):
			s.NewlyDetected = true
		default:
			s.Change = result.New
			s.Fails = p.FailOn != result.FailOnNever && !excused.Has(s.BlockedBy) && !p.Waivers.applyToStranded(pkg.Name, s.Bundle)
		}
	}
	return stranded
}

func entriesOf(pkg *result.Package) sets.Set[place] {
	places := sets.New[place]()
	for _, channel := range pkg.Channels {
		for _, entry := range channel.Entries {
			places.Insert(place{channel.Name, entry.Bundle})
		}
	}
	return places
}

func sourcesOf(pkg *result.Package) sets.Set[place] {
	places := sets.New[place]()
	for i := range pkg.Edges {
		for _, channel := range pkg.Edges[i].Channels {
			places.Insert(place{channel, pkg.Edges[i].From})
		}
	}
	return places
}

// pastRoutes rebuilds a channel from the edges of a saved report.
func (p Policy) pastRoutes(channel string) *graph.Routes {
	past := p.Baseline.Package
	var bundles []graph.Bundle
	versions := map[string]string{}
	for _, b := range past.Bundles {
		bundles, versions[b.Name] = append(bundles, graph.Bundle{Name: b.Name, Version: b.Version}), b.Version
	}
	var entries []graph.Entry
	for at := range entriesOf(past) {
		if at.channel == channel {
			entries = append(entries, graph.Entry{Name: at.bundle})
		}
	}
	rejected := sets.New[result.Hop]()
	for i := range past.Edges {
		e := &past.Edges[i]
		if !slices.Contains(e.Channels, channel) {
			continue
		}
		// The graph merges the listings of an entry.
		entry := graph.Entry{Name: e.To, SkipRange: "=" + versions[e.From]}
		if slices.Contains(e.Via, string(graph.Replaces)) {
			entry.Replaces = e.From
		}
		if slices.Contains(e.Via, string(graph.Skips)) {
			entry.Skips = []string{e.From}
		}
		entries = append(entries, entry)
		if p.Platform.Counting().Verdict(e.Gates) == result.Rejected {
			rejected.Insert(e.Hop())
		}
	}
	return graph.New(bundles, []graph.Channel{{Name: channel, Entries: entries}}).Routes(channel, graph.OLM(p.Platform.OLM), func(from, to string) graph.State {
		if rejected.Has(result.Hop{From: from, To: to}) {
			return graph.Blocked
		}
		return graph.Open
	})
}

// compareProblems fails a new defect that stops classic OLM.
func (p Policy) compareProblems(pkg *result.Package) []result.Problem {
	problems := slices.Clone(pkg.Problems)
	for i := range problems {
		problem := &problems[i]
		if slices.ContainsFunc(p.Baseline.Problems, func(old result.Problem) bool { return sameProblem(old, *problem) }) {
			continue
		}
		problem.New = true
		if rule.IsFatal(problem.Kind) && !p.EdgesOnly && p.FailOn != result.FailOnNever {
			problem.Waived = p.Waivers.applyToDefect(pkg.Name, *problem)
			problem.Fails = !problem.Waived
		}
	}
	return problems
}

// sameProblem goes by the message only where nothing else tells two apart.
func sameProblem(a, b result.Problem) bool {
	return a.Kind == b.Kind && a.Channel == b.Channel && a.Bundle == b.Bundle && (a.Channel+a.Bundle != "" || a.Message == b.Message)
}

// RemovedChannels lists, as problems, the baseline's channels that a package has lost.
func (p Policy) RemovedChannels(pkg *result.Package) []result.Problem {
	if p.Baseline == nil {
		return nil
	}
	var problems []result.Problem
	for _, old := range p.Baseline.Channels {
		if !slices.ContainsFunc(pkg.Channels, func(c result.Channel) bool { return c.Name == old.Name }) {
			problems = append(problems, result.Problem{
				Kind: "channel-removed", Channel: old.Name, New: true,
				Message: "channel " + old.Name + " is gone, so its subscribers get no upgrade until they switch to another",
			})
		}
	}
	return problems
}
