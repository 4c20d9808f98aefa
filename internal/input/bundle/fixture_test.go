package bundle_test

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

const (
	crdFile         = "manifests/crd.yaml"
	csvFile         = "manifests/csv.yaml"
	annotationsFile = "metadata/annotations.yaml"
	bom             = "\ufeff"
)

const widgets = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names:
    kind: Widget
    plural: widgets
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: |-
          A widget,
          größer than most.
        type: object
        properties:
          left:
            type: string
          right:
            type: string
`

// csv ends inside its spec, so that a test can append to that.
const csv = `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: widgets.v1.1.0
  annotations:
    alm-examples: '[]'
    olm.skipRange: <1.1.0
spec:
  version: 1.1.0
  replaces: widgets.v1.0.0
  skips:
  - widgets.v1.0.1
  minKubeVersion: 1.25.0
  installModes:
  - {type: AllNamespaces, supported: true}
  - {type: OwnNamespace, supported: false}
  install:
    spec:
      deployments:
      - name: operator
  customresourcedefinitions:
    owned:
    - name: widgets.example.com
`

const annotations = `annotations:
  operators.operatorframework.io.bundle.package.v1: widgets
  operators.operatorframework.io.bundle.channels.v1: stable, fast
`

const service = "apiVersion: v1\nkind: Service\nmetadata:\n  name: metrics\n"

// gadgets is a CRD that the CSV does not own.
func gadgets() string {
	return strings.NewReplacer("widget", "gadget", "Widget", "Gadget").Replace(widgets)
}

// files maps names to text.
type files map[string]string

// cleanWith is a faultless bundle with some files replaced, or dropped for empty text.
func cleanWith(changes files) files {
	all := files{crdFile: widgets, csvFile: csv, annotationsFile: annotations}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
	return all
}

func (f files) bytes() map[string][]byte {
	data := map[string][]byte{}
	for name, text := range f {
		data[name] = []byte(text)
	}
	return data
}

func fileSystem(data map[string][]byte) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range data {
		fsys[name] = &fstest.MapFile{Data: content}
	}
	return fsys
}

// read also requires that the files give the same result once distilled for the cache.
func read(t *testing.T, f files) (*bundle.Bundle, error) {
	t.Helper()
	raw, err := bundle.NewReader().Read(fileSystem(f.bytes()))
	distilled, distilledErr := bundle.NewReader().Read(fileSystem(distill(f.bytes())))
	if fmt.Sprint(err) != fmt.Sprint(distilledErr) {
		t.Fatalf("the error is %v, but once distilled %v", err, distilledErr)
	}
	requireSameContent(t, distilled, raw)
	if diff := cmp.Diff(raw.Listing().Properties, distilled.Listing().Properties); diff != "" {
		t.Fatalf("the properties change once distilled:\n%s", diff)
	}
	return raw, err
}

func mustRead(t *testing.T, f files) *bundle.Bundle {
	t.Helper()
	b, err := read(t, f)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func distill(data map[string][]byte) map[string][]byte {
	distilled, _ := manifest.Distill(data)
	return distilled
}

// requireSameContent also compares what the install gates read.
func requireSameContent(t *testing.T, got, want *bundle.Bundle) {
	t.Helper()
	requireSame(t, got, want)
	if !reflect.DeepEqual(got.Content, want.Content) {
		t.Fatalf("\n got %+v\nwant %+v", got.Content, want.Content)
	}
}

func requireSame(t *testing.T, got, want *bundle.Bundle) {
	t.Helper()
	byText := cmp.Comparer(func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	if diff := cmp.Diff(want.Facts, got.Facts, byText, cmpopts.IgnoreFields(bundle.Facts{}, "CRDs")); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	if !maps.Equal(digests(got), digests(want)) {
		t.Fatalf("the CRDs differ:\n got %v\nwant %v", digests(got), digests(want))
	}
}

func requireError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want %q", err, want)
	}
}

// digests maps the names of a bundle's CRDs to their digests.
func digests(b *bundle.Bundle) map[string]string {
	byName := map[string]string{}
	for _, c := range b.CRDs {
		byName[(*crd.CRD)(c).Name()] = fmt.Sprintf("%x", (*crd.CRD)(c).Digest())
	}
	return byName
}

// replace panics on a miss, which would leave a test with nothing to test.
func replace(text, old, next string) string {
	if !strings.Contains(text, old) {
		panic("the fixture has no " + old)
	}
	return strings.Replace(text, old, next, 1)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func asJSON(text string) string { return string(must(yaml.YAMLToJSON([]byte(text)))) }

func asCRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func asUTF16(text string, order unicode.Endianness) string {
	return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
}

func asList(items ...string) string {
	list := "apiVersion: v1\nkind: List\nitems:\n"
	for _, item := range items {
		list += "- " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ") + "\n"
	}
	return list
}
