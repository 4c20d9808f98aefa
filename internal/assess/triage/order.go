package triage

import (
	"cmp"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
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
	// Routine is a reason that many upgrades have, and that an admin clears with one command.
	Routine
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
	case rule.IsRoutine(f.Rule) && verdict != result.Rejected:
		return Routine
	case verdict == result.Rejected:
		return Rejects
	case f.Likely != "":
		return LikelyFails
	}
	return MayFail
}

// EdgeFinding is a finding as it stands on one edge.
type EdgeFinding struct {
	*result.Finding
	Weight Weight
	// Unavoidable is the verdict of the gates that count, and that no user can switch off.
	Unavoidable result.Verdict
}

// OnEdge takes one of m.Findings.
func OnEdge(m *result.Meaning, f *result.Finding) EdgeFinding {
	return EdgeFinding{f, Weigh(m, f), m.Counting.Unavoidable(f.Gates)}
}

// Compare is the one order of findings: reasons, hazards, harmless and routine reasons, notes.
// Among equals, what nobody can switch off leads, then proven breaks.
func Compare(a, b EdgeFinding) int {
	return cmp.Or(cmp.Compare(a.Weight, b.Weight),
		sorting.TrueFirst(a.Unavoidable == result.Rejected, b.Unavoidable == result.Rejected), sorting.TrueFirst(a.Unavoidable.Stops(), b.Unavoidable.Stops()),
		sorting.TrueFirst(a.Impact == result.Breaking, b.Impact == result.Breaking), sorting.TrueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless))
}

// Likeness is equal for findings that are one cause: the same change under
// several paths, versions or kinds, or in several packages.
type Likeness struct {
	Rule, Message string
	Harmless      bool
}

// LikenessOf leaves out the message where its values decide nothing for the reader.
func LikenessOf(f *result.Finding) Likeness {
	if f.Impact == result.Harmless || rule.IsRemoval(f.Rule) || rule.IsRoutine(f.Rule) {
		return Likeness{Rule: f.Rule, Harmless: f.Impact == result.Harmless}
	}
	return Likeness{Rule: f.Rule, Message: f.Message}
}
