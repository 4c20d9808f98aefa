package manifest_test

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// The tests of package bundle check that every fixture reads the same once distilled.
func TestDistillKeepsOnlyWhatIsRead(t *testing.T) {
	const crd = "# whole\nkind: CustomResourceDefinition\n"
	got := map[string]string{}
	distilled, storable := manifest.Distill(map[string][]byte{
		"manifests/crd":    []byte(crd),
		"manifests/csv":    []byte("kind: ClusterServiceVersion\nspec: {version: 1.0.0, icon: [{base64data: large}]}\n"),
		"manifests/secret": []byte("kind: Secret\nstringData: {password: x}\n---\nkind: Role\nrules: []\n"),
		"manifests/broken": []byte("kind: ["),
		"metadata/any":     []byte("properties: [{type: a, value: b}]\nother: c\n"),
		"metadata/notes":   []byte("annotations: {a: b}\nother: c\n"),
		"tests/config":     []byte("kind: Configuration\n"),
	})
	for name, data := range distilled {
		got[name] = string(data)
	}
	delete(got, ".distilled-measures") // numbers and a digest
	want := map[string]string{
		"manifests/crd":    crd,
		"manifests/csv":    `{"kind":"ClusterServiceVersion","spec":{"icon":[{"base64data":"-"}],"version":"1.0.0"}}`,
		"manifests/secret": `{"kind":"Secret","stringData":{"password":"LQ=="}}` + "\n---\n" + `{"kind":"Role","rules":[]}`,
		"manifests/broken": "kind: [",
		"metadata/any":     "properties: [{type: a, value: b}]\nother: c\n",
		"metadata/notes":   `{"annotations":{"a":"b"}}`,
	}
	if !maps.Equal(got, want) || !storable {
		t.Errorf("\n got %q\nwant %q; storable: %v", got, want, storable)
	}
}

func TestNoSecretIsStored(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: {applied: hunter2}}\nstringData: {password: hunter2}\n"
	for name, test := range map[string]struct {
		text     string
		storable bool
	}{
		"plain":             {secret, true},
		"immutable":         {secret + "immutable: true\n", true},
		"after another":     {"apiVersion: v1\nkind: Role\n---\n" + secret, true},
		"in a List":         {"kind: List\nitems: [{kind: Secret, data: {password: hunter2}}]\n", true},
		"broken":            {secret + "type: [\n", false},
		"beside a bad file": {secret + "---\nkind: CustomResourceDefinition\nspec: 3\n", false},
	} {
		for _, path := range []string{"manifests/secret", "metadata/secret"} {
			distilled, storable := manifest.Distill(map[string][]byte{path: []byte(test.text)})
			if storable != test.storable || storable && bytes.Contains(distilled[path], []byte("hunter2")) {
				t.Errorf("%s in %s: storable is %v for %s", name, path, storable, distilled[path])
			}
		}
	}
}

func TestNoErrorQuotesASecret(t *testing.T) {
	for _, value := range []string{"*hunter2", "&hunter2 [*hunter2]", "!!int hunter2", "{{hunter2}}", "{~: hunter2}"} {
		for kind, quoted := range map[string]bool{"Secret": false, "ConfigMap": true} {
			err := manifest.NewParser().Parse([]byte("kind: " + kind + "\ndata:\n  password: " + value + "\n")).FirstError()
			if err == nil || strings.Contains(err.Error(), "hunter2") != quoted || !strings.HasPrefix(err.Error(), "line 1: ") {
				t.Errorf("%s in a %s: got %v", value, kind, err)
			}
		}
	}
}
