package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// overall views the problems that belong to no package as those of a package
// with no name, so that every format shows them as it shows a package's.
func overall(r *result.Report) *packageView {
	return viewOutline(r, &result.Package{Problems: r.Problems})
}

func withOverall(r *result.Report, views []*packageView) []*packageView {
	return slices.Concat([]*packageView{overall(r)}, views)
}

// leadingProblems are those that every format shows, the gaps first. It leaves out the old defects of a graph.
func (v *packageView) leadingProblems() []result.Problem {
	return slices.Concat(v.gaps(), lists.Filter(v.defects(), func(p result.Problem) bool { return !p.Unchecked && (p.Fails || p.New || v.Name == "") }))
}

func (v *packageView) leadingProblemLines() []string {
	return lists.Map(v.leadingProblems(), func(p result.Problem) string { return when(p.Unchecked, "Not checked: ") + v.problemWords(p) })
}

// gapWords qualifies a headline, which counts only the upgrades that are known.
func gapWords(views []*packageView) string {
	return when(slices.ContainsFunc(views, func(v *packageView) bool { return len(v.gaps()) > 0 }), "a part could not be checked")
}

// removalWords counts for a headline what a change removes.
func removalWords(views []*packageView) string {
	count := func(kind, noun string) string {
		n := 0
		for _, v := range views {
			n += len(lists.Group(lists.Filter(v.Problems, func(p result.Problem) bool { return p.Kind == kind }),
				func(p result.Problem) string { return p.Channel + when(v.Name == "", p.Message) }))
		}
		return when(n > 0, counted(n, noun))
	}
	removed := nonEmpty(count(rule.ReleaseRemoved, "OpenShift release"), count(rule.PackageRemoved, "package"), count(rule.ChannelRemoved, "channel"))
	return when(len(removed) > 0, "the change removes "+listed(removed, 0))
}

// FirstGap is a sentence on what kept a part of the run from being checked. It is empty if there is no gap.
func FirstGap(r *result.Report) string {
	lines := gapLines([]*packageView{overall(r)}, Style{})
	for v := range eachPackage(r) {
		lines = append(lines, gapLines([]*packageView{v}, Style{})...)
	}
	if len(lines) == 0 {
		return ""
	}
	return "Not checked: " + lines[0] + when(len(lines) > 1, " The report has "+number(len(lines)-1)+" more.")
}
