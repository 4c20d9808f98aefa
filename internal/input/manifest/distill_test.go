package manifest_test

import (
	"maps"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// The tests of package bundle check that every fixture reads the same once distilled.
func TestDistillKeepsOnlyWhatIsRead(t *testing.T) {
	const crd = "# whole\nkind: CustomResourceDefinition\n"
	got := map[string]string{}
	for name, data := range manifest.Distill(map[string][]byte{
		"manifests/crd":    []byte(crd),
		"manifests/csv":    []byte("kind: ClusterServiceVersion\nspec: {version: 1.0.0, icon: [large]}\n"),
		"manifests/secret": []byte("kind: Secret\nstringData: {password: x}\n---\nkind: Role\nrules: []\n"),
		"manifests/broken": []byte("kind: ["),
		"metadata/any":     []byte("properties: [{type: a, value: b}]\n"),
		"tests/config":     []byte("kind: Configuration\n"),
	}) {
		got[name] = string(data)
	}
	want := map[string]string{
		"manifests/crd":    crd,
		"manifests/csv":    `{"kind":"ClusterServiceVersion","spec":{"version":"1.0.0"}}`,
		"manifests/secret": `{"kind":"Secret"}` + "\n---\n" + `{"kind":"Role"}`,
		"manifests/broken": "kind: [",
		"metadata/any":     `{"properties":[{"type":"a"}]}`,
	}
	if !maps.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}
