// Package schemagen generates CRD schemas, and edits of them, for property tests.
package schemagen

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

type props = v1.JSONSchemaProps

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "pick") }

func sometimes(t *rapid.T) bool { return pick(t, false, false, true) }

// fieldNames are few, so that edits meet. Two of them are also keywords in
// crdify's paths, and one looks like a path.
func fieldNames() []string { return []string{"a", "b", "c", "items", "not", "a.z"} }

func fieldName(t *rapid.T) string { return pick(t, fieldNames()...) }

func raw(text string) v1.JSON { return v1.JSON{Raw: []byte(text)} }

// Schema draws a structural root schema that the API server accepts.
func Schema(t *rapid.T) *v1.JSONSchemaProps {
	return &props{Type: "object", Properties: map[string]props{"spec": object(t, 2)}}
}

func node(t *rapid.T, depth int) props {
	kinds := []string{"string", "integer", "number", "boolean", "int-or-string", "free"}
	if depth > 0 {
		kinds = append([]string{"object", "array", "map", "keyed"}, kinds...)
	}
	switch kind := pick(t, kinds...); kind {
	case "object":
		return object(t, depth-1)
	case "array":
		return props{Type: "array", MaxItems: new(int64(4)), Items: &v1.JSONSchemaPropsOrArray{Schema: new(node(t, depth-1))}}
	case "map":
		return props{Type: "object", MaxProperties: new(int64(4)), AdditionalProperties: &v1.JSONSchemaPropsOrBool{Allows: true, Schema: new(node(t, depth-1))}}
	case "keyed":
		item := props{Type: "object", Required: []string{"a"}, Properties: map[string]props{"a": {Type: "string"}, "b": node(t, depth-1)}}
		return props{Type: "array", XListType: new("map"), XListMapKeys: []string{"a"}, Items: &v1.JSONSchemaPropsOrArray{Schema: &item}}
	case "int-or-string":
		return props{XIntOrString: true, AnyOf: []props{{Type: "integer"}, {Type: "string"}}}
	case "free":
		return props{Type: pick(t, "object", ""), XPreserveUnknownFields: new(true)}
	default:
		return scalar(t, kind)
	}
}

func object(t *rapid.T, depth int) props {
	s := props{Type: "object", Properties: map[string]props{}}
	for range rapid.IntRange(1, 3).Draw(t, "fields") {
		name := fieldName(t)
		s.Properties[name] = node(t, depth)
		if sometimes(t) && !slices.Contains(s.Required, name) {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

func scalar(t *rapid.T, kind string) props {
	s := props{Type: kind, Nullable: sometimes(t), Description: pick(t, "", "first")}
	if !sometimes(t) || kind == "boolean" {
		return s
	}
	edit := pick(t, editEnum, editDefault, editRules, editBounds)
	edit(t, &s)
	return s
}

// Mutate returns a copy of s with up to three edits, drawn from every schema
// keyword. The API server may refuse the result.
func Mutate(t *rapid.T, s *v1.JSONSchemaProps) *v1.JSONSchemaProps {
	s = s.DeepCopy()
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		editSomewhere(t, s, 0)
	}
	return s
}

func editSomewhere(t *rapid.T, s *props, depth int) {
	var ways []func()
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		ways = append(ways, func() {
			field := s.Properties[name]
			editSomewhere(t, &field, depth+1)
			s.Properties[name] = field
		})
	}
	nested := []*props{s.Not}
	if s.Items != nil {
		nested = append(nested, s.Items.Schema)
	}
	if s.AdditionalProperties != nil {
		nested = append(nested, s.AdditionalProperties.Schema)
	}
	for _, branches := range [][]props{s.AllOf, s.AnyOf, s.OneOf} {
		for i := range branches {
			nested = append(nested, &branches[i])
		}
	}
	for _, child := range nested {
		if child != nil {
			ways = append(ways, func() { editSomewhere(t, child, depth+1) })
		}
	}
	if len(ways) == 0 || sometimes(t) && (depth > 0 || sometimes(t)) {
		pick(t, edits()...)(t, s)
		return
	}
	pick(t, ways...)()
}

// Manifest wraps schemas, by version name, in a CRD that serves them all and
// stores the first in sorted order.
func Manifest(schemas map[string]*v1.JSONSchemaProps) *v1.CustomResourceDefinition {
	manifest := &v1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: "widgets.example.com"},
		Spec: v1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: v1.NamespaceScoped, Names: v1.CustomResourceDefinitionNames{Plural: "widgets", Kind: "Widget"},
		},
	}
	for i, name := range slices.Sorted(maps.Keys(schemas)) {
		manifest.Spec.Versions = append(manifest.Spec.Versions, v1.CustomResourceDefinitionVersion{
			Name: name, Served: true, Storage: i == 0, Schema: &v1.CustomResourceValidation{OpenAPIV3Schema: schemas[name]},
		})
	}
	return manifest
}

// Decode reads a manifest as if from a file.
func Decode(t *rapid.T, manifest *v1.CustomResourceDefinition) *crd.CRD {
	decoded, err := crd.Decode(JSON(t, manifest))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// Parse reads a schema's keywords, written as the inside of a YAML flow mapping.
func Parse(t testing.TB, keywords string) *schema.Node {
	t.Helper()
	var s props
	if err := yaml.UnmarshalStrict([]byte("{"+keywords+"}"), &s); err != nil {
		t.Fatal(err)
	}
	return schema.FromProps(&s)
}

// JSON encodes a value, or fails the test.
func JSON(t *rapid.T, value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
