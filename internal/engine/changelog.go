package engine

import (
	"cmp"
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
// If that is an operator's own repository, the two are git refs, and default to its release and its work tree.
func Changelog(ctx context.Context, w io.Writer, catalog, old, next string, options Request, everything bool) error {
	all, err := start(ctx, options)
	if err != nil {
		return err
	}
	defer all.close()
	if catalog != "" {
		change := source.Change{Since: options.Since, Released: cmp.Or(old, options.Released), Packages: options.Packages}
		switch pairs, isOperator, err := all[0].sources.Upgrades(ctx, catalog, change, next); {
		case isOperator:
			return cmp.Or(err, writeNotes(w, pairs, everything))
		case next == "":
			return fmt.Errorf("%s is no operator's own repository, so name two inputs, or a catalog and two of its bundles", catalog)
		}
		if all, err = open(ctx, catalog, options); err != nil {
			return err
		}
		defer all.close()
	}
	var from, to source.Side
	if catalog == "" {
		from, to, err = all[0].sources.Pair(ctx, old, next)
	} else {
		from, to, err = all.catalogPair(ctx, old, next)
	}
	if err != nil {
		return err
	}
	return writeNotes(w, [][2]source.Side{{from, to}}, everything)
}

func writeNotes(w io.Writer, pairs [][2]source.Side, everything bool) error {
	for i, pair := range pairs {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if err := changelog.Write(w, releaseOf(pair[0]), releaseOf(pair[1]), changelog.Options{All: everything}); err != nil {
			return err
		}
	}
	return nil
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
