package survey

import (
	"slices"
	"sync"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Saved is a package of a report, with its graph rebuilt. It has the gates'
// answers and no bundles, which is enough to find routes under any OLM.
type Saved struct {
	pkg    *result.Package
	survey *Survey
}

// Listed is what a report shows of a package's catalog: its channels, and its bundles without their properties.
func Listed(pkg *result.Package) *catalog.Package {
	listed := &catalog.Package{Name: pkg.Name}
	for _, b := range pkg.Bundles {
		listed.Bundles = append(listed.Bundles,
			catalog.Bundle{Name: b.Name, Version: b.Version, Release: b.Release, Image: b.Image, Deprecation: b.Deprecation, Prohibited: b.Prohibited})
	}
	for _, c := range pkg.Channels {
		channel := catalog.Channel{Name: c.Name}
		for _, l := range listingsOf(pkg, c) {
			entry := declcfg.ChannelEntry{Name: l.Bundle, Replaces: l.Replaces, Skips: l.Skips, SkipRange: l.SkipRange}
			channel.Entries = append(channel.Entries, catalog.Entry{ChannelEntry: entry})
		}
		listed.Channels = append(listed.Channels, channel)
	}
	return listed
}

// Reopen rebuilds the graph.
func Reopen(pkg *result.Package) *Saved {
	subject := Subject{Package: Listed(pkg), Past: strandedEntries(pkg)}
	s := &Survey{obstacles: map[string]string{}, assumed: map[result.Hop]bool{}}
	for _, b := range pkg.Bundles {
		s.obstacles[b.Name] = b.Obstacle
	}
	stalls := sets.New[graph.Hop]()
	for i := range pkg.Edges {
		e := &pkg.Edges[i]
		if e.Assumed {
			s.assumed[e.Hop()] = true
		}
		if e.Stalls {
			stalls.Insert(graph.Hop(e.Hop()))
		}
	}
	s.subject, s.graph = subject, subject.Package.Graph().PassingOver(stalls.Has)
	s.edges, s.sourcesIn = s.graph.Edges(), sync.OnceValue(s.sourcesByChannel)
	return &Saved{pkg, s}
}

// listingsOf makes do with the edges if the report is from before channels were recorded as written.
func listingsOf(pkg *result.Package, c result.Channel) []result.Listing {
	if len(c.Listed) > 0 {
		return c.Listed
	}
	var listings []result.Listing
	for _, entry := range c.Entries {
		listings = append(listings, result.Listing{Bundle: entry.Bundle})
	}
	versions := map[string]string{}
	for _, b := range pkg.Bundles {
		versions[b.Name] = b.Version
	}
	for i := range pkg.Edges {
		e := &pkg.Edges[i]
		if !slices.Contains(e.Channels, c.Name) {
			continue
		}
		// The graph merges the listings of an entry.
		listing := result.Listing{Bundle: e.To}
		if slices.Contains(e.Via, string(graph.SkipRange)) {
			listing.SkipRange = "=" + versions[e.From]
		}
		if slices.Contains(e.Via, string(graph.Replaces)) {
			listing.Replaces = e.From
		}
		if slices.Contains(e.Via, string(graph.Skips)) {
			listing.Skips = []string{e.From}
		}
		listings = append(listings, listing)
	}
	return listings
}

// strandedEntries stands in for the published package, of which a report keeps
// only the entries that are gone and have no way on.
func strandedEntries(pkg *result.Package) *result.Package {
	entries := map[string][]result.Entry{}
	for _, s := range pkg.Stranded {
		entries[s.Channel] = append(entries[s.Channel], result.Entry{Bundle: s.Bundle})
	}
	past := &result.Package{}
	for _, name := range sets.List(sets.KeySet(entries)) {
		past.Channels = append(past.Channels, result.Channel{Name: name, Entries: slices.Compact(entries[name])})
	}
	return past
}

// Whole reports whether the report has every edge of its channels. One for a
// candidate does not, nor one for some kinds of edge.
func (s *Saved) Whole() bool { return len(s.pkg.Edges) >= len(s.survey.edges) }

// Under is the package as a survey for one OLM would have found it. Stranded
// bundles and detours are left out unless it is Whole.
func (s *Saved) Under(line result.Platform) *result.Package {
	survey, pkg := s.under(line), *s.pkg
	pkg.Edges, pkg.Channels, pkg.Stranded, pkg.Detours = slices.Clone(pkg.Edges), slices.Clone(pkg.Channels), nil, nil
	interpreter := line.Interpreter(pkg.Findings)
	for i := range pkg.Edges {
		e := &pkg.Edges[i]
		meaning := interpreter.Meaning(e)
		e.Verdict, e.Harmless, e.Likely = meaning.Verdict, rule.Harmless(meaning), meaning.Likely
		e.ChosenIn = nil
	}
	survey.markChosen(pkg.Edges)
	for i := range pkg.Channels {
		channel := &pkg.Channels[i]
		routes := survey.graph.Routes(channel.Name, survey.olm(), allOpen)
		channel.Entries = slices.Clone(channel.Entries)
		for j := range channel.Entries {
			entry := &channel.Entries[j]
			entry.Next, entry.NextV1 = survey.next(routes, entry.Bundle), ""
		}
	}
	if s.Whole() {
		pkg.Stranded, pkg.Detours = survey.findStuck(&pkg, indexEdges(pkg.Edges, ownVerdict))
	}
	return &pkg
}

// Choices gives the bundle to which one OLM upgrades a bundle by itself in a channel, or else the empty string.
func (s *Saved) Choices(line result.Platform) func(channel, from string) string {
	survey := s.under(line)
	var routes memo.Table[string, *graph.Routes]
	return func(channel, from string) string {
		return survey.next(routes.Get(channel, func() *graph.Routes { return survey.graph.Routes(channel, survey.olm(), allOpen) }), from)
	}
}

func (s *Saved) under(line result.Platform) *Survey {
	one := *s.survey
	one.options.Target = gate.Target{Platform: line}
	return &one
}

// Way is a route in outline.
type Way struct {
	From   string
	Status result.RouteStatus
	// Own holds the bundles that OLM picks one after another, if nothing is rejected.
	Own []string
	// Path holds those on the best route to the head, if there is one.
	Path []string
	// Blocker cuts off the head, if there is no route and the channel offers any.
	Blocker result.Hop
}

// Ways gives for each channel, under one OLM, the way from each bundle whose users may be on it, in version order.
func (s *Saved) Ways(line result.Platform) func(channel string) []Way {
	survey, index := s.under(line), indexEdges(s.pkg.Edges, verdictUnder(line))
	former := survey.formerEntries(s.pkg)
	return func(channel string) []Way { return survey.ways(channel, index, former[channel]) }
}

func (s *Survey) ways(channel string, index edgeIndex, former []string) []Way {
	routes := s.graph.Routes(channel, s.olm(), index.state)
	sources := sets.New(routes.Entries()...).Insert(s.outside(channel, nil, former)...)
	var ways []Way
	for _, b := range s.graph.Bundles() {
		if !sources.Has(b.Name) {
			continue
		}
		way := Way{From: b.Name, Own: ownChoices(routes, b.Name)}
		way.Status, way.Path = statusOf(routes, b.Name)
		if way.Status == result.NoRoute {
			way.Blocker = index.blocker(routes, channel, b.Name)
		}
		ways = append(ways, way)
	}
	return ways
}

// ChannelsOf names the channels for which the path command shows a bundle's route. See [graph.Graph.ChannelsOf].
func (s *Saved) ChannelsOf(bundle string) []string { return s.survey.graph.ChannelsOf(bundle) }

// WithoutChannel is Way.Own for a ClusterExtension that names no channel.
func (s *Saved) WithoutChannel(from string) []string {
	var own []string
	for _, hop := range s.survey.graph.WithoutChannel(from) {
		own = append(own, hop.To)
	}
	return own
}

// ownChoices stops short of going round a cycle.
func ownChoices(routes *graph.Routes, from string) []string {
	var own []string
	for seen := sets.New(from); ; {
		next, found := routes.Choice(from)
		if !found || seen.Has(next) {
			return own
		}
		own, from = append(own, next), next
		seen.Insert(next)
	}
}
