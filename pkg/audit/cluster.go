package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/objects"
	"github.com/catalog-audit/catalog-audit/internal/assess/plan"
	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/internal/version"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ClusterOptions adjust the audit of a cluster. The zero value reads the cluster
// that kubectl would, and pulls the catalogs that it names.
type ClusterOptions struct {
	// Options are as for Check, but the platform is the cluster's own unless they name one,
	// and each operator is judged for the OLM that installed it. Offline is about registries
	// alone. Channels, Edges, Candidates, Since and PreflightOff are not used.
	Options

	// Kubeconfig and Context are as for kubectl.
	Kubeconfig, Context string
	// From names a dump to read in place of a cluster: a file, a folder, or "-".
	From string
	// Save, if set, is given a dump of what was read, for use as From.
	Save io.Writer
	// ToOpenShift is a release to which the cluster is to move. The sources are then
	// that release's catalogs, and a Baseline catalog is today's.
	ToOpenShift string
}

// Cluster audits the upgrades of the operators that a cluster has installed. It
// only gets and lists. With no source, it takes the cluster's own catalogs.
func Cluster(ctx context.Context, sources []string, options ClusterOptions) (*report.Report, error) {
	read, err := openCluster(ctx, options)
	if err != nil {
		return nil, err
	}
	defer read.Close()
	var saver *cluster.Saver
	if options.Save != nil {
		saver = cluster.Save(read, options.Save)
		read = saver
	}
	state, err := cluster.Read(ctx, read)
	if err != nil {
		return nil, err
	}
	a, err := startOnCluster(ctx, state, options)
	if err != nil {
		return nil, err
	}
	defer a.sources.Close()
	if err := a.openCatalogs(ctx, sources); err != nil {
		return nil, err
	}
	audited, err := a.audit(ctx)
	if err == nil && saver != nil {
		err = saver.Finish(ctx, state)
	}
	return audited, err
}

// clusterAudit is a run on a cluster.
type clusterAudit struct {
	*run
	platforms
	state *cluster.State
	// today is where upgrades come from. next is for the release that the cluster moves to, if any.
	today, next *shelf
	// todayUnseen means that next stands in for today.
	todayUnseen bool
	// published is the baseline, if that is a catalog.
	published *shelf
	trials    objects.Trials
	plans     memo.Table[*cluster.Operator, plan.Plan]
}

func (a *clusterAudit) audit(ctx context.Context) (*result.Report, error) {
	operators, err := a.selectOperators()
	if err != nil {
		return nil, err
	}
	installed, packages := make([]result.Installed, len(operators)), make([]*folded, len(operators))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err = parallel.For(ctx, max(a.sources.Jobs, packagesAtOnce), len(operators), func(i int) {
		var err error
		installed[i], packages[i], err = a.auditOperator(ctx, operators[i])
		if err != nil {
			stop(err)
		}
	})
	if err != nil {
		return nil, err
	}
	r := runs{a.run}.report(packages)
	r.Catalog, r.Installed, r.Settings.OLM = result.Catalog{Kind: result.FromCluster}, installed, a.olm
	r.Cluster = &result.Cluster{
		Kubernetes: a.state.Server.Version, OpenShift: a.state.OpenShift, ToOpenShift: a.moved.OpenShift, Unseen: slices.Concat(a.state.Unseen, a.releasesBetween()), Partial: a.state.Partial,
	}
	r.Waivers = a.waivers.Report(a.options.OpenShift, func(pkg string) bool {
		return slices.ContainsFunc(operators, func(o *cluster.Operator) bool { return o.Package == pkg })
	})
	if a.state.Partial && r.Summary.Outcome == result.Pass && a.options.FailOn != result.FailOnNever {
		r.Summary.Outcome = result.Incomplete
	}
	return r, nil
}

func (a *clusterAudit) selectOperators() ([]*cluster.Operator, error) {
	names := lists.Map(a.state.Operators, func(o *cluster.Operator) string { return o.Package })
	for _, wanted := range a.options.Packages {
		if !slices.Contains(names, wanted) {
			return nil, fmt.Errorf("the package %q is not installed%s", wanted, suggest.Hint(wanted, sortedSet(names)))
		}
	}
	return lists.Filter(a.state.Operators, func(o *cluster.Operator) bool {
		return len(a.options.Packages) == 0 || slices.Contains(a.options.Packages, o.Package)
	}), nil
}

func (a *clusterAudit) requestFor(ctx context.Context, o *cluster.Operator) plan.Request {
	fetcher, resolving := a.sources.Package(ctx, o.Package), cmp.Or(a.next, a.today)
	request := plan.Request{
		Cluster: a.state, Operator: o, Checks: a.surveyOptions(o.Package, nil).Checks, Trials: &a.trials,
		Offers:    plan.Offers{Target: a.targetOf(o, a.target), From: a.today.offers(ctx, o), StandIn: a.todayUnseen},
		Relations: resolving.relations(ctx, o), Provider: resolving.provider(ctx, o),
		Fetch: func(b catalog.Bundle) survey.Content { return survey.Content{Found: fetcher.Bundle(ctx, b)} },
	}
	if a.next != nil {
		request.Move = &plan.Offers{Target: a.targetOf(o, a.moved), From: a.next.offers(ctx, o)}
	} else if a.baseline.isCatalog() {
		request.Former = a.published.offers(ctx, o)[0].Package
	}
	return request
}

// alone is an operator's plan if no other upgrade were due. It is void once ctx has ended.
func (a *clusterAudit) alone(ctx context.Context, o *cluster.Operator) plan.Plan {
	return a.plans.Get(o, func() plan.Plan {
		planned, _ := plan.Make(ctx, a.requestFor(ctx, o))
		return planned
	})
}

func (a *clusterAudit) auditOperator(ctx context.Context, o *cluster.Operator) (result.Installed, *folded, error) {
	planned, request := a.alone(ctx, o), a.requestFor(ctx, o)
	request.Conditions = plan.Conditions{}
	for _, other := range lists.Filter(a.state.Operators, planned.Outlook.MayMeet) {
		request.Conditions.Add(planned.Outlook, a.alone(ctx, other).Outlook)
	}
	past, err := a.pastOf(ctx, request)
	if err == nil && len(request.Conditions) > 0 {
		planned, err = plan.Make(ctx, request)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return result.Installed{}, nil, err
	}
	p := a.policy(o.Package)
	p.Platform, p.Baseline = request.Offers.Target.Platform, past
	decided, incomplete := p.ApplyToInstalled(planned.Package)
	return planned.Installed, &folded{present: true, entries: []*result.Package{new(withoutNulls(decided))}, incomplete: incomplete}, nil
}

// pastOf is the operator's plan in a saved report, or under a baseline catalog.
func (a *clusterAudit) pastOf(ctx context.Context, request plan.Request) (*policy.Baseline, error) {
	if a.baseline == nil || a.baseline.isCatalog() && a.next != nil {
		return nil, nil
	}
	if a.baseline.isCatalog() {
		request.Offers.From, request.Relations = a.published.offers(ctx, request.Operator), a.published.relations(ctx, request.Operator)
		request.Provider = a.published.provider(ctx, request.Operator)
		planned, err := plan.Make(ctx, request)
		return &policy.Baseline{Package: &planned.Package, Checks: version.Tool().Checks}, err
	}
	saved := a.baseline.saved
	past := &policy.Baseline{Package: &result.Package{}, Checks: saved.Tool.Checks}
	for i := range saved.Packages {
		if p := &saved.Packages[i]; p.Name == request.Operator.Package && p.Installation == request.Operator.Key() {
			past.Package = p
		}
	}
	return past, nil
}
