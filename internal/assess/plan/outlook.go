package plan

import (
	"cmp"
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
	// open counts the steps before the first that is rejected, and route has their bundles.
	open  int
	route dependencies.Route
	// failsPlan means that the next step is rejected once OLM takes it, and is not just left out.
	failsPlan bool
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
	name, storage string
	versions      []string
	// added means that the cluster lacks it until then.
	added bool
}

func (p *planner) foresee(route []*step) Outlook {
	o := Outlook{operator: p.Operator, steps: lists.Map(route, (*step).foreseen), open: len(route)}
	if i := slices.IndexFunc(route, func(s *step) bool { return s.verdict() == result.Rejected }); i >= 0 {
		o.open = i
		o.failsPlan = i == 0 && p.Operator.OLM == result.V0 && !o.steps[0].relations.Stalls(o.steps[0].Hop)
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
		one := shipped{name: c.Name(), versions: versionsOf(c), added: crd.Named(s.old.CRDs, c.Name()) == nil}
		for _, version := range c.Versions() {
			if version.Storage {
				one.storage = version.Name
			}
		}
		f.crds = append(f.crds, one)
	}
	return f
}

// MayMeet reports whether another operator's upgrades can bear on these, so that its plan is needed.
func (o Outlook) MayMeet(other *cluster.Operator) bool {
	return other != o.operator && slices.ContainsFunc(o.steps, func(s foreseen) bool {
		return o.operator.SharesPlans(other) || slices.ContainsFunc(s.crds, func(c shipped) bool {
			return c.added || other.Package == o.operator.Package || slices.Contains(other.CRDs, c.name)
		})
	})
}
