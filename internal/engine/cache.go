package engine

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// resultKind is where the cache keeps what a survey found, before any filter or policy.
const resultKind = "result"

// surveyAll judges every edge, unless this very build has judged this very
// content with these settings before.
func (j *job) surveyAll(ctx context.Context) (*result.Package, error) {
	key := j.resultKey(ctx)
	if key != "" {
		var surveyed result.Package
		if data, found := j.run.sources.Cache.Get(resultKind, key); found && gob.NewDecoder(bytes.NewReader(data)).Decode(&surveyed) == nil {
			j.progress.add(len(j.listed.Bundles))
			return &surveyed, nil
		}
	}
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	surveyed, err := s.All(ctx)
	if err != nil {
		return nil, err
	}
	// A bundle that could not be read may be there next time.
	complete := !slices.ContainsFunc(surveyed.Bundles, func(b result.Bundle) bool { return b.Error != "" })
	var data bytes.Buffer
	if key != "" && complete && j.fetcher.IdentitiesHeld() && gob.NewEncoder(&data).Encode(surveyed) == nil {
		j.run.sources.Cache.Put(resultKind, key, data.Bytes())
	}
	return surveyed, nil
}

// resultKey names all that the survey depends on. It is empty if some of that
// cannot be named without reading it, as is what the registries say today.
func (j *job) resultKey(ctx context.Context) string {
	if j.run.sources.Cache == nil || j.run.target.Images != nil || j.subject.Past != nil || slices.ContainsFunc(j.listed.Bundles, func(b catalog.Bundle) bool { return len(b.Folders) > 0 }) {
		return ""
	}
	identities := make([]string, len(j.listed.Bundles))
	err := parallel.For(ctx, j.run.sources.Pulls, len(j.listed.Bundles), func(i int) { identities[i] = j.fetcher.Identity(ctx, j.listed.Bundles[i]) })
	if err != nil || slices.Contains(identities, "") || j.run.build() == "" {
		return ""
	}
	settings := j.run.surveyOptions(j.listed.Name, nil)
	settings.Checks.Jobs = 0
	return fmt.Sprintf("%s %#v %s %q %x", j.run.build(), settings, j.listed.Fingerprint, identities, j.around().now.Of(j.listed).Digest())
}
