package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// side is the files as they were at a revision. The zero value is the files as they are.
type side struct{ revision *git.Revision }

func (s side) disk() disk.Disk {
	if s.revision == nil {
		return disk.Now
	}
	return s.revision.Disk()
}

// differs reports whether a file, or anything in a folder, may be otherwise now.
func (s side) differs(path string) bool { return s.revision != nil && s.revision.Changed(path) }

// Since opens a source as it was where HEAD left a git ref.
func (s *Sources) Since(ctx context.Context, now *Source, ref string) (*Source, error) {
	name, kind := now.Origin.Source, now.Origin.Kind
	if name == "-" || kind == result.FromImage {
		return nil, errors.New("the source must be a file or a folder in a git work tree; to compare anything else, use --baseline")
	}
	dir, isFolder := name, disk.Disk(disk.Now).IsFolder(name)
	if !isFolder {
		dir = filepath.Dir(name)
	}
	revision, err := git.Open(ctx, dir, ref, s.offline)
	if err != nil {
		return nil, err
	}
	s.revision = revision
	then := side{revision}
	if !revision.Holds(name) {
		return nil, fmt.Errorf("%s is a link to outside the work tree, of which git knows nothing; use --baseline", name)
	}
	existed := then.disk().Exists(name)
	if !existed {
		s.Warn(fmt.Sprintf("%s is not in %s, so all of it counts as new", name, ref))
	}
	var before *Source
	switch {
	case now.kept != nil || existed && isFolder:
		before, err = s.openFolder(ctx, then, name, kind)
	case existed:
		before, err = s.openFormerFile(ctx, then, name)
	}
	if before == nil && (err == nil || errors.Is(err, catalog.ErrEmpty)) {
		before, err = &Source{Origin: result.Catalog{Source: name, Kind: kind}, only: built{}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("as it was then, %w", err)
	}
	if now.kept != nil && before.kept != nil {
		if kept := now.kept.KeepReleases(before.kept.Repository, func(dir string) bool { return revision.NotCheckedOut(dir) != "" }); len(kept) > 0 {
			now.Releases = now.kept.Offered()
			s.Warn("this sparse checkout lacks the catalogs of OpenShift " + release.Words(kept) + ", so dependencies on their packages are not seen")
		}
	}
	before.side, before.Origin.Since, before.Origin.Commit = then, ref, revision.Commit
	return before, s.noteEditedFolders(ctx, now, before)
}

func (s *Sources) openFormerFile(ctx context.Context, then side, name string) (*Source, error) {
	data, err := then.disk().ReadFile(name, catalog.MaxFileSize)
	if err != nil {
		return nil, err
	}
	return s.openText(ctx, then, name, data)
}

// noteEditedFolders gives each side its own --bundles folders, so that an edit to one is seen.
func (s *Sources) noteEditedFolders(ctx context.Context, now, before *Source) error {
	then := before.side
	if !slices.ContainsFunc(s.bundleDirs, then.differs) {
		return nil
	}
	former, err := findFolders(ctx, then, slices.DeleteFunc(slices.Clone(s.bundleDirs), func(dir string) bool { return !then.disk().Exists(dir) }))
	now.edited, before.edited = maps.Clone(s.folders), former
	for _, folders := range []map[string][]string{now.edited, before.edited} {
		maps.DeleteFunc(folders, func(pkg string, _ []string) bool {
			return !slices.ContainsFunc(slices.Concat(s.folders[pkg], former[pkg]), then.differs)
		})
	}
	return err
}

// Untouched reports whether git shows that a package is as in this baseline, so that it need not be read.
func (c *Catalog) Untouched(pkg string) (bool, error) {
	k := c.source.kept
	if k == nil || k.side.revision == nil {
		return false, nil
	}
	if len(c.source.edited[pkg]) == 0 && !k.changed(pkg) {
		return true, nil
	}
	return false, c.CheckCheckout(pkg)
}

// CheckCheckout refuses a sparse checkout that lacks a part of a package, if this baseline is from git.
func (c *Catalog) CheckCheckout(pkg string) error {
	k := c.source.kept
	if k == nil || k.side.revision == nil {
		return nil
	}
	for _, place := range k.placesOnEitherSide(pkg) {
		if absent := k.side.revision.NotCheckedOut(place); absent != "" {
			return fmt.Errorf("%s has changed, but this sparse checkout lacks a part of it; run `git sparse-checkout add %s`", pkg, absent)
		}
	}
	return nil
}
