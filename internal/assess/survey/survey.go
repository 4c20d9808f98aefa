// Package survey audits one package whose bundles are at hand: it judges the
// edges, adds what only the whole graph shows, and finds the routes.
package survey

import (
	"context"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Subject is a package, with the content of its bundles.
type Subject struct {
	*catalog.Package
	// Contents holds each of Bundles by name.
	Contents map[string]Content
	// Past is the package as published, if known. Clusters may have taken its
	// edges and may run its bundles, whatever the catalog offers now.
	Past *result.Package
	// NoHistory means that nothing is known of what came before the bundles.
	NoHistory bool
	// Relations is nil if there is no catalog around the package.
	Relations Relations
}

// Relations says what the other packages of a catalog do to an edge.
type Relations interface {
	Findings(result.Hop) []result.Finding
	// Stalls reports whether classic OLM passes over the edge, and tries the next successor.
	Stalls(result.Hop) bool
}

// Content is a bundle as read, or why it was not.
type Content struct {
	source.Found
	Pruned bool
}

// Options say how to judge.
type Options struct {
	Target gate.Target
	Checks crdgate.Options
	// Memory is optional.
	Memory *Memory
}

// Survey is a package's graph, ready to be judged.
type Survey struct {
	subject Subject
	options Options
	graph   *graph.Graph
	edges   []graph.Edge // the graph's, which sorts them anew on every call
	listed  map[string]*catalog.Bundle
	sides   map[string]side // of the bundles that were read
	// assumed holds the edges that stand in for those that a candidate does not declare.
	assumed map[result.Hop]bool
	// obstacles stands in for sides in a Saved.
	obstacles map[string]string
	// sourcesIn remembers sourcesByChannel.
	sourcesIn func() map[string][]string

	installs *install.Checker
}

// New builds the graph.
func New(subject Subject, options Options) *Survey {
	if options.Memory == nil {
		options.Memory = NewMemory(nil)
	}
	options.Checks.Memory = options.Memory.crds
	s := &Survey{subject: subject, options: options, graph: subject.Graph(), listed: map[string]*catalog.Bundle{}, sides: map[string]side{}}
	s.edges, s.installs = s.graph.Edges(), options.Memory.installs.Checker(options.Target)
	if subject.Relations != nil {
		s.graph = s.graph.PassingOver(func(hop graph.Hop) bool { return subject.Relations.Stalls(result.Hop(hop)) })
	}
	s.assumed, s.sourcesIn = map[result.Hop]bool{}, sync.OnceValue(s.sourcesByChannel)
	for _, channel := range subject.Channels {
		for _, entry := range channel.Entries {
			if entry.Assumed {
				s.assumed[result.Hop{From: entry.Replaces, To: entry.Name}] = true
			}
		}
	}
	for i := range subject.Bundles {
		s.listed[subject.Bundles[i].Name] = &subject.Bundles[i]
	}
	for name, content := range subject.Contents {
		if content.Err == nil {
			s.sides[name] = options.Memory.sideOf(s.listed[name], content.Bundle)
		}
	}
	return s
}

func (s *Survey) olm() graph.OLM { return graph.OLM(s.options.Target.Line()) }

// Hops names every edge.
func (s *Survey) Hops() []result.Hop {
	hops := make([]result.Hop, len(s.edges))
	for i, e := range s.edges {
		hops[i] = result.Hop{From: e.From, To: e.To}
	}
	return hops
}

// All judges every edge, and finds who is stranded.
func (s *Survey) All(ctx context.Context) (*result.Package, error) {
	pkg, err := s.judgeInContext(ctx, s.edges, nil)
	if err != nil {
		return nil, err
	}
	s.addStranded(pkg)
	return pkg, nil
}

// Some judges only the wanted edges, and so says nothing of who is stranded.
func (s *Survey) Some(ctx context.Context, wanted func(result.Hop) bool) (*result.Package, error) {
	var edges, others []graph.Edge
	for _, e := range s.edges {
		if wanted(result.Hop{From: e.From, To: e.To}) {
			edges = append(edges, e)
		} else {
			others = append(others, e)
		}
	}
	return s.judgeInContext(ctx, edges, others)
}

// judgeInContext judges edges, and takes the others as ways by which clusters arrive.
func (s *Survey) judgeInContext(ctx context.Context, edges, others []graph.Edge) (*result.Package, error) {
	judged, err := s.judge(ctx, edges, s.options.Checks)
	if err != nil {
		return nil, err
	}
	losses, err := s.losses(ctx, judged, others)
	if err != nil {
		return nil, err
	}
	if err := s.findLeftovers(ctx, judged); err != nil {
		return nil, err
	}
	s.addExtraFindings(judged, losses)
	if err := s.weighRivals(ctx, judged); err != nil {
		return nil, err
	}
	pkg := s.outline()
	pkg.Problems = append(pkg.Problems, s.imagesOfLoneHeads(pkg)...)
	pkg.Edges, pkg.Findings = s.gather(judged)
	s.markChosen(pkg.Edges)
	return pkg, s.addOrigins(ctx, pkg, others)
}
