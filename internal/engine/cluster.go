package engine

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/assess/objects"
	"github.com/catalog-audit/catalog-audit/internal/assess/plan"
	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ClusterRequest is the audit of a cluster that is asked for. audit.ClusterOptions documents its fields.
type ClusterRequest struct {
	Request
	Kubeconfig, Context string
	// Dumps are read in place of a cluster, if there are any.
	Dumps       []string
	Save        io.Writer
	ToOpenShift string
}

// Cluster audits the upgrades of the operators that a cluster has installed. It
// only gets and lists. With no source, it takes the cluster's own catalogs.
func Cluster(ctx context.Context, sources []string, options ClusterRequest) (*result.Report, error) {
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
	a.kubectl = kubectl.Client{Kubeconfig: options.Kubeconfig, Context: options.Context}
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
	state   *cluster.State
	kubectl kubectl.Client
	// today is where upgrades come from. later has a shelf for each of the moves.
	today *shelf
	later []*shelf
	// todayUnseen means that the first of those stands in for today.
	todayUnseen bool
	// published is the baseline, if that is a catalog. It supplies bundles, and excuses nothing.
	published *shelf
	trials    objects.Trials
}

func (a *clusterAudit) audit(ctx context.Context) (*result.Report, error) {
	operators, err := a.selectOperators()
	if err != nil {
		return nil, err
	}
	plans, err := a.planAll(ctx)
	if err != nil {
		return nil, err
	}
	installed, packages, decided := []result.Installed{}, []*folded{}, make([]*plan.Plan, len(plans))
	for i, o := range a.state.Operators {
		decided[i] = &plans[i]
		if pkg := a.decide(o, decided[i]); slices.Contains(operators, o) {
			installed, packages = append(installed, plans[i].Installed), append(packages, pkg)
		}
	}
	r := runs{a.run}.report(packages)
	r.Catalog, r.Installed, r.Settings.OLM = result.Catalog{Kind: result.FromCluster}, installed, a.olm
	releases := lists.Map(append([]gate.Target{a.target}, a.moves...), func(t gate.Target) string { return t.OpenShift })
	r.Plan = lists.OrEmpty(fold.PlanFor(plan.Order(decided, releases, a.kubectl), installed))
	r.Cluster = &result.Cluster{
		Kubernetes: a.state.Server.Version, OpenShift: a.state.OpenShift, ToOpenShift: a.destination(),
		Unseen: slices.Concat(lists.Map(a.state.Gaps, cluster.Gap.String), a.releasesBetween()), Partial: a.state.Partial(),
	}
	r.Waivers = a.waivers.Report(a.options.OpenShift, func(pkg string) bool {
		return slices.ContainsFunc(operators, func(o *cluster.Operator) bool { return o.Package == pkg })
	})
	if r.Cluster.Partial && r.Summary.Outcome == result.Pass && a.options.FailOn != result.FailOnNever {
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

// decide applies the policy to an operator's plan.
func (a *clusterAudit) decide(o *cluster.Operator, planned *plan.Plan) *folded {
	p := a.policy(o.Package)
	p.Platform = a.targetOf(o, a.target).Platform
	p.Baseline = a.pastOf(o, planned.Installed, p.Platform)
	decided, incomplete := p.ApplyToInstalled(planned.Package)
	planned.Package = fold.WithoutNulls(decided)
	return &folded{present: true, entries: []*result.Package{&planned.Package}, incomplete: incomplete}
}

// pastOf is the operator's plan in a saved report.
func (a *clusterAudit) pastOf(o *cluster.Operator, is result.Installed, platform result.Platform) policy.Baseline {
	saved, isSaved := a.baseline.(savedReport)
	if !isSaved {
		return nil
	}
	past := policy.Saved{Package: &result.Package{}, Tool: saved.Tool, Platform: platform}
	for i := range saved.Packages {
		if p := &saved.Packages[i]; p.Name == o.Package && p.Installation == o.Key() {
			past.Package = p
		}
	}
	for _, was := range saved.Installed {
		if was.Package == is.Package && was.Namespace == is.Namespace && was.Name == is.Name {
			return past.OfOperator(was, is)
		}
	}
	return past
}
