package bundle_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sjson "k8s.io/apimachinery/pkg/util/json"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// FuzzRead reads any bytes as a manifest and as metadata. Distilling must change
// nothing, an error must name the file, and a bundle that is read with no quirk
// must hold the very CRDs that the Kubernetes libraries find.
func FuzzRead(f *testing.F) {
	for _, s := range spellings() {
		f.Add(s.spell(widgets))
		f.Add(s.spell(withWebhooks(conversion, validation)))
	}
	f.Add(replace(widgets, "io/v1", "io/v1beta1"))
	f.Add(widgets + "---\n" + gadgets() + "a: &a {b: 1}\nc: {<<: *a}\n")
	f.Add(annotations + "dependencies: [{type: olm.gvk}]\n")
	const fuzzed, bareCSV = "manifests/fuzzed", "kind: ClusterServiceVersion\nspec: {}\n"
	f.Fuzz(func(t *testing.T, text string) {
		mustRead(t, files{csvFile: bareCSV, annotationsFile: text})
		b, err := read(t, files{csvFile: bareCSV, fuzzed: text})
		if err != nil {
			requireError(t, err, fuzzed+": ")
			return
		}
		if slices.ContainsFunc(b.Quirks, func(q bundle.Quirk) bool { return !strings.Contains(q.Message, "first YAML document") }) {
			return
		}
		want, decided := plainCRDs(t, text)
		if decided && !maps.Equal(digests(b), digests(want)) {
			t.Fatalf("got %v, but Kubernetes finds %v", digests(b), digests(want))
		}
	})
}

// plainCRDs decodes a file as OLM v1 does. It cannot decide on JSON text that
// crd.Decode, which takes it for YAML, would read otherwise.
func plainCRDs(t *testing.T, text string) (found *bundle.Bundle, decided bool) {
	found = &bundle.Bundle{}
	for decoder := k8syaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return found, true
		} else if err != nil {
			t.Fatalf("read with no quirk, but Kubernetes says: %v", err)
		}
		var meta metav1.TypeMeta
		if k8sjson.Unmarshal(document, &meta) != nil || meta.Kind != manifest.KindCRD {
			continue
		}
		var compact bytes.Buffer
		must(0, json.Compact(&compact, document))
		c, err := crd.Decode(compact.Bytes())
		if err != nil || bytes.ContainsAny(document, "\u0085\u2028\u2029") || bytes.Contains(document, []byte(`\ufffd`)) || bytes.Contains(document, []byte("-0")) {
			return nil, false
		}
		found.CRDs = append(found.CRDs, (*crdcheck.CRD)(c))
	}
}
