package render

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// cause is a triage.Cause whose findings all have the same effect.
type cause struct {
	triage.EdgeFinding
	triage.Origin
	findings []*result.Finding
	edges    []*edgeView
	effect   string
}

func (e *edgeView) origin(f *result.Finding) triage.Origin {
	if e.entry.origins == nil {
		e.entry.origins = triage.OriginsOf(e.entry.Package)
	}
	return e.entry.origins.Of(e.Edge, f)
}

// causesOf folds the findings that pick finds on the edges, gravest first. With style.All, each is a cause.
func (v *packageView) causesOf(edges []*edgeView, pick func(*edgeView) []*result.Finding, style Style) []*cause {
	effects := map[string]string{}
	for _, use := range v.uses(edges, pick) {
		effects[use.ID] = v.effect(use)
	}
	folded := triage.Causes[*edgeView]{EverySource: style.All, Apart: func(s triage.EdgeFinding) string { return effects[s.ID] + when(style.All, s.ID) }}
	for _, e := range edges {
		for _, part := range e.parts() {
			for _, f := range pick(part) {
				folded.Add(e, e.To, triage.OnEdge(&part.meaning, f), part.origin(f))
			}
		}
	}
	return lists.Map(folded.Sorted(), func(c *triage.Cause[*edgeView]) *cause {
		return &cause{c.EdgeFinding, c.Origin, lists.Map(c.Findings, func(s triage.EdgeFinding) *result.Finding { return s.Finding }), c.Edges, effects[c.ID]}
	})
}

// spread keeps up to limit causes, in their order. It takes each rule's gravest in
// turn, so that one prolific rule hides no other, and harmless ones only if room is left.
func spread(causes []*cause, limit int) (kept, rest []*cause) {
	turn, taken := map[*cause]int{}, map[string]int{}
	for _, c := range causes {
		turn[c] = taken[c.Rule]
		taken[c.Rule]++
	}
	ranked := slices.Clone(causes)
	slices.SortStableFunc(ranked, func(a, b *cause) int {
		return cmp.Or(sorting.TrueFirst(isRoutine(b.Finding), isRoutine(a.Finding)), sorting.TrueFirst(b.Impact == result.Harmless, a.Impact == result.Harmless), cmp.Compare(turn[a], turn[b]))
	})
	ranked, _ = firstOf(ranked, limit)
	chosen := sets.New(ranked...)
	return lists.Filter(causes, chosen.Has), lists.Filter(causes, func(c *cause) bool { return !chosen.Has(c) })
}

// byEffect gathers the causes that share a heading and a fix.
func byEffect(causes []*cause) [][]*cause {
	return lists.Group(causes, func(c *cause) [2]string { return [2]string{c.Rule, c.effect} })
}

// alike folds the findings of one edge that are one cause, and that do the same there.
func alike(findings []*result.Finding, style Style) [][]*result.Finding {
	type key struct {
		triage.Likeness
		gates    result.Gates
		tags, id string
	}
	return lists.Group(findings, func(f *result.Finding) key {
		return key{triage.LikenessOf(f), f.Gates, findingTags(f), when(style.All, f.ID)}
	})
}

// gravestAlike is alike, in the order and with the choice of spread.
func (o ranking) gravestAlike(findings []*result.Finding, limit int, style Style) (kept, rest [][]*result.Finding) {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b *result.Finding) int {
		return cmp.Or(o.compareFindings(a, b), cmp.Compare(depth(a.Path), depth(b.Path)))
	})
	causes := lists.Map(alike(findings, style), func(same []*result.Finding) *cause {
		return &cause{EdgeFinding: triage.EdgeFinding{Finding: same[0]}, findings: same}
	})
	first, others := spread(causes, limit)
	own := func(c *cause) []*result.Finding { return c.findings }
	return lists.Map(first, own), lists.Map(others, own)
}

// findingsOf lists each finding once, though several releases may have introduced it.
func findingsOf(causes []*cause) []*result.Finding {
	all := slices.Concat(lists.Map(causes, func(c *cause) []*result.Finding { return c.findings })...)
	return lists.Map(lists.Group(all, func(f *result.Finding) string { return f.ID }), func(same []*result.Finding) *result.Finding { return same[0] })
}

// edgesOf keeps those of the edges that have one of the causes.
func edgesOf(causes []*cause, edges []*edgeView) []*edgeView {
	on := sets.New[*edgeView]()
	for _, c := range causes {
		on.Insert(c.edges...)
	}
	return lists.Filter(edges, on.Has)
}

// findingCounts totals causes, as in "7 findings (5 field-removed, 2 type-changed)".
func findingCounts(causes []*cause) string {
	findings := findingsOf(causes)
	return counted(len(findings), "finding") + " (" + ruleCounts(usesOf(findings)) + ")"
}

// fails reports whether the cause puts an edge over the run's threshold.
func (c *cause) fails(level result.FailOn) bool {
	return slices.ContainsFunc(c.edges, func(e *edgeView) bool {
		return e.Fails && slices.ContainsFunc(e.meaning.Failing(level), func(f *result.Finding) bool { return f.ID == c.ID })
	})
}

// sharedMessage holds for all of some like findings.
func sharedMessage(findings []*result.Finding) string {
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

// placeWords names up to limit places of findings, under their CRDs and versions, and counts the rest.
func placeWords(findings []*result.Finding, limit int, quote func(string) string) string {
	findings = lists.Filter(findings, func(f *result.Finding) bool { return subject(f)+f.Path != "" })
	shown := findings
	if limit > 0 && len(findings) > limit {
		// One CRD, or one path in several, reads better than a mixture.
		shown, _ = firstOf(lists.Filter(findings, func(f *result.Finding) bool { return subject(f) == subject(findings[0]) }), limit)
		if samePath := lists.Filter(findings, func(f *result.Finding) bool { return f.Path == findings[0].Path }); len(shown) == 1 {
			shown, _ = firstOf(samePath, limit)
		}
	}
	rest := len(findings) - len(shown)
	quoted := func(texts []string) string {
		return strings.Join(lists.Map(slices.Compact(nonEmpty(texts...)), quote), ", ")
	}
	paths := func(same []*result.Finding) string {
		return quoted(lists.Map(same, func(f *result.Finding) string { return f.Path }))
	}
	places := lists.Map(lists.Group(lists.Group(shown, subject), paths), func(alike [][]*result.Finding) string {
		return joined(" ", quoted(lists.Map(alike, func(same []*result.Finding) string { return subject(same[0]) })), paths(alike[0]))
	})
	crds := len(lists.Group(findings, func(f *result.Finding) string { return f.CRD }))
	moreCRDs := crds > len(lists.Group(shown, func(f *result.Finding) string { return f.CRD }))
	return strings.Join(places, "; ") + when(rest > 0, " and "+number(rest)+" more") + when(moreCRDs && shown[0].Path != "", ", in "+counted(crds, "CRD"))
}

func asItIs(text string) string { return text }

// originWords says which release introduced a cause.
func (v *packageView) originWords(origin triage.Origin) string {
	if origin.Standing {
		return "already true of the source"
	}
	return "introduced by " + v.label(origin.Release)
}

// fixes gives each rule's fix once, and the way out by a new API version once for all of them.
type fixes struct {
	told       []string
	newVersion bool
}

// ofCause has no advice for what is waived wherever it is found.
func (x *fixes) ofCause(r *result.Report, c *cause) string {
	if !slices.ContainsFunc(c.edges, func(e *edgeView) bool { return !e.Waived }) {
		return ""
	}
	return x.of(r, c.Rule)
}

func (x *fixes) of(r *result.Report, id string) string {
	if slices.Contains(x.told, id) {
		return ""
	}
	fix := findRule(r, id).Fix
	short, offers := strings.CutSuffix(fix, ","+rule.OrNewVersion)
	if offers && x.newVersion {
		fix = short + "."
	}
	x.told, x.newVersion = append(x.told, id), x.newVersion || offers
	return fix
}
