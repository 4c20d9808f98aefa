package schema_test

import (
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

const mixedPruning = `
type: object
properties:
  closed: {type: object}
  open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {inner: {type: object}}}
  list: {type: array, items: {type: object}}
  openList: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: array, items: {type: object}}}
  map: {type: object, additionalProperties: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

func TestKeepsUnknownAgreesWithPruning(t *testing.T) {
	var props v1.JSONSchemaProps
	var internal apiextensions.JSONSchemaProps
	if err := yaml.Unmarshal([]byte(mixedPruning), &props); err != nil {
		t.Fatal(err)
	}
	if err := v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&props, &internal, nil); err != nil {
		t.Fatal(err)
	}
	pruner, err := structural.NewStructural(&internal)
	if err != nil {
		t.Fatal(err)
	}
	root, field, item := schema.FromProps(&props), schema.Field, schema.Step{Kind: schema.IntoItems}
	for _, path := range []schema.Path{
		{}, {field("closed")}, {field("open")}, {field("open"), field("inner")}, {field("list"), item},
		{field("openList"), item, item}, {field("map"), field("key")}, {field("map"), {Kind: schema.IntoValues}},
	} {
		leaf := map[string]any{"unknown": true}
		var object any = leaf
		for i := len(path) - 1; i >= 0; i-- {
			if path[i] == item {
				object = []any{object}
			} else {
				object = map[string]any{path[i].Name: object}
			}
		}
		pruning.Prune(object, pruner, true)
		if got, want := root.KeepsUnknown(path, false), len(leaf) == 1; got != want {
			t.Errorf("%s: got %v, but the API server kept the field: %v", path, got, want)
		}
		if !root.KeepsUnknown(path, true) {
			t.Errorf("%s: pruned in a CRD that turns pruning off", path)
		}
	}
}
