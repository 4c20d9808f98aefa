package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/version"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// run is what the packages of one audit share.
type run struct {
	sources  *source.Sources
	options  Options
	waivers  *policy.Waivers
	progress progress
	build    func() string
	indexes  *memo.Table[*source.Catalog, *dependencies.Index]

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
		sources: sources, options: options, waivers: waivers,
		progress: progress{tell: options.Progress}, build: sync.OnceValue(version.Fingerprint),
		indexes: &memo.Table[*source.Catalog, *dependencies.Index]{},
	}, nil
}

// open reads the catalog, the baseline and the candidates.
func (r *run) open(ctx context.Context, name string) (err error) {
	r.catalog, err = r.sources.Catalog(ctx, name)
	if err != nil {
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
	if len(r.options.Packages) > 0 {
		names = r.options.Packages
	}
	// Only a baseline catalog tells, without an audit, which other packages have changed.
	if len(r.candidates) > 0 && !r.baseline.isCatalog() {
		names = nil
	}
	names = sortedSet(slices.Concat(names, sortedKeys(r.candidates)))
	if len(r.options.Channels) == 0 {
		return names, nil
	}
	var selected, known []string
	for _, name := range names {
		channels := r.catalog.Channels(name)
		for _, c := range r.candidates[name] {
			channels = slices.Concat(channels, firstNonEmpty(c.Channels, c.content.Channels))
		}
		known = append(known, channels...)
		if slices.ContainsFunc(channels, r.wantsChannel) {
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
		Checks: crdgate.Options{SkipProofs: o.SkipProofs, Enable: o.Enable, Jobs: r.sources.Jobs},
	}
}

// surveyVerdicts is for a package that is only compared with, and so needs no proofs.
func (r *run) surveyVerdicts(p *catalog.Package, contents map[string]survey.Content, relations survey.Relations) *survey.Survey {
	options := r.surveyOptions(p.Name)
	options.Checks.SkipProofs = true
	return survey.New(survey.Subject{Package: p, Contents: contents, Relations: relations}, options)
}

func (r *run) policy(pkg string) policy.Policy {
	return policy.Policy{FailOn: r.options.FailOn, Waivers: r.waivers, Platform: r.surveyOptions(pkg).Target.Platform}
}
