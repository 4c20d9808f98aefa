package engine

import (
	"context"

	"github.com/catalog-audit/catalog-audit/internal/assess/advice"
	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// runs is an audit: a run for each target, oldest release first. All have the same
// sources, options and progress. Each may have a catalog and a baseline of its own.
type runs []*run

func (all runs) close() { all[0].sources.Close() }

// perLine splits each run that counts both OLMs into one for each.
func (all runs) perLine() (split runs) {
	for _, r := range all {
		for _, line := range r.target.Lines() {
			one := *r
			one.target.Platform = line
			split = append(split, &one)
		}
	}
	return split
}

// releases names the run's release of OpenShift, if it is for one.
func (r *run) releases() []string {
	if r.target.OpenShift == "" {
		return nil
	}
	return []string{r.target.OpenShift}
}

// workspace is what the jobs on one package share, so that its bundles are read
// once and their CRDs compared once, whatever the targets.
type workspace struct {
	fetcher *source.Package
	memory  *survey.Memory
	// progress is the audit's for the first job, and tells nobody after that.
	progress *progress
}

// workspaces returns a function that gives the workspace for each job on a package in turn.
func (all runs) workspaces(ctx context.Context, name string) func() workspace {
	shared := workspace{all[0].sources.Package(ctx, name), survey.NewMemory(all[0].known), all[0].progress}
	return func() workspace {
		given := shared
		shared.progress = &progress{}
		return given
	}
}

// folded is a package's share of the report, for all targets.
type folded struct {
	// entries is empty if each baseline catalog has the very same package.
	entries []*result.Package
	// present is false if a repository has the package for none of the targets.
	present bool
	// affected names other packages on which a change to this one bears.
	affected []string
	// partial means that some edge was not judged, or is not listed.
	partial, incomplete bool
	hidesChange         bool
	// edits holds the advice for the report, and mend what the search for edits to files came to.
	edits []result.Edit
	mend  advice.Mend
}

// add takes in what the package came to in one run.
func (f *folded) add(r *run, done *audited) {
	f.present = true
	f.partial, f.incomplete = f.partial || !done.whole, f.incomplete || done.incomplete
	f.hidesChange = f.hidesChange || done.hidesChange
	if done.pkg == nil {
		return
	}
	entry := fold.WithoutNulls(*done.pkg)
	entry.OpenShift, entry.Catalog = r.releases(), r.other
	if r.target.OLM != string(r.options.OLM) {
		entry.OLM = r.target.OLM
	}
	f.entries = fold.Add(f.entries, &entry)
}
