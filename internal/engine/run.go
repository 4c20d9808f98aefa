package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// run is an audit for one target.
type run struct {
	sources  *source.Sources
	options  Request
	target   gate.Target
	waivers  *policy.Waivers
	progress *progress
	indexes  *memo.Table[*source.Catalog, *dependencies.Index]
	indexed  *dependencies.Memory
	known    *apiserver.Known

	// all are the runs of the audit, this one among them, and sides is the source that they share.
	all   runs
	sides source.Sides

	catalog *source.Catalog
	// other names the catalog, if it is for plain Kubernetes and the source has several.
	other    string
	baseline baseline // nil if there is none
	// comparedWith is the baseline, if the user named one.
	comparedWith *result.Catalog
	// onlyChanges means that the report lists only the edges that a change bears on.
	onlyChanges bool
	// audited names the packages that were read. Only the first run keeps it.
	audited []string
	// isTrial means that the run tries an edit, and reports nothing.
	isTrial bool
	// few means that so few packages are audited that reading only their neighbours pays.
	few bool
	// whole is the surroundings of any package, unless few is set.
	whole func() *surroundings
}

// start refuses wrong options before it opens anything.
func start(ctx context.Context, options Request) (runs, error) {
	all, warnings, err := runsFor(options)
	if err != nil {
		return nil, err
	}
	sources, err := source.Open(ctx, options.Access)
	if err != nil {
		return nil, err
	}
	return all.using(ctx, sources, warnings), nil
}

// runsFor makes a run for each target.
func runsFor(options Request) (all runs, warnings []string, err error) {
	if err := options.settle(); err != nil {
		return nil, nil, err
	}
	targets, warnings, err := release.Targets(release.Choice{OLM: string(options.OLM), Kube: options.KubeVersion, OpenShift: options.OpenShift})
	if err != nil {
		return nil, nil, err
	}
	if options.SkipProofs && options.FailOn == result.FailOnHazard {
		options.SkipProofs, warnings = false, append(warnings, "--prove=false is ignored, as --fail-on hazard counts proven breaks")
	}
	waivers, err := policy.NewWaivers(options.Waivers, options.Now)
	if err != nil {
		return nil, nil, err
	}
	counter := &progress{tell: options.Progress}
	indexes, indexed, known := &memo.Table[*source.Catalog, *dependencies.Index]{}, &dependencies.Memory{}, &apiserver.Known{}
	return lists.Map(targets, func(target gate.Target) *run {
		return &run{options: options, target: target, waivers: waivers.On(target.OpenShift), progress: counter, indexes: indexes, indexed: indexed, known: known}
	}), warnings, nil
}

func (all runs) using(ctx context.Context, sources *source.Sources, warnings []string) runs {
	for _, warning := range warnings {
		sources.Warn(warning)
	}
	for _, r := range all {
		r.sources = sources
		if slices.Contains(r.options.Enable, string(rule.ImageUnavailable)) {
			r.target.Images = func(reference string) gate.Image { return sources.Probe(ctx, reference) }
		}
	}
	return all
}

// checkPackages refuses a --package that no run has.
func (all runs) checkPackages() error {
	return all[len(all)-1].catalog.CheckPackages(lists.Filter(all[0].options.Packages, func(name string) bool { return len(all.having(name)) == 0 }))
}

// having keeps the runs whose catalog holds a package, or has lost it.
func (all runs) having(name string) runs {
	return lists.Filter(all, func(r *run) bool {
		return r.catalog.Has(name) || r.seesRemovals() && slices.Contains(r.baseline.packageNames(), name)
	})
}

// selectPackages says in which runs to audit each package. It refuses a filter that matches nothing.
func (all runs) selectPackages() (map[string]runs, error) {
	selected := map[string]runs{}
	var known []string
	for _, r := range all {
		for _, name := range r.packageNames() {
			var channels []string
			if len(r.options.Channels) > 0 {
				channels = r.catalog.Channels(name)
				known = append(known, channels...)
			}
			// One with no channel may be a package that could not be read.
			if len(channels) == 0 && r.catalog.IsBuilt() || len(r.options.Channels) == 0 || slices.ContainsFunc(channels, r.wantsChannel) {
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
	return lists.Filter(r.allPackageNames(), func(name string) bool {
		return len(r.options.Packages) == 0 || slices.Contains(r.options.Packages, name)
	})
}

func (r *run) allPackageNames() []string {
	if r.seesRemovals() {
		return sortedSet(slices.Concat(r.catalog.Names(), r.baseline.packageNames()))
	}
	return r.catalog.Names()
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
	return policy.Policy{FailOn: r.options.FailOn, Warn: policy.Classes(r.options.WarnOn), Waivers: r.waivers, Platform: r.targetFor(pkg).Platform}
}
