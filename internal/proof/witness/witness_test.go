package witness_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
	"github.com/catalog-audit/catalog-audit/internal/testing/proofgen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

const version = proofgen.Version

func cases(old *crd.CRD, oldVersion string, next *crd.CRD, nextVersion string) (all []impact.Case) {
	for _, change := range schemadiff.Diff(old.Version(oldVersion).Schema, next.Version(nextVersion).Schema) {
		all = append(all, impact.Case{Old: old, New: next, OldVersion: oldVersion, NewVersion: nextVersion, Change: change})
	}
	return all
}

// prove finds and confirms a witness of the first change.
func prove(t *testing.T, all []impact.Case, examples string) *witness.Witness {
	t.Helper()
	w := witness.NewProver().Find(all[0], []byte(examples))
	if w == nil {
		t.Fatalf("no witness of %s at %s", all[0].Change.Kind, all[0].Change.Path)
	}
	if err := new(referee).confirm(all[0], w); err != nil {
		t.Fatal(err)
	}
	return w
}

// content is an object without its identity and its quotes.
func content(object []byte) string {
	const identity = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"example"}`
	return strings.ReplaceAll(strings.Trim(strings.TrimSuffix(strings.TrimPrefix(string(object), identity), "}"), ","), `"`, "")
}

// A schema marks what changes as <old|new>.
func sides(marked string) (old, next string) {
	start, rest, _ := strings.Cut(marked, "<")
	was, rest, _ := strings.Cut(rest, "|")
	is, end, _ := strings.Cut(rest, ">")
	return start + was + end, start + is + end
}

func TestWitnesses(t *testing.T) {
	for _, row := range []struct{ spec, want, says string }{
		{"{type: object, properties: {<a: {type: string}|>}}", "spec:{a:example}", "spec.a is pruned"},
		{"{type: object, properties: {a: {type: string}}, <|required: [a]>}", "spec:{}", "spec.a: Required value"},
		{"{type: <number|integer>}", "spec:1.5", "must be of type integer"},
		{"{type: string, enum: [a<, b|>]}", "spec:b", `Unsupported value: "b"`},
		{"{type: integer, maximum: <9|5>}", "spec:9", "less than or equal to 5"},
		{"{type: integer, <|multipleOf: 2>}", "spec:1", "multiple of 2"},
		{"{type: integer, <|format: int32>}", "spec:2147483648", "format int32"},
		{"{type: string, pattern: '^b+$', <|maxLength: 3>}", "spec:bbbb", "Too long"},
		{"{type: string, pattern: '^[a-<z|y>]+$'}", "spec:z", "should match"},
		{"{type: string, format: duration, <|pattern: '^[0-9]+[smh]$'>}", "spec:1d", "should match"},
		{"{type: string, default: <a|b>}", "", `spec now defaults to "b", not "a"`},
		{"{type: string, <nullable: true|>}", "spec:null", "spec is pruned"},
		{"{type: string, default: a, <|nullable: true>}", "spec:null", `spec no longer defaults to "a"`},
		{"{type: array, items: {type: string}, <|x-list-type: set>}", "spec:[example,example]", "Duplicate value"},
		{"{type: array, x-list-type: set, items: {type: integer}, <|maxItems: 2>}", "spec:[1,2,3]", "Too many"},
		{"{type: object, <x-preserve-unknown-fields: true|>}", "spec:{unknownField:example}", "is pruned"},
		{"{type: object, <x-preserve-unknown-fields: true|additionalProperties: {type: string}>}", "spec:{key:true}", "must be of type string"},
		{"{type: object, x-preserve-unknown-fields: true, <|x-embedded-resource: true>}", "spec:{}", "spec.apiVersion: Required"},
		{"{type: object, x-preserve-unknown-fields: true, properties: {<|a: {type: integer}>}}", "spec:{a:example}", "must be of type integer"},
		{"{type: object, x-preserve-unknown-fields: true, properties: {<a: {type: object, properties: {b: {type: integer, default: 1}}}|>}}", "spec:{a:{}}", "no longer defaults to 1"},
		{"{type: object, properties: {a: {type: string}}, <|oneOf: [{required: [a]}]>}", "spec:{}", "(oneOf)"},
		{`{type: string, <|x-validations: [{rule: "self != 'root'", message: no root}]>}`, "spec:root", "no root"},
		// What lies around the change must be valid too.
		{"{type: object, required: [at], properties: {at: {type: string, format: date}, <b: {type: boolean}|>}}", "spec:{at:2024-01-01,b:true}", "pruned"},
		{"{type: object, minProperties: 1, maxProperties: 1, properties: {a: {type: string}, b: {type: string, <|minLength: 1>}}}", "spec:{b:}", "at least 1"},
		{`{type: object, x-validations: [{rule: "has(self.a) && self.a == 'up'"}], properties: {a: {type: string}, b: {type: integer, <|minimum: 1>}}}`, "spec:{a:up,b:0}", "greater than"},
	} {
		t.Run(row.spec, func(t *testing.T) {
			old, next := sides(strings.ReplaceAll(row.spec, "<x-", "< x-"))
			w := prove(t, cases(proofgen.Spec(t, old), version, proofgen.Spec(t, next), version), "")
			if content(w.Object) != row.want || !strings.Contains(w.Error, row.says) {
				t.Errorf("got %s: %s\nwant %s: %s", content(w.Object), w.Error, row.want, row.says)
			}
		})
	}
}

func rootCases(t *testing.T, marked string) []impact.Case {
	old, next := sides(marked)
	return cases(proofgen.Root(t, old), version, proofgen.Root(t, next), version)
}

func TestManyRequiredFieldsShareOneObject(t *testing.T) {
	var names, fields []string
	for i := range 40 {
		names, fields = append(names, fmt.Sprintf("f%02d", i)), append(fields, fmt.Sprintf("f%02d: {type: string}", i))
	}
	all := rootCases(t, "{type: object, properties: {spec: {type: object, required: [f00<|, "+strings.Join(names[1:], ", ")+">], properties: {"+strings.Join(fields, ", ")+"}}}}")
	for i, name := range names[1:] {
		if w := prove(t, all[i:], ""); content(w.Object) != "spec:{f00:example}" || w.Error != "spec."+name+": Required value" {
			t.Errorf("%s: got %s, %s", name, w.Object, w.Error)
		}
	}
}

func TestEditAsWitness(t *testing.T) {
	w := prove(t, rootCases(t, "{type: object, properties: {spec: {type: string, <|x-validations: [{rule: self == oldSelf}]>}}}"), "")
	if content(w.Object) != "spec:example" || content(w.Update) != "spec:other" {
		t.Errorf("got %s, then %s", w.Object, w.Update)
	}
}

func TestNameOfASingleton(t *testing.T) {
	const rule = `x-validations: [{rule: "self.metadata.name == 'cluster'"}]`
	for marked, want := range map[string]string{
		"{type: object, " + rule + ", properties: {<spec: {type: string}|>}}": `"name":"cluster"`,
		"{type: object, <|" + rule + ">}":                                     `"name":"example"`,
	} {
		if w := prove(t, rootCases(t, marked), ""); !strings.Contains(string(w.Object), want) {
			t.Errorf("%s lacks %s", w.Object, want)
		}
	}
}

func TestExampleGetsPastARule(t *testing.T) {
	all := rootCases(t, `{type: object, properties: {spec: {type: object, x-validations: [{rule: "self.a * self.a == 1369"}],
		properties: {a: {type: integer}, <b: {type: boolean},|> c: {type: string}}}}}`)
	for _, useless := range []string{"", "[Widget", `[1, {"kind": "Widget"}]`} {
		if w := witness.NewProver().Find(all[0], []byte(useless)); w != nil {
			t.Errorf("with the examples %q, found %s", useless, w.Object)
		}
	}
	w := prove(t, all, `[{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "demo"}, "spec": {"a": 37, "c": "needless"}}]`)
	if got := content(w.Object); got != "spec:{a:37,b:true}" {
		t.Errorf("got %s", got)
	}
}

func TestAnotherChangeRefusesTheWitness(t *testing.T) {
	w := prove(t, rootCases(t, "{type: object, <properties: {a: {type: string}}|required: [b], properties: {b: {type: string}}>}"), "")
	if w.Outcome != impact.Refused || w.Effect != impact.Pruned || !strings.Contains(w.Error, "by this one, a is pruned") {
		t.Errorf("got %+v", w)
	}
}

func TestStatusSubresource(t *testing.T) {
	c := rootCases(t, "{type: object, properties: {status: {type: object, properties: {a: {type: integer, <|minimum: 1>}}}}}")[0]
	enable := func(spec *v1.CustomResourceDefinitionSpec) {
		spec.Versions[0].Subresources = &v1.CustomResourceSubresources{Status: &v1.CustomResourceSubresourceStatus{}}
	}
	c.Old, c.New = proofgen.With(c.Old, enable), proofgen.With(c.New, enable)
	if w := prove(t, []impact.Case{c}, ""); !strings.HasSuffix(w.Error, "(status is written through the status subresource)") {
		t.Errorf("got %s", w.Error)
	}
}

func TestErrorIsTheServersOwn(t *testing.T) {
	c := rootCases(t, "{type: object, x-preserve-unknown-fields: true, properties: {<|size: {type: integer}>}}")[0]
	c.New = proofgen.With(c.New, func(spec *v1.CustomResourceDefinitionSpec) {
		spec.Versions[0].Subresources = &v1.CustomResourceSubresources{
			Scale: &v1.CustomResourceSubresourceScale{SpecReplicasPath: ".size", StatusReplicasPath: ".status.size"},
		}
	})
	if w := prove(t, []impact.Case{c}, ""); !strings.Contains(w.Error, "must be of type integer") {
		t.Errorf("got %s", w.Error)
	}
}

func TestSecondVersion(t *testing.T) {
	c := rootCases(t, "{type: object, properties: {<spec: {type: string}|>}}")[0]
	withV2 := func(def *crd.CRD, stored bool) *crd.CRD {
		return proofgen.With(def, func(spec *v1.CustomResourceDefinitionSpec) {
			v2 := c.New.Manifest().Spec.Versions[0]
			v2.Name, v2.Storage, spec.Versions[0].Storage = "v2", stored, !stored
			spec.Versions = append(spec.Versions, v2)
		})
	}
	both := withV2(c.Old, false)
	if w := prove(t, cases(both, version, both, "v2"), ""); w.ReadAs != "v2" || w.Outcome != impact.Pruned {
		t.Errorf("got %+v", w)
	}
	// The storage version never kept the field, so nothing is lost now.
	c.Old, c.New = withV2(c.Old, true), withV2(c.New, true)
	if w := witness.NewProver().Find(c, nil); w != nil {
		t.Errorf("found %s", w.Object)
	}
}

func TestFailingExamples(t *testing.T) {
	c := rootCases(t, "{type: object, properties: {spec: {type: integer, minimum: 0, <|maximum: 5>}}}")[0]
	var examples []string
	for name, fields := range map[string]string{
		"fails": `"kind": "Widget", "spec": 6`, "passes": `"kind": "Widget", "spec": 5`,
		"never-passed": `"kind": "Widget", "spec": 6.5`, "other-kind": `"kind": "Gadget", "spec": 6`,
	} {
		examples = append(examples, `{"apiVersion": "example.com/v1", "metadata": {"name": "`+name+`"}, `+fields+`}`)
	}
	got := witness.NewProver().FailingExamples(c.Old, c.New, []byte("["+strings.Join(examples, ",")+"]"))
	want := []witness.ExampleFailure{{Version: version, Name: "fails", Error: "spec: Invalid value: 6: spec in body should be less than or equal to 5"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

// Every witness holds with the whole schema, none shows a harmless change to
// break, and none depends on what the prover was asked before.
func TestGeneratedWitnesses(t *testing.T) {
	seasoned, found := witness.NewProver(), 0
	seeded.Check(t, func(t *rapid.T) {
		old := proofgen.CRD(t)
		var r referee
		for range 4 {
			for _, c := range cases(old, version, proofgen.Mutate(t, old, nil), version) {
				w := seasoned.Find(c, nil)
				if fresh := witness.NewProver().Find(c, nil); !reflect.DeepEqual(w, fresh) {
					t.Fatalf("%s: found %+v, but afresh %+v", tell(c), w, fresh)
				}
				if w == nil {
					continue
				}
				found++
				if err := r.confirm(c, w); err != nil {
					t.Fatalf("%s: %v", tell(c), err)
				}
				if reason, ok := impact.Harmless(c); ok && len(cases(c.Old, version, c.New, version)) == 1 {
					t.Fatalf("%s is harmless (%s), yet %s is %s", tell(c), reason, w.Object, w.Error)
				}
			}
		}
	})
	if found < 100 {
		t.Errorf("only %d witnesses were found", found)
	}
}

func tell(c impact.Case) string {
	old, _ := json.Marshal(c.Old.Manifest().Spec)
	return fmt.Sprintf("%s at %s, %s to %s, in %s", c.Change.Kind, c.Change.Path, c.Change.Old, c.Change.New, old)
}
