package survey

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Try gives the verdicts of edges that the catalog does not have, given the result of All.
func (s *Survey) Try(ctx context.Context, surveyed *result.Package, trials []graph.Edge) ([]result.Verdict, error) {
	judged, err := s.judge(ctx, trials, s.verdictsOnly())
	if err != nil {
		return nil, err
	}
	if err := s.findLeftovers(ctx, judged); err != nil {
		return nil, err
	}
	edges := make([]history.Edge, len(trials))
	for i, trial := range trials {
		edges[i] = history.Edge{From: trial.From, To: trial.To, Refused: true} // no cluster has taken it
	}
	s.addExtraFindings(judged, s.carry(append(edges, takenEdges(surveyed)...)))
	described, _ := s.gather(judged)
	verdicts := make([]result.Verdict, len(trials))
	for i := range described {
		verdicts[i] = described[i].Verdict
	}
	return verdicts, nil
}

// Edited is the survey, without proofs, of the package with one channel entry changed.
func (s *Survey) Edited(channel, entry string, change func(*catalog.Entry)) *Survey {
	edited := s.subject.Clone()
	c := &edited.Channels[slices.IndexFunc(edited.Channels, func(c catalog.Channel) bool { return c.Name == channel })]
	change(&c.Entries[slices.IndexFunc(c.Entries, func(e catalog.Entry) bool { return e.Name == entry })])
	subject := s.subject
	subject.Package = edited
	return New(subject, Options{Target: s.options.Target, Checks: s.verdictsOnly(), Memory: s.options.Memory})
}

// FatalDefects counts the defects of the graph that stop classic OLM.
func (s *Survey) FatalDefects() int {
	return len(slices.DeleteFunc(slices.Clone(s.graph.Problems()), func(p graph.Problem) bool { return !rule.IsFatal(p.Kind) }))
}
