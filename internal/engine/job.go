package engine

import (
	"context"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// job is the work on one package, for one target.
type job struct {
	run *run
	workspace
	// listed is the package as the catalog has it.
	listed *catalog.Package
	// subject adds the candidates, and the bundles that only the baseline has.
	subject survey.Subject
	// baseline is nil if the run has none.
	baseline *packageBaseline
	around   func() *surroundings
	// notices are remarks on how the candidates were inserted.
	notices []result.Problem
}

func (j *job) audit(ctx context.Context) (*audited, error) {
	if j.sameInBaseline() {
		j.progress.add(len(j.listed.Bundles))
		return &audited{}, nil
	}
	if j.onlyAdds() {
		return j.auditAdditions(ctx)
	}
	if err := j.prepare(ctx); err != nil {
		return nil, err
	}
	if len(j.run.candidates[j.listed.Name]) > 0 {
		return j.auditCandidates(ctx)
	}
	surveyed, err := j.surveyAll(ctx)
	if err != nil {
		return nil, err
	}
	done := j.conclude(*surveyed, j.policy(j.baseline, surveyed), true)
	if j.run.options.Since != "" {
		j.adviseOnNewBundles(done.pkg)
	}
	return done, nil
}

func (r *run) newJob(ctx context.Context, name string, shared workspace) (*job, error) {
	listed, err := shared.fetcher.In(ctx, r.catalog)
	if err != nil {
		return nil, err
	}
	baseline, err := r.baseline.of(ctx, shared.fetcher, name, r.target.OpenShift)
	if err != nil {
		return nil, err
	}
	subject := survey.Subject{Package: listed.Clone(), Contents: map[string]survey.Content{}, Assumed: map[result.Hop]bool{}}
	for _, channel := range listed.Channels {
		for _, entry := range channel.Entries {
			if entry.Assumed {
				subject.Assumed[result.Hop{From: entry.Replaces, To: entry.Name}] = true
			}
		}
	}
	j := &job{run: r, workspace: shared, listed: listed, subject: subject, baseline: baseline}
	j.around = sync.OnceValue(func() *surroundings { return j.surround(ctx) })
	return j, nil
}

// absent reports whether a repository has nothing of the package for this target, and had nothing.
func (j *job) absent() bool {
	return j.listed.Empty() && len(j.run.candidates[j.listed.Name]) == 0 && (!j.run.baseline.isCatalog() || j.baseline.listed.Empty())
}

// prepare brings in what the baseline and the candidates add to the package.
func (j *job) prepare(ctx context.Context) error {
	if err := j.loadBaseline(ctx); err != nil {
		return err
	}
	return j.insertCandidates(ctx)
}

// load fetches the bundles that the subject does not hold yet.
func (j *job) load(ctx context.Context) (*survey.Survey, error) {
	rebuilt := j.baseline.rebuilt(j.listed)
	contents, err := j.fetchAll(ctx, j.subject.Bundles, func(b catalog.Bundle) survey.Content {
		if content, held := j.subject.Contents[b.Name]; held {
			return content
		}
		defer j.progress.add(1)
		if rebuilt.Has(b.Name) {
			return survey.Content{Found: j.fetcher.Rebuilt(ctx, b)}
		}
		found := j.fetcher.Bundle(ctx, b)
		if j.baseline != nil && j.baseline.edited[b.Name].Bundle != nil {
			found.Was(j.baseline.edited[b.Name])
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
func (j *job) surveyVerdicts(p *catalog.Package, contents map[string]survey.Content, relations survey.Relations) *survey.Survey {
	options := j.run.surveyOptions(p.Name, j.memory)
	options.Checks.SkipProofs = true
	return survey.New(survey.Subject{Package: p, Contents: contents, Relations: relations}, options)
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

// policy is the run's, set against a baseline if there is one.
func (j *job) policy(baseline *packageBaseline, surveyed *result.Package) policy.Policy {
	p := j.run.policy(j.listed.Name)
	if baseline == nil {
		return p
	}
	p.Baseline = &policy.Baseline{Package: baseline.judged, Checks: baseline.checks, OLM: baseline.olm}
	if baseline.listed != nil {
		p.Baseline.Scope = p.ScopeOf(baseline.listed, j.subject.Package, surveyed.Edges)
	}
	return p
}
