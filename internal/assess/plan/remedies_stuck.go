package plan

import (
	"context"

	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// planFailed reports that classic OLM has given up in the middle of an upgrade.
func (p *planner) planFailed() bool {
	o := p.Operator
	return o.PlanFailed && o.Plan != "" && o.Pending != "" && !o.Astray
}

// keepCSV warns of the usual way to take a failed InstallPlan back.
func (p *planner) keepCSV() string {
	return "Do not delete the CSV " + p.Operator.Pending + ": that deletes the objects that the plan has updated, and switches off any conversion webhook that the CSV defines"
}

// retry adds the remedy that resumes a failed InstallPlan, which classic OLM never does by itself.
func (p *planner) retry(next *step) {
	r := result.Remedy{Before: p.Operator.Pending}
	switch o := p.Operator; {
	case !p.planFailed():
		p.reclaim(next.To)
		return
	case next.Err != nil:
		r.Action = "The failed InstallPlan holds a bundle that could not be checked, and no command safely takes the plan back. " + o.Bundle +
			" keeps running. Audit again with a catalog that has " + o.Pending + ", or ask the operator's publisher for a way out. " + p.keepCSV()
	default:
		r.Action = "OLM never tries a failed InstallPlan again by itself. Once what it failed on is cleared, let it go on from that step. " + p.keepCSV()
		r.Commands = []string{p.Kubectl.ResumePlan(o.Namespace, o.Plan)}
	}
	p.Installed.Remedies = append(p.Installed.Remedies, r)
}

// halfApplied reports that a failed upgrade has left more than a pin of the installed version would undo.
// Whatever OLM v1 says by now, that holds if the cluster's CRDs can no longer be updated to the installed bundle's.
func (p *planner) halfApplied(ctx context.Context, c *choices) (bool, error) {
	if p.Operator.Stuck == "" || p.Operator.HalfApplied {
		return p.Operator.HalfApplied, nil
	}
	back, err := p.judge(ctx, p.live(), hop{Edge: graph.Edge{From: p.running.Name, To: p.running.Name}, to: p.running, target: p.Offers.Target, within: c})
	if err != nil {
		return false, err
	}
	gates := back.Gates()
	return back.target.Counting().Verdict(result.Gates{Preflight: gates.Preflight, APIServer: gates.APIServer}) == result.Rejected, nil
}
