package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Conditions are what the upgrades of other operators do to the steps of a route.
type Conditions map[result.Hop][]result.Finding

// Add records what the planned upgrades of another operator do to those of one's own.
func (c Conditions) Add(own, other Outlook) {
	if len(own.steps) > 0 && own.operator.SharesPlans(other.operator) {
		c.addNamespace(own, other)
	}
	told := sets.New[string]()
	for _, s := range own.steps {
		for _, ours := range s.crds {
			if !told.Has(ours.name) && c.addCRD(own, s.Hop, ours, other) {
				told.Insert(ours.name)
			}
		}
	}
}

// add records a finding on a step. A finding that names no gates becomes conditional at classic OLM's install.
func (c Conditions) add(hop result.Hop, id rule.OfBundle, f result.Finding) {
	if f.Gates == (result.Gates{}) {
		f.Gates.InstallV0 = result.Conditional
	}
	c[hop] = append(c[hop], rule.Finding(id, f))
}

// addNamespace is for two operators that share InstallPlans. Each route was planned as if all earlier
// InstallPlans go through, so this adds a finding where the other operator keeps one from doing so.
func (c Conditions) addNamespace(own, other Outlook) {
	name := other.operator.Package
	from := func(reached func(foreseen) bool, f result.Finding) {
		if i := slices.IndexFunc(own.steps, reached); i >= 0 && !own.steps[i].Stalls {
			c.add(own.steps[i].Hop, rule.SharedPlan, f)
		}
	}
	if other.operator.PlanFailed && !own.operator.PlanFailed && (other.halt != 0 || other.steps[0].verdict != result.Rejected) {
		from(func(foreseen) bool { return true }, result.Finding{
			Old: rule.Fact(name + " failed"), Message: "OLM makes no InstallPlan in the namespace until the one that failed for " + name + " goes through",
		})
	}
	if !own.operator.Unresolved {
		from(func(s foreseen) bool { return slices.Contains(other.unresolvedOn, s.stage) }, result.Finding{
			Old: rule.Fact(name), Message: "OLM upgrades nothing in the namespace while it cannot resolve the Subscription to " + name,
		})
	}
	stop, open := "which is stuck", 0
	if other.halt >= 0 {
		halt, verdict := other.steps[other.halt], "is rejected"
		if halt.verdict == result.Unknown {
			verdict = "could not be checked"
		}
		place := "OLM puts it into an InstallPlan after that of"
		if slices.ContainsFunc(own.steps, func(s foreseen) bool { return s.compare(halt) == 0 }) {
			place = "OLM puts it into one InstallPlan with"
		}
		from(func(s foreseen) bool { return s.compare(halt) >= 0 }, result.Finding{New: rule.Fact(halt.To), Message: place + " the upgrade to " + halt.To + ", which " + verdict})
		if other.operator.Stuck == "" {
			stop, open = fmt.Sprintf("whose step to %s is %s", halt.To, halt.verdict), other.halt
		}
	} else if other.operator.Stuck == "" {
		return
	}
	for _, s := range own.steps {
		if slices.ContainsFunc(other.steps[open:], func(theirs foreseen) bool {
			return slices.Contains(s.Needs, dependencies.Upgrade{Package: name, Bundle: theirs.To})
		}) {
			c.add(s.Hop, rule.UpgradeOrder, result.Finding{New: rule.Fact(name), Message: "it waits for an upgrade of " + name + ", " + stop})
			return
		}
	}
}

// addCRD finds the first of the other operator's upgrades that would leave a shared CRD in a state in which this step fails.
func (c Conditions) addCRD(own Outlook, hop result.Hop, ours shipped, other Outlook) (found bool) {
	o := own.operator
	// Classic OLM lets operators share a CRD, as long as they serve different namespaces.
	// Within one namespace, the simulation has found such a clash already.
	exclusive := o.OLM == result.V1 || !o.SharesPlans(other.operator) && other.operator.OLM == result.V0 && o.Overlaps(other.operator)
	for _, theirs := range other.ships[ours.name] {
		f, first := result.Finding{CRD: ours.name, Old: rule.Fact(other.operator.Key())}, "if "+other.operator.Package+" in "+other.operator.Namespace+" first upgrades to "+theirs.bundle
		switch {
		case ours.added && exclusive:
			f.Message = "the new bundle adds this CRD, which is taken " + first
		case theirs.storage != "" && !slices.Contains(ours.versions, theirs.storage):
			f.Version, f.Message = theirs.storage, "the new bundle lacks this version, which becomes a stored one "+first+"; so take this step before that one"
		default:
			continue
		}
		f.Gates = result.Gates{InstallV0: result.Conditional, InstallV1: result.Conditional}
		c.add(hop, rule.UpgradeOrder, f)
		return true
	}
	return false
}

// versionsInUse finds the operators of other namespaces whose CSVs name a version that a step stops serving.
func (p *planner) versionsInUse(s *step) {
	for _, other := range p.Cluster.Operators {
		if other == p.Operator || other.CSV == nil || p.Operator.SharesPlans(other) {
			continue
		}
		for _, named := range other.CSV.GetAllCRDDescriptions() {
			was, is := crd.Named(s.old.CRDs, named.Name), crd.Named(s.next.CRDs, named.Name)
			if was != nil && is != nil && serves(was.CRD, named.Version) && !serves(is, named.Version) {
				s.Add(rule.Finding(rule.VersionInUse, result.Finding{
					CRD: named.Name, Version: named.Version, Old: rule.Fact(other.Key()),
					Message: fmt.Sprintf("the version is no longer served, and %s in %s needs it", other.Bundle, other.Namespace),
				}))
			}
		}
	}
}

func serves(c *crd.CRD, name string) bool {
	version := c.Version(name)
	return version != nil && version.Served
}
