package plan

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Conditions are what the upgrades of other operators do to the steps of a route.
type Conditions map[result.Hop][]result.Finding

// Add sets one operator's outlook against another's.
func (c Conditions) Add(own, other Outlook) {
	if own.operator.SharesPlans(other.operator) {
		c.addNamespace(own, other)
	}
	for _, s := range own.steps {
		for _, shipped := range s.crds {
			c.addCRD(own, s.Hop, shipped, other)
		}
	}
}

func (c Conditions) add(hop result.Hop, id rule.OfBundle, f result.Finding) {
	f.Gates = result.Gates{InstallV0: result.Conditional, InstallV1: result.Conditional}
	if id == rule.SharedPlan {
		f.Gates.InstallV1 = ""
	}
	c[hop] = append(c[hop], rule.Finding(id, f))
}

// addNamespace is for two operators that classic OLM resolves together.
func (c Conditions) addNamespace(own, other Outlook) {
	name := other.operator.Package
	if other.failsPlan {
		bundle := other.steps[0].To
		c.add(own.steps[0].Hop, rule.SharedPlan, result.Finding{
			New: rule.Fact(bundle), Message: "OLM puts it into one InstallPlan with the upgrade to " + bundle + ", which is rejected",
		})
	}
	if i := slices.IndexFunc(own.steps, func(s foreseen) bool { return slices.Contains(other.unresolvedOn, s.openShift) }); i >= 0 && !own.operator.Unresolved {
		c.add(own.steps[i].Hop, rule.SharedPlan, result.Finding{
			Old: rule.Fact(name), Message: "OLM upgrades nothing in the namespace while it cannot resolve the Subscription to " + name,
		})
	}
	for _, s := range own.steps {
		if bundle := s.relations.BarredBy(s.Hop, other.route); bundle != "" {
			c.add(s.Hop, rule.UpgradeOrder, result.Finding{
				Old: rule.Fact(name), Message: "it stalls with no error if OLM first upgrades " + name + " to " + bundle + ", as their requirements exclude each other",
			})
		} else if other.open < len(other.steps) && s.relations.Outruns(s.Hop, other.route) {
			c.add(s.Hop, rule.UpgradeOrder, result.Finding{
				New: rule.Fact(name), Message: "it waits for an upgrade of " + name + ", whose step to " + other.steps[other.open].To + " is rejected",
			})
		}
	}
}

// addCRD looks for the first of the other's steps that would leave a CRD so that this one fails.
func (c Conditions) addCRD(own Outlook, hop result.Hop, ours shipped, other Outlook) {
	o := own.operator
	// Classic OLM lets operators share a CRD, as long as they serve different namespaces.
	exclusive := o.OLM == result.V1 || o.SharesPlans(other.operator) || other.operator.OLM == result.V0 && o.Overlaps(other.operator)
	for _, s := range other.steps[:other.open] {
		i := slices.IndexFunc(s.crds, func(theirs shipped) bool { return theirs.name == ours.name })
		f, first := result.Finding{CRD: ours.name, Old: rule.Fact(other.operator.Key())}, fmt.Sprintf("if %s in %s first upgrades to %s", other.operator.Package, other.operator.Namespace, s.To)
		switch {
		case i < 0:
			continue
		case ours.added && exclusive:
			f.Message = "the new bundle adds this CRD, which is taken " + first
		case s.crds[i].storage != "" && !slices.Contains(ours.versions, s.crds[i].storage):
			f.Version, f.Message = s.crds[i].storage, "the new bundle lacks this version, which becomes a stored one "+first
		default:
			continue
		}
		c.add(hop, rule.UpgradeOrder, f)
		return
	}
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
