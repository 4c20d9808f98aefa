package schemadiff_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// keywords lists every keyword that Kubernetes knows, in the order of its struct.
func keywords() []string {
	var names []string
	for field := range reflect.TypeFor[v1.JSONSchemaProps]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// A keyword that a new Kubernetes adds fails this test until it has a rule.
func TestEveryKeywordHasARule(t *testing.T) {
	const (
		tightened, loosened = schemadiff.BoundTightened, schemadiff.BoundLoosened
		// These have no rule of their own, as the API server forbids or ignores them.
		exempt = schemadiff.KeywordChanged
	)
	// A missing removed is the same as added.
	rules := map[string]struct {
		value          string
		added, removed schemadiff.Kind
	}{
		"type":                 {value: "string", added: schemadiff.TypeChanged},
		"format":               {value: "date", added: schemadiff.FormatChanged},
		"description":          {value: "text", added: schemadiff.DescriptionEdited},
		"title":                {value: "text", added: schemadiff.DocumentationEdited},
		"example":              {value: "1", added: schemadiff.DocumentationEdited},
		"externalDocs":         {value: "{description: text}", added: schemadiff.DocumentationEdited},
		"multipleOf":           {value: "2", added: schemadiff.MultipleOfChanged},
		"allOf":                {value: "[{minimum: 1}]", added: schemadiff.AlternativesChanged},
		"anyOf":                {value: "[{minimum: 1}]", added: schemadiff.AlternativesChanged},
		"oneOf":                {value: "[{minimum: 1}]", added: schemadiff.AlternativesChanged},
		"not":                  {value: "{minimum: 1}", added: schemadiff.AlternativesChanged},
		"additionalProperties": {value: "false", added: schemadiff.ValuesChanged},

		"default":    {"0", schemadiff.DefaultAdded, schemadiff.DefaultRemoved},
		"pattern":    {"^a", schemadiff.PatternAdded, schemadiff.PatternRemoved},
		"enum":       {"[1]", schemadiff.EnumAdded, schemadiff.EnumRemoved},
		"required":   {"[a]", schemadiff.RequiredAdded, schemadiff.RequiredRemoved},
		"nullable":   {"true", schemadiff.NullAllowed, schemadiff.NullForbidden},
		"items":      {"{type: string}", schemadiff.FieldAdded, schemadiff.FieldRemoved},
		"properties": {"{a: {type: string}}", schemadiff.FieldAdded, schemadiff.FieldRemoved},

		"minimum": {"0", tightened, loosened}, "exclusiveMinimum": {"true", tightened, loosened},
		"maximum": {"0", tightened, loosened}, "exclusiveMaximum": {"true", tightened, loosened},
		"minLength": {"0", tightened, loosened}, "minItems": {"0", tightened, loosened}, "minProperties": {"0", tightened, loosened},
		"maxLength": {"0", tightened, loosened}, "maxItems": {"0", tightened, loosened}, "maxProperties": {"0", tightened, loosened},

		"x-kubernetes-validations":             {"[{rule: self > 0}]", schemadiff.RuleAdded, schemadiff.RuleRemoved},
		"x-kubernetes-preserve-unknown-fields": {"true", schemadiff.UnknownFieldsKept, schemadiff.UnknownFieldsPruned},
		"x-kubernetes-embedded-resource":       {value: "true", added: schemadiff.EmbeddedChanged},
		"x-kubernetes-int-or-string":           {value: "true", added: schemadiff.TypeChanged},
		"x-kubernetes-list-type":               {value: "set", added: schemadiff.ListTypeChanged},
		"x-kubernetes-list-map-keys":           {value: "[a]", added: schemadiff.ListTypeChanged},
		"x-kubernetes-map-type":                {value: "atomic", added: schemadiff.MapTypeChanged},

		"id": {value: "a", added: exempt}, "$schema": {value: "a", added: exempt}, "$ref": {value: "a", added: exempt},
		"uniqueItems": {value: "true", added: exempt}, "additionalItems": {value: "false", added: exempt},
		"patternProperties": {value: "{a: {}}", added: exempt}, "definitions": {value: "{a: {}}", added: exempt},
		"dependencies": {value: "{a: [b]}", added: exempt},
	}
	for _, keyword := range keywords() {
		rule, listed := rules[keyword]
		if !listed {
			t.Errorf("%s has neither a rule nor an exemption", keyword)
			continue
		}
		// Inside a map value, every keyword counts.
		without, with := schemagen.Parse(t, "additionalProperties: {}"), schemagen.Parse(t, "additionalProperties: {"+keyword+": "+rule.value+"}")
		got := slices.Concat(kinds(schemadiff.Diff(without, with)), kinds(schemadiff.Diff(with, without)))
		if want := []schemadiff.Kind{rule.added, cmp.Or(rule.removed, rule.added)}; !slices.Equal(got, want) {
			t.Errorf("adding and removing %s gives %v, want %v", keyword, got, want)
		}
	}
}

func kinds(changes []schemadiff.Change) []schemadiff.Kind {
	var all []schemadiff.Kind
	for _, change := range changes {
		all = append(all, change.Kind)
	}
	return all
}

// The property tests of every gate rest on this.
func TestGeneratedEditsReachEveryKeyword(t *testing.T) {
	edited := rapid.Custom(func(t *rapid.T) string {
		return string(schemagen.JSON(t, schemagen.Mutate(t, &v1.JSONSchemaProps{Type: rapid.SampledFrom([]string{"string", "integer", "array", "object"}).Draw(t, "type")})))
	})
	missing := keywords()
	for seed := 0; seed < 5000 && len(missing) > 0; seed++ {
		text := edited.Example(seed)
		missing = slices.DeleteFunc(missing, func(keyword string) bool { return strings.Contains(text, `"`+keyword+`":`) })
	}
	if len(missing) > 0 {
		t.Errorf("no edit sets %v", missing)
	}
}

func TestOneChangeForEachCause(t *testing.T) {
	rules := func(list string) string { return "x-kubernetes-validations: [" + list + "]" }
	for name, c := range map[string]struct{ old, next, want string }{
		"a removed object takes its children and its requirement along": {
			"required: [a], properties: {a: {type: object, properties: {b: {type: string}}}}", "", `field-removed .a "object" `,
		},
		"a new required field is not also an added one": {
			"", "required: [a], properties: {a: {type: string}}", "required-field-added .a false true",
		},
		"nothing is listed beneath a type with no value in common": {
			"type: object, properties: {a: {}}", "type: string, pattern: x", `type-changed . "object" "string"`,
		},
		"a wider type does not hide a narrower bound": {
			"type: integer", "type: number, minimum: 1", `type-changed . "integer" "number"; bound-tightened .  1`,
		},
		"a description counts only inside a map value": {
			"properties: {a: {description: x}, b: {additionalProperties: {items: {description: x}}}}",
			"properties: {a: {description: z}, b: {additionalProperties: {items: {description: z}}}}",
			`description-edited .b{}[] "x" "z"`,
		},
		"list type and keys change together": {
			"", "x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a, b]", `list-type-changed .  "map by a, b"`,
		},
		"rules are paired by their messages": {
			rules("{rule: a, message: first}, {rule: b, message: second}"), rules("{rule: d, message: second}, {rule: c, message: first}"),
			`cel-rule-changed . "a" "c"; cel-rule-changed . "b" "d"`,
		},
		"a rule put in front moves no other": {
			rules("{rule: a}, {rule: b}"), rules("{rule: c}, {rule: a}, {rule: b}"), `cel-rule-added .  "c"`,
		},
		"optionalOldSelf changes what a rule tests": {
			rules("{rule: a}"), rules("{rule: a, optionalOldSelf: true}"), `cel-rule-changed . "a" "a"`,
		},
	} {
		var got []string
		for _, change := range schemadiff.Diff(schemagen.Parse(t, c.old), schemagen.Parse(t, c.next)) {
			got = append(got, fmt.Sprintf("%s %s %s %s", change.Kind, change.Path, []byte(change.Old), []byte(change.New)))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestEveryEditIsListedAtItsPlace(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			before := schemagen.Mutate(t, schemagen.Schema(t))
			after := schemagen.Mutate(t, before)
			old, next := schema.FromProps(before), schema.FromProps(after)
			changes := schemadiff.Diff(old, next)
			if differ := old.Shape != next.Shape; differ != (len(changes) > 0) {
				t.Fatalf("%v from %s to %s", kinds(changes), schemagen.JSON(t, before), schemagen.JSON(t, after))
			}
			for _, c := range changes {
				if c.OldNode != old.At(c.Path) || c.NewNode != next.At(c.Path) {
					t.Fatalf("%s is not at %s", c.Kind, c.Path)
				}
			}
		}
	})
}
