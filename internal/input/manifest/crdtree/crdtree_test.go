package crdtree_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest/crdtree"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// drawSchema writes a schema in flow style. A few of its keywords are malformed.
func drawSchema(t *rapid.T, depth int) string {
	keywords := []string{
		"type: object", "type: string", "type: null", "Type: object", "Required: true", "maxlength: 1", "Items: {Type: string}", "default: {Type: 1}", "x-kubernetes-validations: [{Rule: r}]",
		"description: a<b", "description: ''", "id: '0'", "unknown: [1]",
		"default: {b: 1.0, a: [null]}", "default: null", "default: -0.0", "default: 18446744073709551615", "example: 1e14", "enum: [a, 1, null]", "enum: []",
		"maximum: 1.5", "minLength: 1", "required: [a]", "required: []", "nullable: true", "x-kubernetes-preserve-unknown-fields: false",
		"x-kubernetes-validations: [{rule: r, reason: FieldValueInvalid, optionalOldSelf: true}]", "x-kubernetes-list-type: map", "$ref: r", "externalDocs: {url: u}",
		"additionalProperties: true", "additionalProperties: false", "additionalProperties: null", "items: 1", "items: []", "items: null",
		"properties: {}", "properties: null", "properties: {a: null}", "allOf: []", "anyOf: [null]", "not: null", "dependencies: {a: [b]}",
		"type: 1", "properties: {a: 1}", "oneOf: {}", "required: true", "additionalProperties: x",
	}
	nesting := []string{
		"properties: {b: @, a: @}", "properties: {type: @}", "items: @", "items: [@]", "additionalProperties: @", "additionalItems: @",
		"not: @", "allOf: [@, @]", "anyOf: [@]", "oneOf: [@]", "patternProperties: {a: @}", "definitions: {a: @}", "dependencies: {a: @}",
	}
	fields := rapid.SliceOfN(rapid.SampledFrom(keywords), 0, 2).Draw(t, "keywords")
	if depth > 0 {
		field := rapid.SampledFrom(nesting).Draw(t, "nesting")
		for strings.Contains(field, "@") {
			field = strings.Replace(field, "@", drawSchema(t, depth-1), 1)
		}
		fields = append(fields, field)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func drawCRD(t *rapid.T) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "option") }
	holder := func() string {
		return pick("{openAPIV3Schema: "+drawSchema(t, rapid.IntRange(0, 2).Draw(t, "depth"))+"}", "null", "{}", "{openAPIV3Schema: null}")
	}
	versions := pick(fmt.Sprintf("[{name: v1, served: true, storage: true, schema: %s}, {name: v2, schema: %s}]", holder(), holder()), "[{name: v1, Served: true, additionalPrinterColumns: [{JSONPath: a}, {jsonPath: b}]}]", "[]", "[null]", "[{name: 1}]")
	return fmt.Sprintf("{apiVersion: apiextensions.k8s.io/%s, kind: CustomResourceDefinition, metadata: {name: a.b}, spec: {group: b, version: v1, validation: %s, versions: %s}}",
		pick("v1", "v1beta1", "v1", "v1beta1", "v2"), holder(), versions)
}

// agree fails unless Build and crd.Decode give one result, and reports whether that is a CRD.
func agree(t interface{ Fatalf(string, ...any) }, builder *crdtree.Builder, document string, v *tree.Value) bool {
	got, err := builder.Build(v)
	want, wantErr := crd.Decode([]byte(document))
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("%s: got error %v, want %v", document, err, wantErr)
	}
	if err == nil && got.Digest() != want.Digest() {
		t.Fatalf("%s:\n got %v %v\nwant %v %v", document, got.Origin(), got.Manifest(), want.Origin(), want.Manifest())
	}
	return err == nil
}

func TestAgreesWithDecode(t *testing.T) {
	var builder crdtree.Builder
	built := map[bool]int{}
	seeded.Check(t, func(t *rapid.T) {
		for range 20 {
			document := drawCRD(t)
			v, err := tree.FromYAML([]byte(document))
			if err != nil {
				t.Fatal(err)
			}
			built[agree(t, &builder, document, v)]++
		}
	})
	if built[true] < 200 || built[false] < 200 {
		t.Errorf("only %d CRDs were built and %d refused", built[true], built[false])
	}
}

func FuzzBuild(f *testing.F) {
	for seed := range 40 {
		f.Add(rapid.Custom(drawCRD).Example(seed))
	}
	f.Fuzz(func(t *testing.T, document string) {
		// The library spells invalid UTF-8, which only a binary tag can bring in, its own way.
		if v, err := tree.FromYAML([]byte(document)); err == nil && !strings.Contains(document, "binary") {
			agree(t, new(crdtree.Builder), document, v)
		}
	})
}

func TestEqualSchemasAreOneNode(t *testing.T) {
	v, err := tree.FromYAML([]byte(`{apiVersion: apiextensions.k8s.io/v1, spec: {versions: [{schema: {openAPIV3Schema:
  {properties: {a: {type: string}, b: {items: {nullable: false, type: string}}}}}}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	built, err := new(crdtree.Builder).Build(v)
	if err != nil {
		t.Fatal(err)
	}
	if root := built.Versions()[0].Schema; root.Property("a") == nil || root.Property("a") != root.Property("b").Items {
		t.Error("the two string schemas are not one node")
	}
}
