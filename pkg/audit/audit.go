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
	r, err := start(ctx, options)
	if err != nil {
		return nil, err
	}
	defer r.sources.Close()
	if err := r.open(ctx, source); err != nil {
		return nil, err
	}
	names, err := r.selectPackages()
	if err != nil {
		return nil, err
	}
	packages, err := r.auditAll(ctx, names)
	if err != nil {
		return nil, err
	}
	r.warnOfLostPackages()
	return r.report(packages), nil
}

func (r *run) auditAll(ctx context.Context, names []string) ([]*audited, error) {
	order := make([]int, len(names))
	for i, name := range names {
		order[i] = i
		r.progress.total += len(r.catalog.BundleNames(name))
	}
	// The largest go first, so that none is left to run alone at the end.
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(len(r.catalog.BundleNames(names[b])), len(r.catalog.BundleNames(names[a])))
	})
	workers := r.sources.Jobs
	if !r.options.Offline && r.sources.Jobs > 1 {
		workers = max(workers, packagesAhead)
	}
	r.progress.add(0)

	packages := make([]*audited, len(names))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return packages, parallel.For(ctx, workers, len(names), func(i int) {
		done, err := r.auditPackage(ctx, names[order[i]])
		if err != nil {
			stop(err)
		}
		packages[order[i]] = done
	})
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
