package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/plan"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
)

// planAll gives each operator its plan. It leaves out none, as any other's upgrade may bear on one that is asked about.
//
// It finds the routes, judges each by itself, and judges again those that another's verdicts bear on. So only a few operators' bundles are in memory at a time.
func (a *clusterAudit) planAll(ctx context.Context) ([]plan.Plan, error) {
	operators, jobs := a.state.Operators, max(a.sources.Jobs, packagesAtOnce)
	groups, legs := plan.Together(operators), make([][]plan.Leg, len(operators))
	err := parallel.For(ctx, jobs, len(groups), func(i int) {
		for j, own := range plan.Simulate(ctx, groups[i], func(o *cluster.Operator) plan.Request { return a.requestFor(ctx, o) }) {
			legs[slices.Index(operators, groups[i][j])] = own
		}
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	judge := func(i int, conditions plan.Conditions) plan.Plan {
		request := a.requestFor(ctx, operators[i])
		request.Legs, request.Conditions = legs[i], conditions
		made, _ := plan.Make(ctx, request) // it fails only if ctx ends
		return made
	}
	alone := make([]plan.Plan, len(operators))
	if err := cmp.Or(parallel.For(ctx, jobs, len(alone), func(i int) { alone[i] = judge(i, nil) }), ctx.Err()); err != nil {
		return nil, err
	}
	plans := slices.Clone(alone)
	err = parallel.For(ctx, jobs, len(plans), func(i int) {
		conditions := plan.Conditions{}
		for j := range alone {
			if j != i {
				conditions.Add(alone[i].Outlook, alone[j].Outlook)
			}
		}
		if len(conditions) > 0 {
			plans[i] = judge(i, conditions)
		}
	})
	return plans, cmp.Or(err, ctx.Err())
}

func (a *clusterAudit) requestFor(ctx context.Context, o *cluster.Operator) plan.Request {
	fetcher := a.sources.Package(ctx, o.Package)
	request := plan.Request{
		Cluster: a.state, Kubectl: a.kubectl, Operator: o, Checks: a.surveyOptions(o.Package, nil).Checks, Trials: &a.trials,
		Offers: plan.Offers{Target: a.targetOf(o, a.target), From: a.today.offers(ctx, o), Resolver: a.today.resolver(ctx, o), StandIn: a.todayUnseen},
		Fetch:  func(b catalog.Bundle) survey.Content { return survey.Content{Found: fetcher.Bundle(ctx, b)} },
	}
	for i, later := range a.later {
		request.Moves = append(request.Moves, plan.Offers{Target: a.targetOf(o, a.moves[i]), From: later.offers(ctx, o), Resolver: later.resolver(ctx, o)})
	}
	if len(a.later) == 0 && a.published != nil {
		request.Former = a.published.offers(ctx, o)[0].Package
	}
	return request
}
