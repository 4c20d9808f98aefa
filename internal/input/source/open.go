// Package source opens what a user names: a catalog, a saved report, a bundle
// or CRD files. It also finds the content of a catalog's bundles.
package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/input/image/filetree"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/bundle"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Catalog is an open catalog and where it came from.
type Catalog struct {
	*catalog.Catalog
	Origin result.Catalog
}

// File turns a path within the catalog into one that the user can open. It is
// empty for an image or standard input.
func (c *Catalog) File(within string) string {
	switch c.Origin.Kind {
	case result.FromFolder:
		return path.Join(filepath.ToSlash(c.Origin.Source), within)
	case result.FromFile:
		return path.Clean(filepath.ToSlash(c.Origin.Source))
	}
	return ""
}

// classify tells a path from an image. What exists on disk is never an image,
// and a mistyped path is never sent to a registry.
func classify(name string) (result.SourceKind, error) {
	if name == "-" {
		return result.FromStdin, nil
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return result.FromFolder, nil
	case err == nil:
		return result.FromFile, nil
	case image.IsReference(name):
		return result.FromImage, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such file or folder (to name an image, start with docker://)", name)
	}
	return "", err
}

func (s *Sources) read(name string) ([]byte, error) {
	if name != "-" {
		return os.ReadFile(name)
	}
	if s.stdin == nil {
		return nil, errors.New("there is no standard input to read")
	}
	return io.ReadAll(s.stdin)
}

// Catalog opens an image, a folder, a file, or standard input.
func (s *Sources) Catalog(ctx context.Context, name string) (*Catalog, error) {
	opened, _, err := s.open(ctx, name, false)
	return opened, err
}

// Baseline opens a catalog, or else returns the text of a saved report.
func (s *Sources) Baseline(ctx context.Context, name string) (*Catalog, []byte, error) {
	return s.open(ctx, name, true)
}

func (s *Sources) open(ctx context.Context, name string, mayBeReport bool) (*Catalog, []byte, error) {
	kind, err := classify(name)
	if err != nil {
		return nil, nil, err
	}
	opened := &Catalog{Origin: result.Catalog{Source: name, Kind: kind}}
	switch kind {
	case result.FromImage:
		var pulled *image.Image
		pulled, err = s.images.Catalog(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		opened.Origin.Digest = pulled.Digest
		opened.Catalog, err = catalog.Open(ctx, pulled.FS)
		err = within(name, err)
	case result.FromFolder:
		opened.Catalog, err = catalog.Open(ctx, os.DirFS(name))
		err = within(name, err)
	default:
		var data []byte
		data, err = s.read(name)
		if err != nil {
			return nil, nil, err
		}
		if mayBeReport && looksLikeReport(data) {
			return nil, data, nil
		}
		if kind == result.FromStdin {
			name = "standard input"
		}
		opened.Catalog, err = catalog.OpenFile(ctx, name, data)
	}
	if err != nil {
		return nil, nil, err
	}
	if opened.Origin.Digest == "" {
		opened.Origin.Digest = opened.Digest()
	}
	return opened, nil, nil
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

// Bundle opens a bundle folder or image.
func (s *Sources) Bundle(ctx context.Context, reader *bundle.Reader, name string) (*bundle.Bundle, error) {
	kind, err := classify(name)
	if err != nil {
		return nil, err
	}
	var files fs.FS
	switch kind {
	case result.FromFolder:
		files = os.DirFS(name)
	case result.FromImage:
		pulled, err := s.images.Bundle(ctx, name, manifest.Distill)
		if err != nil {
			return nil, err
		}
		files = pulled.FS
	default:
		return nil, fmt.Errorf("%s: a bundle is a folder that holds manifests/ and metadata/, or an image", name)
	}
	read, err := reader.Read(files)
	return read, within(name, err)
}

// crds opens a bundle, a CRD file, a folder of them, or standard input.
func (s *Sources) crds(ctx context.Context, reader *bundle.Reader, name string) (*bundle.Bundle, error) {
	kind, err := classify(name)
	if err != nil {
		return nil, err
	}
	switch kind {
	case result.FromImage:
		return s.Bundle(ctx, reader, name)
	case result.FromFolder:
		read, err := reader.ReadCRDs(os.DirFS(name), ".")
		return read, within(name, err)
	}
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

// within says where an error's relative file names start from.
func within(place string, err error) error {
	if err == nil || place == "." {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}
