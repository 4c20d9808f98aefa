package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/version"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// run is what the packages of one audit share.
type run struct {
	*source.Sources
	options  Options
	waivers  *policy.Waivers
	progress progress
	build    func() string

	catalog    *source.Catalog
	baseline   *baseline              // nil if there is none
	candidates map[string][]candidate // by package
}

func start(ctx context.Context, options Options) (*run, error) {
	if err := options.settle(); err != nil {
		return nil, err
	}
	waivers, err := policy.NewWaivers(options.Waivers, options.Now)
	if err != nil {
		return nil, err
	}
	sources, err := source.Open(ctx, source.Access(options.Access))
	if err != nil {
		return nil, err
	}
	return &run{
		Sources: sources, options: options, waivers: waivers,
		progress: progress{tell: options.Progress}, build: sync.OnceValue(version.Fingerprint),
	}, nil
}

// open reads the catalog, the baseline and the candidates.
func (r *run) open(ctx context.Context, name string) (err error) {
	if r.catalog, err = r.Catalog(ctx, name); err != nil {
		return err
	}
	if err := r.openBaseline(ctx); err != nil {
		return fmt.Errorf("baseline (a catalog or a JSON report): %w", err)
	}
	if err := r.readCandidates(ctx); err != nil {
		return fmt.Errorf("candidate: %w", err)
	}
	return r.catalog.CheckPackages(slices.DeleteFunc(slices.Clone(r.options.Packages), func(name string) bool { return r.candidates[name] != nil }))
}

// selectPackages applies the filters, and refuses one that matches nothing.
func (r *run) selectPackages() ([]string, error) {
	names := r.catalog.Names()
	if len(r.candidates) > 0 {
		names = sortedKeys(r.candidates)
	} else if len(r.options.Packages) > 0 {
		names = r.options.Packages
	}
	if len(r.options.Channels) == 0 {
		return names, nil
	}
	var selected, known []string
	for _, name := range names {
		channels := r.catalog.Channels(name)
		for _, c := range r.candidates[name] {
			channels = slices.Concat(channels, firstNonEmpty(c.Channels, c.content.Channels))
		}
		if known = append(known, channels...); slices.ContainsFunc(channels, r.wantsChannel) {
			selected = append(selected, name)
		}
	}
	for _, channel := range r.options.Channels {
		if !slices.Contains(known, channel) {
			return nil, fmt.Errorf("no selected package has a channel %q%s", channel, suggest.Hint(channel, known))
		}
	}
	return selected, nil
}

func (r *run) surveyOptions(pkg string) survey.Options {
	o := &r.options
	kube, _ := kubeversion.Parse(o.KubeVersion) // settle has checked it
	return survey.Options{
		Target: gate.Target{Platform: result.Platform{OLM: string(o.OLM), PreflightOff: slices.Contains(o.PreflightOff, pkg)}, Kube: kube},
		Checks: crdgate.Options{SkipProofs: o.SkipProofs, Enable: o.Enable, Jobs: r.Jobs},
	}
}

// report totals the packages, which are in order of name.
func (r *run) report(packages []*audited) *report.Report {
	result := &report.Report{
		SchemaVersion: report.SchemaVersion, Tool: version.Tool(), Catalog: report.Catalog{Kind: report.FromPair},
		Settings: r.options.settings(), Summary: report.Summary{Outcome: report.Pass}, Packages: []report.Package{},
	}
	if r.catalog != nil {
		result.Catalog = r.catalog.Origin
	}
	if r.baseline != nil {
		result.Baseline = &r.baseline.origin
	}
	whole, used := map[string]bool{}, map[string]bool{}
	for _, p := range packages {
		if p.Package == nil {
			result.Summary.UnchangedPackages++
			continue
		}
		whole[p.Name] = p.whole
		p.addTo(result)
		for i := range p.Findings {
			used[p.Findings[i].Rule] = true
		}
	}
	if result.Summary.Failing > 0 {
		result.Summary.Outcome = report.Fail
	}
	result.Rules = slices.DeleteFunc(crdcheck.Rules(), func(rule crdcheck.Rule) bool { return !used[rule.ID] })
	result.Waivers = r.waivers.Report(func(pkg string) bool {
		if r.catalog == nil {
			return false
		}
		if slices.Contains(r.catalog.Names(), pkg) {
			return whole[pkg]
		}
		return !slices.ContainsFunc(r.catalog.Names(), func(name string) bool { return !whole[name] })
	})
	return result
}

func (p *audited) addTo(result *report.Report) {
	summary := &result.Summary
	summary.Packages++
	for _, b := range p.Bundles {
		if summary.Bundles++; b.Error == "" {
			summary.BundlesRead++
		}
		if b.Candidate {
			result.Settings.Candidates = append(result.Settings.Candidates, b.Name)
		}
	}
	for i := range p.Edges {
		if summary.Edges.Add(p.Edges[i].Verdict); p.Edges[i].Fails {
			summary.Failing++
		}
	}
	stranded := map[string]bool{} // one bundle may be so in several channels
	for _, s := range p.Stranded {
		if s.Fails {
			stranded[s.Bundle] = true
		}
	}
	summary.Failing += len(stranded)
	if p.incomplete {
		summary.Outcome = report.Incomplete
	}
	result.Packages = append(result.Packages, *p.Package)
}
