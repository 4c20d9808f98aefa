package fold

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// PlanFor keeps of a cluster's plan the moves, and the steps in the namespaces of some operators, whose InstallPlans are approved whole.
func PlanFor(whole []result.PlanStep, operators []result.Installed) []result.PlanStep {
	plan := slices.DeleteFunc(slices.Clone(whole), func(s result.PlanStep) bool {
		return s.When != result.Move && !slices.ContainsFunc(operators, func(o result.Installed) bool {
			return o.Namespace == s.Namespace && (o.Package == s.Package || o.OLM == result.V0)
		})
	})
	number, last := 0, 0
	for i := range plan {
		if plan[i].Number != last {
			number, last = number+1, plan[i].Number
		}
		plan[i].Number = number
	}
	return plan
}
