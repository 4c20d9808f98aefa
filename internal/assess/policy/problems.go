package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// compareProblems marks the problems that are new. One of those fails the run if opm or classic OLM refuses the catalog for it.
func (p Policy) compareProblems(pkg *result.Package) []result.Problem {
	problems, past := slices.Clone(pkg.Problems), p.Baseline.past()
	for i := range problems {
		problem := &problems[i]
		known := slices.ContainsFunc(past.Problems, func(old result.Problem) bool { return sameProblem(old, *problem) })
		if known && (problem.Kind != rule.SeveralHeads || !gainsHead(past, pkg, problem.Channel)) || p.Baseline.overlookedProblem(*problem) {
			continue
		}
		problem.New = true
		if rule.IsFatal(problem.Kind) && !p.EdgesOnly && p.FailOn != result.FailOnNever {
			problem.Waived = p.Waivers.applyToDefect(pkg.Name, *problem)
			problem.Fails = !problem.Waived
		}
	}
	return problems
}

// markGaps marks the problems that kept upgrades from being checked, and reports whether any counts.
// No baseline excuses one, since nothing tells which edges it hides.
func (p Policy) markGaps(pkg *result.Package) (incomplete bool) {
	pkg.Problems = slices.Clone(pkg.Problems)
	for i := range pkg.Problems {
		problem := &pkg.Problems[i]
		problem.Unchecked = rule.IsGap(problem.Kind) || p.hidesLeftOut(*problem)
		if problem.Unchecked && !p.EdgesOnly && p.FailOn != result.FailOnNever {
			problem.Waived = p.Waivers.applyToDefect(pkg.Name, *problem)
			incomplete = incomplete || !problem.Waived
		}
	}
	return incomplete
}

// hidesLeftOut reports a new bundle that the index leaves out, with its upgrades unjudged. The index builder refuses to add it.
func (p Policy) hidesLeftOut(problem result.Problem) bool {
	return problem.Kind == rule.LeftOut && p.Baseline != nil &&
		!slices.ContainsFunc(p.Baseline.past().Bundles, func(b result.Bundle) bool { return b.Name == problem.Bundle })
}

// gainsHead reports whether a channel has more heads than it had. It is false for a report of the
// first version of catalog-audit, which does not show how many there were.
func gainsHead(before, after *result.Package, channel string) bool {
	heads := func(pkg *result.Package) int {
		entries, followed := sets.New[string](), sets.New[string]()
		for _, c := range lists.Filter(pkg.Channels, func(c result.Channel) bool { return c.Name == channel }) {
			for _, l := range c.Listed {
				entries.Insert(l.Bundle)
				followed.Insert(l.Replaces).Insert(l.Skips...)
			}
		}
		return entries.Difference(followed).Len()
	}
	return heads(before) > 0 && heads(after) > heads(before)
}

// Waives reports whether a waiver covers a problem that keeps upgrades from being checked.
func (p Policy) Waives(pkg string, gap result.Problem) bool {
	gap.Unchecked = true
	return p.Waivers.applyToDefect(pkg, gap)
}

// sameProblem compares messages only where no channel or bundle tells two problems apart, and for
// images. Rewording such a message makes the problem new against a saved report.
func sameProblem(a, b result.Problem) bool {
	return a.Kind == b.Kind && a.Channel == b.Channel && a.Bundle == b.Bundle && (a.Channel+a.Bundle != "" && !rule.IsOfImages(a.Kind) || a.Message == b.Message)
}
