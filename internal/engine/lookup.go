package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// namedJob is a job on the package that holds some bundles, with their full names.
type namedJob struct {
	*job
	names []string
	// past is the package in the baseline, if there is one.
	past *result.Package
}

// jobsFor prepares the package that holds the bundles, in each run whose catalog
// has them and passes check, which may be nil. If none does, it fails as the newest.
func (all runs) jobsFor(ctx context.Context, check func(*namedJob) error, bundles ...string) ([]*namedJob, error) {
	pkg, err := all.packageOf(bundles)
	if err != nil {
		return nil, err
	}
	var jobs []*namedJob
	var lacking error
	next := all.workspaces(ctx, pkg)
	for _, r := range all.having(pkg) {
		j, err := r.newJob(ctx, next())
		if err != nil {
			return nil, err
		}
		var past *result.Package
		if j.former != nil {
			if past, err = j.former.recall(ctx, j); err != nil {
				return nil, err
			}
		}
		var named *namedJob
		named, lacking = j.find(bundles)
		if lacking == nil && check != nil {
			lacking = check(named)
		}
		if lacking == nil {
			j.progress.total = len(j.subject.Bundles) - len(j.subject.Contents)
			named.past, jobs = past, append(jobs, named)
		}
	}
	if len(jobs) == 0 {
		return nil, lacking
	}
	return jobs, nil
}

func (all runs) packageOf(bundles []string) (pkg string, err error) {
	first := all[0]
	among := firstNonEmpty(first.options.Packages, sortedSet(lists.Map(first.sides.Candidates, func(c *source.Proposed) string { return c.Package })))
	if len(among) == 0 {
		// To list all bundles of a repository means to read it whole, so a few packages are tried first, on every release.
		likely := first.sides.After.LikelyHolders(bundles[0])
		for _, r := range all {
			if holders := lists.Filter(likely, func(pkg string) bool { return slices.Contains(r.catalog.BundleNames(pkg), bundles[0]) }); len(holders) > 0 {
				return r.catalog.PackageOf(holders, bundles...)
			}
		}
	}
	for _, r := range all {
		pkg, err = r.catalog.PackageOf(among, bundles...)
		if err == nil {
			return pkg, nil
		}
	}
	// A cluster may still run a bundle that only the baseline has.
	for _, r := range all {
		if r.before() == nil {
			continue
		}
		if former, lacking := r.before().PackageOf(r.options.Packages, bundles...); lacking == nil && len(all.having(former)) > 0 {
			return former, nil
		}
	}
	return "", err
}

func (j *job) find(bundles []string) (*namedJob, error) {
	named := &namedJob{job: j}
	for _, name := range bundles {
		found, err := source.FindBundle(j.subject.Package, name)
		// An entry with no bundle still has edges, which are unknown.
		if err != nil && len(channelsHolding(j.subject.Package, name)) == 0 {
			return nil, err
		}
		named.names = append(named.names, cmp.Or(found.Name, name))
	}
	return named, nil
}
