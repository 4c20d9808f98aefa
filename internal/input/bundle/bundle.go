// Package bundle reads an operator bundle's CRDs, and the facts about it that an
// upgrade audit needs, from a folder or from a catalog's inline objects.
//
// Manifests may be YAML or JSON under any file name, in UTF-8 or UTF-16, with
// several documents or a List in one file.
package bundle

import (
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// Bundle is one version of an operator, with all that an audit needs of it.
type Bundle struct {
	Facts
	// Content is what the install gates need beside the CRDs. It is nil for CRDs that come with no bundle.
	Content *install.Content

	lister *manifest.Lister
}

// Listing is what a catalog that is built from the bundle says of it, as far as it
// could be read. It is empty for a catalog's inline objects.
func (b *Bundle) Listing() manifest.Listing { return b.lister.Listing() }

// Facts are the part of a bundle that the public API shows. Bundles from one Reader
// share memory, so do not modify what their slices hold.
type Facts struct {
	// Name and Version are the CSV's. Package is from the bundle's annotations.
	Name, Package, Version string
	// CRDs are sorted by name, and carry the CSV's conversion webhooks.
	CRDs []*crdcheck.CRD

	// The bundle's own word on its place in the upgrade graph. A catalog may differ.
	Channels, Skips     []string
	Replaces, SkipRange string

	// MinKubeVersion is the oldest Kubernetes that the CSV allows, or empty.
	MinKubeVersion string
	// Examples is the CSV's alm-examples annotation, unparsed.
	Examples []byte

	// Obstacles say why OLM v1 (1.10 and later) cannot install the bundle, in sorted,
	// fixed phrases such as "it declares dependencies".
	Obstacles []string
	// AnnotationsErr says why metadata/annotations.yaml gave no Package, if that file
	// exists but cannot be read. It names the file, and the line of a syntax error.
	AnnotationsErr error
	// Quirks are sorted by file.
	Quirks []Quirk
}

// Quirk is a place where OLM would read a bundle otherwise than this package did.
type Quirk struct {
	File    string
	Message string // fixed text, with nothing of the bundle in it
}

// Reader reads bundles, and parses what they have in common only once. Its memory
// grows with all that it has read, so use one for each package and then drop it.
// It is safe for concurrent use.
type Reader struct{ parser *manifest.Parser }

// NewReader returns a Reader that has read nothing.
func NewReader() *Reader { return &Reader{manifest.NewParser()} }
