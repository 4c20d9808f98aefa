package audit

import (
	"cmp"
	"context"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// Diff judges the upgrade between two CRD files, folders of CRDs, bundle
// folders or bundle images, with no catalog. The report has one package with
// one edge. Filters, the baseline and candidates play no part.
func Diff(ctx context.Context, old, next string, options Options) (*report.Report, error) {
	options.Packages, options.Channels, options.Edges, options.BundleDirs = nil, nil, nil, nil
	r, err := start(ctx, options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	from, to, err := r.Pair(ctx, old, next)
	if err != nil {
		return nil, err
	}
	if from.Label == to.Label {
		from.Label, to.Label = from.Label+" (old)", to.Label+" (new)"
	}
	j := &job{run: r, Package: &catalog.Package{
		Name:     cmp.Or(to.Package, from.Package, "crds"),
		Bundles:  []catalog.Bundle{{Name: from.Label, Version: from.Version}, {Name: to.Label, Version: to.Version}},
		Channels: []catalog.Channel{{Entries: []catalog.Entry{{ChannelEntry: declcfg.ChannelEntry{Name: to.Label, Replaces: from.Label}}}}},
	}}
	j.contents = map[string]survey.Content{from.Label: {Bundle: from.Bundle}, to.Label: {Bundle: to.Bundle}}
	result, err := survey.New(survey.Subject{Package: j.Package, Contents: j.contents}, r.surveyOptions(j.Name)).All(ctx)
	if err != nil {
		return nil, err
	}
	// The channel was only a means to the edge.
	result.Channels, result.Problems, result.Stranded, result.Detours = nil, nil, nil, nil
	result.Edges[0].Channels, result.Edges[0].Via = nil, nil
	result.Bundles = []report.Bundle{{Name: from.Label, Version: from.Version}, {Name: to.Label, Version: to.Version}}
	return r.report([]*audited{j.conclude(result, false)}), nil
}
