package audit

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// baseline holds either a catalog or a saved report.
type baseline struct {
	origin  report.Catalog
	catalog *source.Catalog
	saved   *report.Report
}

func (b *baseline) packageNames() (names []string) {
	if b.catalog != nil {
		return slices.Clone(b.catalog.Names())
	}
	for i := range b.saved.Packages {
		names = append(names, b.saved.Packages[i].Name)
	}
	return names
}

func (r *run) openBaseline(ctx context.Context) error {
	name := r.options.Baseline
	if name == "" {
		return nil
	}
	published, text, err := r.Baseline(ctx, name)
	if err != nil {
		return err
	}
	if published != nil {
		r.baseline = &baseline{origin: published.Origin, catalog: published}
		return nil
	}
	saved, err := report.Read(bytes.NewReader(text))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	r.baseline = &baseline{origin: report.Catalog{Source: name, Kind: report.FromReport, Digest: saved.Catalog.Digest}, saved: saved}
	now, then := r.options.settings(), saved.Settings
	if now.OLM != then.OLM || now.KubeVersion != then.KubeVersion {
		r.Warn(name + " was made with another --olm or --kube-version, so some old failures may count as new")
	}
	narrower := !slices.Equal(now.Packages, then.Packages) && len(then.Packages) > 0 ||
		!slices.Equal(now.Channels, then.Channels) && len(then.Channels) > 0 ||
		!slices.Equal(now.Edges, then.Edges) && len(then.Edges) > 0
	if narrower || len(then.Candidates)+saved.Summary.UnchangedPackages > 0 {
		r.Warn(name + " covers only part of its catalog, and whatever it left out counts as new")
	}
	return nil
}

// warnOfLostPackages only warns, since a catalog under review is often a few
// packages set against a whole published one.
func (r *run) warnOfLostPackages() {
	if r.baseline == nil || len(r.options.Packages)+len(r.candidates) > 0 {
		return
	}
	lost := slices.DeleteFunc(r.baseline.packageNames(), func(name string) bool { return slices.Contains(r.catalog.Names(), name) })
	if len(lost) > 0 {
		r.Warn("the baseline has packages that this catalog lacks, and they were not checked: " + nameSome(lost))
	}
}

func (j *job) sameInBaseline() bool {
	return j.published != nil && j.published.Fingerprint == j.Fingerprint && len(j.candidates) == 0
}

// loadBaseline finds how the package stood, and takes over the bundles that it
// has pruned since.
func (j *job) loadBaseline(ctx context.Context) error {
	if j.baseline == nil {
		return nil
	}
	j.before = &report.Package{}
	if saved := j.baseline.saved; saved != nil {
		if i := slices.IndexFunc(saved.Packages, func(p report.Package) bool { return p.Name == j.Name }); i >= 0 {
			j.before = &saved.Packages[i]
		}
	}
	published := j.published
	if published == nil {
		return nil
	}
	current := map[string]catalog.Bundle{}
	for _, b := range j.Bundles {
		current[b.Name] = b
	}
	fetched := make([]survey.Content, len(published.Bundles))
	if err := parallel.For(ctx, j.Pulls, len(fetched), func(i int) {
		fetched[i] = j.fetchPublished(ctx, published.Bundles[i], current[published.Bundles[i].Name])
	}); err != nil {
		return err
	}
	contents := map[string]survey.Content{}
	for i, b := range published.Bundles {
		if contents[b.Name] = fetched[i]; current[b.Name].Name == "" {
			fetched[i].Pruned = true
			j.Bundles, j.contents[b.Name] = append(j.Bundles, b), fetched[i]
		}
	}
	options := j.surveyOptions(j.Name)
	options.Checks.SkipProofs = true
	past, err := survey.New(survey.Subject{Package: published, Contents: contents}, options).All(ctx)
	j.before, j.past = past, past
	return err
}

// fetchPublished keeps a local folder from standing in for a published bundle
// that the catalog has since replaced, which would let the new one excuse itself.
func (j *job) fetchPublished(ctx context.Context, listed, current catalog.Bundle) survey.Content {
	if current.Name != "" && current.Fingerprint != listed.Fingerprint {
		if content, err := j.fetcher.Published(ctx, listed); err == nil || current.Image != listed.Image {
			return survey.Content{Bundle: content, Err: err}
		}
	}
	content, err := j.fetcher.Bundle(ctx, listed)
	return survey.Content{Bundle: content, Err: err}
}
