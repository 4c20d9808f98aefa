package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// baseline holds either a catalog or a saved report.
type baseline struct {
	origin  result.Catalog
	catalog *source.Catalog
	saved   *result.Report
}

// packageBaseline is one package as it was. It is empty if the package is new.
type packageBaseline struct {
	// listed is nil if the baseline is a saved report.
	listed *catalog.Package
	judged *result.Package
	// edited holds what was in the bundles whose folders have changed.
	edited map[string]source.Found
	// checks is the revision of the checks that judged it.
	checks int
	// olm is set if another release stands in, and had only this OLM.
	olm string
}

func (b *baseline) isCatalog() bool { return b != nil && b.catalog != nil }

func (b *baseline) packageNames() []string {
	if b.isCatalog() {
		return b.catalog.Names()
	}
	return slices.Compact(lists.Map(b.saved.Packages, func(p result.Package) string { return p.Name }))
}

// of does not judge a catalog's package yet, as it may prove to be unchanged.
func (b *baseline) of(ctx context.Context, fetcher *source.Package, name, openShift string) (*packageBaseline, error) {
	switch {
	case b == nil:
		return nil, nil
	case b.isCatalog():
		listed, err := fetcher.In(ctx, b.catalog)
		return &packageBaseline{listed: listed, checks: rule.Revision}, err
	}
	saved := &packageBaseline{judged: &result.Package{}, checks: b.saved.Tool.Checks}
	// The nearest release stands in for one that the report lacks.
	nearest := release.Nearest(b.saved.Settings.OpenShift, openShift)
	holds := func(p result.Package) bool {
		return p.Name == name && (nearest == "" || slices.Contains(p.OpenShift, nearest))
	}
	if i := slices.IndexFunc(b.saved.Packages, holds); i >= 0 {
		saved.judged = &b.saved.Packages[i]
		if nearest != openShift && openShift != "" {
			saved.olm = saved.judged.OLM
		}
	}
	return saved, nil
}

// rebuilt names the bundles whose entries name other content than in the baseline.
func (b *packageBaseline) rebuilt(now *catalog.Package) sets.Set[string] {
	names := sets.New[string]()
	if b == nil {
		return names
	}
	current := map[string]catalog.Bundle{}
	for _, is := range now.Bundles {
		current[is.Name] = is
	}
	if b.listed != nil {
		for _, was := range b.listed.Bundles {
			if is, still := current[was.Name]; still && catalog.OutrunsFolders(was, is) {
				names.Insert(is.Name)
			}
		}
		return names
	}
	// A saved report has only the images.
	for _, was := range b.judged.Bundles {
		if is, still := current[was.Name]; still && !was.Candidate && catalog.OutrunsFolders(catalog.Bundle{Image: was.Image, Objects: is.Objects, Defect: is.Defect}, is) {
			names.Insert(is.Name)
		}
	}
	return names
}

// readBaseline returns a catalog. A saved report it gives to every run.
func (all runs) readBaseline(ctx context.Context) (*source.Source, error) {
	name := all[0].options.Baseline
	published, text, err := all[0].sources.Baseline(ctx, name)
	if err != nil || published != nil {
		return published, err
	}
	saved, err := report.Read(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, r := range all {
		r.baseline = &baseline{origin: result.Catalog{Source: name, Kind: result.FromReport, Digest: saved.Catalog.Digest}, saved: saved}
	}
	all[0].warnOfOtherSettings(name, saved)
	return nil, nil
}

func (r *run) warnOfOtherSettings(name string, saved *result.Report) {
	now, then := r.options.settings(), saved.Settings
	if now.OLM != then.OLM || now.KubeVersion != then.KubeVersion {
		r.sources.Warn(name + " was made with another --olm or --kube-version, so some old failures may count as new")
	}
	if !sets.New(then.OpenShift...).HasAll(now.OpenShift...) || len(now.OpenShift) == 0 && len(then.OpenShift) > 0 {
		r.sources.Warn(name + " was made with another --openshift, so some old failures may count as new")
	}
	narrower := !slices.Equal(now.Packages, then.Packages) && len(then.Packages) > 0 ||
		!slices.Equal(now.Channels, then.Channels) && len(then.Channels) > 0 ||
		!slices.Equal(now.Edges, then.Edges) && len(then.Edges) > 0 || then.Chosen && !now.Chosen
	if narrower || len(then.Candidates)+saved.Summary.UnchangedPackages > 0 {
		r.sources.Warn(name + " covers only part of its catalog, and whatever it left out counts as new")
	}
}

// warnOfLostPackages only warns, since a catalog under review is often a few
// packages set against a whole published one.
func (r *run) warnOfLostPackages() {
	if r.baseline == nil || r.options.Since != "" || len(r.options.Packages)+len(r.candidates) > 0 {
		return
	}
	lost := slices.DeleteFunc(r.baseline.packageNames(), r.catalog.Has)
	if len(lost) > 0 {
		r.sources.Warn("the baseline has packages that this catalog lacks, and they were not checked: " + nameSome(lost))
	}
}

// sameInBaseline also asks whether the other packages still do the same to this one.
func (j *job) sameInBaseline() bool {
	return j.run.baseline.isCatalog() && j.baseline.listed.Fingerprint == j.listed.Fingerprint && !j.listed.Opaque() &&
		len(j.run.candidates[j.listed.Name]) == 0 && !j.around().bearsAnewOn(j.listed)
}

// loadBaseline judges the package of a baseline catalog, and takes over the
// bundles that have been pruned since.
func (j *job) loadBaseline(ctx context.Context) error {
	if !j.run.baseline.isCatalog() {
		return nil
	}
	published := j.baseline.listed
	current := map[string]catalog.Bundle{}
	for _, b := range j.listed.Bundles {
		current[b.Name] = b
	}
	contents, err := j.fetchAll(ctx, published.Bundles, func(b catalog.Bundle) survey.Content {
		return survey.Content{Found: j.fetchPublished(ctx, b, current[b.Name])}
	})
	if err != nil {
		return err
	}
	j.baseline.edited = map[string]source.Found{}
	for _, b := range published.Bundles {
		if catalog.Edited(b, current[b.Name]) {
			j.baseline.edited[b.Name] = contents[b.Name].Found
		}
		if _, still := current[b.Name]; !still {
			j.subject.Bundles = append(j.subject.Bundles, b)
			j.subject.Contents[b.Name] = survey.Content{Found: contents[b.Name].Found, Pruned: true}
		}
	}
	j.baseline.judged, err = j.surveyVerdicts(published, contents, j.around().before.Of(published)).All(ctx)
	j.subject.Past = j.baseline.judged
	return err
}

// fetchPublished does not let a local folder stand in for a published bundle
// that the catalog has since replaced: the new content would excuse itself.
func (j *job) fetchPublished(ctx context.Context, listed, current catalog.Bundle) source.Found {
	if current.Name != "" && current.Fingerprint != listed.Fingerprint {
		if found := j.fetcher.Published(ctx, listed); found.Err == nil || !catalog.SameImage(current.Image, listed.Image) {
			return found
		}
	}
	return j.fetcher.Bundle(ctx, listed)
}
