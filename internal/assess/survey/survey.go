// Package survey audits one package whose bundles are at hand: it judges the
// edges, adds what only the whole graph shows, and finds the routes.
package survey

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/bundle"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// Subject is a package, with the content of its bundles.
type Subject struct {
	*catalog.Package
	// Contents holds each of Bundles by name.
	Contents map[string]Content
	// Past is the package as published, if known. Clusters may have taken its
	// edges and may run its bundles, whatever the catalog offers now.
	Past *report.Package
}

// Content is a bundle as read, or why it was not.
type Content struct {
	*bundle.Bundle
	Err               error
	Candidate, Pruned bool
}

// Options say how to judge.
type Options struct {
	crdcheck.Options
	OLM graph.OLM
	// PreflightOff keeps the preflight out of each edge's verdict.
	PreflightOff bool
}

// Verdict is the worse of the API server's and the chosen OLM's.
func (o Options) Verdict(gates crdcheck.Gates) crdcheck.Verdict {
	switch {
	case o.OLM == graph.V0:
		return crdcheck.Worst(gates.APIServer, gates.OLMv0)
	case o.PreflightOff:
		return gates.APIServer
	}
	return crdcheck.Worst(gates.APIServer, gates.Preflight)
}

// Survey is a package's graph, ready to be judged.
type Survey struct {
	subject Subject
	options Options
	graph   *graph.Graph
	edges   []graph.Edge // the graph's, which sorts them anew on every call
	listed  map[string]*catalog.Bundle
}

// New builds the graph.
func New(subject Subject, options Options) *Survey {
	s := &Survey{subject: subject, options: options, graph: Graph(subject.Package), listed: map[string]*catalog.Bundle{}}
	s.edges = s.graph.Edges()
	for i := range subject.Bundles {
		s.listed[subject.Bundles[i].Name] = &subject.Bundles[i]
	}
	return s
}

// Graph is the upgrade graph of a package.
func Graph(p *catalog.Package) *graph.Graph {
	var bundles []graph.Bundle
	for _, b := range p.Bundles {
		bundles = append(bundles, graph.Bundle{
			Name: b.Name, Version: b.Version, Release: b.Release, Deprecated: b.Deprecation != "", Prohibited: b.Prohibited,
		})
	}
	var channels []graph.Channel
	for _, c := range p.Channels {
		channel := graph.Channel{Name: c.Name}
		for _, e := range c.Entries {
			channel.Entries = append(channel.Entries, graph.Entry(e.ChannelEntry))
		}
		channels = append(channels, channel)
	}
	return graph.New(bundles, channels)
}

// All judges every edge, and finds who is stranded.
func (s *Survey) All(ctx context.Context) (*report.Package, error) {
	result, err := s.report(ctx, s.edges, nil)
	if err != nil {
		return nil, err
	}
	s.addStranded(result)
	return result, nil
}

// Some judges only the wanted edges, and so says nothing of who is stranded.
func (s *Survey) Some(ctx context.Context, wanted func(from, to string) bool) (*report.Package, error) {
	var edges, others []graph.Edge
	for _, e := range s.edges {
		if wanted(e.From, e.To) {
			edges = append(edges, e)
		} else {
			others = append(others, e)
		}
	}
	return s.report(ctx, edges, others)
}

func (s *Survey) report(ctx context.Context, edges, others []graph.Edge) (*report.Package, error) {
	judged, err := s.judge(ctx, edges, s.options.Options)
	if err != nil {
		return nil, err
	}
	losses, err := s.losses(ctx, judged, others)
	if err != nil {
		return nil, err
	}
	result := s.outline()
	s.fill(result, judged, losses)
	return result, nil
}

// fill adds the findings that crdcheck cannot see, and writes out the edges.
func (s *Survey) fill(result *report.Package, judged []judgedEdge, losses [][]history.Loss) {
	extra := newExtraFindings(s)
	for i := range judged {
		extra.addTo(&judged[i], losses[i])
	}
	extra.finish()

	ranks := map[*crdcheck.Finding]int{}
	var findings []*crdcheck.Finding
	for _, e := range judged {
		for _, f := range e.findings {
			if _, seen := ranks[f]; !seen {
				ranks[f], findings = 0, append(findings, f)
			}
		}
	}
	slices.SortFunc(findings, crdcheck.CompareFindings)
	result.Findings = make([]crdcheck.Finding, len(findings))
	for i, f := range findings {
		ranks[f], result.Findings[i] = i, *f
	}
	result.Edges = make([]report.Edge, len(judged))
	for i, e := range judged {
		result.Edges[i] = s.reportEdge(e)
		order := make([]int, len(e.findings))
		for j, f := range e.findings {
			order[j] = ranks[f]
		}
		slices.Sort(order)
		for _, rank := range slices.Compact(order) {
			result.Edges[i].Findings = append(result.Edges[i].Findings, findings[rank].ID)
		}
	}
}

// outline describes the package apart from its edges.
func (s *Survey) outline() *report.Package {
	p := s.subject
	result := &report.Package{
		Name: p.Name, DefaultChannel: p.DefaultChannel, Deprecation: p.Deprecation,
		PreflightOff: s.options.PreflightOff && s.options.OLM == graph.V1,
	}
	for _, b := range s.graph.Bundles() {
		listed, content := s.listed[b.Name], p.Contents[b.Name]
		described := report.Bundle{
			Name: b.Name, Version: b.Version, Image: listed.Image, Deprecation: listed.Deprecation,
			Candidate: content.Candidate, Pruned: content.Pruned,
		}
		if content.Err != nil {
			described.Error = content.Err.Error()
		} else if content.Name != b.Name && content.Name != "" {
			result.Problems = append(result.Problems, report.Problem{
				Kind: "wrong-bundle", Bundle: b.Name,
				Message: "the content of " + b.Name + " is that of " + content.Name + ", and was judged as it is; check the entry's image",
			})
		}
		result.Bundles = append(result.Bundles, described)
	}
	for _, c := range p.Channels {
		routes := s.graph.Routes(c.Name, s.options.OLM, allOpen)
		channel := report.Channel{Name: c.Name, Head: routes.Head(), Deprecation: c.Deprecation}
		for _, name := range routes.Entries() {
			next, _ := routes.Choice(name)
			channel.Entries = append(channel.Entries, report.Entry{Bundle: name, Next: next})
		}
		result.Channels = append(result.Channels, channel)
	}
	for _, message := range p.Problems {
		result.Problems = append(result.Problems, report.Problem{Kind: "catalog", Message: message})
	}
	for _, problem := range s.graph.Problems() {
		if !p.Contents[problem.Bundle].Pruned || problem.Channel != "" {
			result.Problems = append(result.Problems, report.Problem{Kind: problem.Kind, Channel: problem.Channel, Bundle: problem.Bundle, Message: problem.Message})
		}
	}
	for _, d := range s.graph.Dangling() {
		result.Dangling = append(result.Dangling, report.Dangling{Channel: d.Channel, Bundle: d.Bundle, Via: string(d.Via), Name: d.Name})
	}
	return result
}

func allOpen(_, _ string) graph.State { return graph.Open }

// Head names a channel's head, or is empty if the channel has no entries.
func Head(p *catalog.Package, channel string) string {
	return Graph(p).Routes(channel, graph.V1, allOpen).Head()
}
