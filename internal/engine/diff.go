package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Diff judges the upgrade between two CRD files, folders of CRDs, bundle
// folders or bundle images, with no catalog. The report has one package with
// one edge. Filters, the baseline and candidates play no part.
func Diff(ctx context.Context, old, next string, options Request) (*result.Report, error) {
	options.Packages, options.Channels, options.Edges, options.BundleDirs = nil, nil, nil, nil
	all, err := start(ctx, options)
	if err != nil {
		return nil, err
	}
	defer all.close()
	from, to, err := all[0].sources.Pair(ctx, old, next)
	if err != nil {
		return nil, err
	}
	if from.Label == to.Label {
		from.Label, to.Label = from.Label+" (old)", to.Label+" (new)"
	}
	listed := func(side source.Side) catalog.Bundle {
		b := repository.Render(side.Listing(), "")
		if side.Name == "" { // bare CRDs
			b = catalog.Bundle{}
		}
		b.Name, b.Version = side.Label, side.Version
		return b
	}
	pair := &catalog.Package{
		Name:     cmp.Or(to.Package, from.Package, "crds"),
		Bundles:  []catalog.Bundle{listed(from), listed(to)},
		Channels: []catalog.Channel{{Entries: []catalog.Entry{{ChannelEntry: declcfg.ChannelEntry{Name: to.Label, Replaces: from.Label}}}}},
	}
	contents := map[string]survey.Content{}
	for i, side := range []source.Side{from, to} {
		found := source.Found{Bundle: side.Bundle}
		if defect := pair.Bundles[i].Defect; defect != "" {
			found.Err = errors.New(defect)
		}
		contents[side.Label] = survey.Content{Found: found}
	}
	subject := survey.Subject{Package: pair, Contents: contents, NoHistory: true}
	if from.Name != "" && to.Name != "" { // bare CRDs do not show what a bundle requires
		subject.Relations = dependencies.Alone(pair)
	}
	var results folded
	memory := survey.NewMemory(nil)
	for _, r := range all {
		done, err := r.auditPair(ctx, subject, memory)
		if err != nil {
			return nil, err
		}
		results.add(r, done)
	}
	report := all.report([]*folded{&results})
	for _, p := range report.Packages {
		all[0].sources.Manifests(next).Locate(p.Findings)
	}
	return report, nil
}

func (r *run) auditPair(ctx context.Context, pair survey.Subject, memory *survey.Memory) (*audited, error) {
	surveyed, err := survey.New(pair, r.surveyOptions(pair.Name, memory)).All(ctx)
	if err != nil {
		return nil, err
	}
	// The channel was only a means to the edge.
	edge := surveyed.Edges[0]
	edge.Channels, edge.Via = nil, nil
	described := func(label string) result.Bundle {
		return surveyed.Bundles[slices.IndexFunc(surveyed.Bundles, func(b result.Bundle) bool { return b.Name == label })]
	}
	decided, incomplete := r.policy(pair.Name).Apply(result.Package{
		Name: pair.Name, PreflightOff: surveyed.PreflightOff, Channels: []result.Channel{}, Edges: []result.Edge{edge}, Findings: surveyed.Findings,
		Bundles: []result.Bundle{described(edge.From), described(edge.To)},
	})
	return &audited{pkg: &decided, incomplete: incomplete}, nil
}
