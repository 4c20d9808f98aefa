package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// missed makes the record that something which can decide a step was not seen. It makes
// the step unknown, unless that is rejected anyway, and the run incomplete.
func missed(f result.Finding) result.Finding {
	f.Gates = result.Gates{InstallV0: result.Unknown, InstallV1: result.Unknown}
	return rule.Finding(rule.NotSeen, f)
}

// miss adds such a record to the step, once.
func (s *step) miss(f result.Finding) {
	f = missed(f)
	if id := rule.HashOf(&f).ID(); !slices.ContainsFunc(s.Findings, func(told result.Finding) bool { return told.ID == id }) {
		s.Add(f)
	}
}

func isMiss(f result.Finding) bool { return f.Rule == string(rule.NotSeen) }

// judged is the step as a report shows it. It says that something was not seen even if the step is rejected anyway.
func (s *step) judged() survey.Step {
	judged := s.Step
	if s.Err == nil && slices.ContainsFunc(s.Findings, isMiss) {
		judged.Err = errors.New(rule.DependsOnUnseen)
	}
	return judged
}

// unseen tells the user what could not be read, whether or not it can decide a step.
func (p *planner) unseen(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.Installed.Unseen, text) {
		p.Installed.Unseen = append(p.Installed.Unseen, text)
	}
}

// unseenKinds covers the lists of OLM's own objects that are not whole.
func (p *planner) unseenKinds(route []*step) {
	least := cluster.NextStep
	for _, s := range route {
		for _, gap := range p.Cluster.GapsFor(p.Operator, least) {
			s.miss(result.Finding{New: rule.Fact(gap.Kind.String()), Message: fmt.Sprintf("the cluster's %s were not seen, as %v", gap.Kind, gap.Err)})
		}
		least = cluster.EveryStep
	}
	// With no step, an operator may still be stuck, or have one that was not seen.
	if gaps := p.Cluster.GapsFor(p.Operator, cluster.Status); len(gaps) > 0 && p.isAtRest() {
		p.notChecked(fmt.Sprintf("the cluster's %s were not seen, as %v", gaps[0].Kind, gaps[0].Err))
	}
	if p.stages[0].Doubt != "" && !p.stages[0].Assumed && p.Operator.OLM == result.V1 && p.isAtRest() {
		p.notChecked("this was not seen: " + p.stages[0].Doubt)
	}
}

func (p *planner) isAtRest() bool {
	return p.Installed.Status == result.UpToDate || p.Installed.Status == result.Held
}

// unseenOnStep covers what was not seen of the step's own installation, catalogs and neighbours.
func (p *planner) unseenOnStep(in *installation, s *step) {
	p.unseenCatalogs(s)
	p.unseenVersions(in, s)
	p.unseenBundle(in, s)
	p.unseenCRDs(in, s)
	p.unseenNeighbours(s)
	if p.Operator.Watched == nil && s.hangsOn(rule.InstallModeDropped) {
		p.unseen("its OperatorGroup, and so the install mode in use")
		s.miss(result.Finding{New: rule.Fact("install mode"), Message: "its OperatorGroup was not seen, and may need an install mode that is dropped"})
	}
}

// hangsOn reports whether a finding of the rule leaves the step conditional.
func (s *step) hangsOn(id rule.OfBundle) bool {
	return slices.ContainsFunc(s.Findings, func(f result.Finding) bool {
		return f.Rule == string(id) && s.target.Counting().Verdict(f.Gates) == result.Conditional
	})
}

// unseenVersions covers a CRD whose status.storedVersions is not known.
func (p *planner) unseenVersions(in *installation, s *step) {
	for _, c := range s.next.CRDs {
		for _, version := range in.mayBeStored[c.Name()] {
			if was := crd.Named(s.old.CRDs, c.Name()); was != nil && c.Version(version) == nil && !slices.Contains(was.Stored, version) {
				s.miss(result.Finding{CRD: c.Name(), Version: version, Message: "the version is removed, and it was not seen whether the cluster's CRD lists it as stored"})
			}
		}
	}
}

// unseenBundle covers an installed bundle that was not read, whose objects may refuse an update.
func (p *planner) unseenBundle(in *installation, s *step) {
	// A field that is left unset, as most Services leave their address, keeps whatever value it has.
	isSet := func(f gate.Field) bool { return f.Value != "" }
	atRisk := func(o gate.Object) bool {
		return slices.ContainsFunc(o.Frozen, isSet) && (!o.FromCSV || p.Operator.CSV == nil)
	}
	i := slices.IndexFunc(s.next.Objects, atRisk)
	if in.unread == nil || i < 0 {
		return
	}
	p.unseen("the other objects of %s: %v; pass it with --bundles, or its catalog as --baseline", in.Name, in.unread)
	s.miss(result.Finding{
		New:     rule.Fact("objects"),
		Message: fmt.Sprintf("the immutable fields of objects such as %s %s could not be compared with those of %s, as %v", s.next.Objects[i].Kind, s.next.Objects[i].Name, in.Name, in.unread),
	})
}

// unseenCRDs covers a CRD that could not be read from the cluster, and one that the step adds and the cluster may have already.
func (p *planner) unseenCRDs(in *installation, s *step) {
	for _, name := range slices.Sorted(maps.Keys(in.unreadCRDs)) {
		s.miss(result.Finding{CRD: name, New: rule.Fact("CRD"), Message: "the cluster's CRD may differ from the catalog's, and could not be read: " + in.unreadCRDs[name].Error()})
	}
	for _, c := range s.next.CRDs {
		if _, held := in.held[c.Name()]; held {
			continue
		}
		if err := p.Cluster.MayHaveCRD(c.Name()); err != nil {
			p.unseen("whether the CRD %s exists: %v", c.Name(), err)
			s.miss(result.Finding{CRD: c.Name(), Message: "the new bundle adds this CRD, and it was not seen whether the cluster has another of that name"})
		}
	}
}

// unseenNeighbours covers the operators that classic OLM resolves together with this one.
func (p *planner) unseenNeighbours(s *step) {
	for _, other := range p.Cluster.Operators {
		if other != p.Operator && p.Operator.SharesPlans(other) && other.Bundle != "" && other.CSV == nil {
			p.unseen("the CSV %s", other.Bundle)
			s.miss(result.Finding{New: rule.Fact(other.Package), Message: "the CSV " + other.Bundle + " was not seen, and it may require what the upgrade drops"})
		}
	}
}

// unseenCatalogs covers an offer that OLM may pass over.
func (p *planner) unseenCatalogs(s *step) {
	if offer := s.within.offer; offer.Doubt != "" && !offer.Assumed && s.From == p.running.Name {
		s.miss(result.Finding{New: rule.Fact("catalog"), Message: "OLM may not take it from " + offer.Source + ", as this was not seen: " + offer.Doubt})
	}
}

// unseenProviders covers a dependency that OLM would look for in catalogs that were not read.
func (s *step) unseenProviders() {
	held := (s.move.Stalls || s.move.Fallback) && s.hangsOn(rule.UpgradeOrder)
	if (held || s.hangsOn(rule.DependencyUnmet) || s.hangsOn(rule.DependencyInstalled)) && !s.within.offer.resolver.Visible().ReadInFull() {
		s.miss(result.Finding{
			New:     rule.Fact("providers"),
			Message: "not every catalog in which OLM looks for a dependency was read in full; pass each CatalogSource's catalog as a SOURCE that is named after it, and mend any that `check` cannot read",
		})
	}
}
