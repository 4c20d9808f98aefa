package survey

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// addOrigins records where each finding comes from. That takes all the edges into
// a target, so it is done before any filter, and with those of others that are needed.
func (s *Survey) addOrigins(ctx context.Context, pkg *result.Package, others []graph.Edge) error {
	if err := s.markStanding(ctx, pkg); err != nil {
		return err
	}
	targets := sets.New[string]()
	for i := range pkg.Edges {
		targets.Insert(pkg.Edges[i].To)
	}
	siblings, findings, err := s.glance(ctx, slices.DeleteFunc(slices.Clone(others), func(e graph.Edge) bool { return !targets.Has(e.To) }))
	if err != nil {
		return err
	}
	whole := *pkg
	if len(siblings) > 0 {
		whole.Edges, whole.Findings = slices.Concat(pkg.Edges, siblings), slices.Concat(pkg.Findings, findings)
	}
	origins := triage.Trace(&whole, false)
	for i := range pkg.Findings {
		pkg.Findings[i].IntroducedBy = origins.IntroducedBy(pkg.Findings[i].ID)
	}
	return nil
}

// markStanding finds what was already true of each source, by judging it against itself.
func (s *Survey) markStanding(ctx context.Context, pkg *result.Package) error {
	mayStand := sets.New[string]()
	for i := range pkg.Findings {
		// A change between two bundles is never found between a bundle and itself.
		if f := &pkg.Findings[i]; (f.Keyword == "" || f.FromVersion != "") && !rule.Of(rule.OfBundle(f.Rule)).OfChange {
			mayStand.Insert(f.ID)
		}
	}
	var loops []graph.Edge
	trueOf := map[string][]string{}
	for i := range pkg.Edges {
		e := &pkg.Edges[i]
		if _, asked := trueOf[e.From]; !asked && mayStand.HasAny(e.Findings...) {
			loops, trueOf[e.From] = append(loops, graph.Edge{From: e.From, To: e.From}), nil
		}
	}
	judged, _, err := s.glance(ctx, loops)
	for i := range judged {
		trueOf[judged[i].From] = judged[i].Findings
	}
	for i := range pkg.Edges {
		e := &pkg.Edges[i]
		for _, id := range trueOf[e.From] {
			if mayStand.Has(id) && slices.Contains(e.Findings, id) {
				e.Standing = append(e.Standing, id)
			}
		}
	}
	return err
}

// glance judges edges from a fresh install, without proofs.
func (s *Survey) glance(ctx context.Context, edges []graph.Edge) ([]result.Edge, []result.Finding, error) {
	if len(edges) == 0 {
		return nil, nil, nil
	}
	judged, err := s.judge(ctx, edges, s.verdictsOnly())
	if err != nil {
		return nil, nil, err
	}
	s.addExtraFindings(judged, make([][]history.Loss, len(judged)))
	described, findings := s.gather(judged)
	return described, findings, nil
}
