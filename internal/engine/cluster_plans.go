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

// round is every operator's plan under one set of catalogs, as if no other upgrade were due.
type round struct {
	operators []*cluster.Operator
	request   func(*cluster.Operator) plan.Request
	alone     []plan.Plan
}

// planAll leaves out no operator, as any other's upgrade may bear on one that is asked about.
func (a *clusterAudit) planAll(ctx context.Context, from *shelf) (*round, error) {
	r := &round{operators: a.state.Operators, alone: make([]plan.Plan, len(a.state.Operators))}
	r.request = func(o *cluster.Operator) plan.Request { return a.requestFor(ctx, o, from) }
	err := parallel.For(ctx, max(a.sources.Jobs, packagesAtOnce), len(r.alone), func(i int) {
		r.alone[i], _ = plan.Make(ctx, r.request(r.operators[i])) // it fails only if ctx ends
	})
	return r, cmp.Or(err, ctx.Err())
}

// together is an operator's plan, given the others'.
func (r *round) together(ctx context.Context, o *cluster.Operator) (plan.Plan, error) {
	own, conditions := r.alone[slices.Index(r.operators, o)], plan.Conditions{}
	for i, other := range r.operators {
		if other != o {
			conditions.Add(own.Outlook, r.alone[i].Outlook)
		}
	}
	if len(conditions) == 0 {
		return own, nil
	}
	request := r.request(o)
	request.Conditions = conditions
	return plan.Make(ctx, request)
}

func (a *clusterAudit) requestFor(ctx context.Context, o *cluster.Operator, from *shelf) plan.Request {
	fetcher := a.sources.Package(ctx, o.Package)
	request := plan.Request{
		Cluster: a.state, Kubectl: a.kubectl, Operator: o, Checks: a.surveyOptions(o.Package, nil).Checks, Trials: &a.trials,
		Offers: plan.Offers{Target: a.targetOf(o, a.target), From: from.offers(ctx, o), Resolver: from.resolver(ctx, o), StandIn: a.todayUnseen},
		Fetch:  func(b catalog.Bundle) survey.Content { return survey.Content{Found: fetcher.Bundle(ctx, b)} },
	}
	if a.next != nil {
		request.Move = &plan.Offers{Target: a.targetOf(o, a.moved), From: a.next.offers(ctx, o), Resolver: a.next.resolver(ctx, o)}
	} else if a.published != nil {
		request.Former = a.published.offers(ctx, o)[0].Package
	}
	return request
}
