package render

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// stuckBundle is a bundle and the edge in its way.
type stuckBundle struct {
	bundle string
	by     result.Hop
	// where names the OLM and the releases, unless it is stuck on all.
	where string
}

func (v *packageView) strandedAt(s result.Stranded) stuckBundle {
	return stuckBundle{s.Bundle, s.BlockedBy, v.whereStuck(func(entry *packageView) []string { return entry.strandedUnder[place{s.Channel, s.Bundle}] })}
}

func (v *packageView) detourAt(d result.Detour) stuckBundle {
	return stuckBundle{d.Bundle, d.BlockedBy, v.whereStuck(func(entry *packageView) []string { return entry.detoursUnder[place{d.Channel, d.Bundle}] })}
}

// strandedGroup is channels that strand the same bundles in the same way.
type strandedGroup struct {
	channels []string
	stuck    []stuckBundle
}

func (v *packageView) strandedByChannels(stranded []result.Stranded) []strandedGroup {
	var groups []strandedGroup
	for _, same := range lists.Group(stranded, func(s result.Stranded) string { return s.Channel }) {
		stuck := lists.Map(same, v.strandedAt)
		i := slices.IndexFunc(groups, func(g strandedGroup) bool { return slices.Equal(g.stuck, stuck) })
		if i < 0 {
			i, groups = len(groups), append(groups, strandedGroup{stuck: stuck})
		}
		groups[i].channels = append(groups[i].channels, same[0].Channel)
	}
	return groups
}

// stuckLines words the bundles, grouped by the target that they cannot reach, latest first.
func (v *packageView) stuckLines(stuck []stuckBundle, style Style) []string {
	groups := lists.Group(stuck, func(b stuckBundle) [2]string { return [2]string{b.by.To, b.where} })
	slices.Reverse(groups)
	return lists.Map(groups, func(group []stuckBundle) string {
		by := group[0].by
		why := "blocked at " + v.hop(by.From, by.To)
		if by == (result.Hop{}) {
			why = "no upgrade leads on to the head"
		} else if slices.ContainsFunc(group, func(b stuckBundle) bool { return b.by != by }) {
			why = "blocked on the way into " + v.label(by.To)
		}
		return v.bundleWords(lists.Map(group, func(b stuckBundle) string { return b.bundle }), style) + ": " + joined(", ", why, group[0].where)
	})
}

// defects leaves out the note on an assumed edge, which is told with that edge.
func (v *packageView) defects() []result.Problem {
	return lists.Filter(v.Problems, func(p result.Problem) bool { return p.Kind != rule.AssumedEdge })
}

func (v *packageView) assumptionLines() []string {
	return lists.Map(lists.Filter(v.edges, func(e *edgeView) bool { return e.Assumed }), func(e *edgeView) string { return sentence(e.Hop().Assumption()) })
}

func (v *packageView) failingDefectLines() []string {
	return lists.Map(lists.Filter(v.Problems, func(p result.Problem) bool { return p.Fails }), v.failingDefectWords)
}

func (v *packageView) failingDefectWords(p result.Problem) string {
	return v.problemWords(p) + " This " + when(p.New, "is new, and ") + "fails the run (" + p.Kind + ")."
}

func problemsOf(p *result.Package) []result.Problem { return p.Problems }

func (v *packageView) problemWords(p result.Problem) string {
	on := onThoseWith(v, p, problemsOf)
	return sentence(p.Message) + when(on != "", " This holds "+on+".")
}

// problemGroups leaves out gaps, and the problems that fail the run, which have lines of their own.
func (v *packageView) problemGroups(style Style) [][]result.Problem {
	problems := lists.Filter(v.defects(), func(p result.Problem) bool { return !p.Fails && !p.Unchecked })
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return sorting.TrueFirst(a.New, b.New) })
	return lists.Group(problems, func(p result.Problem) string { return p.Kind + when(style.All || v.Name == "", p.Message) })
}

// problemLine tells one problem in full, and where else its kind occurs.
func (v *packageView) problemLine(same []result.Problem, style Style) string {
	first, others := same[0], same[1:]
	bundles := lists.Map(lists.Filter(others, func(p result.Problem) bool { return p.Bundle != first.Bundle }), func(p result.Problem) string { return p.Bundle })
	channels := slices.Compact(lists.Map(lists.Filter(others, func(p result.Problem) bool { return p.Channel != first.Channel }), func(p result.Problem) string { return p.Channel }))
	where := joined(" ", when(len(bundles) > 0, "for "+v.bundleWords(bundles, style)),
		when(len(channels) > 0, "in "+channelWords(channels)))
	return v.problemWords(first) + when(len(others) > 0, " "+joined(", ", number(len(others))+" more of this kind", where)+".")
}

const problemsTitle = "Problems in the upgrade graph"

// problemLinesOf tells one problem of each kind, and names the other packages that have that kind.
// What is new comes first, so that an old problem never takes its room.
func problemLinesOf(views []*packageView, named bool, style Style) []string {
	type told struct {
		kind, pkg, line string
		fresh           bool
	}
	var all []told
	for _, v := range views {
		for _, same := range v.problemGroups(style) {
			all = append(all, told{same[0].Kind, v.Name, v.problemLine(same, style), same[0].New || v.Name == ""})
		}
	}
	slices.SortStableFunc(all, func(a, b told) int { return sorting.TrueFirst(a.fresh, b.fresh) })
	return lists.Map(lists.Group(all, func(t told) string { return t.kind + when(style.All || t.pkg == "", t.pkg+t.line) }), func(same []told) string {
		others := lists.Map(same[1:], func(t told) string { return t.pkg })
		return joined(": ", when(named, same[0].pkg), same[0].line) + when(len(others) > 0 && !style.All, " Likewise in "+listed(others, 5)+".")
	})
}

// deprecatedBundleLines groups the deprecated bundles by their message.
func (v *packageView) deprecatedBundleLines(style Style) []string {
	deprecated := lists.Filter(v.Bundles, func(b result.Bundle) bool { return b.Deprecation != "" })
	return lists.Map(lists.Group(deprecated, func(b result.Bundle) string { return b.Deprecation }), func(same []result.Bundle) string {
		return v.bundleWords(lists.Map(same, bundleName), style) + ": " + same[0].Deprecation
	})
}

// deprecationLines tells all that is deprecated in a package.
func (v *packageView) deprecationLines(style Style) []string {
	var lines []string
	if v.Deprecation != "" {
		lines = append(lines, "The package: "+v.Deprecation)
	}
	for _, c := range v.Channels {
		if c.Deprecation != "" {
			lines = append(lines, "Channel "+c.Name+": "+c.Deprecation)
		}
	}
	return append(lines, v.deprecatedBundleLines(style)...)
}

const ceilingTitle = "Bundles that hold a cluster back, with their olm.maxOpenShiftVersion"

// ceilingLines groups the bundles by their olm.maxOpenShiftVersion, the latest bundles first.
func (v *packageView) ceilingLines(style Style) []string {
	groups := lists.Group(lists.Filter(v.Bundles, func(b result.Bundle) bool { return b.MaxOpenShift != "" }), func(b result.Bundle) string { return b.MaxOpenShift })
	slices.SortStableFunc(groups, func(a, b []result.Bundle) int {
		return cmp.Compare(v.position[b[len(b)-1].Name], v.position[a[len(a)-1].Name])
	})
	return lists.Map(groups, func(same []result.Bundle) string {
		return v.bundleWords(lists.Map(same, bundleName), style) + ": " + same[0].MaxOpenShift
	})
}
