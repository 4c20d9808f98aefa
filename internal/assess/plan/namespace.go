package plan

import (
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// inNamespace adds to the next step what holds under classic OLM only at this moment.
func (p *planner) inNamespace(next *step) {
	p.FailsPlan = next.verdict() == result.Rejected && (next.within.relations == nil || !next.within.relations.Stalls(result.Hop{From: next.From, To: next.To}))
	for _, bundle := range p.Failing {
		next.Add(rule.Finding(rule.SharedPlan, result.Finding{
			New: rule.Fact(bundle), Gates: result.Gates{InstallV0: result.Conditional},
			Message: "OLM puts it into one InstallPlan with the upgrade to " + bundle + ", which is rejected",
		}))
	}
	if why := p.Operator.NotUpgradeable; why != "" {
		next.Add(rule.Finding(rule.NotUpgradeable, result.Finding{
			Gates: result.Gates{InstallV0: result.Rejected}, Message: "the operator asks not to be upgraded now: " + why,
			Detail: []string{"OLM v0 reports: operator is not upgradeable"},
		}))
	}
}
