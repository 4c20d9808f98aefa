package survey

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// weighRivals judges again, with every other copy of its ends, each edge whose
// bundles were found in places that differ. If the copy matters, the edge was
// not checked.
func (s *Survey) weighRivals(ctx context.Context, judged []judgedEdge) error {
	for i := range judged {
		e := &judged[i]
		from, to := s.subject.Contents[e.From], s.subject.Contents[e.To]
		if len(from.Rivals)+len(to.Rivals) == 0 && from.Former == nil || e.Err != nil {
			continue
		}
		copies, err := s.judgeCopies(ctx, e.Edge)
		if err != nil {
			return err
		}
		matters := s.leavesDifferently(e.From)
		for _, rival := range copies[1:] {
			e.doubt(copies[0].Gates.Combine(rival.Gates, agreed))
			matters = matters || !slices.Equal(s.causes(copies[0]), s.causes(rival))
		}
		if matters || s.options.Target.CountingOn(&result.Edge{Gates: e.Gates, Hypothetical: e.hypothetical}).Verdict(e.Gates) == result.Unknown {
			conflicts := slices.DeleteFunc([]string{to.Conflict, from.Conflict}, func(text string) bool { return text == "" })
			doubt := unchecked(errors.New("the result depends on which copy is right: " + strings.Join(conflicts, ". ")))
			e.Gates, e.Err = e.Gates.Merge(doubt.Gates), doubt.Err
		}
	}
	return nil
}

// judgeCopies takes an edge from a fresh install, with each pair of copies of its ends.
func (s *Survey) judgeCopies(ctx context.Context, e graph.Edge) ([]judgedEdge, error) {
	var upgrades []crdgate.Upgrade
	var installs []install.Result
	var copies []judgedEdge
	for _, old := range s.installedCopiesOf(e.From) {
		for _, next := range s.copiesOf(e.To) {
			upgrades, installs = append(upgrades, upgradeOf(old, next)), append(installs, s.installs.Check(*old.installed, next.bundle))
			copies = append(copies, judgedEdge{hypothetical: s.installs.Obstacle(old.bundle) != ""})
		}
	}
	results, err := crdgate.Check(ctx, upgrades, s.options.Target, s.verdictsOnly())
	for i, r := range results {
		r.Gates, r.Findings = r.Gates.Merge(installs[i].Gates), slices.Clip(r.Findings)
		for _, f := range installs[i].Findings {
			r.Findings = append(r.Findings, &f)
		}
		copies[i].Result = r
	}
	return copies, err
}

// doubt withdraws the edge's verdict at each gate at which gates is unknown.
func (e *judgedEdge) doubt(gates result.Gates) {
	withdrawn := func(v, at result.Verdict) result.Verdict {
		if v != "" && at == result.Unknown {
			return result.Unknown
		}
		return v
	}
	e.Gates, e.Overrides = e.Gates.Combine(gates, withdrawn), slices.Clone(e.Overrides)
	for i, o := range e.Overrides {
		e.Overrides[i].Gates = o.Gates.Combine(gates, withdrawn)
	}
}

// copiesOf puts the copy that was used first.
func (s *Survey) copiesOf(name string) []side {
	sides := []side{s.sides[name]}
	for _, rival := range s.subject.Contents[name].Rivals {
		sides = append(sides, sideOf(s.listed[name], rival))
	}
	return sides
}

// installedCopiesOf adds the copy that is no longer offered, but that clusters may run.
func (s *Survey) installedCopiesOf(name string) []side {
	if former := s.subject.Contents[name].Former; former != nil {
		return append(s.copiesOf(name), sideOf(s.listed[name], former))
	}
	return s.copiesOf(name)
}

// leavesDifferently reports copies that would leave clusters with different histories.
func (s *Survey) leavesDifferently(name string) bool {
	leaves := func(c side) any {
		lasting := slices.DeleteFunc(slices.Clone(c.installed.Objects), func(o gate.Object) bool { return !lasts(o) })
		for i := range lasting {
			lasting[i].Manifest = "" // history goes by frozen fields alone
		}
		return []any{s.historyCRDs(c.crds), lasting}
	}
	copies := s.installedCopiesOf(name)
	return slices.ContainsFunc(copies[1:], func(rival side) bool { return !equality.Semantic.DeepEqual(leaves(copies[0]), leaves(rival)) })
}

func agreed(a, b result.Verdict) result.Verdict {
	if a != b {
		return result.Unknown
	}
	return a
}

// causes lists the IDs of the findings that could fail a run.
func (s *Survey) causes(e judgedEdge) []string {
	edges, findings := s.gather([]judgedEdge{e})
	var ids []string
	for _, f := range s.options.Target.Interpreter(findings).Meaning(&edges[0]).Failing(result.FailOnHazard) {
		ids = append(ids, f.ID)
	}
	return ids
}
