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

// Changelog writes the migration notes for an upgrade between two inputs, or between two bundles of a catalog if one is named.
func Changelog(ctx context.Context, w io.Writer, catalog, old, next string, options Request, everything bool) error {
	begin := start
	if catalog != "" {
		begin = func(ctx context.Context, o Request) (runs, error) { return open(ctx, catalog, o) }
	}
	all, err := begin(ctx, options)
	if err != nil {
		return err
	}
	defer all.close()
	var from, to source.Side
	if catalog == "" {
		from, to, err = all[0].sources.Pair(ctx, old, next)
	} else {
		from, to, err = all.catalogPair(ctx, old, next)
	}
	if err != nil {
		return err
	}
	return changelog.Write(w, releaseOf(from), releaseOf(to), changelog.Options{All: everything})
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
