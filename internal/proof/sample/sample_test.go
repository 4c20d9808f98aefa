package sample

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/testing/proofgen"
)

func node(t *testing.T, document string) *schema.Node {
	t.Helper()
	return proofgen.Root(t, document).Version(proofgen.Version).Schema
}

func text(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func TestLeast(t *testing.T) {
	for document, want := range map[string]string{
		"{type: string}":                             `"example"`,
		"{type: string, enum: ['', b]}":              `"b"`,
		"{type: string, pattern: '^v[0-9]{2}$'}":     `"v11"`,
		"{type: string, minLength: 8}":               `"aaaaaaaa"`,
		"{type: integer, minimum: 5, multipleOf: 4}": `8`,
		"{type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true}":             `0.25`,
		`{type: string, x-validations: [{rule: "self.startsWith('oci://')"}]}`:                               `"oci://"`,
		"{type: array, minItems: 2, x-list-type: set, items: {type: string}}":                                `["example","example1"]`,
		"{type: object, minProperties: 1, additionalProperties: {type: boolean}}":                            `{"key0":true}`,
		"{type: object, required: [a, b], properties: {a: {type: integer}, b: {type: integer, default: 2}}}": `{"a":1}`,
		"{type: object, oneOf: [{required: [b]}], properties: {a: {type: integer}, b: {type: integer}}}":     `{"b":1}`,
		"{type: object, x-embedded-resource: true, x-preserve-unknown-fields: true}":                         `{"apiVersion":"example.com/v1","kind":"Example"}`,
	} {
		if got, ok := NewMaker(&admit.Cache{}).Least(Pair{Node: node(t, document)}); !ok || text(got) != want {
			t.Errorf("%s: got %s, want %s", document, text(got), want)
		}
	}
}

func TestLeastOfAPair(t *testing.T) {
	m, small := NewMaker(&admit.Cache{}), node(t, "{type: integer, maximum: 9}")
	for also, want := range map[string]int64{"{type: integer, minimum: 7}": 9, "{type: integer, minimum: 10}": 1} {
		if got, _ := m.Least(Pair{small, node(t, also)}); got != want {
			t.Errorf("with %s: got %v, want %d", also, got, want)
		}
	}
	if got, ok := m.Least(Pair{Node: node(t, "{type: integer, minimum: 2, maximum: 1}")}); ok {
		t.Errorf("found %v in an empty range", got)
	}
}

func TestEveryFormatHasASample(t *testing.T) {
	m := NewMaker(&admit.Cache{})
	for _, format := range []string{
		"bsonobjectid", "uri", "email", "hostname", "ipv4", "ipv6", "cidr", "mac", "uuid", "uuid3", "uuid4", "uuid5", "isbn", "isbn10", "isbn13",
		"creditcard", "ssn", "hexcolor", "rgbcolor", "byte", "password", "date", "duration", "date-time", "k8s-short-name", "k8s-long-name",
	} {
		if _, ok := m.Least(Pair{Node: node(t, "{type: string, format: "+format+"}")}); !ok {
			t.Errorf("no value for %s", format)
		}
	}
}

func TestHugeBoundsStayCheap(t *testing.T) {
	m := NewMaker(&admit.Cache{})
	if _, ok := m.Least(Pair{Node: node(t, "{type: string, minLength: 2000000000}")}); ok {
		t.Error("made a string of two billion characters")
	}
	nested := "{type: string}"
	for range 6 {
		nested = "{type: array, minItems: 1000, items: " + nested + "}"
	}
	if value, ok := m.Least(Pair{Node: node(t, nested)}); ok && TooLarge(value) {
		t.Error("made a value that no request could carry")
	}
}

func TestVariationsRepeatAndLeaveTheirBaseAlone(t *testing.T) {
	p := Pair{Node: node(t, "{type: object, properties: {a: {type: string}, b: {type: array, items: {type: integer}}, c: {type: string}}}")}
	base := map[string]any{"b": []any{int64(1)}}
	draw := func() []any {
		m := NewMaker(&admit.Cache{})
		return slices.Collect(m.Variations(p, base, m.RuleHints("self.a == 'x' || size(self.b) > 2"), 40))
	}
	values := draw()
	if !reflect.DeepEqual(values, draw()) || text(base) != `{"b":[1]}` {
		t.Errorf("a second draw differs, or the base became %s", text(base))
	}
	has := func(name string, want any) bool {
		return slices.ContainsFunc(values, func(value any) bool { return value.(map[string]any)[name] == want })
	}
	if !has("a", "x") || has("c", word) {
		t.Errorf("the hints were not followed: %s", text(values))
	}
}

func TestShrink(t *testing.T) {
	value := map[string]any{"a": []any{"b", "keep", "c"}, "d": int64(1), "e": "50%"}
	got := Shrink(value, func(v any) bool {
		list, _ := v.(map[string]any)["a"].([]any)
		return slices.Contains(list, "keep") && v.(map[string]any)["e"] != nil
	})
	if text(got) != `{"a":["keep"],"e":"example"}` {
		t.Errorf("got %s", text(got))
	}
}
