package plan

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Conditions are what the upgrades of other operators do to the steps of a route.
type Conditions map[result.Hop][]result.Finding

// Add sets one operator's outlook against another's.
func (c Conditions) Add(own, other Outlook) {
	if len(own.steps) > 0 && own.operator.SharesPlans(other.operator) {
		c.addNamespace(own, other)
		c.addNewcomers(own, other)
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

// add makes a finding conditional, unless it has its gates.
func (c Conditions) add(hop result.Hop, id rule.OfBundle, f result.Finding) {
	if f.Gates == (result.Gates{}) {
		f.Gates.InstallV0 = result.Conditional
	}
	c[hop] = append(c[hop], rule.Finding(id, f))
}

// addNamespace is for two operators that classic OLM resolves together.
func (c Conditions) addNamespace(own, other Outlook) {
	name := other.operator.Package
	if other.operator.PlanFailed && other.spoilsPlan == "" && !own.operator.PlanFailed {
		c.add(own.steps[0].Hop, rule.SharedPlan, result.Finding{
			Old: rule.Fact(name + " failed"), Message: "OLM makes no InstallPlan in the namespace until the one that failed for " + name + " is taken back",
		})
	}
	if bundle := cmp.Or(other.spoilsPlan, other.mayStopPlan); bundle != "" {
		verdict := "is rejected"
		if other.spoilsPlan == "" {
			verdict = "could not be checked"
		}
		// A step before the cluster's move is done by the time that the next release offers the other's.
		if i := slices.IndexFunc(own.steps, func(s foreseen) bool { return release.Compare(s.openShift, other.steps[0].openShift) >= 0 }); i >= 0 {
			c.add(own.steps[i].Hop, rule.SharedPlan, result.Finding{
				New: rule.Fact(bundle), Message: "OLM puts it into one InstallPlan with the upgrade to " + bundle + ", which " + verdict,
			})
		}
	}
	if i := slices.IndexFunc(own.steps, func(s foreseen) bool { return slices.Contains(other.unresolvedOn, s.openShift) }); i >= 0 && !own.operator.Unresolved {
		c.add(own.steps[i].Hop, rule.SharedPlan, result.Finding{
			Old: rule.Fact(name), Message: "OLM upgrades nothing in the namespace while it cannot resolve the Subscription to " + name,
		})
	}
	for _, s := range own.steps {
		switch bundle, always := s.relations.BarredBy(s.Hop, other.mayReach); {
		case always && other.stop == "":
			c.add(s.Hop, rule.UpgradeOrder, result.Finding{
				Old: rule.Fact(name), Gates: result.Gates{InstallV0: result.Rejected},
				Message: "it stalls with no error, as by then OLM has upgraded " + name + " to " + bundle + ", and their requirements exclude each other",
			})
			return
		case always && other.unchecked:
			c[s.Hop] = append(c[s.Hop], missed(result.Finding{
				Old: rule.Fact(name), Message: "it stalls with no error if OLM upgrades " + name + " to " + bundle + ", and that upgrade could not be checked",
			}))
		case bundle != "":
			c.add(s.Hop, rule.UpgradeOrder, result.Finding{
				Old: rule.Fact(name), Message: "it stalls with no error if OLM first upgrades " + name + " to " + bundle + ", as their requirements exclude each other",
			})
		case other.stop != "" && s.relations.Outruns(s.Hop, other.willReach):
			c.add(s.Hop, rule.UpgradeOrder, result.Finding{New: rule.Fact(name), Message: "it waits for an upgrade of " + name + ", " + other.stop})
		}
	}
}

// addNewcomers finds a package that two operators would each have OLM install, at different versions.
func (c Conditions) addNewcomers(own, other Outlook) {
	for _, s := range own.steps {
		for _, n := range s.newcomers {
			if i := slices.IndexFunc(other.brings, func(rival dependencies.Newcomer) bool { return rival.Package == n.Package && !n.Accepts(rival) }); i >= 0 {
				c.add(s.Hop, rule.UpgradeOrder, result.Finding{
					Old: rule.Fact(other.operator.Package), New: rule.Fact(n.Need),
					Message: "it requires " + n.Need + ", and may stall if OLM first installs " + other.brings[i].Bundle + " for " + other.operator.Package,
				})
			}
		}
	}
}

// addCRD looks for the first of the other's steps that would leave a CRD so that this one fails.
func (c Conditions) addCRD(own Outlook, hop result.Hop, ours shipped, other Outlook) (found bool) {
	o := own.operator
	// Classic OLM lets operators share a CRD, as long as they serve different namespaces.
	exclusive := o.OLM == result.V1 || o.SharesPlans(other.operator) || other.operator.OLM == result.V0 && o.Overlaps(other.operator)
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
