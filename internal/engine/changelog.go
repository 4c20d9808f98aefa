package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/render/changelog"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// ChangelogOptions adjust migration notes.
type ChangelogOptions struct {
	Access
	// Catalog, if set, is the source that holds both bundles, and Packages
	// narrows the search for them.
	Catalog  string
	Packages []string
	// All also lists new fields and other changes that break nothing.
	All bool
}

// Changelog writes the migration notes for an upgrade, in Markdown. old and next
// are as for [Diff], or with a catalog, as for [Explain].
func Changelog(ctx context.Context, w io.Writer, old, next string, options ChangelogOptions) error {
	begin := start
	if options.Catalog != "" {
		begin = func(ctx context.Context, o Options) (runs, error) { return open(ctx, options.Catalog, o) }
	}
	all, err := begin(ctx, Options{Access: options.Access, Packages: options.Packages})
	if err != nil {
		return err
	}
	defer all.close()
	var from, to source.Side
	if options.Catalog == "" {
		from, to, err = all[0].sources.Pair(ctx, old, next)
	} else {
		from, to, err = all.catalogPair(ctx, old, next)
	}
	if err != nil {
		return err
	}
	return changelog.Write(w, releaseOf(from), releaseOf(to), changelog.Options{All: options.All})
}

func (all runs) catalogPair(ctx context.Context, old, next string) (from, to source.Side, err error) {
	jobs, err := all.jobsFor(ctx, nil, old, next)
	if err != nil {
		return from, to, err
	}
	j := jobs[len(jobs)-1]
	from, err = j.side(ctx, j.names[0])
	if err == nil {
		to, err = j.side(ctx, j.names[1])
	}
	return from, to, err
}

func (j *job) side(ctx context.Context, name string) (source.Side, error) {
	listed, err := source.FindBundle(j.listed, name)
	if err != nil {
		return source.Side{}, err
	}
	found := j.fetcher.Bundle(ctx, listed)
	if found.Err != nil {
		return source.Side{}, fmt.Errorf("%s: %w", name, found.Err)
	}
	if found.Conflict != "" {
		j.run.sources.Warn(found.Conflict)
	}
	return source.Side{Bundle: found.Bundle, Label: name}, nil
}

func releaseOf(side source.Side) changelog.Release {
	return changelog.Release{Name: side.Label, CRDs: lists.Map(side.CRDs, func(c *crdcheck.CRD) *crd.CRD { return (*crd.CRD)(c) })}
}
