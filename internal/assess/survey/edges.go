package survey

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// judgedEdge is an edge with its findings, before they are gathered by package.
type judgedEdge struct {
	graph.Edge
	crdgate.Result
	hypothetical bool
	leftovers    []gate.Leftover
}

// judge takes each edge from a fresh install of its source.
func (s *Survey) judge(ctx context.Context, edges []graph.Edge, options crdgate.Options) ([]judgedEdge, error) {
	judged := make([]judgedEdge, len(edges))
	// Weighing a large bundle takes long, so all are looked at side by side first.
	names := endsOf(edges)
	if err := parallel.For(ctx, options.Jobs, len(names), func(i int) { s.obstacle(names[i]) }); err != nil {
		return nil, err
	}
	if err := s.askRegistries(ctx, names); err != nil {
		return nil, err
	}
	upgrades, readable := make([]crdgate.Upgrade, 0, len(edges)), make([]*judgedEdge, 0, len(edges))
	for i, e := range edges {
		judged[i].Edge, judged[i].hypothetical = e, s.obstacle(e.From) != ""
		if err := s.unreadable(e.To, e.From); err != nil {
			judged[i].Result = unchecked(err)
			continue
		}
		upgrades = append(upgrades, upgradeOf(s.sides[e.From], s.sides[e.To]))
		readable = append(readable, &judged[i])
	}
	results, err := crdgate.Check(ctx, upgrades, s.options.Target, options)
	for i, r := range results {
		readable[i].Result = r
	}
	return judged, err
}

func endsOf(edges []graph.Edge) []string {
	names := sets.New[string]()
	for _, e := range edges {
		names.Insert(e.From, e.To)
	}
	return names.UnsortedList()
}

// unchecked is the result of an edge that no gate could judge.
func unchecked(err error) crdgate.Result {
	r := crdgate.Unchecked(err)
	r.Gates.InstallV0, r.Gates.InstallV1 = result.Unknown, result.Unknown
	return r
}

// side is a bundle in the forms that the gates take, as a target and as a source.
type side struct {
	crds      []*crd.CRD
	bundle    *install.Bundle
	installed *gate.Installation
}

// sideOf takes one copy of a bundle.
func sideOf(listed *catalog.Bundle, b *bundle.Bundle) side {
	crds := make([]*crd.CRD, len(b.CRDs))
	for i, c := range b.CRDs {
		crds[i] = (*crd.CRD)(c)
	}
	whole := &install.Bundle{
		CRDs: crds, Examples: b.Examples, Name: b.Name, Version: b.Version, MinKubeVersion: b.MinKubeVersion,
		Content: asListed(b.Content, entryOf(listed)),
	}
	return side{crds, whole, new(whole.Installed())}
}

func upgradeOf(from, to side) crdgate.Upgrade {
	return crdgate.Upgrade{Old: from.installed, New: to.crds}
}

func (s *Survey) crdOf(bundle, name string) *crd.CRD {
	for _, c := range s.sides[bundle].crds {
		if c.Name() == name {
			return c
		}
	}
	return nil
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

func (s *Survey) verdictsOnly() crdgate.Options {
	return crdgate.Options{SkipProofs: true, Jobs: s.options.Checks.Jobs, Memory: s.options.Checks.Memory}
}

// gather lists each finding once, and describes the edges by their IDs.
func (s *Survey) gather(judged []judgedEdge) ([]result.Edge, []result.Finding) {
	ranks := map[*result.Finding]int{}
	for _, e := range judged {
		for _, f := range e.Findings {
			ranks[f] = 0
		}
	}
	findings := make([]result.Finding, len(ranks))
	for i, f := range slices.SortedFunc(maps.Keys(ranks), rule.CompareFindings) {
		ranks[f], findings[i] = i, *f
	}
	interpreter := s.options.Target.Interpreter(findings)
	edges := make([]result.Edge, len(judged))
	for i, e := range judged {
		order := make([]int, len(e.Findings))
		for j, f := range e.Findings {
			order[j] = ranks[f]
		}
		slices.Sort(order)
		edge := &edges[i]
		*edge = result.Edge{From: e.From, To: e.To, Channels: e.Channels, Gates: e.Gates, Findings: make([]string, 0, len(order))}
		edge.Assumed, edge.Hypothetical = s.assumed[edge.Hop()], e.hypothetical
		edge.Stalls = s.subject.Relations != nil && s.subject.Relations.Stalls(edge.Hop())
		for _, rank := range slices.Compact(order) {
			edge.Findings = append(edge.Findings, findings[rank].ID)
		}
		for _, via := range e.Via {
			edge.Via = append(edge.Via, string(via))
		}
		if e.Err != nil {
			edge.Error = e.Err.Error()
		}
		edge.Overrides = needed(e.Overrides, interpreter, edge)
		meaning := interpreter.Meaning(edge)
		edge.Verdict, edge.Harmless, edge.Likely = meaning.Verdict, rule.Harmless(meaning), meaning.Likely
	}
	return edges, findings
}

// needed drops the overrides that say only what the edge's own gates imply.
func needed(overrides []result.Override, interpreter *result.Interpreter, edge *result.Edge) []result.Override {
	if len(overrides) == 0 {
		return nil
	}
	byID := make(map[string]result.Override, len(overrides))
	for _, o := range overrides {
		byID[o.Finding] = o
	}
	var kept []result.Override
	for _, implied := range interpreter.Meaning(edge).Findings {
		if o, found := byID[implied.ID]; found && (o.Harmless || o.Likely != "" || o.Gates != implied.Gates) {
			kept = append(kept, o)
		}
	}
	return kept
}
