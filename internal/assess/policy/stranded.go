package policy

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// place is a bundle in a channel.
type place struct{ channel, bundle string }

// compareStranded fails a newly stranded bundle, unless the edge in its way is excused.
// blockers holds those edges, if a filter has left some out of pkg.
func (p Policy) compareStranded(pkg *result.Package, blockers []result.Edge, excused sets.Set[result.Hop], warner *warner) []result.Stranded {
	past := p.Baseline.past()
	wasStranded, couldBeOn := strandedUnder(past.Stranded, p.Baseline.judgedFor(p)), entriesOf(pkg).Union(entriesOf(past)).Union(sourcesOf(past))
	byToday := sync.OnceValue(func() map[place]sets.Set[string] { return p.strandedByToday(pkg) })
	edges := sync.OnceValue(func() map[result.Hop]*result.Edge {
		all := byHop(pkg)
		maps.Copy(all, byHop(&result.Package{Edges: blockers}))
		return all
	})
	stranded := slices.Clone(pkg.Stranded)
	for i := range stranded {
		s := &stranded[i]
		s.Change = result.Unchanged
		switch at, lines := (place{s.Channel, s.Bundle}), linesOf(s, p.Platform); {
		case wasStranded[at].HasAll(lines...):
		case !couldBeOn.Has(at): // it had no way into the channel, so it has lost none
		case !p.Baseline.judgedAlike(p) && wasStranded[at].Union(byToday()[at]).HasAll(lines...):
			s.NewlyDetected = true
		default:
			s.Change = result.New
			s.Fails = p.FailOn != result.FailOnNever && !excused.Has(s.BlockedBy) && !p.Waivers.applyToStranded(pkg.Name, s.Bundle)
			if s.Fails {
				s.Warned = warner.ofStranded(s, sets.New(lines...).Difference(wasStranded[at]), edges()[s.BlockedBy])
				s.Fails = s.Warned == ""
			}
		}
	}
	return stranded
}

// strandedOn finds who is stranded in a package's graph under each OLM of a platform.
func strandedOn(saved *survey.Saved, platform result.Platform) map[place]sets.Set[string] {
	var stranded []result.Stranded
	for _, line := range platform.Lines() {
		for _, s := range saved.Under(line).Stranded {
			s.OLM = line.Line()
			stranded = append(stranded, s)
		}
	}
	return strandedUnder(stranded, platform)
}

// strandedUnder says under which OLMs each place is stranded.
func strandedUnder(stranded []result.Stranded, platform result.Platform) map[place]sets.Set[string] {
	lines := map[place]sets.Set[string]{}
	for i := range stranded {
		at := place{stranded[i].Channel, stranded[i].Bundle}
		lines[at] = sets.New(linesOf(&stranded[i], platform)...).Union(lines[at])
	}
	return lines
}

func linesOf(s *result.Stranded, platform result.Platform) []string {
	if s.OLM != "" {
		return []string{s.OLM}
	}
	return lists.Map(platform.Lines(), result.Platform.Line)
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
