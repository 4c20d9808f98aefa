// Package catalog reads a File-Based Catalog.
//
// Opening a catalog parses every file once and keeps a small index. Inline
// objects, which can reach gigabytes, stay in the files until their package is asked for.
//
// Objects are decoded into operator-registry's types. Its loader is not used: it gives
// no line numbers, has no limits, stops at one bad bundle, and is slower (BenchmarkCorpus).
package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// Limits on input, each well above real use.
const (
	MaxFiles        = 200_000
	MaxFileSize     = 16 << 30  // bytes
	maxUTF16Size    = 256 << 20 // bytes; a UTF-16 file is held in memory
	MaxDocumentSize = 64 << 20  // bytes in one JSON object or YAML document
	MaxValues       = 1_000_000 // values in one document, with YAML aliases expanded
	MaxDepth        = 1000      // levels of nesting in YAML; the JSON library has a limit of its own
)

func documentLimits() tree.Limits {
	return tree.Limits{Size: MaxDocumentSize, Values: MaxValues, Depth: MaxDepth}
}

// Catalog is an index of a catalog's packages. It is safe for concurrent use.
type Catalog struct {
	digest   string
	packages map[string][]*blob // in order of file and position
}

// Open indexes the catalog in fsys, which must stay readable while the Catalog is in use.
func Open(ctx context.Context, fsys fs.FS) (*Catalog, error) {
	files, err := listFiles(ctx, fsys)
	if err != nil {
		return nil, err
	}
	c, err := index(ctx, files)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), explainFolder(files, err))
	}
	c.digest = digestOf(files)
	return c, nil
}

func digestOf(files []*file) string {
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintf(sum, "%x %q\n", f.sum, f.name)
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// OpenFile indexes a catalog that is one file. The Catalog keeps data.
func OpenFile(ctx context.Context, name string, data []byte) (*Catalog, error) {
	f := &file{name: name, data: data}
	c, err := index(ctx, []*file{f})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	c.digest = fmt.Sprintf("sha256:%x", f.sum)
	return c, nil
}

func index(ctx context.Context, files []*file) (*Catalog, error) {
	if err := scanFiles(ctx, files); err != nil {
		return nil, err
	}
	c := &Catalog{packages: map[string][]*blob{}}
	for _, f := range files {
		for _, d := range f.documents {
			if b := d.blob; b != nil {
				c.packages[b.pkg] = append(c.packages[b.pkg], b)
			}
		}
	}
	// Deprecations alone do not make a package.
	maps.DeleteFunc(c.packages, func(_ string, blobs []*blob) bool {
		return !slices.ContainsFunc(blobs, func(b *blob) bool { return b.schema != declcfg.SchemaDeprecation })
	})
	if len(c.packages) == 0 {
		return nil, ErrEmpty
	}
	return c, nil
}

// Names returns the names of the packages, sorted.
func (c *Catalog) Names() []string { return slices.Sorted(maps.Keys(c.packages)) }

// Digest returns "sha256:" and a hash of the content: of the bytes for one
// file, and of the paths and bytes of the files read for a folder.
func (c *Catalog) Digest() string { return c.digest }

// Channels returns the names of a package's channels, sorted, without reading any file.
func (c *Catalog) Channels(pkg string) []string { return c.namesOf(pkg, declcfg.SchemaChannel) }

// BundleNames returns the names of a package's bundles, sorted, without reading any file.
func (c *Catalog) BundleNames(pkg string) []string { return c.namesOf(pkg, declcfg.SchemaBundle) }

func (c *Catalog) namesOf(pkg, schema string) []string {
	var names []string
	for _, b := range c.packages[pkg] {
		if b.schema == schema {
			names = append(names, b.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
