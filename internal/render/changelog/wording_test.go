package changelog

import (
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
)

func TestEveryWordingRuns(t *testing.T) {
	const field, choice = "properties: {a: {type: string}}", "oneOf: [{required: [a]}, {required: [b]}]"
	cel := func(rule string) string { return "x-kubernetes-validations: [{" + rule + "}]" }
	var run []string
	for _, c := range []struct{ old, next, forth, back string }{
		{"type: string", "type: integer", "now an integer, instead of a string", "now a string, instead of an integer"},
		{field, field + ", required: [a]", "now required", "now optional"},
		{"", "enum: [a, b]", "must now be `a` or `b`", "no longer limited to a list of values"},
		{"enum: [a]", "enum: [a, b]", "now accepts `b`", "no longer accepts `b`"},
		{"enum: [a]", "enum: [b]", "no longer accepts `a`, but now accepts `b`", "no longer accepts `b`, but now accepts `a`"},
		{"", "default: 1", "now defaults to `1`", "no longer defaults to `1`"},
		{"default: 1", "default: 2", "now defaults to `2`, instead of `1`", "now defaults to `1`, instead of `2`"},
		{"", "default: " + strings.Repeat("a", longestCode), "has a new default", "no longer has a default"},
		{"", "minItems: 1", "may no longer be empty", "no longer has a `minItems`"},
		{"maxLength: 1", "maxLength: 3", "must now have at most 3 characters, instead of 1", "must now have at most 1 character, instead of 3"},
		{"minimum: 1", "minimum: 1, exclusiveMinimum: true", "may no longer equal its minimum", "may now equal its minimum"},
		{"", "multipleOf: 2", "must now be a multiple of 2", "no longer has a `multipleOf`"},
		{"", "pattern: ^a", "must now match `^a`", "no longer has to match a pattern"},
		{"pattern: ^a", "pattern: " + strings.Repeat("a", longestCode+1), "must now match a new pattern", "must now match `^a`"},
		{"", "format: date", "must now be in the format `date`", "no longer has to be in the format `date`"},
		{"", "nullable: true", "may now be `null`", "may no longer be `null`"},
		{"", cel("rule: self == oldSelf"), "can no longer be changed once it is set", "no longer has to satisfy `self == oldSelf`"},
		{cel("rule: self > 0"), cel("rule: self > 1, message: too low"), "must pass a changed rule: “too low”", "must now satisfy `self > 0`"},
		{"", "x-kubernetes-list-type: set", "may no longer have duplicates", ""},
		{"", "x-kubernetes-preserve-unknown-fields: true", "now keeps unknown fields", "no longer keeps unknown fields"},
		{"", "additionalProperties: {type: string}", "must now be a map of strings", "no longer keeps unknown fields"},
		{"", "x-kubernetes-embedded-resource: true", "must now have `apiVersion` and `kind`", "no longer treated as a Kubernetes object"},
		{"", choice, "must now set exactly one of `a` or `b`", "no longer has a `oneOf` constraint"},
	} {
		for _, way := range [][3]string{{c.old, c.next, c.forth}, {c.next, c.old, c.back}} {
			change := &schemadiff.Diff(schemagen.Parse(t, way[0]), schemagen.Parse(t, way[1]))[0]
			run = append(run, string(change.Kind))
			if got := describe(change); got != way[2] {
				t.Errorf("from {%s} to {%s}: got %q, want %q", way[0], way[1], got, way[2])
			}
		}
	}
	for _, id := range rule.IDs() {
		if rule.Of(schemadiff.Kind(id)).Changelog != "" && !slices.Contains(run, id) {
			t.Errorf("no case runs the wording of %s", id)
		}
	}
}
