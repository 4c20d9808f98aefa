package survey

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

type judgedEdge struct {
	graph.Edge
	gates    crdcheck.Gates
	findings []*crdcheck.Finding
	err      error
}

// judge takes each edge from a fresh install of its source.
func (s *Survey) judge(ctx context.Context, edges []graph.Edge, options crdcheck.Options) ([]judgedEdge, error) {
	judged := make([]judgedEdge, len(edges))
	var upgrades []crdcheck.Upgrade
	var readable []*judgedEdge
	for i, e := range edges {
		judged[i] = judgedEdge{Edge: e, err: s.unreadable(e.To, e.From)}
		if judged[i].err != nil {
			judged[i].gates = crdcheck.Gates{Preflight: crdcheck.Unknown, APIServer: crdcheck.Unknown, OLMv0: crdcheck.Unknown}
			continue
		}
		from, to := s.subject.Contents[e.From], s.subject.Contents[e.To]
		upgrades = append(upgrades, crdcheck.Upgrade{Old: from.CRDs, New: to.CRDs, Examples: from.Examples})
		readable = append(readable, &judged[i])
	}
	results, err := crdcheck.Check(ctx, upgrades, options)
	for i, result := range results {
		readable[i].gates, readable[i].findings, readable[i].err = result.Gates, result.Findings, result.Err
	}
	return judged, err
}

func (s *Survey) unreadable(names ...string) error {
	for _, name := range names {
		content, listed := s.subject.Contents[name]
		if !listed {
			return fmt.Errorf("%s is in a channel, but the catalog has no olm.bundle for it", name)
		}
		if content.Err != nil {
			return fmt.Errorf("%s: %w", name, content.Err)
		}
	}
	return nil
}

// losses finds the stored versions that each judged edge drops. The other edges
// matter only as ways to arrive, so they are judged only if a loss may hang on them.
func (s *Survey) losses(ctx context.Context, judged []judgedEdge, others []graph.Edge) ([][]history.Loss, error) {
	edges := historyEdges(judged)
	for _, e := range others {
		edges = append(edges, history.Edge{From: e.From, To: e.To})
	}
	losses := s.carry(edges)[:len(judged)]
	if len(others) == 0 || !slices.ContainsFunc(losses, func(l []history.Loss) bool { return len(l) > 0 }) {
		return losses, nil
	}
	rest, err := s.judge(ctx, others, s.verdictsOnly())
	if err != nil {
		return nil, err
	}
	return s.carry(slices.Concat(historyEdges(judged), historyEdges(rest)))[:len(judged)], nil
}

func (s *Survey) verdictsOnly() crdcheck.Options {
	options := s.options.Options
	options.SkipProofs, options.Enable = true, nil
	return options
}

func historyEdges(judged []judgedEdge) []history.Edge {
	edges := make([]history.Edge, len(judged))
	for i, e := range judged {
		edges[i] = history.Edge{From: e.From, To: e.To, Refused: e.gates.APIServer == crdcheck.Rejected}
	}
	return edges
}

func takenEdges(p *report.Package) []history.Edge {
	var edges []history.Edge
	for _, e := range p.Edges {
		edges = append(edges, history.Edge{From: e.From, To: e.To, Refused: e.Gates.APIServer == crdcheck.Rejected})
	}
	return edges
}

func (s *Survey) carry(edges []history.Edge) [][]history.Loss {
	if s.subject.Past != nil {
		edges = slices.Concat(edges, takenEdges(s.subject.Past))
	}
	var bundles []history.Bundle
	for _, b := range s.graph.Bundles() {
		content := s.subject.Contents[b.Name]
		node := history.Bundle{Name: b.Name, Unread: content.Err != nil}
		if !node.Unread {
			for _, c := range content.CRDs {
				node.CRDs = append(node.CRDs, historyCRD((*crd.CRD)(c)))
			}
		}
		bundles = append(bundles, node)
	}
	return history.Losses(bundles, edges)
}

func historyCRD(c *crd.CRD) history.CRD {
	described := history.CRD{Name: c.Name(), Storage: c.Storage(), Keep: c.Kept()}
	for _, version := range c.Versions() {
		described.Versions = append(described.Versions, version.Name)
	}
	return described
}

func (s *Survey) reportEdge(e judgedEdge) report.Edge {
	edge := report.Edge{
		From: e.From, To: e.To, Channels: e.Channels, Gates: e.gates, Verdict: s.options.Verdict(e.gates),
		Findings: make([]string, 0, len(e.findings)),
	}
	for _, via := range e.Via {
		edge.Via = append(edge.Via, string(via))
	}
	if e.err != nil {
		edge.Error = e.err.Error()
	}
	edge.Harmless = edge.Verdict == crdcheck.Rejected && e.gates.APIServer == crdcheck.Accepted && !slices.ContainsFunc(e.findings, mayHarm)
	return edge
}

// mayHarm reports whether a finding is a reason to leave the preflight on.
func mayHarm(f *crdcheck.Finding) bool {
	if f.Keyword != "" {
		return f.Impact != crdcheck.Harmless
	}
	losesDataOrAPI := []string{
		ruleid.CRDRemoved, ruleid.ServedVersionRemoved, ruleid.VersionUnserved, ruleid.WebhookRemoved, ruleid.PruningBegins, ruleid.ExampleRefused,
	}
	return f.Gates.Preflight == crdcheck.Rejected || f.Hazard && slices.Contains(losesDataOrAPI, f.Rule)
}
