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
	wasStranded := strandedUnder(p.Baseline.Stranded)
	entries, wasSource := entriesOf(pkg).Union(entriesOf(p.Baseline.Package)), sourcesOf(p.Baseline.Package)
	wasThere := entriesOf(p.Baseline.Package).Union(wasSource)
	hadRoute, hadRouteByToday := p.hadRoute(nil), p.hadRoute(newlyRejected(pkg))
	// It was stranded already, but the release that saved the baseline could not see it.
	overlooked := func(at place) bool {
		unlisted := !entries.Has(at) && p.Baseline.Checks < rule.SourcesStranded
		return p.Baseline.Checks < rule.Revision && wasThere.Has(at) && !hadRouteByToday(at) && (unlisted || hadRoute(at))
	}
	stranded := slices.Clone(pkg.Stranded)
	for i := range stranded {
		s := &stranded[i]
		s.Change = result.Unchanged
		switch at := (place{s.Channel, s.Bundle}); {
		case wasStranded[at].HasAll(linesOf(s)...):
		case !entries.Has(at) && !wasSource.Has(at): // it had no way into the channel, so it has lost none
		case overlooked(at):
			s.NewlyDetected = true
		default:
			s.Change = result.New
			s.Fails = p.FailOn != result.FailOnNever && !excused.Has(s.BlockedBy) && !p.Waivers.applyToStranded(pkg.Name, s.Bundle)
		}
	}
	return stranded
}

// strandedUnder says under which OLMs each place is stranded.
func strandedUnder(stranded []result.Stranded) map[place]sets.Set[string] {
	lines := map[place]sets.Set[string]{}
	for i := range stranded {
		at := place{stranded[i].Channel, stranded[i].Bundle}
		lines[at] = sets.New(linesOf(&stranded[i])...).Union(lines[at])
	}
	return lines
}

func linesOf(s *result.Stranded) []string {
	if s.OLM != "" {
		return []string{s.OLM}
	}
	return []string{result.V0, result.V1}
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

// newlyRejected names the unchanged edges that only a newer rule rejects.
func newlyRejected(pkg *result.Package) sets.Set[result.Hop] {
	hops := sets.New[result.Hop]()
	for i := range pkg.Edges {
		if e := &pkg.Edges[i]; e.Verdict == result.Rejected && len(e.NewlyDetected) > 0 && e.Change != result.New {
			hops.Insert(e.Hop())
		}
	}
	return hops
}

// hadRoute tells whether a bundle could reach the head in the baseline, if some further edges were rejected.
func (p Policy) hadRoute(alsoRejected sets.Set[result.Hop]) func(place) bool {
	var routes memo.Table[string, *graph.Routes]
	return func(at place) bool {
		return reachesHead(routes.Get(at.channel, func() *graph.Routes { return p.pastRoutes(at.channel, alsoRejected) }), at.bundle)
	}
}

// pastRoutes rebuilds a channel from the edges of a saved report.
func (p Policy) pastRoutes(channel string, alsoRejected sets.Set[result.Hop]) *graph.Routes {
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
	rejected := alsoRejected.Clone()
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
		if verdictOn(p.Platform, e) == result.Rejected {
			rejected.Insert(e.Hop())
		}
	}
	return graph.New(bundles, []graph.Channel{{Name: channel, Entries: entries}}).Routes(channel, graph.OLM(p.Platform.Line()), func(from, to string) graph.State {
		if rejected.Has(result.Hop{From: from, To: to}) {
			return graph.Blocked
		}
		return graph.Open
	})
}
