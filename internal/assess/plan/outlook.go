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
	// open counts the steps that are known to be open, and route has their bundles. stop says what ends them, if anything does.
	open  int
	route dependencies.Route
	stop  string
	// spoilsPlan names the bundle that OLM puts into the namespace's InstallPlan, and on which that fails.
	spoilsPlan string
	// ships lists, by CRD, the open steps that have it.
	ships map[string][]shipped
	// unresolvedOn lists the releases of OpenShift, or "", on which OLM cannot resolve its Subscription.
	unresolvedOn []string
}

// foreseen is a step of an Outlook.
type foreseen struct {
	result.Hop
	openShift string
	relations *dependencies.Among // nil under OLM v1
	crds      []shipped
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
	o := Outlook{operator: p.Operator, steps: lists.Map(route, (*step).foreseen), open: len(route)}
	switch i := slices.IndexFunc(route, func(s *step) bool { return s.verdict().WorseThan(result.Conditional) }); {
	case p.Operator.Stuck != "":
		o.open, o.stop = 0, "which is stuck"
	case i >= 0:
		o.open, o.stop = i, fmt.Sprintf("whose step to %s is %s", route[i].To, route[i].verdict())
	}
	if len(route) > 0 && p.Operator.OLM == result.V0 && route[0].verdict() == result.Rejected && !route[0].within.relations.Stalls(route[0].hop()) {
		o.spoilsPlan = route[0].To
	}
	o.ships = map[string][]shipped{}
	for _, s := range o.steps[:o.open] {
		for _, c := range s.crds {
			o.ships[c.name] = append(o.ships[c.name], c)
		}
	}
	o.route = dependencies.NewRoute(p.Operator.Package, lists.Map(route[:o.open], func(s *step) catalog.Bundle { return s.to }))
	if p.Operator.Unresolved {
		o.unresolvedOn = []string{p.Offers.Target.OpenShift}
	}
	if slices.ContainsFunc(p.Package.Problems, func(gone result.Problem) bool { return gone.Kind == rule.PackageGone || gone.Kind == rule.ChannelGone }) {
		o.unresolvedOn = append(o.unresolvedOn, cmp.Or(p.move, &p.offer).target.OpenShift)
	}
	return o
}

func (s *step) foreseen() foreseen {
	f := foreseen{Hop: s.hop(), openShift: s.target.OpenShift, relations: s.within.relations}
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
