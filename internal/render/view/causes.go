package view

import (
	"cmp"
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
	Effect   string
}

func (e *Edge) OriginOf(f *result.Finding) triage.Origin {
	if e.In.origins == nil {
		e.In.origins = triage.OriginsOf(e.In.Package)
	}
	return e.In.origins.Of(e.Edge, f)
}

// CausesOf folds the findings that pick finds on the edges, gravest first. With style.All, each is a cause.
func (v *Package) CausesOf(edges []*Edge, pick func(*Edge) []*result.Finding, style render.Style) []*Cause {
	effects := map[string]string{}
	for _, use := range v.Uses(edges, pick) {
		effects[use.ID] = v.effect(use)
	}
	folded := triage.Causes[*Edge]{EverySource: style.All, Apart: func(s triage.EdgeFinding) string { return effects[s.ID] + say.If(style.All, s.ID) }}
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

// Spread keeps up to limit causes, in their order. It takes each rule's gravest in
// turn, so that one prolific rule hides no other, and harmless ones only if room is left.
func Spread(causes []*Cause, limit int) (kept, rest []*Cause) {
	turn, taken := map[*Cause]int{}, map[string]int{}
	for _, c := range causes {
		turn[c] = taken[c.Rule]
		taken[c.Rule]++
	}
	ranked := slices.Clone(causes)
	slices.SortStableFunc(ranked, func(a, b *Cause) int {
		return cmp.Or(sorting.TrueFirst(isRoutine(b.Finding), isRoutine(a.Finding)), sorting.TrueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless), cmp.Compare(turn[a], turn[b]))
	})
	ranked, _ = lists.First(ranked, limit)
	chosen := sets.New(ranked...)
	return lists.Filter(causes, chosen.Has), lists.Filter(causes, func(c *Cause) bool { return !chosen.Has(c) })
}

// ByEffect gathers the causes that share a heading and a fix.
func ByEffect(causes []*Cause) [][]*Cause {
	return lists.Group(causes, func(c *Cause) [2]string { return [2]string{c.Rule, c.Effect} })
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

// GravestAlike is alike, in the order and with the choice of spread.
func (o Ranking) GravestAlike(findings []*result.Finding, limit int, style render.Style) (kept, rest [][]*result.Finding) {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b *result.Finding) int {
		return cmp.Or(o.compareFindings(a, b), cmp.Compare(depth(a.Path), depth(b.Path)))
	})
	causes := lists.Map(alike(findings, style), func(same []*result.Finding) *Cause {
		return &Cause{EdgeFinding: triage.EdgeFinding{Finding: same[0]}, Findings: same}
	})
	first, others := Spread(causes, limit)
	own := func(c *Cause) []*result.Finding { return c.Findings }
	return lists.Map(first, own), lists.Map(others, own)
}

// FindingsOf lists each finding once, though several releases may have introduced it.
func FindingsOf(causes []*Cause) []*result.Finding {
	all := slices.Concat(lists.Map(causes, func(c *Cause) []*result.Finding { return c.Findings })...)
	return lists.Map(lists.Group(all, func(f *result.Finding) string { return f.ID }), func(same []*result.Finding) *result.Finding { return same[0] })
}

// EdgesOf keeps those of the edges that have one of the causes.
func EdgesOf(causes []*Cause, edges []*Edge) []*Edge {
	on := sets.New[*Edge]()
	for _, c := range causes {
		on.Insert(c.Edges...)
	}
	return lists.Filter(edges, on.Has)
}

// FindingCounts totals causes, as in "7 findings (5 field-removed, 2 type-changed)".
func FindingCounts(causes []*Cause) string {
	findings := FindingsOf(causes)
	return say.Count(len(findings), "finding") + " (" + RuleCounts(UsesOf(findings)) + ")"
}

// fails reports whether the cause puts an edge over the run's threshold.
func (c *Cause) fails(level result.FailOn) bool {
	return slices.ContainsFunc(c.Edges, func(e *Edge) bool {
		return e.Fails && slices.ContainsFunc(e.Meaning.Failing(level), func(f *result.Finding) bool { return f.ID == c.ID })
	})
}

// SharedMessage holds for all of some like findings.
func SharedMessage(findings []*result.Finding) string {
	c := findings[0]
	switch {
	case !slices.ContainsFunc(findings, func(f *result.Finding) bool { return f.Message != c.Message }):
		return c.Message
	case isRoutine(c):
		return "the installing account may lack rights that the new bundle needs"
	case rule.IsRemoval(c.Rule):
		return "fields removed"
	}
	return "changes such as: " + c.Message
}

// PlaceWords names up to limit places of findings, under their CRDs and versions, and counts the rest.
func PlaceWords(findings []*result.Finding, limit int, quote func(string) string) string {
	findings = lists.Filter(findings, func(f *result.Finding) bool { return Subject(f)+f.Path != "" })
	shown := findings
	if limit > 0 && len(findings) > limit {
		// One CRD, or one path in several, reads better than a mixture.
		shown, _ = lists.First(lists.Filter(findings, func(f *result.Finding) bool { return Subject(f) == Subject(findings[0]) }), limit)
		if samePath := lists.Filter(findings, func(f *result.Finding) bool { return f.Path == findings[0].Path }); len(shown) == 1 {
			shown, _ = lists.First(samePath, limit)
		}
	}
	rest := len(findings) - len(shown)
	quoted := func(texts []string) string {
		return strings.Join(lists.Map(slices.Compact(say.NonEmpty(texts...)), quote), ", ")
	}
	paths := func(same []*result.Finding) string {
		return quoted(lists.Map(same, func(f *result.Finding) string { return f.Path }))
	}
	places := lists.Map(lists.Group(lists.Group(shown, Subject), paths), func(alike [][]*result.Finding) string {
		return say.Join(" ", quoted(lists.Map(alike, func(same []*result.Finding) string { return Subject(same[0]) })), paths(alike[0]))
	})
	crds := len(lists.Group(findings, func(f *result.Finding) string { return f.CRD }))
	moreCRDs := crds > len(lists.Group(shown, func(f *result.Finding) string { return f.CRD }))
	return strings.Join(places, "; ") + say.If(rest > 0, " and "+say.Number(rest)+" more") + say.If(moreCRDs && shown[0].Path != "", ", in "+say.Count(crds, "CRD"))
}

func AsItIs(text string) string { return text }

// OriginWords says which release introduced a cause.
func (v *Package) OriginWords(origin triage.Origin) string {
	if origin.Standing {
		return "already true of the source"
	}
	return "introduced by " + v.Label(origin.Release)
}

// Fixes gives each rule's fix once, and the way out by a new API version once for all of them.
type Fixes struct {
	told       []string
	newVersion bool
}

// OfCause has no advice for what is waived wherever it is found.
func (x *Fixes) OfCause(r *result.Report, c *Cause) string {
	if !slices.ContainsFunc(c.Edges, func(e *Edge) bool { return !e.Waived }) {
		return ""
	}
	return x.of(r, c.Rule)
}

func (x *Fixes) of(r *result.Report, id string) string {
	if slices.Contains(x.told, id) {
		return ""
	}
	fix := FindRule(r, id).Fix
	short, offers := strings.CutSuffix(fix, ","+rule.OrNewVersion)
	if offers && x.newVersion {
		fix = short + "."
	}
	x.told, x.newVersion = append(x.told, id), x.newVersion || offers
	return fix
}
