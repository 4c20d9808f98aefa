package engine

import (
	"context"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// job is the work on one package, for one target.
type job struct {
	// retired holds the bundles of earlier OpenShift releases from which upgrades are judged too.
	retired []catalog.Bundle

	run *run
	workspace
	// listed is the package as the catalog has it.
	listed *catalog.Package
	// subject adds the bundles that only the baseline has.
	subject survey.Subject
	// former is nil if the run has no baseline.
	former former
	// edited holds what was in the published bundles whose folders have changed.
	edited map[string]source.Found
	around func() *surroundings
	// record may be nil. It takes in the survey of a package that has no baseline, and returns an equal one.
	record func(result.Package) result.Package
}

func (r *run) newJob(ctx context.Context, shared workspace) (*job, error) {
	listed, err := shared.fetcher.In(ctx, r.catalog)
	if err != nil {
		return nil, err
	}
	j := &job{run: r, workspace: shared, listed: listed, edited: map[string]source.Found{}}
	j.subject = survey.Subject{Package: listed.Clone(), Contents: map[string]survey.Content{}}
	j.around = sync.OnceValue(func() *surroundings { return j.surround(ctx) })
	if r.baseline != nil {
		j.former, err = r.baseline.of(ctx, j)
	}
	if err == nil {
		j.keepRetired(ctx, j.findRetired())
	}
	return j, err
}

// absent reports whether a repository has nothing of the package for this target, and had nothing.
func (j *job) absent() bool {
	return j.listed.Empty() && (j.former == nil || len(j.former.listing().Bundles) == 0)
}

func (j *job) audit(ctx context.Context, errWaivers error) (*audited, error) {
	if errWaivers != nil {
		// The config file may waive the gap, and must not hide the package by that.
		if done := j.withoutWaivers(errWaivers); done.incomplete {
			return done, nil
		}
		j.run.sources.Warn(errWaivers.Error())
	}
	if j.former != nil {
		return j.compare(ctx)
	}
	surveyed, err := j.surveyAll(ctx)
	if err != nil {
		return nil, err
	}
	if j.record != nil {
		surveyed = new(j.record(*surveyed))
	}
	return j.conclude(*surveyed, j.run.policy(j.listed.Name), true)
}

// load fetches the bundles that the subject does not hold yet.
func (j *job) load(ctx context.Context) (*survey.Survey, error) {
	contents, err := j.fetchAll(ctx, j.subject.Bundles, func(b catalog.Bundle) survey.Content {
		if content, held := j.subject.Contents[b.Name]; held {
			return content
		}
		defer j.progress.add(1)
		if j.isRebuilt(b) {
			return survey.Content{Found: j.fetcher.Rebuilt(ctx, b)}
		}
		found := j.fetcher.Bundle(ctx, b)
		if was := j.edited[b.Name]; was.Bundle != nil {
			found.Was(was)
		}
		return survey.Content{Found: found}
	})
	if err != nil {
		return nil, err
	}
	j.subject.Contents, j.subject.Relations = contents, j.around().now.Of(j.subject.Package)
	return survey.New(j.subject, j.run.surveyOptions(j.listed.Name, j.memory)), nil
}

// surveyVerdicts is for a package that is only compared with, and so needs no proofs.
func (j *job) surveyVerdicts(subject survey.Subject) *survey.Survey {
	options := j.run.surveyOptions(subject.Name, j.memory)
	options.Checks.SkipProofs = true
	return survey.New(subject, options)
}

func (j *job) fetchAll(ctx context.Context, bundles []catalog.Bundle, fetch func(catalog.Bundle) survey.Content) (map[string]survey.Content, error) {
	fetched := make([]survey.Content, len(bundles))
	err := parallel.For(ctx, j.run.sources.Pulls, len(bundles), func(i int) { fetched[i] = fetch(bundles[i]) })
	contents := make(map[string]survey.Content, len(bundles))
	for i, b := range bundles {
		contents[b.Name] = fetched[i]
	}
	return contents, err
}
