package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Cause is a triage.Cause whose findings all have the same effect.
type Cause struct {
	triage.EdgeFinding
	triage.Origin
	Findings []*result.Finding
	Edges    []*Edge
	Effect   Effect
}

// OriginOf names the bundle that introduced a finding of the edge.
func (e *Edge) OriginOf(f *result.Finding) triage.Origin {
	if e.In.origins == nil {
		e.In.origins = triage.OriginsOf(e.In.Package)
	}
	return e.In.origins.Of(e.Edge, f)
}

// CausesOf folds the findings that pick finds on the edges, gravest first. With style.All, each is a cause.
func (v *Package) CausesOf(edges []*Edge, pick func(*Edge) []*result.Finding, style render.Style) []*Cause {
	effects := map[string]Effect{}
	for _, use := range v.Uses(edges, pick) {
		effects[use.ID] = v.effect(use)
	}
	folded := triage.Causes[*Edge]{EverySource: style.All, Apart: func(s triage.EdgeFinding) string { return fmt.Sprint(effects[s.ID]) + say.If(style.All, s.ID) }}
	for _, e := range edges {
		for _, part := range e.Parts() {
			for _, f := range pick(part) {
				folded.Add(e, e.To, triage.OnEdge(&part.Meaning, f), part.OriginOf(f))
			}
		}
	}
	return lists.Map(folded.Sorted(), func(c *triage.Cause[*Edge]) *Cause {
		return &Cause{c.EdgeFinding, c.Origin, lists.Map(c.Findings, func(s triage.EdgeFinding) *result.Finding { return s.Finding }), c.Edges, effects[c.ID]}
	})
}

// Spread takes the gravest cause of each rule in turn, so that one prolific rule hides no other. Harmless and routine causes come last.
func Spread(causes []*Cause) []*Cause {
	turn, taken := map[*Cause]int{}, map[string]int{}
	for _, c := range causes {
		turn[c] = taken[c.Rule]
		taken[c.Rule]++
	}
	return slices.SortedStableFunc(slices.Values(causes), func(a, b *Cause) int {
		return cmp.Or(sorting.TrueFirst(rule.IsRoutine(b.Rule), rule.IsRoutine(a.Rule)), sorting.TrueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless), cmp.Compare(turn[a], turn[b]))
	})
}

// alike folds the findings of one edge that are one cause, and that do the same there.
func alike(findings []*result.Finding, style render.Style) [][]*result.Finding {
	type key struct {
		triage.Likeness
		gates    result.Gates
		tags, id string
	}
	return lists.Group(findings, func(f *result.Finding) key {
		return key{triage.LikenessOf(f), f.Gates, FindingTags(f), say.If(style.All, f.ID)}
	})
}

// GravestAlike gathers like findings of one edge, in the order of Spread.
func (o Ranking) GravestAlike(findings []*result.Finding, style render.Style) [][]*result.Finding {
	findings = slices.SortedStableFunc(slices.Values(findings), func(a, b *result.Finding) int {
		return cmp.Or(o.compareFindings(a, b), cmp.Compare(strings.Count(a.Path, "."), strings.Count(b.Path, ".")))
	})
	causes := lists.Map(alike(findings, style), func(same []*result.Finding) *Cause {
		return &Cause{EdgeFinding: triage.EdgeFinding{Finding: same[0]}, Findings: same}
	})
	return lists.Map(Spread(causes), func(c *Cause) []*result.Finding { return c.Findings })
}

// EdgesOf keeps those of the edges that have one of the causes.
func EdgesOf(causes []*Cause, edges []*Edge) []*Edge {
	on := sets.New[*Edge]()
	for _, c := range causes {
		on.Insert(c.Edges...)
	}
	return lists.Filter(edges, on.Has)
}

// Fails reports whether the cause puts an edge over the run's threshold.
func (c *Cause) Fails(level result.FailOn) bool {
	return slices.ContainsFunc(c.Edges, func(e *Edge) bool {
		return e.Fails && slices.ContainsFunc(e.Meaning.Failing(level), func(f *result.Finding) bool { return f.ID == c.ID })
	})
}

// sharedMessage holds for all of some like findings.
func sharedMessage(findings []*result.Finding) string {
	c := findings[0]
	switch {
	case !slices.ContainsFunc(findings, func(f *result.Finding) bool { return f.Message != c.Message }):
		return c.Message
	case rule.IsRoutine(c.Rule):
		return "the installing account may lack rights that the new bundle needs"
	case rule.IsRemoval(c.Rule):
		return "fields removed"
	}
	return "changes such as: " + c.Message
}

// PlaceWords names up to limit places of findings, under their CRDs and versions, and counts the rest.
func PlaceWords(findings []*result.Finding, limit int) string {
	findings = lists.Filter(findings, func(f *result.Finding) bool { return Subject(f)+f.Path != "" })
	shown := findings
	if limit > 0 && len(findings) > limit {
		// The places of one CRD read better than a mixture.
		shown, _ = lists.First(lists.Group(findings, Subject)[0], limit)
	}
	places := lists.Map(lists.Group(shown, Subject), func(same []*result.Finding) string {
		return say.Join(" ", Subject(same[0]), say.Join(", ", lists.Distinct(lists.Map(same, func(f *result.Finding) string { return f.Path }))...))
	})
	rest, crds := len(findings)-len(shown), len(lists.Group(findings, func(f *result.Finding) string { return f.CRD }))
	return strings.Join(places, "; ") + say.If(rest > 0, " and "+say.Count(rest, "more place")+say.If(crds > 1, " in "+say.Count(crds, "CRD")))
}

// CauseWords tells like findings in one line: where they are, and what changed there.
func CauseWords(findings []*result.Finding, limit int) string {
	return say.Join(": ", PlaceWords(findings, limit), sharedMessage(findings))
}
