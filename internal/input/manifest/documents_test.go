package manifest_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// plainDocument is a document that is not empty, as the Kubernetes libraries read it.
type plainDocument struct {
	text, json []byte
	late       bool
}

func plainDocuments(data []byte) ([]plainDocument, error) {
	var documents []plainDocument
	reader := k8syaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
	for late := false; ; late = true {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		json, err := yaml.YAMLToJSON(text)
		if err != nil {
			return nil, err
		}
		if string(json) != "null" {
			documents = append(documents, plainDocument{text, json, late})
		}
	}
}

// compareDocuments returns the documents, one for each of the file's objects, or none if the file is invalid.
func compareDocuments(t interface{ Fatalf(string, ...any) }, label string, data []byte, file *manifest.File) []plainDocument {
	want, err := plainDocuments(data)
	if (err == nil) != (file.Err == nil) || err == nil && len(want) != len(file.Objects) {
		t.Fatalf("%q: got %d objects and the error %v, want %d and %v", label, len(file.Objects), file.Err, len(want), err)
	}
	for i, document := range want {
		if got := file.Objects[i]; !bytes.Equal(got.Value.JSON(), document.json) || got.Value.Size != len(document.json) || got.Late != document.late {
			t.Fatalf("%q: document %d differs from the library's", label, i+1)
		}
	}
	return want
}

func TestSplitsDocumentsAsKubernetesDoes(t *testing.T) {
	lines := rapid.SampledFrom([]string{
		"a: 1", "b: |", "  text", "  ---", "---", "---", "--- # c", "--- ", "", "# c", "c: a---b", "...", "---x", "--- a: 1", "---#c", "null",
	})
	endings := rapid.SampledFrom([]string{"\n", "\r\n"})
	parser, compared := manifest.NewParser(), 0
	seeded.Check(t, func(t *rapid.T) {
		for range 50 {
			text := strings.Join(rapid.SliceOfN(lines, 0, 8).Draw(t, "lines"), endings.Draw(t, "ending"))
			compared += len(compareDocuments(t, text, []byte(text), parser.Parse([]byte(text))))
		}
	})
	if compared < 1000 {
		t.Errorf("only %d documents were compared", compared)
	}
}
