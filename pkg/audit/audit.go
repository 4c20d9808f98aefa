// Package audit is the library's front door: it reads a File-Based Catalog,
// judges every upgrade that the catalog offers, and returns a report.
//
// A source is an image (docker://REF, a bare reference, oci:, oci-archive: or
// docker-archive:), a folder, a file, or "-" for Access.Stdin.
//
// An error means that the options are wrong or the catalog could not be read.
// A bundle that cannot be read is no error: its edges are unknown.
package audit

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// packagesAhead is how many packages are under way at least, so that pulls for
// some fill the time in which others are judged.
const packagesAhead = 4

// Check audits a catalog. Report.Summary.Outcome says whether it passes.
func Check(ctx context.Context, source string, options Options) (*report.Report, error) {
	all, err := start(ctx, options)
	if err != nil {
		return nil, err
	}
	defer all.close()
	if err := all.open(ctx, source); err != nil {
		return nil, err
	}
	selected, err := all.selectPackages()
	if err != nil {
		return nil, err
	}
	packages, err := all[0].auditAll(ctx, selected)
	if err != nil {
		return nil, err
	}
	for _, r := range all {
		r.warnOfLostPackages()
	}
	return all.report(packages), nil
}

// auditAll audits each package in the runs that selected it, and returns them in order of name.
func (r *run) auditAll(ctx context.Context, selected map[string]runs) ([]*folded, error) {
	names := sortedKeys(selected)
	order, sizes := make([]int, len(names)), make([]int, len(names))
	for i, name := range names {
		order[i], sizes[i] = i, len(selected[name][0].catalog.BundleNames(name))
		r.progress.total += sizes[i]
	}
	// The largest go first, so that none is left to run alone at the end.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	workers := r.sources.Jobs
	if !r.options.Offline && r.sources.Jobs > 1 {
		workers = max(workers, packagesAhead)
	}
	r.progress.add(0)

	packages := make([]*folded, len(names))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return packages, parallel.For(ctx, workers, len(names), func(i int) {
		name := names[order[i]]
		done, err := selected[name].auditPackage(ctx, name)
		if err != nil {
			stop(err)
		}
		packages[order[i]] = done
	})
}

func (all runs) auditPackage(ctx context.Context, name string) (*folded, error) {
	var results folded
	next := all.workspaces(ctx, name)
	for _, r := range all {
		j, err := r.newJob(name, next())
		if err != nil {
			return nil, err
		}
		done, err := j.audit(ctx)
		if err != nil {
			return nil, err
		}
		results.add(r, done)
	}
	return &results, nil
}

// progress counts bundles for Options.Progress.
type progress struct {
	mu          sync.Mutex
	done, total int
	tell        func(done, total int)
}

func (p *progress) add(bundles int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += bundles
	if p.tell != nil {
		p.tell(min(p.done, p.total), p.total)
	}
}
