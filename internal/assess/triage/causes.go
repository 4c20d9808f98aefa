package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Cause is a group of similar findings that one bundle introduced, on some
// edges of a package. E is the caller's type for an edge.
type Cause[E comparable] struct {
	// EdgeFinding is the gravest of Findings.
	EdgeFinding
	Origin
	// Own means that the bundle that introduced the cause (Release) is the target of one of Edges. Otherwise the
	// cause was already true of the source, or comes from a bundle that the edges pass over.
	Own bool
	// Findings holds each once, at its worst: the gravest first, then the shallowest.
	Findings []EdgeFinding
	// Edges is in the order in which they were added.
	Edges []E
}

// Causes folds the findings of edges. The zero value is ready for use.
type Causes[E comparable] struct {
	// Apart, if set, keeps findings of different keys in different causes.
	Apart func(EdgeFinding) string
	// EverySource keeps each old value of a place that was changed. Otherwise the finding
	// on the way from the latest source stands for those from the earlier ones.
	EverySource bool

	edges []E
	all   []*folded
	byKey map[foldedKey]*folded
}

// folded is one finding of one origin.
type folded struct {
	EdgeFinding
	origin Origin
	own    bool
	edges  []int
}

type foldedKey struct {
	id string
	place
	origin Origin
	impact result.Impact
	note   bool
}

// Add takes a finding on an edge. Add the edges in the order of a report, each with all its findings.
func (c *Causes[E]) Add(edge E, target string, s EdgeFinding, origin Origin) {
	if c.byKey == nil {
		c.byKey = map[foldedKey]*folded{}
	}
	if n := len(c.edges); n == 0 || c.edges[n-1] != edge {
		c.edges = append(c.edges, edge)
	}
	key := foldedKey{id: s.ID, origin: origin, impact: s.Impact, note: s.Weight == Note}
	if s.Keyword != "" && !c.EverySource {
		key.id, key.place = s.Rule, placeOf(s.Finding)
	}
	one, own := c.byKey[key], origin.Release == target
	if one == nil {
		one = &folded{EdgeFinding: s, origin: origin}
		c.byKey[key], c.all = one, append(c.all, one)
	}
	if order := Compare(s, one.EdgeFinding); order < 0 || order == 0 && own {
		one.EdgeFinding = s
	}
	one.own, one.edges = one.own || own, append(one.edges, len(c.edges)-1)
}

// Sorted gives the causes in the order of [Compare]. Among equals, those that were already true of the source come
// last, and those of the bundles that were added last come first, as they are nearest the head.
func (c *Causes[E]) Sorted() []*Cause[E] {
	type causeKey struct {
		Likeness
		Origin
		note  bool
		apart string
	}
	var groups [][]*folded
	index, order := map[causeKey]int{}, map[string]int{}
	for _, one := range c.all {
		key := causeKey{Likeness: LikenessOf(one.Finding), Origin: one.origin, note: one.Weight == Note}
		if c.Apart != nil {
			key.apart = c.Apart(one.EdgeFinding)
		}
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		if _, known := order[key.Release]; !known {
			order[key.Release] = len(order)
		}
		groups[index[key]] = append(groups[index[key]], one)
	}
	causes := make([]*Cause[E], len(groups))
	for i, group := range groups {
		causes[i] = c.fold(group)
	}
	slices.SortStableFunc(causes, func(a, b *Cause[E]) int {
		return cmp.Or(Compare(a.EdgeFinding, b.EdgeFinding), sorting.TrueFirst(b.Standing, a.Standing), cmp.Compare(order[b.Release], order[a.Release]))
	})
	return causes
}

func (c *Causes[E]) fold(group []*folded) *Cause[E] {
	slices.SortStableFunc(group, func(a, b *folded) int {
		return cmp.Or(Compare(a.EdgeFinding, b.EdgeFinding), cmp.Compare(strings.Count(a.Path, "."), strings.Count(b.Path, ".")))
	})
	cause := &Cause[E]{EdgeFinding: group[0].EdgeFinding, Origin: group[0].origin}
	var edges []int
	for _, one := range group {
		cause.Findings, cause.Own, edges = append(cause.Findings, one.EdgeFinding), cause.Own || one.own, append(edges, one.edges...)
	}
	slices.Sort(edges)
	for _, i := range slices.Compact(edges) {
		cause.Edges = append(cause.Edges, c.edges[i])
	}
	return cause
}
