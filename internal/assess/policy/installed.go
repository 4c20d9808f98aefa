package policy

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ApplyToInstalled is Apply for an operator on a cluster, whose problems each keep it
// or the cluster from upgrading. They fail the run unless the baseline had them.
func (p Policy) ApplyToInstalled(planned result.Package) (decided result.Package, incomplete bool) {
	problems := slices.Clone(planned.Problems)
	planned.Problems = nil
	// A cluster changes with no trace in a catalog, so nothing excuses an edge that was not checked.
	if p.Baseline != nil {
		checked := *p.Baseline.Package
		checked.Edges = slices.DeleteFunc(slices.Clone(checked.Edges), func(e result.Edge) bool { return e.Verdict == result.Unknown })
		p.Baseline = &Baseline{Package: &checked, Checks: p.Baseline.Checks}
	}
	decided, incomplete = p.Apply(planned)
	for i := range problems {
		problem := &problems[i]
		known := p.Baseline != nil && slices.ContainsFunc(p.Baseline.Problems, func(old result.Problem) bool { return sameProblem(old, *problem) && !old.Waived })
		problem.New, problem.Unchecked = p.Baseline != nil && !known, problem.Kind == rule.NotChecked
		if p.FailOn == result.FailOnNever || known && !problem.Unchecked {
			continue
		}
		problem.Waived = p.Waivers.applyToDefect(planned.Name, *problem)
		problem.Fails = !problem.Waived && !problem.Unchecked
		incomplete = incomplete || !problem.Waived && problem.Unchecked
	}
	decided.Problems = problems
	return decided, incomplete
}
