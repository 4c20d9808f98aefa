package preflight_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// TestEachReleaseOnEachChange pins where the engines part. In verdicts, X rejects and
// a dot accepts, for v1.0 to v1.11 in turn.
func TestEachReleaseOnEachChange(t *testing.T) {
	const (
		quantity = "x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]"
		ab       = "type: object, properties: {a: {type: string}, b: {type: string}}"
		a        = "type: object, properties: {a: {type: string}}"
		eitherOf = ab + ", oneOf: [{required: [a]}, {required: [b]}]"
	)
	field := func(keywords string) []string { return []string{"v1: {" + keywords + "}"} }
	items := func(keywords string) []string { return field("type: array, items: {" + keywords + "}") }
	values := func(keywords string) []string { return field("type: object, additionalProperties: {" + keywords + "}") }
	lacking := []string{"v1beta1: {" + ab + "}", "v1: {" + a + "}"}
	worded := []string{"v1beta1: {type: string, description: Old.}", "v1: {type: string, description: New.}"}
	for _, test := range []struct {
		name, verdicts, rule string
		old, next            []string
	}{
		{"description", "XXXX........", "description-edited", field("type: string, description: Old."), field("type: string, description: New.")},
		{"enum value added", "....X.......", "enum-value-added", field("type: string, enum: [a]"), field("type: string, enum: [a, b]")},
		{"optional field in items", "XXX.X.......", "field-added", items(a), items(ab)},
		{"bound loosened in items", "XXX.X.......", "bound-loosened", items("type: string, maxLength: 1"), items("type: string, maxLength: 2")},
		{"description in items", "XXXXX.......", "description-edited", items("type: string, description: Old."), items("type: string, description: New.")},
		{"optional field in a map value", "XXXXXXXXXXXX", "field-added", values(a), values(ab)},
		{"pattern of an int-or-string", ".........XXX", "pattern-changed", field(quantity + ", pattern: a"), field(quantity + ", pattern: b")},
		{"default of an int-or-string", ".........XXX", "default-changed", field(quantity + ", default: 1"), field(quantity + ", default: 2")},
		{"that pattern in a map value", "XXXXXXXXXXXX", "pattern-changed", values(quantity + ", pattern: a"), values(quantity + ", pattern: b")},
		{"description of an int-or-string", "............", "", field(quantity + ", description: Old."), field(quantity + ", description: New.")},
		{"required beside oneOf", ".........XXX", "required-field-added", field(eitherOf), field(eitherOf + ", required: [a]")},
		{"first branch", ".........XXX", "alternatives-changed", field(eitherOf), field(ab + ", oneOf: [{required: [a, b]}, {required: [b]}]")},
		{"last branch", "XXXXXXXXXXXX", "alternatives-changed", field(eitherOf), field(ab + ", oneOf: [{required: [a]}, {required: [b, a]}]")},
		{"first oneOf", "XXXXXXXXXXXX", "alternatives-changed", field(ab), field(eitherOf)},
		{"description of the last branch", "XXXX.....X..", "alternatives-changed", field(eitherOf), field(ab + ", oneOf: [{required: [a]}, {required: [b], description: New.}]")},
		{"empty list of rules", "XXXX........", "keyword-respelled", field("type: string"), field("type: string, x-kubernetes-validations: []")},
		{"higher version lacks a field", "XXXXX.......", "served-version-mismatch", lacking, lacking},
		{"versions differ in a description", "XXXX........", "served-version-mismatch", worded, worded},
		{"no version served", "XXXXX.......", "preflight-crashes", field("type: string"), []string{"-v1: {type: string}"}},
		{"many descriptions", "XXXX........", "description-edited", field(ab), field("type: object, description: A., properties: {a: {type: string, description: B.}, b: {type: string, description: C.}}")},
	} {
		t.Run(test.name, func(t *testing.T) {
			upgrade := crdgate.Upgrade{Old: new(gate.FreshInstall(widgets(t, test.old), nil)), New: widgets(t, test.next)}
			memory := crdgate.NewMemory(nil)
			for minor, mark := range test.verdicts {
				targets, _, err := release.Targets(release.Choice{OLM: fmt.Sprintf("v1.%d", minor)})
				if err != nil {
					t.Fatal(err)
				}
				results, err := crdgate.Check(t.Context(), []crdgate.Upgrade{upgrade}, targets[0], crdgate.Options{Memory: memory})
				if err != nil {
					t.Fatal(err)
				}
				var rules []string
				for _, f := range results[0].Findings {
					if f.Gates.Preflight == result.Rejected {
						rules = append(rules, f.Rule)
					}
				}
				want, wantRules := result.Accepted, []string(nil)
				if mark == 'X' {
					want, wantRules = result.Rejected, []string{test.rule}
				}
				if got := results[0].Gates.Preflight; got != want || !slices.Equal(rules, wantRules) {
					t.Errorf("v1.%d: %s for %v, want %s for %v", minor, got, rules, want, wantRules)
				}
			}
		})
	}
}

// widgets makes a CRD of versions written as "NAME: SPEC", where a dash before the name
// means that it is not served. The last is the storage version.
func widgets(t *testing.T, versions []string) []*crd.CRD {
	t.Helper()
	var list []string
	for i, version := range versions {
		name, spec, _ := strings.Cut(version, ": ")
		name, unserved := strings.CutPrefix(name, "-")
		list = append(list, fmt.Sprintf("{name: %s, served: %t, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}",
			name, !unserved, i == len(versions)-1, spec))
	}
	parsed, err := crdcheck.Parse([]byte(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [` + strings.Join(list, ", ") + "]}"))
	if err != nil {
		t.Fatal(err)
	}
	return []*crd.CRD{(*crd.CRD)(parsed)}
}
