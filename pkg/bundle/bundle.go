// Package bundle reads an operator bundle's CRDs, from a folder or from a catalog's
// inline objects, for package crdcheck to judge.
//
// Manifests may be YAML or JSON under any file name, in UTF-8 or UTF-16, with
// several documents or a List in one file.
package bundle

import (
	"io/fs"

	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
)

// Bundle is one version of an operator: its Name, Package, Version, CRDs and Examples,
// its place in the upgrade graph, and the Obstacles for which OLM v1 cannot install it.
// Bundles from one Reader share memory, so do not modify what their slices hold.
type Bundle = bundle.Facts

// Quirk is an item of a Bundle's Quirks: a File that OLM would read otherwise than this package did, and a Message.
type Quirk = bundle.Quirk

// Reader reads bundles, and parses what they have in common only once. Its memory
// grows with all that it has read, so use one for each package and then drop it.
// It is safe for concurrent use.
type Reader struct{ reader *bundle.Reader }

// NewReader returns a Reader that has read nothing.
func NewReader() *Reader { return &Reader{bundle.NewReader()} }

// Read reads a bundle folder. With an error, the Bundle holds only Name, Package
// and Version, as far as they could be learnt.
func (r *Reader) Read(fsys fs.FS) (*Bundle, error) { return facts(r.reader.Read(fsys)) }

// ReadObjects reads a bundle from the data of its olm.bundle.object properties.
func (r *Reader) ReadObjects(objects [][]byte) (*Bundle, error) {
	return facts(r.reader.ReadObjects(objects))
}

// ReadCRDs reads the CRDs, and any CSV, in one file or at any depth of a folder.
func (r *Reader) ReadCRDs(fsys fs.FS, path string) (*Bundle, error) {
	return facts(r.reader.ReadCRDs(fsys, path))
}

func facts(b *bundle.Bundle, err error) (*Bundle, error) { return &b.Facts, err }
