package view

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// StuckBundle is a bundle and the edge in its way.
type StuckBundle struct {
	Bundle string
	by     result.Hop
	// Where names the OLM and the releases, unless it is stuck on all.
	Where string
}

func (v *Package) StrandedAt(s result.Stranded) StuckBundle {
	return StuckBundle{s.Bundle, s.BlockedBy, v.whereStuck(func(entry *Package) []string { return entry.strandedUnder[place{s.Channel, s.Bundle}] })}
}

func (v *Package) DetourAt(d result.Detour) StuckBundle {
	return StuckBundle{d.Bundle, d.BlockedBy, v.whereStuck(func(entry *Package) []string { return entry.detoursUnder[place{d.Channel, d.Bundle}] })}
}

// strandedGroup is channels that strand the same bundles in the same way.
type strandedGroup struct {
	Channels []string
	Stuck    []StuckBundle
}

func (v *Package) StrandedByChannels(stranded []result.Stranded) []strandedGroup {
	var groups []strandedGroup
	for _, same := range lists.Group(stranded, func(s result.Stranded) string { return s.Channel }) {
		stuck := lists.Map(same, v.StrandedAt)
		i := slices.IndexFunc(groups, func(g strandedGroup) bool { return slices.Equal(g.Stuck, stuck) })
		if i < 0 {
			i, groups = len(groups), append(groups, strandedGroup{Stuck: stuck})
		}
		groups[i].Channels = append(groups[i].Channels, same[0].Channel)
	}
	return groups
}

// StuckLines words the bundles, grouped by the target that they cannot reach, latest first.
func (v *Package) StuckLines(stuck []StuckBundle, style render.Style) []string {
	groups := lists.Group(stuck, func(b StuckBundle) [2]string { return [2]string{b.by.To, b.Where} })
	slices.Reverse(groups)
	return lists.Map(groups, func(group []StuckBundle) string {
		by := group[0].by
		why := "blocked at " + v.Hop(by.From, by.To)
		if by == (result.Hop{}) {
			why = "no upgrade leads on to the head"
		} else if slices.ContainsFunc(group, func(b StuckBundle) bool { return b.by != by }) {
			why = "blocked on the way into " + v.Label(by.To)
		}
		return v.BundleWords(lists.Map(group, func(b StuckBundle) string { return b.Bundle }), style) + ": " + say.Join(", ", why, group[0].Where)
	})
}

// Defects leaves out the note on an assumed edge, which is told with that edge.
func (v *Package) Defects() []result.Problem {
	return lists.Filter(v.Problems, func(p result.Problem) bool { return p.Kind != rule.AssumedEdge })
}

func (v *Package) AssumptionLines() []string {
	return lists.Map(lists.Filter(v.Upgrades, func(e *Edge) bool { return e.Assumed }), func(e *Edge) string { return say.Sentence(e.Hop().Assumption()) })
}

func (v *Package) FailingDefectLines() []string {
	return lists.Map(lists.Filter(v.Problems, func(p result.Problem) bool { return p.Fails }), v.FailingDefectWords)
}

func (v *Package) FailingDefectWords(p result.Problem) string {
	return v.problemWords(p) + " This " + say.If(p.New, "is new, and ") + "fails the run (" + p.Kind + ")."
}

func ProblemsOf(p *result.Package) []result.Problem { return p.Problems }

func (v *Package) problemWords(p result.Problem) string {
	on := OnThoseWith(v, p, ProblemsOf)
	return say.Sentence(p.Message) + say.If(on != "", " This holds "+on+".")
}

// ProblemGroups leaves out gaps, and the problems that fail the run, which have lines of their own.
func (v *Package) ProblemGroups(style render.Style) [][]result.Problem {
	problems := lists.Filter(v.Defects(), func(p result.Problem) bool { return !p.Fails && !p.Unchecked })
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return sorting.TrueFirst(a.New, b.New) })
	return lists.Group(problems, func(p result.Problem) string { return p.Kind + say.If(style.All || v.Name == "", p.Message) })
}

// ProblemLine tells one problem in full, and where else its kind occurs.
func (v *Package) ProblemLine(same []result.Problem, style render.Style) string {
	first, others := same[0], same[1:]
	bundles := lists.Map(lists.Filter(others, func(p result.Problem) bool { return p.Bundle != first.Bundle }), func(p result.Problem) string { return p.Bundle })
	channels := slices.Compact(lists.Map(lists.Filter(others, func(p result.Problem) bool { return p.Channel != first.Channel }), func(p result.Problem) string { return p.Channel }))
	where := say.Join(" ", say.If(len(bundles) > 0, "for "+v.BundleWords(bundles, style)),
		say.If(len(channels) > 0, "in "+ChannelWords(channels)))
	return v.problemWords(first) + say.If(len(others) > 0, " "+say.Join(", ", say.Number(len(others))+" more of this kind", where)+".")
}

const ProblemsTitle = "Problems in the upgrade graph"

// ProblemLinesOf tells one problem of each kind, and names the other packages that have that kind.
// What is new comes first, so that an old problem never takes its room.
func ProblemLinesOf(views []*Package, named bool, style render.Style) []string {
	type told struct {
		kind, pkg, line string
		fresh           bool
	}
	var all []told
	for _, v := range views {
		for _, same := range v.ProblemGroups(style) {
			all = append(all, told{same[0].Kind, v.Name, v.ProblemLine(same, style), same[0].New || v.Name == ""})
		}
	}
	slices.SortStableFunc(all, func(a, b told) int { return sorting.TrueFirst(a.fresh, b.fresh) })
	return lists.Map(lists.Group(all, func(t told) string { return t.kind + say.If(style.All || t.pkg == "", t.pkg+t.line) }), func(same []told) string {
		others := lists.Map(same[1:], func(t told) string { return t.pkg })
		return say.Join(": ", say.If(named, same[0].pkg), same[0].line) + say.If(len(others) > 0 && !style.All, " Likewise in "+say.List(others, 5)+".")
	})
}

// DeprecatedBundleLines groups the deprecated bundles by their message.
func (v *Package) DeprecatedBundleLines(style render.Style) []string {
	deprecated := lists.Filter(v.Bundles, func(b result.Bundle) bool { return b.Deprecation != "" })
	return lists.Map(lists.Group(deprecated, func(b result.Bundle) string { return b.Deprecation }), func(same []result.Bundle) string {
		return v.BundleWords(lists.Map(same, BundleName), style) + ": " + same[0].Deprecation
	})
}

// DeprecationLines tells all that is deprecated in a package.
func (v *Package) DeprecationLines(style render.Style) []string {
	var lines []string
	if v.Deprecation != "" {
		lines = append(lines, "The package: "+v.Deprecation)
	}
	for _, c := range v.Channels {
		if c.Deprecation != "" {
			lines = append(lines, "Channel "+c.Name+": "+c.Deprecation)
		}
	}
	return append(lines, v.DeprecatedBundleLines(style)...)
}

const CeilingTitle = "Bundles that hold a cluster back, with their olm.maxOpenShiftVersion"

// CeilingLines groups the bundles by their olm.maxOpenShiftVersion, the latest bundles first.
func (v *Package) CeilingLines(style render.Style) []string {
	groups := lists.Group(lists.Filter(v.Bundles, func(b result.Bundle) bool { return b.MaxOpenShift != "" }), func(b result.Bundle) string { return b.MaxOpenShift })
	slices.SortStableFunc(groups, func(a, b []result.Bundle) int {
		return cmp.Compare(v.Position[b[len(b)-1].Name], v.Position[a[len(a)-1].Name])
	})
	return lists.Map(groups, func(same []result.Bundle) string {
		return v.BundleWords(lists.Map(same, BundleName), style) + ": " + same[0].MaxOpenShift
	})
}
