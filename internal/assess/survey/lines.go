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
		pkg.Stranded, pkg.Detours = s.findStuck(pkg, indexEdges(pkg.Edges, ownVerdict))
		return
	}
	for _, line := range lines {
		under := s.under(line)
		stranded, detours := under.findStuck(pkg, indexEdges(pkg.Edges, verdictUnder(line)))
		stranded = slices.DeleteFunc(stranded, func(s result.Stranded) bool { return under.Unreached(s.Bundle) })
		pkg.Stranded = addUnder(pkg.Stranded, stranded, line.OLM, func(s *result.Stranded) *string { return &s.OLM })
		pkg.Detours = addUnder(pkg.Detours, detours, line.OLM, func(d *result.Detour) *string { return &d.OLM })
	}
}

// under is the survey for one of the target's OLMs.
func (s *Survey) under(line result.Platform) *Survey {
	one := *s
	one.options.Target.Platform = line
	return &one
}

// addUnder appends the items found under one OLM to those found under the other, and writes that OLM's
// name in each item's field. An item that is found under both is listed once, with no name.
func addUnder[T comparable](list, items []T, olm string, field func(*T) *string) []T {
	known := make(map[T]int, len(list))
	for i, item := range slices.Backward(list) {
		*field(&item) = ""
		known[item] = i
	}
	for _, item := range items {
		if i, found := known[item]; found {
			*field(&list[i]) = ""
		} else {
			*field(&item) = olm
			list = append(list, item)
		}
	}
	return list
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

// markChosen notes the channels in which an OLM takes each edge by itself. The edge's source
// may lie outside the channel, as its users may switch to that channel.
func (s *Survey) markChosen(edges []result.Edge) {
	inChannel := map[string][]*result.Edge{}
	for i := range edges {
		for _, name := range edges[i].Channels {
			inChannel[name] = append(inChannel[name], &edges[i])
		}
	}
	for _, c := range s.subject.Channels {
		for _, line := range s.options.Target.Lines() {
			under := s.under(line)
			routes := s.graph.Routes(c.Name, under.olm(), allOpen)
			for _, e := range inChannel[c.Name] {
				if under.next(routes, e.From) == e.To && !slices.Contains(e.ChosenIn, c.Name) {
					e.ChosenIn = append(e.ChosenIn, c.Name)
				}
			}
		}
	}
}
