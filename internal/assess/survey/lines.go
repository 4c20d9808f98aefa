package survey

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// addStranded finds who is stranded under each OLM that counts. A cluster takes a
// whole route under one of them, so an edge that only the other rejects is open to it.
func (s *Survey) addStranded(pkg *result.Package) {
	lines := s.options.Target.Lines()
	if len(lines) == 1 {
		s.findStranded(pkg)
		return
	}
	for _, line := range lines {
		under, alone := s.under(line), *pkg
		alone.Stranded, alone.Detours, alone.Edges = nil, nil, slices.Clone(pkg.Edges)
		for i := range alone.Edges {
			e := &alone.Edges[i]
			e.Verdict = line.CountingOn(e).Verdict(e.Gates.Known())
		}
		under.findStranded(&alone)
		for _, stranded := range alone.Stranded {
			if !under.Unreached(stranded.Bundle) {
				pkg.Stranded = addUnder(pkg.Stranded, stranded, line.OLM, func(s *result.Stranded) *string { return &s.OLM })
			}
		}
		for _, detour := range alone.Detours {
			if !under.Unreached(detour.Bundle) {
				pkg.Detours = addUnder(pkg.Detours, detour, line.OLM, func(d *result.Detour) *string { return &d.OLM })
			}
		}
	}
}

// under is the survey for one of the target's OLMs.
func (s *Survey) under(line result.Platform) *Survey {
	one := *s
	one.options.Target.Platform = line
	return &one
}

// addUnder names the OLM under which an item holds, unless it holds under classic OLM too.
func addUnder[T comparable](list []T, item T, olm string, field func(*T) *string) []T {
	*field(&item) = result.V0
	if i := slices.Index(list, item); i >= 0 && olm != result.V0 {
		*field(&list[i]) = ""
		return list
	}
	*field(&item) = olm
	return append(list, item)
}

// addChoicesOfV1 notes, where both OLMs count, each choice in which OLM v1 differs.
func (s *Survey) addChoicesOfV1(channel *result.Channel) {
	for _, line := range s.options.Target.Lines()[1:] {
		v1 := s.under(line)
		routes := s.graph.Routes(channel.Name, v1.olm(), allOpen)
		for i := range channel.Entries {
			if entry := &channel.Entries[i]; v1.next(routes, entry.Bundle) != entry.Next {
				entry.NextV1 = v1.next(routes, entry.Bundle)
			}
		}
	}
}

// markChosen covers the sources outside a channel too, whose users may switch to it.
func (s *Survey) markChosen(edges []result.Edge) {
	for _, c := range s.subject.Channels {
		for _, line := range s.options.Target.Lines() {
			under := s.under(line)
			routes := s.graph.Routes(c.Name, under.olm(), allOpen)
			for i := range edges {
				if e := &edges[i]; under.next(routes, e.From) == e.To && !slices.Contains(e.ChosenIn, c.Name) {
					e.ChosenIn = append(e.ChosenIn, c.Name)
				}
			}
		}
	}
}
