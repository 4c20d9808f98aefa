// Package plan works out the upgrades of an operator on a real cluster: what OLM
// would do, where that fails, and what clears the way.
package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/assess/objects"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Request asks for the plan of one operator.
type Request struct {
	Cluster  *cluster.State
	Operator *cluster.Operator
	// Kubectl spells the commands, so that they reach that cluster.
	Kubectl kubectl.Client
	// Offers are what the cluster has today.
	Offers Offers
	// Moves has the catalogs of each release of OpenShift that the cluster is to take, in order.
	Moves []Offers
	// Legs come from Simulate.
	Legs []Leg
	// Former may list the installed bundle, if no offer does. It may be nil.
	Former *catalog.Package
	Fetch  func(catalog.Bundle) survey.Content
	Checks crdgate.Options
	// Trials is for all plans on the cluster.
	Trials *objects.Trials
	// Conditions come from the outlooks of a first round of plans.
	Conditions Conditions
}

// Plan is an operator's share of the report.
type Plan struct {
	Installed result.Installed
	// Package holds the edges of the route.
	Package result.Package
	Outlook Outlook

	// mended holds the targets of the rejected steps that the remedies' commands clear.
	mended map[string]bool
	// holds has the commands with which its remedies keep OLM from going on by itself.
	holds []hold
	// channelSwitch is the command of a remedy that switches the Subscription to another channel, and to manual approval.
	channelSwitch string
	// pinnedAfter has the versions that the remedies of a step leave as the range, by its target. With none, they restore the extension's own.
	pinnedAfter map[string][]string
	// barsMoveTo lists the releases of OpenShift from which the operator keeps the cluster, even after its upgrades.
	barsMoveTo []string
}

type planner struct {
	Request
	Plan
	memory *survey.Memory
	// stages has the offer that OLM would pick today, and after each move of the cluster.
	stages []Offer
	// unresolvedOn lists the stages in which OLM cannot resolve the Subscription.
	unresolvedOn []int
	// running is the installed bundle, as a catalog lists it or would.
	running catalog.Bundle
	listed  bool
	// hops are OLM's own choices.
	hops []hop
}

func newPlanner(request Request) *planner {
	p := &planner{Request: request, memory: survey.NewMemory(nil)}
	p.findRunning()
	p.pinnedAfter = map[string][]string{}
	p.mended, p.stages = map[string]bool{}, lists.Map(append([]Offers{p.Offers}, p.Moves...), p.pick)
	return p
}

// Make works out the plan of one operator. It fails only if ctx ends.
func Make(ctx context.Context, request Request) (Plan, error) {
	o, p := request.Operator, newPlanner(request)
	p.Installed = result.Installed{
		Package: o.Package, Bundle: o.Bundle, Version: p.running.Version, OLM: o.OLM, Namespace: o.Namespace, Name: o.Name, Channels: o.Channels,
		Catalog: p.stages[len(p.Moves)].Source, Route: []result.Step{},
	}
	p.Package = result.Package{Name: o.Package, Installation: o.Key(), OLM: o.OLM, PreflightOff: o.PreflightOff}
	p.chooseRoute()
	if o.Stuck != "" {
		p.Installed.Status, p.Installed.Why = result.Stuck, o.Stuck
		p.problem(rule.Stuck, "%s is stuck: %s", cmp.Or(o.Bundle, o.Package), o.Stuck)
	}
	route, err := p.walk(ctx, p.hops)
	if err != nil {
		return Plan{}, err
	}
	p.tryObjects(ctx, route)
	p.warnOfEdits(route)
	if err := p.judgeNewcomers(ctx, route); err != nil {
		return Plan{}, err
	}
	p.unseenKinds(route)
	// The outlook leaves out what holds only at this moment.
	p.Outlook = p.foresee(route)
	for _, s := range route {
		s.Add(p.Conditions[s.hop()]...)
	}
	if why := o.NotUpgradeable; why != "" && len(route) > 0 {
		route[0].Add(rule.Finding(rule.NotUpgradeable, result.Finding{
			Gates: result.Gates{InstallV0: result.Rejected}, Message: why,
			Detail: []string{"Classic OLM reports: operator is not upgradeable"},
		}))
	}
	p.describe(route)
	err = errors.Join(p.advise(ctx, route), p.guardMoves(ctx, route), p.preview(ctx))
	p.reclaim("")
	p.warnOfLosses(route)
	return p.Plan, cmp.Or(err, ctx.Err())
}

func (p *planner) findRunning() {
	o := p.Operator
	p.running = catalog.Bundle{Name: o.Bundle, Version: o.Version}
	later := slices.Concat(lists.Map(p.Moves, func(offers Offers) []Offer { return offers.From })...)
	for _, offer := range slices.Concat(p.Offers.From, later, []Offer{{Package: p.Former}}) {
		if b, found := bundleIn(offer.Package, o.Bundle); found && !p.listed {
			p.running, p.listed = b, true
		}
	}
	p.running = asInstalled(o, p.running)
}

// asInstalled gives a bundle the properties that the cluster shows for it.
func asInstalled(o *cluster.Operator, b catalog.Bundle) catalog.Bundle {
	if len(o.Properties) > 0 {
		b.Relations, b.Traits, b.MaxOpenShift = catalog.Relations(o.Properties), catalog.Traits(o.Properties), catalog.MaxOpenShift(o.Properties)
	}
	b.Relations = catalog.Relations(slices.Concat(b.Relations, o.Implied()))
	b.Relations = slices.CompactFunc(b.Relations, func(x, y property.Property) bool { return x.Type == y.Type && bytes.Equal(x.Value, y.Value) })
	return b
}

func bundleIn(pkg *catalog.Package, name string) (catalog.Bundle, bool) {
	if pkg != nil {
		if i := slices.IndexFunc(pkg.Bundles, func(b catalog.Bundle) bool { return b.Name == name }); i >= 0 {
			return pkg.Bundles[i], true
		}
	}
	return catalog.Bundle{Name: name}, false
}

func (p *planner) problem(kind, format string, args ...any) {
	p.Package.Problems = append(p.Package.Problems, result.Problem{Kind: kind, Bundle: p.Operator.Bundle, Message: fmt.Sprintf(format, args...)})
}

func (p *planner) describe(route []*step) {
	steps := make([]survey.Step, len(route))
	channel := result.Channel{Name: firstOr(p.Installed.Channels, "all"), Head: p.Installed.Head}
	if p.running.Name != "" {
		p.Package.Bundles = []result.Bundle{{Name: p.running.Name, Version: p.running.Version, Image: p.running.Image, MaxOpenShift: p.running.MaxOpenShift}}
	}
	for i, s := range route {
		steps[i], steps[i].Channels = s.judged(), []string{channel.Name}
		b := result.Bundle{Name: s.to.Name, Version: s.to.Version, Image: s.to.Image, Deprecation: s.to.Deprecation, MaxOpenShift: s.to.MaxOpenShift}
		if s.next == nil {
			b.Error = s.Err.Error()
		}
		p.Package.Bundles, channel.Entries = append(p.Package.Bundles, b), append(channel.Entries, result.Entry{Bundle: s.From, Next: s.To})
	}
	p.Package.Channels = []result.Channel{}
	p.Package.Edges, p.Package.Findings = survey.DescribeSteps(p.Offers.Target, steps)
	for i, e := range p.Package.Edges {
		p.Installed.Route = append(p.Installed.Route, route[i].described(e.Verdict, true))
		told := &p.Installed.Route[i]
		told.Harmless, told.Likely = e.Harmless, e.Likely
		told.Needs = lists.Map(route[i].move.Needs, func(u dependencies.Upgrade) string { return u.Bundle })
		told.OpenShift = p.releaseOf(route[i].stage)
	}
	if len(route) > 0 {
		channel.Entries = append(channel.Entries, result.Entry{Bundle: route[len(route)-1].To})
		p.Package.Channels = append(p.Package.Channels, channel)
		p.Installed.Next, p.Installed.Verdict = route[0].To, p.Package.Edges[0].Verdict
	}
}

func firstOr(list []string, otherwise string) string {
	if len(list) == 0 {
		return otherwise
	}
	return list[0]
}
