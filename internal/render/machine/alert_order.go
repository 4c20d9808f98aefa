package machine

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// gravity orders the alerts of one level, for the formats that cannot hold them all.
type gravity int

// The degrees of gravity, least first.
const (
	gravityOther    gravity = iota
	gravityHarmless         // rejected, but only for changes that are proven harmless
	gravityHazard
	gravityConditional
	gravityLikely
	gravityNewProblem // such as a package that a change removes
	gravityStranded
	gravityRejected
	gravityBreaking // rejected by the API server, or rejected with a proven break
	gravityUnknown  // it may be any of the above, and explains exit code 3
	gravityGraph    // a defect of the graph that fails the run
	gravityAdvice   // an edit that was tried, which no other note should crowd out
)

func gravityOf(e *view.Edge, causes []*result.Finding) gravity {
	breaks := slices.ContainsFunc(causes, func(f *result.Finding) bool { return f.Impact == result.Breaking })
	switch {
	case view.IsUnknown(e.Verdict):
		return gravityUnknown
	case e.Verdict == result.Accepted:
		return gravityHazard
	case e.Likely:
		return gravityLikely
	case e.Verdict == result.Conditional:
		return gravityConditional
	case e.Harmless:
		return gravityHarmless
	case breaks || e.Meaning.Counting.Unavoidable(e.Gates) == result.Rejected:
		return gravityBreaking
	}
	return gravityRejected
}

func (a alert) rank() gravity {
	switch {
	case a.rule == alertStranded:
		return gravityStranded
	case a.rule == alertProblem && a.severity == severityError:
		return gravityGraph
	}
	return a.gravity
}

// gravestFirst takes alerts that are grouped by level, and orders each level:
// what is new since the baseline first, then by gravity.
func gravestFirst(all []alert) []alert {
	levels := byLevel(all)
	for _, level := range levels {
		slices.SortStableFunc(level, func(a, b alert) int {
			return cmp.Or(sorting.TrueFirst(!a.old, !b.old), cmp.Compare(b.rank(), a.rank()))
		})
	}
	return slices.Concat(levels...)
}

// countedByLevel gives "2 errors and 1 note", with a format's own words for the levels.
func countedByLevel(all []alert, word func(severity) string) string {
	return say.List(lists.Map(byLevel(all), func(level []alert) string { return say.Count(len(level), word(level[0].severity)) }), 0)
}

func byLevel(all []alert) [][]alert {
	return lists.Group(all, func(a alert) severity { return a.severity })
}
