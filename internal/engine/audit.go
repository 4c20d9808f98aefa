// Package engine runs an audit: it takes each package of a catalog through the gates, the survey and the policy.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// packagesAtOnce bounds memory, as further CPUs find work within a package. Even on two,
// so many are under way if images are pulled, to fill the time that this takes.
const packagesAtOnce = 4

// Check audits a catalog. Report.Summary.Outcome says whether it passes.
func Check(ctx context.Context, source string, options Request) (*result.Report, error) {
	report, _, err := check(ctx, source, options)
	if err != nil {
		return nil, err
	}
	return report, nil
}

// check also returns the packages, with the drafts of their edits. If a candidate was
// not checked, it returns them along with the error, since an edit may mend that.
func check(ctx context.Context, source string, options Request) (*result.Report, []*folded, error) {
	all, err := open(ctx, source, options)
	if err != nil {
		return nil, nil, err
	}
	defer all.close()
	selected, err := all.selectPackages()
	if err != nil {
		return nil, nil, err
	}
	packages, err := all.auditSelected(ctx, selected)
	if err != nil {
		return nil, nil, err
	}
	// This comes first, since a report says which waivers were used.
	problems, err := all.problemsBeyond(ctx, slices.ContainsFunc(packages, func(done *folded) bool { return len(done.entries) > 0 }))
	if err != nil {
		return nil, nil, err
	}
	report := all.report(packages)
	all.addCoverage(ctx, report, slices.Concat(problems, all[0].unusedConfigs(all[0].audited)), selected)
	return report, packages, all.checkCandidates(report)
}

// auditSelected returns the packages in order of name. One that is known to be
// untouched is read only if a change to another bears on it.
func (all runs) auditSelected(ctx context.Context, selected map[string]runs) ([]*folded, error) {
	touched, results := map[string]runs{}, map[string]*folded{}
	changedElsewhere := all.changedBeyond(selected)
	for _, name := range sortedKeys(selected) {
		results[name] = &folded{present: true, partial: true}
		if !selected[name].untouched(name) || changedElsewhere {
			touched[name] = selected[name]
		}
	}
	for _, r := range all {
		r.few = len(touched) <= fewPackages
	}
	if err := all[0].auditAll(ctx, touched, results); err != nil {
		return nil, err
	}
	affected := map[string]runs{}
	for name := range touched {
		for _, other := range results[name].affected {
			if touched[other] == nil && selected[other] != nil {
				affected[other] = selected[other]
			}
		}
	}
	if len(affected) > 0 {
		if err := all[0].auditAll(ctx, affected, results); err != nil {
			return nil, err
		}
	}
	return lists.Map(sortedKeys(results), func(name string) *folded { return results[name] }), nil
}

// untouched reports whether a package is known to be as it was, in every run.
func (all runs) untouched(name string) bool {
	return !slices.ContainsFunc(all, func(r *run) bool { return !r.catalog.Untouched(name) })
}

// changedBeyond reports whether a package has changed that is not audited, and so cannot tell on which others that bears.
func (all runs) changedBeyond(selected map[string]runs) bool {
	first := all[0]
	return first.before() != nil && slices.ContainsFunc(slices.Concat(first.catalog.Around(), first.before().Around()), func(name string) bool {
		return selected[name] == nil && !all.untouched(name)
	})
}

// auditAll audits each package in the runs that selected it, into results.
func (r *run) auditAll(ctx context.Context, selected map[string]runs, results map[string]*folded) error {
	names := sortedKeys(selected)
	order, sizes := make([]int, len(names)), make([]int, len(names))
	for i, name := range names {
		order[i], sizes[i] = i, selected[name][0].catalog.Size(name)
		r.progress.total += sizes[i]
	}
	// The largest go first, so that none is left to run alone at the end.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	workers := min(r.sources.Jobs, packagesAtOnce)
	if !r.options.Offline && r.sources.Jobs > 1 {
		workers = packagesAtOnce
	}
	r.progress.add(0)

	// The waivers are read first, so that their order in the report does not depend on which package is done first.
	packages, unwaivable := make([]*folded, len(names)), lists.Map(names, r.readWaivers)
	r.audited = append(r.audited, names...)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err := parallel.For(ctx, workers, len(names), func(i int) {
		name := names[order[i]]
		done, err := selected[name].auditPackage(ctx, name, unwaivable[order[i]])
		if err != nil {
			stop(err)
		}
		packages[order[i]] = done
	})
	for i, name := range names {
		results[name] = packages[i]
	}
	return err
}

// auditPackage audits one package on every target. errWaivers says why the package's own waivers could not be read, if so.
func (all runs) auditPackage(ctx context.Context, name string, errWaivers error) (results *folded, err error) {
	var key string
	if errWaivers == nil {
		key = all.surveysKey(ctx, name)
	}
	if known := new(surveys); key != "" && all[0].sources.Cache.GetValue(resultKind, key, known) {
		results, err = all.concludeKnown(name, known)
	} else {
		results, err = all.auditAfresh(ctx, name, key, errWaivers)
	}
	if err == nil && !results.present && slices.Contains(all[0].options.Packages, name) {
		return nil, fmt.Errorf("the package %s has no bundle for the releases that are judged", name)
	}
	return results, cmp.Or(err, context.Cause(ctx))
}

// auditAfresh reads the package. Unless key is empty, it leaves the surveys in the cache under that key.
func (all runs) auditAfresh(ctx context.Context, name, key string, errWaivers error) (*folded, error) {
	jobs, err := all.newJobs(ctx, name)
	if err != nil {
		return nil, err
	}
	searchAhead(ctx, jobs)
	var results folded
	var audits []finished
	found := &surveys{}
	for _, j := range jobs {
		r := j.run
		j.record = func(surveyed result.Package) result.Package {
			return found.add(slices.Index(all, r), j.withSources(surveyed))
		}
		done, err := j.audit(ctx, errWaivers)
		if err != nil {
			return nil, err
		}
		if j.listed.Opaque() || done.surveyed == nil || !isAllRead(done.surveyed) {
			key = ""
		}
		results.add(r, done)
		audits = append(audits, finished{j, done})
		if r.onlyChanges && r.before() != nil && (r.catalog.IsBuilt() || hasCandidate(j.listed)) {
			results.affected = append(results.affected, j.around().affected()...)
		}
	}
	if key != "" && len(jobs) > 0 && jobs[0].fetcher.StampHeld(ctx, all[0].sides.After) {
		all[0].sources.Cache.PutValue(resultKind, key, found)
	}
	if len(results.entries) > 0 && errWaivers == nil {
		results.advise(ctx, audits)
	}
	return &results, nil
}

// newJobs leaves out the targets for which the package is absent.
func (all runs) newJobs(ctx context.Context, name string) (jobs []*job, err error) {
	next := all.workspaces(ctx, name)
	for _, r := range all {
		j, err := r.newJob(ctx, next())
		if err != nil {
			return nil, err
		}
		if !j.absent() {
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// progress counts bundles for Request.Progress.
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
