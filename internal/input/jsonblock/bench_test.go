package jsonblock_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/jsonblock"
)

// BenchmarkCorpus parses a real catalog's inline objects, with one parser for each package as an
// audit has. encoding/json is given the smaller job of decoding them, with no tree.Value made.
func BenchmarkCorpus(b *testing.B) {
	packages := inlineObjects(b)
	b.Run("jsonblock", func(b *testing.B) {
		for b.Loop() {
			for _, objects := range packages {
				parser := jsonblock.NewParser()
				for object := range objects {
					if value, _ := parser.Parse([]byte(object)); value == nil {
						b.Fatal("an object is not JSON")
					}
				}
			}
		}
	})
	b.Run("encoding-json", func(b *testing.B) {
		for b.Loop() {
			for _, objects := range packages {
				for object := range objects {
					var value any
					if err := json.Unmarshal([]byte(object), &value); err != nil {
						b.Fatal(err)
					}
				}
			}
		}
	})
}

// inlineObjects returns the distinct objects of each package, since an audit parses no file twice.
func inlineObjects(b *testing.B) (packages []map[string]bool) {
	corpus := os.Getenv("CORPUS")
	if corpus == "" {
		b.Skip("set CORPUS")
	}
	opened, err := catalog.Open(b.Context(), os.DirFS(filepath.Join(corpus, "published", "v4.16")))
	if err != nil {
		b.Fatal(err)
	}
	for _, name := range opened.Names() {
		p, err := opened.Package(name)
		if err != nil {
			b.Fatal(err)
		}
		objects := map[string]bool{}
		for _, bundle := range p.Bundles {
			for _, object := range bundle.Objects {
				objects[string(object)] = true
			}
		}
		packages = append(packages, objects)
	}
	return packages
}
