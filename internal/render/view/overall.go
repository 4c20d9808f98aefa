package view

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Overall views the problems that belong to no package as those of a package
// with no name, so that every format shows them as it shows a package's.
func Overall(r *result.Report) *Package {
	return viewOutline(r, &result.Package{Problems: r.Problems})
}

// WithOverall puts the view from Overall before those of the packages.
func WithOverall(r *result.Report, views []*Package) []*Package {
	return slices.Concat([]*Package{Overall(r)}, views)
}

// LeadingProblems are those that every format shows, the gaps first. It leaves out the old defects of a graph.
func (v *Package) LeadingProblems() []result.Problem {
	return slices.Concat(v.Gaps(), lists.Filter(v.Defects(), func(p result.Problem) bool { return !p.Unchecked && (p.Fails || p.New || v.Name == "") }))
}

// LeadingProblemLines words each of LeadingProblems.
func (v *Package) LeadingProblemLines() []string {
	return lists.Map(v.LeadingProblems(), func(p result.Problem) string { return say.If(p.Unchecked, "Not checked: ") + v.problemWords(p) })
}

// GapWords qualifies a headline, which counts only the upgrades that are known.
func GapWords(views []*Package) string {
	return say.If(slices.ContainsFunc(views, func(v *Package) bool { return len(v.Gaps()) > 0 }), "a part could not be checked")
}

// removalWords counts for a headline what a change removes.
func removalWords(views []*Package) string {
	count := func(kind, noun string) string {
		n := 0
		for _, v := range views {
			n += len(lists.Group(lists.Filter(v.Problems, func(p result.Problem) bool { return p.Kind == kind }),
				func(p result.Problem) string { return p.Channel + say.If(v.Name == "", p.Message) }))
		}
		return say.If(n > 0, say.Count(n, noun))
	}
	removed := say.NonEmpty(count(rule.ReleaseRemoved, "OpenShift release"), count(rule.PackageRemoved, "package"), count(rule.ChannelRemoved, "channel"))
	return say.If(len(removed) > 0, "the change removes "+say.List(removed, 0))
}

// FirstGap is a sentence on what kept a part of the run from being checked. It is empty if there is no gap.
func FirstGap(r *result.Report) string {
	lines := GapLines([]*Package{Overall(r)}, render.Style{})
	for _, entries := range fold.ByName(r.Packages) {
		if slices.ContainsFunc(entries, func(p *result.Package) bool { return len((&Package{Package: p}).Gaps()) > 0 }) {
			lines = append(lines, GapLines([]*Package{viewTogether(r, entries)}, render.Style{})...)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "Not checked: " + lines[0] + say.If(len(lines) > 1, " The report has "+say.Number(len(lines)-1)+" more.")
}
