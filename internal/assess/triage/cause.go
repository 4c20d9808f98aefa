package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Weight is how much a finding matters on an edge. Readers get the heaviest first.
type Weight int

// The weights, heaviest first.
const (
	Rejects Weight = iota
	LikelyFails
	MayFail
	Hazard
	// Harmless is a reason that is proven harmless, and no hazard.
	Harmless
	Note
)

// Weigh takes one of m.Findings.
func Weigh(m *result.Meaning, f *result.Finding) Weight {
	verdict := m.Counting.Verdict(f.Gates)
	switch {
	case !verdict.Stops() && m.IsHazard(f), f.Impact == result.Harmless && f.Hazard:
		return Hazard
	case !verdict.Stops():
		return Note
	case f.Impact == result.Harmless:
		return Harmless
	case verdict == result.Rejected:
		return Rejects
	case f.Likely != "":
		return LikelyFails
	}
	return MayFail
}

// Sighting is a finding as it stands on one edge.
type Sighting struct {
	*result.Finding
	Weight Weight
	// Unavoidable is the verdict of the gates that count, and that no user can switch off.
	Unavoidable result.Verdict
}

// Sight takes one of m.Findings.
func Sight(m *result.Meaning, f *result.Finding) Sighting {
	return Sighting{f, Weigh(m, f), m.Counting.Unavoidable(f.Gates)}
}

// Compare is the one order of findings: reasons, hazards, harmless reasons, notes.
// Among equals, what nobody can switch off leads, then proven breaks.
func Compare(a, b Sighting) int {
	return cmp.Or(cmp.Compare(a.Weight, b.Weight),
		first(a.Unavoidable == result.Rejected, b.Unavoidable == result.Rejected), first(a.Unavoidable.Stops(), b.Unavoidable.Stops()),
		first(a.Impact == result.Breaking, b.Impact == result.Breaking), first(b.Impact == result.Harmless, a.Impact == result.Harmless))
}

func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// Likeness is equal for findings that are one cause: the same change under
// several paths, versions or kinds, or in several packages.
type Likeness struct {
	Rule, Message string
	Harmless      bool
}

// LikenessOf leaves out the message where its values decide nothing for the reader.
func LikenessOf(f *result.Finding) Likeness {
	if f.Impact == result.Harmless || f.Rule == string(schemadiff.FieldRemoved) {
		return Likeness{Rule: f.Rule, Harmless: f.Impact == result.Harmless}
	}
	return Likeness{Rule: f.Rule, Message: f.Message}
}

// Cause is like findings of one origin, on some edges of a package. E is the caller's type for an edge.
type Cause[E comparable] struct {
	// Sighting is the gravest of Findings.
	Sighting
	Origin
	// Own means that Release is the target of one of Edges. Otherwise the cause is standing, or inherited.
	Own bool
	// Findings holds each once, at its worst: the gravest first, then the shallowest.
	Findings []Sighting
	// Edges is in the order in which they were added.
	Edges []E
}

// Causes folds the findings of edges. The zero value is ready for use.
type Causes[E comparable] struct {
	causes []*Cause[E]
	byKey  map[causeKey]*Cause[E]
	seen   map[seenKey]seenAt[E]
}

type causeKey struct {
	Likeness
	Origin
	note bool
}

type seenKey struct {
	id             string
	origin         Origin
	harmless, note bool
}

type seenAt[E comparable] struct {
	cause *Cause[E]
	index int
}

// Add takes a finding on an edge. Add all those of one edge before those of the next.
func (c *Causes[E]) Add(edge E, target string, s Sighting, origin Origin) {
	if c.seen == nil {
		c.byKey, c.seen = map[causeKey]*Cause[E]{}, map[seenKey]seenAt[E]{}
	}
	id := seenKey{s.ID, origin, s.Impact == result.Harmless, s.Weight == Note}
	at, seen := c.seen[id]
	if !seen {
		key := causeKey{LikenessOf(s.Finding), origin, id.note}
		if c.byKey[key] == nil {
			c.byKey[key] = &Cause[E]{Origin: origin}
			c.causes = append(c.causes, c.byKey[key])
		}
		at = seenAt[E]{c.byKey[key], len(c.byKey[key].Findings)}
		c.seen[id], at.cause.Findings = at, append(at.cause.Findings, s)
	}
	cause := at.cause
	if Compare(s, cause.Findings[at.index]) < 0 {
		cause.Findings[at.index] = s
	}
	if n := len(cause.Edges); n == 0 || cause.Edges[n-1] != edge {
		cause.Edges = append(cause.Edges, edge)
	}
	cause.Own = cause.Own || origin.Release == target
}

// Sorted gives the causes in the order of [Compare], and ends the adding. Of equals,
// standing ones come last, and those that came up last come first: they are nearest the head.
func (c *Causes[E]) Sorted() []*Cause[E] {
	release := map[string]int{}
	for i, cause := range c.causes {
		slices.SortStableFunc(cause.Findings, func(a, b Sighting) int {
			return cmp.Or(Compare(a, b), cmp.Compare(strings.Count(a.Path, "."), strings.Count(b.Path, ".")))
		})
		cause.Sighting = cause.Findings[0]
		if _, known := release[cause.Release]; !known {
			release[cause.Release] = i
		}
	}
	slices.SortStableFunc(c.causes, func(a, b *Cause[E]) int {
		return cmp.Or(Compare(a.Sighting, b.Sighting), first(b.Standing, a.Standing), cmp.Compare(release[b.Release], release[a.Release]))
	})
	return c.causes
}
