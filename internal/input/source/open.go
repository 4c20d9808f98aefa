// Package source opens what a user names: a catalog, a template, a repository,
// a saved report, a bundle or CRD files. It also finds the content of a catalog's bundles.
package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/image/filetree"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (s *Sources) read(name string) ([]byte, error) {
	switch {
	case s.workTree.at(name).under != nil: // an edit in memory stands in for it
		return s.workTree.ReadFile(name, catalog.MaxFileSize)
	case name != "-":
		return os.ReadFile(name)
	case s.stdin == nil:
		return nil, errors.New("there is no standard input to read")
	}
	return io.ReadAll(s.stdin)
}

// Catalog opens an image, a folder, a file, or standard input.
func (s *Sources) Catalog(ctx context.Context, name string) (*Source, error) {
	opened, _, err := s.open(ctx, name, false)
	return opened, err
}

// Baseline opens a catalog, or else returns the text of a saved report.
func (s *Sources) Baseline(ctx context.Context, name string) (*Source, []byte, error) {
	return s.open(ctx, name, true)
}

func (s *Sources) open(ctx context.Context, name string, mayBeReport bool) (opened *Source, report []byte, err error) {
	kind, err := classify(name)
	if err != nil {
		return nil, nil, err
	}
	switch kind {
	case result.FromImage:
		opened, err = s.openImage(ctx, name)
		return opened, nil, err
	case result.FromFolder:
		opened, err = s.openFolder(ctx, s.workTree, name, s.kindOf(ctx, s.workTree, name, false))
		return opened, nil, err
	default:
		data, err := s.read(name)
		if err != nil || mayBeReport && looksLikeReport(data) {
			return nil, data, err
		}
		opened, err = s.openText(ctx, s.workTree, name, data)
		return opened, nil, err
	}
}

func (s *Sources) ofRendered(from *view, c *catalog.Catalog, origin result.Catalog) *Source {
	origin.Digest = cmp.Or(origin.Digest, c.Digest())
	return &Source{Origin: origin, sources: s, view: from, only: rendered{c, origin}}
}

func (s *Sources) ofKept(from *view, repo *repository.Repository, origin result.Catalog) *Source {
	repo.DefaultTo(s.layout.Mode)
	opened := &Source{Origin: origin, sources: s, view: from, kept: &kept{Repository: repo, name: origin.Source, sources: s, view: from, mentions: &mentions{}}}
	opened.Releases = lists.Filter(repo.Offered(), repository.IsOpenShift)
	opened.Others = lists.Filter(repo.Offered(), func(name string) bool { return !repository.IsOpenShift(name) })
	return opened
}

func (s *Sources) openImage(ctx context.Context, name string) (*Source, error) {
	pulled, err := s.images.Catalog(ctx, name)
	if err != nil {
		return nil, err
	}
	c, err := catalog.Open(ctx, pulled.FS)
	if err != nil {
		return nil, within(name, err)
	}
	return s.ofRendered(s.workTree, c, result.Catalog{Source: name, Kind: result.FromImage, Digest: pulled.Digest}), nil
}

func (s *Sources) openFolder(ctx context.Context, from *view, name string, kind result.SourceKind) (*Source, error) {
	origin := result.Catalog{Source: name, Kind: kind}
	switch kind {
	case result.FromBundles:
		repo, err := repository.OfBundles(ctx, from.Disk, name)
		return s.ofKept(from, repo, origin), err
	case result.FromCatalogs:
		return s.openProduct(ctx, from, origin)
	case result.FromRepository:
		root, only, _ := s.locate(ctx, s.workTree, name)
		repo, err := repository.Open(ctx, from.Disk, root, only...)
		if err == nil && from == s.workTree { // the change may be what mends it
			err = repo.CheckReleases()
		}
		if err != nil {
			return nil, err
		}
		return s.ofKept(from, repo, origin), nil
	case result.FromReleases:
		if err := repository.CheckReleaseFolders(from.Disk, name); err != nil && from == s.workTree {
			return nil, err
		}
		return s.openReleases(from, origin), nil
	default:
		c, err := catalog.Open(ctx, from.Disk(name))
		if err != nil {
			return nil, s.nothingFound(ctx, from, name, err)
		}
		return s.ofRendered(from, c, origin), nil
	}
}

// openReleases reads a release's catalog only if that release is judged. One that has no folder is empty.
func (s *Sources) openReleases(from *view, origin result.Catalog) *Source {
	releases := repository.ReleaseFolders(from.Disk, origin.Source)
	return &Source{Origin: origin, sources: s, view: from, Releases: releases, ofRelease: func(ctx context.Context, release string) (packages, error) {
		if !slices.Contains(releases, release) {
			return built{}, nil
		}
		opened, err := s.openFolder(ctx, from, repository.ReleaseFolder(origin.Source, release), result.FromFolder)
		if err != nil {
			return nil, err
		}
		return opened.only, nil
	}}
}

// openText opens a catalog that is one file, or a template.
func (s *Sources) openText(ctx context.Context, from *view, name string, data []byte) (*Source, error) {
	origin, label, path := result.Catalog{Source: name, Kind: result.FromFile}, name, name
	if name == "-" {
		origin.Kind, label, path = result.FromStdin, "standard input", ""
	}
	c, err := catalog.OpenFile(ctx, label, data)
	if err == nil {
		return s.ofRendered(from, c, origin), nil
	}
	if !errors.Is(err, catalog.ErrTemplate) {
		return nil, err
	}
	made, err := s.renderTemplate(ctx, from, label, path, data)
	if err != nil {
		return nil, err
	}
	origin.Kind, origin.Digest = result.FromTemplate, fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	return &Source{Origin: origin, sources: s, view: from, only: made}, nil
}

// looksLikeReport spots a key that every report has and no catalog object does.
func looksLikeReport(data []byte) bool {
	text, err := textfile.Decode(data)
	if err != nil {
		return false
	}
	isCatalog := bytes.Contains(text, []byte(`"olm.package"`)) || bytes.Contains(text, []byte(": olm.package"))
	return bytes.Contains(text[:min(len(text), 64)], []byte("schemaVersion")) || !isCatalog && bytes.Contains(text, []byte("schemaVersion"))
}

// bundleFiles opens a bundle folder or image.
func (s *Sources) bundleFiles(ctx context.Context, name string) (fs.FS, error) {
	kind, err := classify(name)
	switch {
	case err != nil:
		return nil, err
	case kind == result.FromFolder:
		return s.workTree.Disk(name), nil
	case kind != result.FromImage:
		return nil, fmt.Errorf("%s: a bundle is a folder that holds manifests/ and metadata/, or an image", name)
	}
	pulled, err := s.images.Bundle(ctx, name, manifest.Distill)
	if err != nil {
		return nil, err
	}
	return pulled.FS, nil
}

// crds opens a bundle, a CRD file, a folder of them, or standard input.
func (s *Sources) crds(ctx context.Context, reader *bundle.Reader, name string) (*bundle.Bundle, error) {
	kind, err := classify(name)
	if err != nil {
		return nil, err
	}
	switch kind {
	case result.FromImage:
		files, err := s.bundleFiles(ctx, name)
		if err != nil {
			return nil, err
		}
		read, err := reader.Read(files)
		return read, within(name, err)
	case result.FromFolder:
		read, err := reader.ReadCRDs(s.workTree.Disk(name), ".")
		return read, within(name, err)
	default:
		// Read whole, as it may be a pipe.
		data, err := s.read(name)
		if err != nil {
			return nil, err
		}
		base := filepath.Base(name)
		read, err := reader.ReadCRDs(filetree.FromBytes(map[string][]byte{base: data}), base)
		if err != nil && !strings.HasPrefix(err.Error(), base) {
			return nil, within(name, err)
		}
		return read, within(filepath.Dir(name), err)
	}
}

// within says where an error's relative file names start from.
func within(place string, err error) error {
	if err == nil || place == "." {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}
