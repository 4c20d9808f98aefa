package audit

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// resultKind is where the cache keeps surveyed packages.
const resultKind = "result"

// surveyAll judges every edge, unless this very build has judged this very
// content with these settings before.
func (j *job) surveyAll(ctx context.Context) (*report.Package, error) {
	key := j.resultKey(ctx)
	if key != "" {
		var result report.Package
		if data, found := j.Cache.Get(resultKind, key); found && gob.NewDecoder(bytes.NewReader(data)).Decode(&result) == nil {
			j.progress.add(len(j.Bundles))
			return &result, nil
		}
	}
	s, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	result, err := s.All(ctx)
	if err != nil {
		return nil, err
	}
	// A bundle that could not be read may be there next time.
	complete := !slices.ContainsFunc(result.Bundles, func(b report.Bundle) bool { return b.Error != "" })
	var data bytes.Buffer
	if key != "" && complete && j.fetcher.IdentitiesHeld() && gob.NewEncoder(&data).Encode(result) == nil {
		j.Cache.Put(resultKind, key, data.Bytes())
	}
	return result, nil
}

// resultKey names all that the survey depends on. It is empty if some of that
// cannot be named without reading it.
func (j *job) resultKey(ctx context.Context) string {
	if j.Cache == nil || j.past != nil {
		return ""
	}
	identities := make([]string, len(j.Bundles))
	err := parallel.For(ctx, j.Pulls, len(j.Bundles), func(i int) { identities[i] = j.fetcher.Identity(ctx, j.Bundles[i]) })
	if err != nil || slices.Contains(identities, "") || j.build() == "" {
		return ""
	}
	settings := j.surveyOptions(j.Name)
	settings.Checks.Jobs = 0
	return fmt.Sprintf("%s %#v %s %q", j.build(), settings, j.Fingerprint, identities)
}
