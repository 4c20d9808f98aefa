package manifest_test

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/manifest"
)

// TestCorpusAgreesWithThePlainPath takes every distinct file, as YAML and again as JSON.
func TestCorpusAgreesWithThePlainPath(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	packages, _ := filepath.Glob(filepath.Join(root, "bundles", "*"))
	if len(packages) == 0 {
		t.Fatal("the corpus has no bundles")
	}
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
					compareFile(t, parser, path, data)
				}
			}
		})
	}
}

func compareFile(t *testing.T, parser *manifest.Parser, path string, data []byte) {
	file := parser.Parse(data)
	objects := file.Objects
	for documents := k8syaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var want []byte
		if err == nil {
			want, err = yaml.YAMLToJSON(document)
		}
		if err != nil {
			if file.Err == nil {
				t.Errorf("%s: parsed, but the library says: %v", path, err)
			}
			return
		}
		if string(want) == "null" {
			continue
		}
		if len(objects) == 0 || !bytes.Equal(objects[0].Value.JSON(), want) || objects[0].Value.Size != len(want) {
			t.Fatalf("%s: a document differs from the library's (error: %v)", path, file.Err)
		}
		if objects[0].Kind == manifest.KindCRD {
			compareCRD(t, path, document, objects[0], parser.Parse(want).Objects[0])
		}
		objects = objects[1:]
	}
	if len(objects) > 0 || file.Err != nil {
		t.Errorf("%s: %d objects too many, and the error %v", path, len(objects), file.Err)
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
