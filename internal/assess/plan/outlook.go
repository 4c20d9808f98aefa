package plan

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Outlook is the part of one operator's plan that can affect the plans of others. It holds no bundle's content.
type Outlook struct {
	operator *cluster.Operator
	steps    []foreseen
	// halt is the index of the first step that OLM begins and that is rejected or unknown, or else negative.
	halt int
	// ships lists, by CRD, the steps that have it, up to the first that is rejected.
	ships map[string][]shipped
	// unresolvedOn lists the stages in which OLM cannot resolve its Subscription.
	unresolvedOn []int
}

// foreseen is a step of an Outlook.
type foreseen struct {
	dependencies.Move
	stage   int
	verdict result.Verdict
	crds    []shipped
}

// compare orders the InstallPlans of two steps in one namespace.
func (f foreseen) compare(other foreseen) int {
	return cmp.Or(cmp.Compare(f.stage, other.stage), cmp.Compare(f.Round, other.Round))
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
	o := Outlook{operator: p.Operator, steps: lists.Map(route, (*step).foreseen), ships: map[string][]shipped{}, unresolvedOn: p.unresolvedOn}
	o.halt = slices.IndexFunc(o.steps, func(s foreseen) bool { return !s.Stalls && s.verdict.WorseThan(result.Conditional) })
	for _, s := range o.steps {
		if s.verdict == result.Rejected || s.Stalls {
			break
		}
		for _, c := range s.crds {
			o.ships[c.name] = append(o.ships[c.name], c)
		}
	}
	if p.Operator.Unresolved {
		o.unresolvedOn = append(o.unresolvedOn, 0)
	}
	return o
}

func (s *step) foreseen() foreseen {
	f := foreseen{Move: s.move, stage: s.stage, verdict: s.verdict()}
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
