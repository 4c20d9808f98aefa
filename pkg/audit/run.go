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
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/version"
)

// run is an audit for one target.
type run struct {
	sources  *source.Sources
	options  Options
	target   gate.Target
	waivers  *policy.Waivers
	progress *progress
	build    func() string
	indexes  *memo.Table[*source.Catalog, *dependencies.Index]

	catalog    *source.Catalog
	baseline   *baseline              // nil if there is none
	candidates map[string][]candidate // by package
}

func start(ctx context.Context, options Options) (runs, error) {
	if err := options.settle(); err != nil {
		return nil, err
	}
	targets, warnings, err := release.Targets(release.Choice{OLM: string(options.OLM), Kube: options.KubeVersion, OpenShift: options.OpenShift})
	if err != nil {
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
	for _, warning := range warnings {
		sources.Warn(warning)
	}
	counter, build := &progress{tell: options.Progress}, sync.OnceValue(version.Fingerprint)
	indexes := &memo.Table[*source.Catalog, *dependencies.Index]{}
	return mapped(targets, func(target gate.Target) *run {
		return &run{sources: sources, options: options, target: target, waivers: waivers.On(target.OpenShift), progress: counter, build: build, indexes: indexes}
	}), nil
}

// open reads the catalog, the baseline and the candidates, and gives them to every run.
func (all runs) open(ctx context.Context, name string) (err error) {
	first := all[0]
	first.catalog, err = first.sources.Catalog(ctx, name)
	if err != nil {
		return err
	}
	if err := first.openBaseline(ctx); err != nil {
		return fmt.Errorf("baseline (a catalog or a JSON report): %w", err)
	}
	if err := first.readCandidates(ctx); err != nil {
		return fmt.Errorf("candidate: %w", err)
	}
	for _, r := range all[1:] {
		r.catalog, r.baseline, r.candidates = first.catalog, first.baseline, first.candidates
	}
	return all.checkPackages()
}

// checkPackages refuses a --package that no run has.
func (all runs) checkPackages() error {
	return all[len(all)-1].catalog.CheckPackages(kept(all[0].options.Packages, func(name string) bool { return len(all.having(name)) == 0 }))
}

// having keeps the runs whose catalog or candidates hold a package.
func (all runs) having(name string) runs {
	return kept(all, func(r *run) bool { return r.candidates[name] != nil || slices.Contains(r.catalog.Names(), name) })
}

// selectPackages says in which runs to audit each package. It refuses a filter that matches nothing.
func (all runs) selectPackages() (map[string]runs, error) {
	selected := map[string]runs{}
	var known []string
	for _, r := range all {
		for _, name := range r.packageNames() {
			channels := r.channelsOf(name)
			known = append(known, channels...)
			if len(r.options.Channels) == 0 || slices.ContainsFunc(channels, r.wantsChannel) {
				selected[name] = append(selected[name], r)
			}
		}
	}
	for _, channel := range all[0].options.Channels {
		if !slices.Contains(known, channel) {
			return nil, fmt.Errorf("no selected package has a channel %q%s", channel, suggest.Hint(channel, known))
		}
	}
	return selected, nil
}

func (r *run) packageNames() []string {
	names := r.catalog.Names()
	if len(r.options.Packages) > 0 {
		names = kept(names, func(name string) bool { return slices.Contains(r.options.Packages, name) })
	}
	// Only a baseline catalog tells, without an audit, which other packages have changed.
	if len(r.candidates) > 0 && !r.baseline.isCatalog() {
		names = nil
	}
	return sortedSet(slices.Concat(names, sortedKeys(r.candidates)))
}

func (r *run) channelsOf(pkg string) []string {
	channels := r.catalog.Channels(pkg)
	for _, c := range r.candidates[pkg] {
		channels = slices.Concat(channels, firstNonEmpty(c.Channels, c.content.Channels))
	}
	return channels
}

// targetFor adds a package's preflight switch to the target.
func (r *run) targetFor(pkg string) gate.Target {
	target := r.target
	target.PreflightOff = slices.Contains(r.options.PreflightOff, pkg)
	return target
}

func (r *run) surveyOptions(pkg string, memory *survey.Memory) survey.Options {
	o := &r.options
	return survey.Options{Target: r.targetFor(pkg), Checks: crdgate.Options{SkipProofs: o.SkipProofs, Enable: o.Enable, Jobs: r.sources.Jobs}, Memory: memory}
}

func (r *run) policy(pkg string) policy.Policy {
	return policy.Policy{FailOn: r.options.FailOn, Waivers: r.waivers, Platform: r.targetFor(pkg).Platform}
}
