package drift_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/operator-framework/api/crds"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/assess/drift"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each package's first and last CSV goes the way that an installed one has gone: through OLM's decoder, and the API server's pruning and defaults.
func TestCorpusHasNoEdit(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	var props apiextensions.JSONSchemaProps
	must(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crds.ClusterServiceVersion().Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
	structural, err := schema.NewStructural(&props)
	must(t, err)
	packages, err := filepath.Glob(filepath.Join(root, "bundles", "*"))
	must(t, err)
	compared := 0
	for _, pkg := range packages {
		files, err := filepath.Glob(filepath.Join(pkg, "*", "manifests", "*clusterserviceversion.y*ml"))
		must(t, err)
		for i, file := range files {
			if i != 0 && i != len(files)-1 {
				continue
			}
			shipped, err := bundle.NewReader().Read(os.DirFS(filepath.Dir(filepath.Dir(file))))
			must(t, err)
			text, err := os.ReadFile(file)
			must(t, err)
			text, err = yaml.YAMLToJSON(text)
			must(t, err)
			var decoded, live v1alpha1.ClusterServiceVersion
			if json.Unmarshal(text, &decoded) != nil {
				continue // OLM cannot install it
			}
			object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&decoded)
			must(t, err)
			pruning.Prune(object, structural, true)
			defaulting.Default(object, structural)
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object, &live))
			if edits := drift.Undone(shipped.Content.Spec, &live.Spec, nil, nil); len(edits) > 0 {
				t.Errorf("%s: %v", file, edits)
			}
			compared++
		}
	}
	if t.Logf("compared %d CSVs", compared); compared == 0 {
		t.Error("the corpus has no CSV")
	}
}
