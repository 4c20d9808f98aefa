package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// audited is a package's share of the report.
type audited struct {
	*report.Package // nil if the baseline catalog has the very same
	// whole means that every edge was judged and is listed.
	whole      bool
	incomplete bool
}

// job is the work on one package.
type job struct {
	*run
	*catalog.Package
	fetcher *source.Package
	// published is the package in a baseline catalog, or nil.
	published *catalog.Package
	// contents starts with the bundles that the catalog itself does not hold.
	contents map[string]survey.Content
	// before is the package in the baseline, and past the same if that is a catalog.
	before, past *report.Package
}

func (r *run) auditPackage(ctx context.Context, name string) (*audited, error) {
	j, err := r.newJob(ctx, name)
	if err != nil {
		return nil, err
	}
	if j.sameInBaseline() {
		r.progress.add(len(j.Bundles))
		return &audited{}, nil
	}
	if err := j.prepare(ctx); err != nil {
		return nil, err
	}
	if len(r.candidates) > 0 {
		return j.auditCandidates(ctx)
	}
	result, err := j.surveyAll(ctx)
	if err != nil {
		return nil, err
	}
	return j.conclude(result, true), nil
}

func (r *run) newJob(ctx context.Context, name string) (*job, error) {
	j := &job{run: r, Package: &catalog.Package{Name: name}, fetcher: r.Package(ctx, name), contents: map[string]survey.Content{}}
	var err error
	// A candidate may be the first bundle of its package.
	if slices.Contains(r.catalog.Names(), name) {
		if j.Package, err = r.catalog.Package(name); err != nil {
			return nil, err
		}
	}
	if b := r.baseline; b != nil && b.catalog != nil && slices.Contains(b.catalog.Names(), name) {
		j.published, err = b.catalog.Package(name)
	}
	return j, err
}

// prepare brings in what the baseline and the candidates add to the package.
func (j *job) prepare(ctx context.Context) error {
	if err := j.loadBaseline(ctx); err != nil {
		return err
	}
	return j.insertCandidates()
}

// load fetches the package's bundles.
func (j *job) load(ctx context.Context) (*survey.Survey, error) {
	fetched := make([]survey.Content, len(j.Bundles))
	if err := parallel.For(ctx, j.Pulls, len(j.Bundles), func(i int) {
		var held bool
		if fetched[i], held = j.contents[j.Bundles[i].Name]; !held {
			fetched[i].Bundle, fetched[i].Err = j.fetcher.Bundle(ctx, j.Bundles[i])
			j.progress.add(1)
		}
	}); err != nil {
		return nil, err
	}
	for i, b := range j.Bundles {
		j.contents[b.Name] = fetched[i]
	}
	return survey.New(survey.Subject{Package: j.Package, Contents: j.contents, Past: j.past}, j.surveyOptions(j.Name)), nil
}

// conclude applies the filters and the policy to a surveyed package.
func (j *job) conclude(result *report.Package, judgedAll bool) *audited {
	p := policy.Policy{
		FailOn: j.options.FailOn, Waivers: j.waivers, Platform: j.surveyOptions(j.Name).Target.Platform,
		Baseline: j.before, BaselineIsCatalog: j.past != nil,
	}
	result.Problems = append(result.Problems, p.RemovedChannels(result)...)
	whole := judgedAll && len(j.options.Channels)+len(j.options.Edges) == 0
	if whole {
		result.Withdrawn = p.Withdrawn(result)
	}
	j.filter(result)
	j.locate(result)
	incomplete := p.Apply(result)
	emptyNotNull(result)
	return &audited{result, whole, incomplete}
}

// locate points each entry at its file and line.
func (j *job) locate(result *report.Package) {
	if j.catalog == nil {
		return
	}
	places := map[[2]string]catalog.Entry{}
	for _, channel := range j.Channels {
		for _, entry := range slices.Backward(channel.Entries) {
			places[[2]string{channel.Name, entry.Name}] = entry
		}
	}
	for _, channel := range result.Channels {
		for i := range channel.Entries {
			entry := &channel.Entries[i]
			if place := places[[2]string{channel.Name, entry.Bundle}]; place.File != "" && j.catalog.File(place.File) != "" {
				entry.File, entry.Line = j.catalog.File(place.File), place.Line
			}
		}
	}
}

// emptyNotNull spares readers of the JSON a null where they expect a list.
func emptyNotNull(p *report.Package) {
	notNil(&p.Bundles)
	notNil(&p.Channels)
	notNil(&p.Edges)
	notNil(&p.Findings)
	notNil(&p.Stranded)
	for i := range p.Channels {
		notNil(&p.Channels[i].Entries)
	}
	for i := range p.Edges {
		notNil(&p.Edges[i].Channels)
		notNil(&p.Edges[i].Via)
		notNil(&p.Edges[i].Findings)
	}
}

func notNil[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
