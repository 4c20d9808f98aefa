package impact

import (
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/testing/proofgen"
)

func object(fields string, keywords ...string) string {
	return "{type: object, properties: {" + fields + "}, " + strings.Join(keywords, ", ") + "}"
}

func rule(text string) string { return `x-validations: [{rule: "` + text + `"}]` }

func caseOf(t *testing.T, old, next *crd.CRD, kind schemadiff.Kind) Case {
	t.Helper()
	all := cases(old, next)
	i := slices.IndexFunc(all, func(c Case) bool { return c.Change.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s among the changes:%s", kind, describe(old, next))
	}
	return all[i]
}

// Each row has a change that is harmless, and its near miss.
func TestHarmless(t *testing.T) {
	const (
		a        = "a: {type: string}"
		ab       = a + ", b: {type: string}"
		open     = "x-preserve-unknown-fields: true"
		entries  = "{type: object, additionalProperties: "
		names    = "{type: array, items: {type: string}"
		atMostAB = "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) <= 1"
	)
	type upgrade [2]string
	for name, row := range map[string]struct {
		kind             schemadiff.Kind
		harmless, misses upgrade
	}{
		"null allowed": {schemadiff.NullAllowed,
			upgrade{"{type: string}", "{type: string, nullable: true}"},
			upgrade{"{type: string, default: x}", "{type: string, default: x, nullable: true}"}},
		"wider type": {schemadiff.TypeChanged,
			upgrade{"{type: integer}", "{type: number}"}, upgrade{"{type: number}", "{type: integer}"}},
		"wider type under a rule": {schemadiff.TypeChanged,
			upgrade{object(a+", c: {type: integer}", rule("self.a != ''")), object(a+", c: {type: number}", rule("self.a != ''"))},
			upgrade{"{type: integer, " + rule("type(self) == int") + "}", "{type: number, " + rule("type(self) == int") + "}"}},
		"explicit list type": {schemadiff.ListTypeChanged,
			upgrade{names + "}", names + ", x-list-type: atomic}"}, upgrade{names + "}", names + ", x-list-type: set}"}},
		"set of one": {schemadiff.ListTypeChanged,
			upgrade{names + ", maxItems: 1}", names + ", maxItems: 1, x-list-type: set}"},
			upgrade{names + ", maxItems: 2}", names + ", maxItems: 2, x-list-type: set}"}},
		"field inside a map value": {schemadiff.FieldAdded,
			upgrade{entries + object(a) + "}", entries + object(ab) + "}"},
			upgrade{entries + object(a) + "}", entries + object(a+", b: {type: string, default: x}") + "}"}},
		"field where unknown ones were kept": {schemadiff.FieldAdded,
			upgrade{object("", open), object("a: {nullable: true, "+open+"}", open)}, upgrade{object("", open), object(a, open)}},
		"entry becomes a field": {schemadiff.FieldAdded,
			upgrade{entries + object(a) + "}", object("k: " + object(ab))}, upgrade{entries + object(ab) + "}", object("k: " + object(a))}},
		"field becomes an entry": {schemadiff.FieldRemoved,
			upgrade{object("a: {type: integer}"), entries + "{type: number}}"}, upgrade{object(a), entries + "{type: string, minLength: 1}}"}},
		"field still preserved": {schemadiff.FieldRemoved,
			upgrade{object(a), object("", open)}, upgrade{object("a: {type: string, default: x}"), object("", open)}},
		"required with a default": {schemadiff.RequiredAdded,
			upgrade{object("a: {type: string, default: x}"), object("a: {type: string, default: x}", "required: [a]")},
			upgrade{object(a), object(a, "required: [a]")}},
		"required by every alternative": {schemadiff.RequiredAdded,
			upgrade{object(ab, "anyOf: [{required: [a]}, {required: [a, b]}]"), object(ab, "required: [a]")},
			upgrade{object(ab, "anyOf: [{required: [a]}, {required: [b]}]"), object(ab, "required: [a]")}},
		"required by a rule": {schemadiff.RequiredAdded,
			upgrade{object(ab, rule("has(self.a) && has(self.b)")), object(ab, "required: [a]")},
			upgrade{object(ab, rule("has(self.a) || has(self.b)")), object(ab, "required: [a]")}},
		"required only on an update": {schemadiff.RequiredAdded,
			upgrade{object(a, rule("has(self.a)")), object(a, "required: [a]")},
			upgrade{object(a, rule("has(self.a) && has(oldSelf.a)")), object(a, "required: [a]")}},
		"enum that a rule implied": {schemadiff.EnumAdded,
			upgrade{"{type: string, " + rule("self in ['x', 'z']") + "}", "{type: string, enum: [w, x, z]}"},
			upgrade{"{type: string, " + rule("self in ['x', 'z']") + "}", "{type: string, enum: [w, x]}"}},
		"enum on a list": {schemadiff.EnumAdded,
			upgrade{names + ", enum: [x]}", "{type: array, items: {type: string, enum: [x]}}"},
			upgrade{names + ", enum: [[z]]}", "{type: array, items: {type: string, enum: [x]}}"}},
		"required and pruned": {schemadiff.BoundTightened,
			upgrade{object(a, "required: [b]"), object("a: {type: string, maxLength: 1}")},
			upgrade{object(a, "required: [b]", open), object("a: {type: string, maxLength: 1}", open)}},
		"item of an empty list": {schemadiff.BoundTightened,
			upgrade{names + ", maxItems: 0}", "{type: array, items: {type: string, maxLength: 1}}"},
			upgrade{names + ", maxItems: 1}", "{type: array, items: {type: string, maxLength: 1}}"}},
		"required of an empty object": {schemadiff.RequiredAdded,
			upgrade{object("o: "+object(a), "maxProperties: 0"), object("o: " + object(a, "required: [a]"))},
			upgrade{object(a, "maxProperties: 0"), object(a, "required: [a]")}},
		"default of a required field": {schemadiff.DefaultAdded,
			upgrade{object(a, "required: [a]"), object("a: {type: string, default: x}", "required: [a]")},
			upgrade{object(a), object("a: {type: string, default: x}")}},
		"default of an item": {schemadiff.DefaultAdded,
			upgrade{names + "}", "{type: array, items: {type: string, default: x}}"},
			upgrade{"{type: array, items: { " + open + "}}", "{type: array, items: {default: x, " + open + "}}"}},
		"preserving that kept nothing": {schemadiff.UnknownFieldsPruned,
			upgrade{names + ", " + open + "}", names + "}"}, upgrade{object(a, open), object(a)}},
		"wider pattern": {schemadiff.PatternChanged,
			upgrade{"{type: string, pattern: '^[a-c]+$'}", "{type: string, pattern: '^[a-z]*$'}"},
			upgrade{"{type: string, pattern: '^[a-c]*$'}", "{type: string, pattern: '^[a-z]+$'}"}},
		"length that the pattern implied": {schemadiff.BoundTightened,
			upgrade{"{type: string, pattern: '^a{1,5}$'}", "{type: string, pattern: '^a{1,5}$', maxLength: 5}"},
			upgrade{"{type: string, pattern: '^a{1,5}'}", "{type: string, pattern: '^a{1,5}', maxLength: 5}"}},
		"bound that the enum implied": {schemadiff.BoundTightened,
			upgrade{"{type: integer, enum: [1, 2]}", "{type: integer, enum: [1, 2], maximum: 2}"},
			upgrade{"{type: integer, enum: [1, 3]}", "{type: integer, enum: [1, 3], maximum: 2}"}},
		"exclusive bound restated": {schemadiff.BoundTightened,
			upgrade{"{type: integer, minimum: 0, exclusiveMinimum: true}", "{type: integer, minimum: 1}"},
			upgrade{"{type: number, minimum: 0, exclusiveMinimum: true}", "{type: number, minimum: 1}"}},
		"bound beyond the type": {schemadiff.BoundLoosened,
			upgrade{"{type: integer, format: int32, maximum: 5}", "{type: integer, format: int32, maximum: 6}"},
			upgrade{"{type: integer, format: int32, maximum: 5}", "{type: integer, format: int32, maximum: 4294967295}"}},
		"field count": {schemadiff.BoundTightened,
			upgrade{object(a), object(ab, "maxProperties: 1")}, upgrade{object(a), object(a+", b: {type: string, default: x}", "maxProperties: 1")}},
		"unchecked format": {schemadiff.FormatChanged,
			upgrade{"{type: integer}", "{type: integer, format: int64}"}, upgrade{"{type: integer}", "{type: integer, format: int32}"}},
		"new member of a union": {schemadiff.AlternativesChanged,
			upgrade{object(a, "required: [a]"), object(ab, "oneOf: [{required: [a], properties: {a: {}}}, {required: [b]}]")},
			upgrade{object(a, "required: [a]"), object(a+", b: {type: string, default: x}", "oneOf: [{required: [a]}, {required: [b]}]")}},
		"rule about a new field": {schemadiff.RuleAdded,
			upgrade{object(a), object(ab, rule("!has(self.b) || self.a == 'x'"))}, upgrade{object(ab), object(ab, rule("!has(self.b) || self.a == 'x'"))}},
		"rule about a nested new field": {schemadiff.RuleAdded,
			upgrade{object("o: "+object(a), "required: [o]"), object("o: "+object(ab), rule("!has(self.o.b)"))},
			upgrade{object("o: " + object(a)), object("o: "+object(ab), rule("!has(self.o.b)"))}},
		"at most one of old and new": {schemadiff.RuleAdded,
			upgrade{object(a), object(ab, rule(atMostAB))}, upgrade{object(ab), object(ab, rule(atMostAB))}},
		"longer list in a rule": {schemadiff.RuleChanged,
			upgrade{"{type: integer, " + rule("self in [1, 2]") + "}", "{type: integer, " + rule("self in [3,2,1]") + "}"},
			upgrade{"{type: integer, " + rule("self in [1, 2]") + "}", "{type: integer, " + rule("self in [1, 3]") + "}"}},
		"transition rule as a premise": {schemadiff.RuleChanged,
			upgrade{object(a, rule("has(self.a)")), object(a, rule("has(self.a) || !has(oldSelf.a)"))},
			upgrade{object(a, rule("has(self.a) && has(oldSelf.a)")), object(a, rule("has(self.a)"))}},
	} {
		t.Run(name, func(t *testing.T) {
			for u, want := range map[upgrade]bool{row.harmless: true, row.misses: false} {
				if reason, got := Harmless(caseOf(t, proofgen.Spec(t, u[0]), proofgen.Spec(t, u[1]), row.kind)); got != want {
					t.Errorf("%s to %s: harmless is %v (%s)", u[0], u[1], got, reason)
				}
			}
		})
	}
}

func TestLooseningIsHarmless(t *testing.T) {
	old := proofgen.Spec(t, `{type: object, required: [a], x-validations: [{rule: "has(self.a)", message: before}], properties: {
		a: {type: string, enum: [x], pattern: x, maxLength: 1, format: hostname, x-validations: [{rule: "self != ''"}]},
		b: {type: object, additionalProperties: {type: string, description: before, enum: [x]}}}}`)
	next := proofgen.Spec(t, `{type: object, x-preserve-unknown-fields: true, x-validations: [{rule: "has(self.a)", message: after}], properties: {
		a: {type: string, maxLength: 2, title: A},
		b: {type: object, x-map-type: atomic, additionalProperties: {type: string, description: after, enum: [x, z]}}}}`)
	all := cases(old, next)
	if len(all) != 12 || slices.ContainsFunc(all, func(c Case) bool { return !isHarmless(c) }) {
		t.Errorf("want 12 changes, each with a reason:%s", describe(old, next))
	}
}

func TestSettingsOfTheCRD(t *testing.T) {
	unserved := func(spec *v1.CustomResourceDefinitionSpec) { spec.Versions[0].Served = false }
	unpruned := func(spec *v1.CustomResourceDefinitionSpec) { spec.PreserveUnknownFields = true }
	old, next := proofgen.Spec(t, object("a: {type: string}")), proofgen.Spec(t, object("b: {type: string}", "minProperties: 1"))
	for _, row := range []struct {
		setting func(*v1.CustomResourceDefinitionSpec)
		kind    schemadiff.Kind
		want    bool
	}{
		{unserved, schemadiff.BoundTightened, true},
		{unserved, schemadiff.FieldRemoved, false}, // it may be the storage version
		{unpruned, schemadiff.FieldRemoved, true},
		{unpruned, schemadiff.FieldAdded, false},
	} {
		if reason, got := Harmless(caseOf(t, proofgen.With(old, row.setting), proofgen.With(next, row.setting), row.kind)); got != row.want {
			t.Errorf("%s: harmless is %v (%s)", row.kind, got, reason)
		}
	}
}

func TestNothingIsHarmlessWhenPruningBegins(t *testing.T) {
	old := proofgen.With(proofgen.Spec(t, "{type: integer}"), func(spec *v1.CustomResourceDefinitionSpec) { spec.PreserveUnknownFields = true })
	c := caseOf(t, old, proofgen.Spec(t, "{type: number}"), schemadiff.TypeChanged)
	if said := strings.Join(Consequences(c, "", false), " "); isHarmless(c) || !strings.Contains(said, "turns preserveUnknownFields off") {
		t.Errorf("harmless is %v: %s", isHarmless(c), said)
	}
}

func TestConsequences(t *testing.T) {
	const (
		a     = "a: {type: string}"
		keyed = ", x-list-type: map, x-list-map-keys: [k]"
	)
	list := func(field, listType string) string {
		return "{type: array, items: " + object("k: {type: string}, "+field, "required: [k]") + listType + "}"
	}
	for _, row := range []struct {
		old, next string
		kind      schemadiff.Kind
		effect    Effect
		want      []string
	}{
		{object(""), object(a, "required: [a]"), schemadiff.RequiredAdded, Refused, []string{"Every existing object that sets .spec fails", "while .spec is unchanged"}},
		{object(a), object(a, "required: [a]"), schemadiff.RequiredAdded, Refused, []string{"while .spec is unchanged"}},
		{"{type: string, default: x}", "{type: integer}", schemadiff.TypeChanged, Refused, []string{"Every existing object fails", "ratcheting lets"}},
		{object(a), "{type: string}", schemadiff.TypeChanged, Refused, []string{"that sets .spec fails", "ratcheting lets", "empties the value"}},
		{"{type: string, enum: [x]}", "{type: string, enum: [z]}", schemadiff.EnumValueRemoved, Refused, []string{"none of the old values", "ratcheting lets"}},
		{list(a, ""), list("a: {type: string, maxLength: 1}", ""), schemadiff.BoundTightened, Refused, []string{"while .spec is unchanged"}},
		{list(a, keyed), list("a: {type: string, maxLength: 1}", keyed), schemadiff.BoundTightened, Refused, []string{"while .spec[].a is unchanged"}},
		{list(a, ""), list(a, keyed), schemadiff.ListTypeChanged, Refused, []string{"already has duplicates"}},
		{object(a), object(a, rule("self == oldSelf")), schemadiff.RuleAdded, Refused, []string{"never spares"}},
		{object(a), object(""), schemadiff.FieldRemoved, Pruned, []string{"does not stop pruning"}},
		{object(a), object(""), schemadiff.FieldRemoved, "", nil},
		{object(a), object("a: {type: string, default: x}"), schemadiff.DefaultAdded, Defaulted, []string{"get the default too"}},
		{object("", "x-preserve-unknown-fields: true"), object(a), schemadiff.FieldAdded, Refused, []string{"can already have this one", "while .spec.a is unchanged"}},
	} {
		got := Consequences(caseOf(t, proofgen.Spec(t, row.old), proofgen.Spec(t, row.next), row.kind), row.effect, false)
		if !slices.EqualFunc(got, row.want, strings.Contains) {
			t.Errorf("%s to %s:\n got %q\nwant %q", row.old, row.next, got, row.want)
		}
	}
}
