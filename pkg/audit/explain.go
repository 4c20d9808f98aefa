package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Explain audits one edge, and makes its witnesses for that edge. The report
// has one package with one edge. from and to are bundle names, or versions if
// only one package is in question.
func Explain(ctx context.Context, source, from, to string, options Options) (*report.Report, error) {
	options.Channels, options.Edges = nil, nil
	r, err := start(ctx, options)
	if err != nil {
		return nil, err
	}
	defer r.sources.Close()
	j, names, err := r.jobFor(ctx, source, to, from)
	if err != nil {
		return nil, err
	}
	wanted := result.Hop{From: names[1], To: names[0]}
	if err := checkEdge(j.subject.Package, wanted.From, wanted.To); err != nil {
		return nil, err
	}
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	surveyed, err := s.Some(ctx, func(hop result.Hop) bool { return hop == wanted })
	if err != nil {
		return nil, err
	}
	surveyed.Problems = slices.Concat(surveyed.Problems, j.notices)
	// Whether an edge may go unchecked depends on the others.
	all := surveyed
	if j.run.baseline.isCatalog() && surveyed.Edges[0].Unchecked() {
		all, err = s.All(ctx)
		if err != nil {
			return nil, err
		}
	}
	p := j.policy(j.baseline, all)
	p.EdgesOnly = true
	return r.report([]*audited{j.conclude(*surveyed, p, false)}), nil
}

// jobFor prepares the package that holds the bundles, and returns their full names.
func (r *run) jobFor(ctx context.Context, catalogSource string, bundles ...string) (*job, []string, error) {
	if err := r.open(ctx, catalogSource); err != nil {
		return nil, nil, err
	}
	pkg, err := r.catalog.PackageOf(firstNonEmpty(r.options.Packages, sortedKeys(r.candidates)), bundles...)
	if err != nil {
		return nil, nil, err
	}
	j, err := r.newJob(ctx, pkg)
	if err != nil {
		return nil, nil, err
	}
	if err := j.prepare(ctx); err != nil {
		return nil, nil, err
	}
	var names []string
	for _, name := range bundles {
		found, err := source.FindBundle(j.subject.Package, name)
		// An entry with no bundle still has edges, which are unknown.
		if err != nil && len(channelsHolding(j.subject.Package, name)) == 0 {
			return nil, nil, err
		}
		names = append(names, cmp.Or(found.Name, name))
	}
	r.progress.total = len(j.subject.Bundles) - len(j.subject.Contents)
	return j, names, nil
}

func checkEdge(p *catalog.Package, from, to string) error {
	var targets []string
	for _, e := range survey.Graph(p).Edges() {
		if e.From == from {
			targets = append(targets, e.To)
		}
	}
	if slices.Contains(targets, to) {
		return nil
	}
	offered := cmp.Or(nameSome(targets), "nothing")
	return fmt.Errorf("the catalog offers no upgrade from %s to %s; from there it offers %s. The path command finds a route, and diff compares any two bundles", from, to, offered)
}

func channelsHolding(p *catalog.Package, bundle string) []string {
	var names []string
	for _, channel := range p.Channels {
		if slices.ContainsFunc(channel.Entries, func(e catalog.Entry) bool { return e.Name == bundle }) {
			names = append(names, channel.Name)
		}
	}
	return names
}
