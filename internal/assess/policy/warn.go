package policy

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Classes gives the classes in force: the default, then those given, in order. None clears the list so far.
func Classes(given []result.WarnClass) []result.WarnClass {
	classes := []result.WarnClass{result.WarnInherited}
	for _, class := range given {
		if class == result.WarnNone {
			classes = nil
		} else if !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	return classes
}

// warner decides which of a package's failures are only warnings.
type warner struct {
	Policy
	whole   *result.Package
	classic *result.Interpreter
	// heritage is nil if there is no baseline.
	heritage func() *heritage
	// harmlessOpen holds who would be stranded if every harmless edge were accepted.
	harmlessOpen func() map[place]sets.Set[string]
}

func (p Policy) warner(surveyed *result.Package) *warner {
	w := &warner{Policy: p, whole: surveyed}
	if p.Whole != nil {
		w.whole = p.Whole
	}
	w.classic = result.Platform{OLM: result.V0}.Interpreter(w.whole.Findings)
	w.harmlessOpen = sync.OnceValue(w.strandedPastHarmless)
	if p.Baseline != nil {
		w.heritage = sync.OnceValue(func() *heritage { return p.heritageOf(w.whole) })
	}
	return w
}

// ofEdge gives the first class that covers all the findings for which an edge fails. An edge that was
// checked only in part has no class, since the rest may fail it too.
func (w *warner) ofEdge(e *result.Edge, failing []*result.Finding) result.WarnClass {
	return w.first(func(class result.WarnClass) bool {
		switch {
		case e.Unchecked():
			return false
		case class == result.WarnHarmless:
			return e.Harmless && !slices.ContainsFunc(failing, func(f *result.Finding) bool { return f.Hazard })
		case class == result.WarnV1:
			return !sets.New(idsOf(w.classic.Meaning(e).Failing(w.FailOn))...).HasAny(idsOf(failing)...)
		}
		return w.heritage != nil && w.heritage().covers(e, failing)
	})
}

// ofStranded gives the first class that covers a bundle which is newly stranded under some OLMs.
// blocker is the edge in its way, and nil if there is none.
func (w *warner) ofStranded(s *result.Stranded, lines sets.Set[string], blocker *result.Edge) result.WarnClass {
	at := place{s.Channel, s.Bundle}
	return w.first(func(class result.WarnClass) bool {
		switch {
		case class == result.WarnV1 && w.Platform.OLM == result.Both:
			return !lines.Has(result.V0)
		case blocker == nil:
			return false
		case class == result.WarnV1:
			return !lines.Has(result.V0) && w.classic.Meaning(blocker).Verdict != result.Rejected
		case class == result.WarnHarmless:
			return blocker.Harmless && !w.harmlessOpen()[at].HasAny(lines.UnsortedList()...)
		}
		return !w.heritage().wasOn.Has(at) && (blocker.Warned == result.WarnInherited || blocker.Change == result.Unchanged)
	})
}

func (w *warner) first(covers func(result.WarnClass) bool) result.WarnClass {
	if i := slices.IndexFunc(w.Warn, covers); i >= 0 {
		return w.Warn[i]
	}
	return ""
}

// strandedPastHarmless finds the bundles that would still be stranded if every harmless
// edge were accepted. The class harmless does not cover those.
func (w *warner) strandedPastHarmless() map[place]sets.Set[string] {
	opened := *w.whole
	opened.Edges = lists.Map(opened.Edges, func(e result.Edge) result.Edge {
		if e.Harmless {
			e.Gates.Preflight = result.Accepted
		}
		return e
	})
	return strandedOn(survey.Reopen(&opened), w.Platform)
}
