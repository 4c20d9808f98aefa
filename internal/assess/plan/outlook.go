package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Outlook is as much of a plan as bears on other operators. It holds no bundle's content.
type Outlook struct {
	operator *cluster.Operator
	steps    []foreseen
	// mayReach ends before the first step that is rejected. willReach also ends where that is not known, and stop then says why.
	mayReach, willReach dependencies.Route
	stop                string
	// unchecked means that willReach ends at a step that is unknown.
	unchecked bool
	// spoilsPlan names the bundle that OLM puts into the namespace's InstallPlan, and on which that fails.
	spoilsPlan string
	// mayStopPlan names the bundle of that InstallPlan if it is not known whether it fails.
	mayStopPlan string
	// ships lists, by CRD, the steps of mayReach that have it.
	ships map[string][]shipped
	// brings lists the dependencies that those steps install.
	brings []dependencies.Newcomer
	// unresolvedOn lists the releases of OpenShift, or "", on which OLM cannot resolve its Subscription.
	unresolvedOn []string
}

// foreseen is a step of an Outlook.
type foreseen struct {
	result.Hop
	openShift string
	relations *dependencies.Among // nil under OLM v1
	crds      []shipped
	newcomers []dependencies.Newcomer
}

// shipped is a CRD of a step's bundle.
type shipped struct {
	bundle, name string
	versions     []string
	// storage is empty unless the step makes a version a stored one.
	storage string
	// added means that the cluster lacks it until then.
	added bool
}

func (p *planner) foresee(route []*step) Outlook {
	o := Outlook{operator: p.Operator, steps: lists.Map(route, (*step).foreseen)}
	before := func(stops func(result.Verdict) bool) []*step {
		if i := slices.IndexFunc(route, func(s *step) bool { return stops(s.verdict()) }); i >= 0 {
			return route[:i]
		}
		return route
	}
	possible := before(func(v result.Verdict) bool { return v == result.Rejected })
	open := before(func(v result.Verdict) bool { return v.WorseThan(result.Conditional) })
	switch {
	case p.Operator.Stuck != "":
		open, o.stop = nil, "which is stuck"
	case len(open) < len(route):
		o.stop = fmt.Sprintf("whose step to %s is %s", route[len(open)].To, route[len(open)].verdict())
		o.unchecked = route[len(open)].verdict() == result.Unknown
	}
	o.mayReach, o.willReach = p.routeOf(possible), p.routeOf(open)
	if len(route) > 0 && p.Operator.OLM == result.V0 && route[0].verdict() == result.Rejected && !route[0].within.relations.Stalls(route[0].hop()) {
		o.spoilsPlan = route[0].To
	}
	if len(route) > 0 && p.Operator.OLM == result.V0 && route[0].verdict() == result.Unknown {
		o.mayStopPlan = route[0].To
	}
	o.ships = map[string][]shipped{}
	for _, s := range o.steps[:len(possible)] {
		o.brings = append(o.brings, s.newcomers...)
		for _, c := range s.crds {
			o.ships[c.name] = append(o.ships[c.name], c)
		}
	}
	if p.Operator.Unresolved {
		o.unresolvedOn = []string{p.Offers.Target.OpenShift}
	}
	if slices.ContainsFunc(p.Package.Problems, func(gone result.Problem) bool { return gone.Kind == rule.PackageGone || gone.Kind == rule.ChannelGone }) {
		o.unresolvedOn = append(o.unresolvedOn, cmp.Or(p.move, &p.offer).target.OpenShift)
	}
	return o
}

func (p *planner) routeOf(steps []*step) dependencies.Route {
	return dependencies.NewRoute(p.Operator.Package, lists.Map(steps, func(s *step) catalog.Bundle { return s.to }))
}

func (s *step) foreseen() foreseen {
	f := foreseen{Hop: s.hop(), openShift: s.target.OpenShift, relations: s.within.relations, newcomers: s.newcomers}
	if s.next == nil {
		return f
	}
	for _, c := range s.next.CRDs {
		was := crd.Named(s.old.CRDs, c.Name())
		one := shipped{bundle: s.To, name: c.Name(), versions: versionsOf(c), added: was == nil}
		for _, version := range c.Versions() {
			if version.Storage && (was == nil || !slices.Contains(was.Stored, version.Name)) {
				one.storage = version.Name
			}
		}
		f.crds = append(f.crds, one)
	}
	return f
}
