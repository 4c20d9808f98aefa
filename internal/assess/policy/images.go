package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// markImages fails a head whose image is unavailable, as a hazard would fail an edge into it. It also makes a gap of
// each image that was not checked, where the run is answerable for the bundle, and reports whether any counts.
func (p Policy) markImages(pkg *result.Package) (incomplete bool) {
	for i := range pkg.Problems {
		problem := &pkg.Problems[i]
		problem.Unchecked = problem.Unchecked || problem.Kind == string(rule.ImageNotChecked) && (p.Baseline == nil || problem.New || p.Baseline.touches(result.Hop{From: problem.Bundle, To: problem.Bundle}))
	}
	for _, f := range pkg.Findings {
		if f.Rule != string(rule.ImageNotChecked) {
			continue
		}
		for i := range pkg.Edges {
			if e := &pkg.Edges[i]; slices.Contains(e.Findings, f.ID) && p.mustCheck(e) {
				gap := rule.ProblemOf(&f, e.To)
				gap.Unchecked, gap.New = true, e.Change == result.New
				if !slices.ContainsFunc(pkg.Problems, func(known result.Problem) bool { return known.Message == gap.Message }) {
					pkg.Problems = append(pkg.Problems, gap)
				}
			}
		}
	}
	for i := range pkg.Problems {
		problem := &pkg.Problems[i]
		fails := problem.Kind == string(rule.ImageUnavailable) && p.FailOn == result.FailOnHazard && (p.Baseline == nil || problem.New)
		if rule.IsOfImages(problem.Kind) && (fails || problem.Unchecked) && !p.EdgesOnly && p.FailOn != result.FailOnNever {
			problem.Waived = p.Waivers.applyToDefect(pkg.Name, *problem)
			problem.Fails, incomplete = fails && !problem.Waived, incomplete || problem.Unchecked && !problem.Waived
		}
	}
	return incomplete
}
