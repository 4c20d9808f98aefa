package schema_test

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestTreeStandsForItsSchema(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			a := schemagen.Mutate(t, schemagen.Schema(t))
			b := schemagen.Mutate(t, a)
			text, other, n := schemagen.JSON(t, a), schemagen.JSON(t, b), schema.FromProps(a)
			if rebuilt := schemagen.JSON(t, n.Props()); !bytes.Equal(rebuilt, text) {
				t.Fatalf("%s came back as %s", text, rebuilt)
			}
			if same := n.Hash == schema.FromProps(b).Hash; same != bytes.Equal(text, other) {
				t.Fatalf("equal hashes: %v, for %s and %s", same, text, other)
			}
		}
	})
}

func TestWhatEachDigestSees(t *testing.T) {
	type sees struct{ hash, shape, local bool }
	for _, c := range []struct {
		a, b string
		want sees
	}{
		{"required: []", "", sees{}},
		{"description: a", "description: b", sees{hash: true}},
		{"properties: {a: {items: {description: a}}}", "properties: {a: {items: {}}}", sees{hash: true}},
		{"properties: {a: {}}", "properties: {b: {}}", sees{hash: true, shape: true}},
		{"items: {minimum: 1}", "items: {minimum: 2}", sees{hash: true, shape: true}},
		{"items: {}", "properties: {items: {}}", sees{hash: true, shape: true}},
		{"minimum: 0", "", sees{true, true, true}},
		{"additionalProperties: {description: a}", "additionalProperties: {}", sees{true, true, true}},
		{"additionalProperties: {}", "additionalProperties: true", sees{true, true, true}},
		{"additionalProperties: {}", "not: {}", sees{true, true, true}},
		{"allOf: [{}]", "anyOf: [{}]", sees{true, true, true}},
	} {
		a, b := schemagen.Parse(t, c.a), schemagen.Parse(t, c.b)
		if got := (sees{a.Hash != b.Hash, a.Shape != b.Shape, a.Local != b.Local}); got != c.want {
			t.Errorf("{%s} against {%s}: %+v, want %+v", c.a, c.b, got, c.want)
		}
	}
}

func TestRulesAndDefaultsShowFromAbove(t *testing.T) {
	n := schemagen.Parse(t, "properties: {a: {items: {default: 1}}, b: {additionalProperties: {x-kubernetes-validations: [{rule: self}]}}}")
	a, b := n.Property("a"), n.Property("b")
	if !n.HasDefaults || !n.HasRules || !a.HasDefaults || a.HasRules || b.HasDefaults || !b.HasRules {
		t.Errorf("defaults: %v %v %v, rules: %v %v %v", n.HasDefaults, a.HasDefaults, b.HasDefaults, n.HasRules, a.HasRules, b.HasRules)
	}
}

func TestPaths(t *testing.T) {
	root := schemagen.Parse(t, `title: root, properties: {a: {items: {additionalProperties: {title: value}}}, "a.b": {title: dotted}}`)
	items, values := schema.Step{Kind: schema.IntoItems}, schema.Step{Kind: schema.IntoValues}
	for _, c := range []struct {
		path        schema.Path
		text, title string
	}{
		{nil, ".", "root"},
		{schema.Path{schema.Field("a"), items, values}, ".a[]{}", "value"},
		{schema.Path{schema.Field("a.b")}, `["a.b"]`, "dotted"},
		{schema.Path{schema.Field("a"), schema.Field("b"), items}, ".a.b[]", ""},
		{schema.Path{schema.Field("")}, `[""]`, ""},
	} {
		var title string
		if n := root.At(c.path); n != nil {
			title = n.Keywords.Title
		}
		if c.path.String() != c.text || title != c.title {
			t.Errorf("%s leads to %q, want %s and %q", c.path, title, c.text, c.title)
		}
	}
}
