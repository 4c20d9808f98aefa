package plan

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// unseenVersions covers a CRD whose status.storedVersions is not known.
func (p *planner) unseenVersions(in *installation, s *step) {
	for _, c := range s.next.CRDs {
		for _, version := range in.mayBeStored[c.Name()] {
			if was := crd.Named(s.old.CRDs, c.Name()); was != nil && c.Version(version) == nil && !slices.Contains(was.Stored, version) {
				s.Add(rule.Finding(rule.NotSeen, result.Finding{
					CRD: c.Name(), Version: version, Gates: result.Gates{APIServer: result.Conditional},
					Message: "the version is removed, and it was not seen whether the cluster's CRD lists it as stored",
				}))
			}
		}
	}
}

// unseenObjects covers an installed bundle that was not read, whose objects may refuse an update.
func (p *planner) unseenObjects(in *installation, s *step) {
	atRisk := func(o gate.Object) bool { return len(o.Frozen) > 0 && (!o.FromCSV || p.Operator.CSV == nil) }
	i := slices.IndexFunc(s.next.Objects, atRisk)
	if in.unread == nil || i < 0 {
		return
	}
	p.unseen("the other objects of %s: %v", in.Name, in.unread)
	s.Add(rule.Finding(rule.NotSeen, result.Finding{
		New: rule.Fact("objects"), Gates: result.Gates{InstallV0: result.Conditional, InstallV1: result.Conditional},
		Message: fmt.Sprintf("the immutable fields of objects such as %s %s could not be compared with those of %s, as %v", s.next.Objects[i].Kind, s.next.Objects[i].Name, in.Name, in.unread),
	}))
}

// unseenCRDs covers a CRD that the step adds, and that the cluster may have already.
func (p *planner) unseenCRDs(in *installation, s *step) {
	for _, c := range s.next.CRDs {
		if _, err := p.crdOf(in, c.Name()); err != nil && !p.Cluster.ListsCRDs() {
			p.unseen("whether the CRD %s exists: %v", c.Name(), err)
			s.Add(rule.Finding(rule.NotSeen, result.Finding{
				CRD: c.Name(), Gates: result.Gates{APIServer: result.Conditional},
				Message: "the new bundle adds this CRD, and it was not seen whether the cluster has another of that name",
			}))
		}
	}
}

// unseenNeighbours covers the operators that classic OLM resolves together with this one.
func (p *planner) unseenNeighbours(s *step) {
	for _, other := range p.Cluster.Operators {
		if other != p.Operator && p.Operator.SharesPlans(other) && other.Bundle != "" && other.CSV == nil {
			p.unseen("the CSV %s", other.Bundle)
			s.Add(rule.Finding(rule.NotSeen, result.Finding{
				New: rule.Fact(other.Package), Gates: result.Gates{InstallV0: result.Conditional},
				Message: "the CSV " + other.Bundle + " was not seen, and it may require what the upgrade drops",
			}))
		}
	}
}

// unseenCatalogs covers an offer that OLM may pass over.
func (p *planner) unseenCatalogs(s *step) {
	if offer := s.within.offer; offer.Doubt != "" && !offer.Assumed && s.From == p.running.Name {
		s.Add(rule.Finding(rule.NotSeen, result.Finding{
			New: rule.Fact("catalog"), Gates: result.Gates{InstallV0: result.Conditional, InstallV1: result.Conditional},
			Message: "OLM may not take it from " + offer.Source + ", as this was not seen: " + offer.Doubt,
		}))
	}
}
