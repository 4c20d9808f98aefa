package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/version"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// resultKind is where the cache keeps what a survey found, before any filter or policy.
const resultKind = "result"

// surveyAll judges every edge, unless this very build has judged this very
// content with these settings before.
func (j *job) surveyAll(ctx context.Context) (*result.Package, error) {
	key := j.resultKey(ctx)
	if known := new(result.Package); key != "" && j.run.sources.Cache.GetValue(resultKind, key, known) {
		j.progress.add(len(j.listed.Bundles))
		return known, nil
	}
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	surveyed, err := s.All(ctx)
	if err != nil {
		return nil, err
	}
	if key != "" && isAllRead(surveyed) && j.fetcher.IdentitiesHeld() {
		j.run.sources.Cache.PutValue(resultKind, key, surveyed)
	}
	return surveyed, nil
}

// isAllRead must hold before a survey is cached, since a bundle that could not be read may be there next time.
func isAllRead(surveyed *result.Package) bool {
	return !slices.ContainsFunc(surveyed.Bundles, func(b result.Bundle) bool { return b.Error != "" })
}

// resultKey names all that the survey depends on. It is empty if some of that
// cannot be named without reading it, as is what the registries say today.
func (j *job) resultKey(ctx context.Context) string {
	if j.run.sources.Cache == nil || j.run.target.Images != nil || j.subject.Past != nil || slices.ContainsFunc(j.listed.Bundles, func(b catalog.Bundle) bool { return len(b.Folders) > 0 }) {
		return ""
	}
	identities := make([]string, len(j.listed.Bundles))
	err := parallel.For(ctx, j.run.sources.Pulls, len(j.listed.Bundles), func(i int) { identities[i] = j.fetcher.Identity(ctx, j.listed.Bundles[i]) })
	if err != nil || slices.Contains(identities, "") || version.Fingerprint() == "" {
		return ""
	}
	return fmt.Sprintf("%s %s %q %x", j.run.settingsKey(j.listed.Name), j.listed.Fingerprint, identities, j.around().now.Of(j.listed).Digest())
}

// settingsKey names the program, and the settings with which this run surveys a package.
func (r *run) settingsKey(pkg string) string {
	settings := r.surveyOptions(pkg, nil)
	settings.Checks.Jobs = 0
	return fmt.Sprintf("%s %#v", version.Fingerprint(), settings)
}
