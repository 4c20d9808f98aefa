package engine

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/advice"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// finished is a job, and what it came to.
type finished struct {
	*job
	done *audited
}

// bench lets advice run the jobs on one package again, with edits. They share what they have read and judged.
func bench(ctx context.Context, jobs []finished) *advice.Bench {
	first := jobs[0]
	b := &advice.Bench{Package: first.listed.Name, Files: first.run.sources.Files()}
	b.Start = lists.Map(jobs, func(f finished) *advice.Outcome { return f.outcome(ctx) })
	b.Try = func(draft *advice.Draft) func(int) *advice.Outcome {
		if draft.Next != nil {
			return func(i int) *advice.Outcome { return jobs[i].withNext(ctx, b.Start[i], draft.Next) }
		}
		edited, err := first.fetcher.Edited(ctx, first.run.sides, draft.Texts, draft.Flags)
		var catalogs []*source.Catalog
		if err == nil {
			catalogs, err = edited.Catalogs(ctx, first.run.all.openShift())
		}
		return func(i int) *advice.Outcome {
			if err != nil {
				return nil
			}
			return jobs[i].withCatalog(ctx, b.Start[i], catalogs[slices.Index(first.run.all, jobs[i].run)])
		}
	}
	return b
}

func (f finished) outcome(ctx context.Context) *advice.Outcome {
	target := f.run.targetFor(f.listed.Name)
	o := &advice.Outcome{OpenShift: target.OpenShift, Platform: target.Platform, FailOn: f.run.options.FailOn, After: f.listed, Decided: f.done.pkg}
	o.OLMs = result.Platform{OLM: result.Both, PreflightOff: target.PreflightOff}.Lines()
	if len(release.WithoutV1(f.run.releases())) > 0 {
		o.OLMs = o.OLMs[:1]
	}
	if f.former != nil {
		o.Before = f.former.listing()
	}
	if f.run.sides.Released != nil {
		o.Unreleased = f.listed.Head(f.listed.DefaultChannel)
	}
	o.Surveyed = sync.OnceValue(func() *result.Package {
		if f.done.surveyed != nil || f.done.obscured {
			return f.done.surveyed
		}
		// The job has judged only some edges, or none.
		whole := f.again(ctx, f.listed)
		if whole.former != nil {
			_, _ = whole.former.recall(ctx, whole) // it fails only if ctx has ended
		}
		surveyed, _ := whole.surveyAll(ctx)
		return surveyed
	})
	var templates memo.Table[string, string]
	o.TemplateOf = func(file string) string {
		return templates.Get(file, func() string { return f.fetcher.TemplateOf(ctx, f.run.sides, file) })
	}
	o.Former = func(file string) ([]byte, error) {
		if f.run.sides.Before == nil {
			return nil, fs.ErrNotExist
		}
		return f.run.sides.Before.Files().ReadFile(file, catalog.MaxFileSize)
	}
	o.Frozen = func(hop result.Hop) []gate.Object {
		s, err := f.load(ctx)
		if err != nil {
			return nil
		}
		return s.Frozen(hop)
	}
	return o
}

// again is the job for another version of its package. It tells nobody of its progress, and uses up no waiver.
func (j *job) again(ctx context.Context, listed *catalog.Package) *job {
	r := *j.run
	r.isTrial, r.onlyChanges, r.waivers = true, false, r.waivers.Untracked()
	r.options.SkipProofs = r.options.SkipProofs || !r.policy(listed.Name).NeedsProofs()
	trial := &job{run: &r, workspace: workspace{j.fetcher, j.memory, &progress{}}, listed: listed, former: j.former, edited: map[string]source.Found{}, around: j.around}
	trial.subject = survey.Subject{Package: listed.Clone(), Contents: map[string]survey.Content{}}
	trial.keepRetired(ctx, j.retired)
	return trial
}

// withCatalog is nil if the check ends in an error, or if the edit does to another package what neither side of the change does.
func (j *job) withCatalog(ctx context.Context, unedited *advice.Outcome, edited *source.Catalog) *advice.Outcome {
	listed, err := j.fetcher.In(ctx, edited)
	switch {
	case err != nil || j.around().disturbedBy(listed):
		return nil
	case listed.Fingerprint == j.listed.Fingerprint:
		return unedited
	}
	return j.again(ctx, listed).try(ctx)
}

func (j *job) withNext(ctx context.Context, unedited *advice.Outcome, next *advice.Next) *advice.Outcome {
	listed, past := next.AddTo(j.listed), unedited.Surveyed()
	if listed == nil || past == nil {
		return unedited
	}
	head := j.fetcher.Bundle(ctx, *j.listed.Bundle(next.Replaces))
	if head.Err != nil {
		return nil
	}
	copied := *head.Bundle
	copied.Name, copied.Version = next.Entry, next.Version
	trial := j.again(ctx, listed)
	trial.run.options.FailOn, trial.former = result.FailOnLikely, &formerPackage{Package: j.listed, judged: past}
	trial.subject.Contents[next.Entry] = survey.Content{Found: source.Found{Bundle: &copied}}
	return trial.try(ctx)
}

func (j *job) try(ctx context.Context) *advice.Outcome {
	done, err := j.audit(ctx, nil)
	if err != nil {
		return nil
	}
	return finished{j, done}.outcome(ctx)
}

// fewEdges is the size of a package up to which an audit looks for next entries unasked. A trial then takes under a second.
const fewEdges = 20_000

// advise searches for the edits that mend a package, where a person waits for them: in a change, and in the audit of a few packages.
func (f *folded) advise(ctx context.Context, jobs []finished) {
	r := jobs[0].run
	b := bench(ctx, jobs)
	if slices.ContainsFunc(b.Start, (*advice.Outcome).Fails) && (r.baseline != nil || r.options.MendPublished) {
		f.mend = b.Search()
	}
	// To say that no edit helps is only noise where nothing fails, as in an outage.
	if u := f.mend.Unmended; u != nil && u.Trade == "" && !slices.ContainsFunc(jobs, func(j finished) bool { return j.done.pkg != nil && j.done.fails() }) {
		f.mend.Unmended = nil
	}
	if r.onlyChanges && len(f.entries) > 0 && r.options.FailOn != result.FailOnNever {
		ranges := b.NarrowerRanges()
		for _, entry := range f.entries {
			entry.Advice = ranges
		}
	}
	if f.mend.Edit != nil {
		f.edits = append(f.edits, *f.mend.Edit)
		return
	}
	isLarge := func(j finished) bool { return j.done.surveyed != nil && len(j.done.surveyed.Edges) > fewEdges }
	if r.few && !slices.ContainsFunc(jobs, isLarge) || r.options.MendPublished {
		f.edits, _ = b.NextEntries(func(s result.Stranded) bool {
			return r.baseline == nil || s.Fails && r.catalog.Origin.Kind == result.FromImage && len(r.sides.Candidates) == 0
		})
	}
}

func (f *folded) addAdvice(report *result.Report) {
	report.Edits = append(report.Edits, f.edits...)
	if f.mend.Unmended != nil {
		report.Unmended = append(report.Unmended, *f.mend.Unmended)
	}
}

// finish audits a whole package on every target, after a job that has asked about a part of it.
func (all runs) finish(ctx context.Context, asked *job) (jobs []finished, err error) {
	for _, r := range all.having(asked.listed.Name) {
		r.isTrial, r.waivers = true, r.waivers.Untracked()
		j, err := r.newJob(ctx, workspace{asked.fetcher, asked.memory, &progress{}})
		if err != nil {
			return nil, err
		}
		if j.absent() {
			continue
		}
		done, err := j.audit(ctx, nil)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, finished{j, done})
	}
	return jobs, nil
}
