package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/report"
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
	defer r.Close()
	j, err := r.jobFor(ctx, source, &to, &from)
	if err != nil {
		return nil, err
	}
	if err := checkEdge(j.Package, from, to); err != nil {
		return nil, err
	}
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	result, err := s.Some(ctx, func(f, t string) bool { return f == from && t == to })
	if err != nil {
		return nil, err
	}
	return r.report([]*audited{j.conclude(result, false)}), nil
}

// jobFor prepares the package that holds the bundles, and completes their names.
func (r *run) jobFor(ctx context.Context, catalogSource string, bundles ...*string) (*job, error) {
	if err := r.open(ctx, catalogSource); err != nil {
		return nil, err
	}
	var names []string
	for _, name := range bundles {
		names = append(names, *name)
	}
	pkg, err := r.catalog.PackageOf(firstNonEmpty(r.options.Packages, sortedKeys(r.candidates)), names...)
	if err != nil {
		return nil, err
	}
	j, err := r.newJob(ctx, pkg)
	if err != nil {
		return nil, err
	}
	if err := j.prepare(ctx); err != nil {
		return nil, err
	}
	for _, name := range bundles {
		found, err := source.FindBundle(j.Package, *name)
		// An entry with no bundle still has edges, which are unknown.
		if err != nil && len(channelsHolding(j.Package, *name)) == 0 {
			return nil, err
		}
		*name = cmp.Or(found.Name, *name)
	}
	r.progress.total = len(j.Bundles) - len(j.contents)
	return j, nil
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

// nameSome keeps a list in a message short.
func nameSome(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%s, %d more", strings.Join(names[:4], ", "), len(names)-4)
	}
	return strings.Join(names, ", ")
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
