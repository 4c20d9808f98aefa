package manifest_test

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// TestCorpusAgreesWithThePlainPath takes every distinct file, as YAML and again as
// JSON, so it covers both parsers, the building of CRDs and the picking of CSV fields.
func TestCorpusAgreesWithThePlainPath(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	packages, _ := filepath.Glob(filepath.Join(root, "bundles", "*"))
	var compared tally
	t.Cleanup(func() {
		t.Logf("compared %d files, %d CRDs and %d CSVs; OLM's type cannot hold %d other CSVs",
			compared.files.Load(), compared.crds.Load(), compared.csvs.Load(), compared.undecodable.Load())
		if compared.csvs.Load() == 0 {
			t.Error("the corpus has no bundles")
		}
	})
	for _, dir := range packages {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			parser, seen := manifest.NewParser(), map[[sha256.Size]byte]bool{}
			paths, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*"))
			for _, path := range paths {
				data, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				if sum := sha256.Sum256(data); !seen[sum] {
					seen[sum] = true
					compared.file(t, parser, path, data)
				}
			}
		})
	}
}

type tally struct{ files, crds, csvs, undecodable atomic.Int64 }

func (n *tally) file(t *testing.T, parser *manifest.Parser, path string, data []byte) {
	n.files.Add(1)
	file := parser.Parse(data)
	for i, want := range compareDocuments(t, path, data, file) {
		fromYAML, fromJSON := file.Objects[i], parser.Parse(want.json).Objects[0]
		if !bytes.Equal(fromJSON.Value.JSON(), want.json) {
			t.Errorf("%s: document %d differs when read as JSON", path, i+1)
		}
		switch {
		case fromYAML.Kind == manifest.KindCRD:
			n.crds.Add(1)
			compareCRD(t, path, want.text, fromYAML, fromJSON)
		case fromYAML.Kind != manifest.KindCSV:
		case compareCSV(t, path, want.json, fromYAML):
			n.csvs.Add(1)
			compareAdmission(t, parser, want.json, fromYAML.CSV)
		default:
			compareAdmission(t, parser, want.json, fromYAML.CSV)
			n.undecodable.Add(1)
		}
	}
}

func compareCRD(t *testing.T, path string, document []byte, objects ...manifest.Object) {
	want, err := crd.Decode(document)
	for _, got := range objects {
		if (err == nil) != (got.Err == nil) || err == nil && got.CRD.Digest() != want.Digest() {
			t.Errorf("%s: the CRD differs from crd.Decode's (errors: %v and %v)", path, got.Err, err)
		}
	}
}
