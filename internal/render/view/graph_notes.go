package view

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// StuckBundle is a bundle and the edge in its way.
type StuckBundle struct {
	Bundle  string
	Channel string
	By      result.Hop
	// Where names the OLM and the releases, unless it is stuck on all.
	Where string
}

// StrandedAt adds where a bundle is stranded.
func (v *Package) StrandedAt(s result.Stranded) StuckBundle {
	return StuckBundle{s.Bundle, s.Channel, s.BlockedBy, v.whereStuck(func(entry *Package) []string { return entry.strandedUnder[place{s.Channel, s.Bundle}] })}
}

// DetourAt adds where a bundle needs pinned versions.
func (v *Package) DetourAt(d result.Detour) StuckBundle {
	return StuckBundle{d.Bundle, d.Channel, d.BlockedBy, v.whereStuck(func(entry *Package) []string { return entry.detoursUnder[place{d.Channel, d.Bundle}] })}
}

// Defects leaves out the note on an assumed edge, which is told with that edge.
func (v *Package) Defects() []result.Problem {
	return lists.Filter(v.Problems, func(p result.Problem) bool { return p.Kind != rule.AssumedEdge })
}

// AssumptionLines gives a sentence for each edge that was assumed.
func (v *Package) AssumptionLines() []string {
	return lists.Map(lists.Filter(v.Upgrades, func(e *Edge) bool { return e.Assumed }), func(e *Edge) string { return say.Sentence(e.Hop().Assumption()) })
}

// FailingDefectLines tells the problems that fail the run.
func (v *Package) FailingDefectLines() []string {
	return lists.Map(lists.Filter(v.Problems, func(p result.Problem) bool { return p.Fails }), v.FailingDefectWords)
}

// FailingDefectWords tells a problem that fails the run.
func (v *Package) FailingDefectWords(p result.Problem) string {
	return v.problemWords(p) + " This " + say.If(p.New, "is new, and ") + "fails the run."
}

// ProblemsOf is for OnThoseWith.
func ProblemsOf(p *result.Package) []result.Problem { return p.Problems }

func (v *Package) problemWords(p result.Problem) string {
	on := OnThoseWith(v, p, ProblemsOf)
	return strings.TrimSuffix(say.Sentence(p.Message), ".") + " (" + p.Kind + ")." + say.If(on != "", " This holds "+on+".")
}

// problemGroups leaves out gaps, and the problems that fail the run, which have lines of their own.
func (v *Package) problemGroups(style render.Style) [][]result.Problem {
	problems := lists.Filter(v.Defects(), func(p result.Problem) bool { return !p.Fails && !p.Unchecked })
	return lists.Group(problems, func(p result.Problem) string { return p.Kind + say.If(style.All || v.Name == "", p.Message) })
}

// problemLine tells one problem in full, and where else its kind occurs.
func (v *Package) problemLine(same []result.Problem, style render.Style) string {
	first, others := same[0], same[1:]
	bundles := lists.Map(lists.Filter(others, func(p result.Problem) bool { return p.Bundle != first.Bundle }), func(p result.Problem) string { return p.Bundle })
	channels := slices.Compact(lists.Map(lists.Filter(others, func(p result.Problem) bool { return p.Channel != first.Channel }), func(p result.Problem) string { return p.Channel }))
	where := say.Join(" ", say.If(len(bundles) > 0, "for "+v.BundleWords(bundles, style)),
		say.If(len(channels) > 0, "in "+ChannelWords(channels, style)))
	return v.problemWords(first) + say.If(len(others) > 0, " "+say.Join(", ", "There "+say.Agree(len(others), "is ", "are ")+say.Number(len(others))+" more of this kind", where)+".")
}

// ProblemLinesOf tells one problem of each kind, and names the other packages that have that kind.
func ProblemLinesOf(views []*Package, onlyNew bool, style render.Style) []string {
	type told struct {
		kind, pkg, line string
	}
	var all []told
	for _, v := range views {
		for _, same := range v.problemGroups(style) {
			if onlyNew && v.Name != "" {
				same = lists.Filter(same, func(p result.Problem) bool { return p.New })
			}
			if len(same) > 0 {
				all = append(all, told{same[0].Kind, v.Name, v.problemLine(same, style)})
			}
		}
	}
	return lists.Map(lists.Group(all, func(t told) string { return t.kind + say.If(style.All || t.pkg == "", t.pkg+t.line) }), func(same []told) string {
		others := lists.Map(same[1:], func(t told) string { return t.pkg })
		return say.Join(": ", say.If(len(views) > 1, same[0].pkg), same[0].line) + say.If(len(others) > 0 && !style.All, " Likewise in "+say.List(others, 5)+".")
	})
}
