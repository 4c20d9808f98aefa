package engine

import (
	"context"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// baseline is what a run is compared with: a formerCatalog or a savedReport.
type baseline interface {
	packageNames() []string
	// bundleNames is sorted.
	bundleNames(pkg string) []string
	// of does not judge the package yet, as it may prove to be unchanged.
	of(ctx context.Context, j *job) (former, error)
}

// former is one package of a baseline.
type former interface {
	// listing is empty if the package is new.
	listing() *catalog.Package
	// recall gives the package as it was judged, and adds to the job's subject what clusters may still run of it.
	recall(ctx context.Context, j *job) (*result.Package, error)
	// against is the baseline for the policy, once some or all edges of the changed package are judged.
	against(j *job, past *result.Package, judged []result.Edge) policy.Baseline
	// unjudged lists, as gaps, the templates and bundle folders that have got ahead of their catalogs,
	// where the baseline is of too different a kind to show what the pipeline will do with them.
	unjudged(j *job) []result.Problem
}

// formerCatalog is a baseline that the run judges itself.
type formerCatalog struct{ *source.Catalog }

// before is nil unless the baseline is a catalog.
func (r *run) before() *source.Catalog {
	c, _ := r.baseline.(formerCatalog)
	return c.Catalog
}

func (c formerCatalog) packageNames() []string { return c.Names() }

func (c formerCatalog) bundleNames(pkg string) []string { return c.BundleNames(pkg) }

func (c formerCatalog) of(ctx context.Context, j *job) (former, error) {
	listed, err := j.fetcher.In(ctx, c.Catalog)
	return &formerPackage{Package: listed}, err
}

type formerPackage struct {
	*catalog.Package
	// judged is kept for the trials of edits.
	judged *result.Package
}

func (was *formerPackage) listing() *catalog.Package { return was.Package }

func (was *formerPackage) unjudged(j *job) (gaps []result.Problem) {
	for _, n := range j.listed.Notices {
		if n.Kind == rule.NotRendered && len(j.listed.Pending) > 0 && n.Bundle != "" && !was.Holds(n.Bundle) {
			n.Kind = rule.Unjudged
			gaps = append(gaps, n.Problem())
		}
	}
	return gaps
}

func (was *formerPackage) against(j *job, past *result.Package, judged []result.Edge) policy.Baseline {
	return policy.Judged{Package: past, Scope: j.run.policy(was.Name).ScopeOf(was.Package, j.subject.Package, judged)}
}

func (was *formerPackage) recall(ctx context.Context, j *job) (*result.Package, error) {
	contents, err := j.fetchAll(ctx, was.Bundles, func(b catalog.Bundle) survey.Content {
		return survey.Content{Found: j.fetchPublished(ctx, b)}
	})
	if err != nil {
		return nil, err
	}
	for _, b := range was.Bundles {
		switch is := j.listed.Bundle(b.Name); {
		case is == nil:
			j.keepPruned(b, contents[b.Name].Found)
		case catalog.Edited(b, *is):
			j.edited[b.Name] = contents[b.Name].Found
		}
	}
	if was.judged == nil {
		was.judged, err = j.surveyVerdicts(survey.Subject{Package: was.Package, Contents: contents, Relations: j.around().before.Of(was.Package)}).All(ctx)
	}
	if err != nil {
		return nil, err
	}
	j.subject.Past = policy.Published(was.judged)
	return j.subject.Past, nil
}

// keepPruned takes over a bundle that only the baseline has.
func (j *job) keepPruned(b catalog.Bundle, content source.Found) {
	j.subject.Bundles = append(j.subject.Bundles, b)
	j.subject.Contents[b.Name] = survey.Content{Found: content, Pruned: true}
}

// findRetired lists the bundles of earlier OpenShift releases that a new bundle replaces, where nothing else leads to it.
// An operator with one bundle for each release has only such upgrades.
func (j *job) findRetired() []catalog.Bundle {
	return lists.Filter(j.listed.Retired, func(old catalog.Bundle) bool {
		if j.listed.Holds(old.Name) || j.former != nil && j.former.listing().Holds(old.Name) {
			return false
		}
		return slices.ContainsFunc(j.listed.Channels, func(c catalog.Channel) bool {
			return slices.ContainsFunc(c.Entries, func(e catalog.Entry) bool {
				if e.Replaces != old.Name || !j.listed.Holds(e.Name) || j.listed.Reached(e) {
					return false
				}
				return j.run.before() != nil && j.isNew(e.Name) || j.former == nil && j.listed.Bundle(e.Name).Candidate
			})
		})
	})
}

func (j *job) keepRetired(ctx context.Context, retired []catalog.Bundle) {
	j.retired = lists.Filter(retired, func(b catalog.Bundle) bool { return !j.listed.Holds(b.Name) })
	for _, b := range j.retired {
		j.keepPruned(b, j.fetcher.Bundle(ctx, b))
	}
}

// fetchPublished does not let a local folder stand in for a published bundle
// that the catalog has since replaced: the new content would excuse itself.
func (j *job) fetchPublished(ctx context.Context, was catalog.Bundle) source.Found {
	if is := j.listed.Bundle(was.Name); is != nil && is.Fingerprint != was.Fingerprint {
		if found := j.fetcher.Published(ctx, was); found.Err == nil || !catalog.SameImage(is.Image, was.Image) {
			return found
		}
	}
	return j.fetcher.Bundle(ctx, was)
}

// isRebuilt reports whether a bundle's entry names other content than in the baseline.
func (j *job) isRebuilt(is catalog.Bundle) bool {
	if j.former == nil {
		return false
	}
	was := j.former.listing().Bundle(is.Name)
	return was != nil && catalog.OutrunsFolders(*was, is)
}

// hasCandidate reports whether the user has named one of a package's bundles as unpublished.
func hasCandidate(p *catalog.Package) bool {
	return slices.ContainsFunc(p.Bundles, func(b catalog.Bundle) bool { return b.Candidate })
}
