package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// markImages fails a head whose image is unavailable, as a hazard would fail an edge into it. It also makes a gap of
// each image that was not checked, unless the change leaves its bundle alone, and reports whether any gap counts.
func (p Policy) markImages(pkg *result.Package) (incomplete bool) {
	for i := range pkg.Problems {
		switch head := &pkg.Problems[i]; {
		case p.EdgesOnly:
		case head.Kind == string(rule.ImageUnavailable) && p.FailOn == result.FailOnHazard && (p.Baseline == nil || head.New):
			head.Waived = p.Waivers.applyToDefect(pkg.Name, *head)
			head.Fails = !head.Waived
		case head.Kind == string(rule.ImageNotChecked):
			head.Unchecked = p.Baseline == nil || head.New || p.Baseline.touches(result.Hop{From: head.Bundle, To: head.Bundle})
		}
	}
	pkg.Problems = append(pkg.Problems, p.imageGapsOnEdges(pkg)...)
	for i := range pkg.Problems {
		if gap := &pkg.Problems[i]; gap.Kind == string(rule.ImageNotChecked) && gap.Unchecked && p.FailOn != result.FailOnNever {
			gap.Waived = p.Waivers.applyToDefect(pkg.Name, *gap)
			incomplete = incomplete || !gap.Waived
		}
	}
	return incomplete
}

// imageGapsOnEdges makes a problem of each image that could not be checked on
// an edge that must be, once for each bundle and image.
func (p Policy) imageGapsOnEdges(pkg *result.Package) (gaps []result.Problem) {
	for _, f := range lists.Filter(pkg.Findings, func(f result.Finding) bool { return f.Rule == string(rule.ImageNotChecked) }) {
		for i := range pkg.Edges {
			e := &pkg.Edges[i]
			gap := rule.ProblemOf(&f, e.To)
			gap.Unchecked, gap.New = true, e.Change == result.New
			if slices.Contains(e.Findings, f.ID) && p.mustCheck(e) && !slices.ContainsFunc(gaps, func(known result.Problem) bool { return known.Message == gap.Message }) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}
