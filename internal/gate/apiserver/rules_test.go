package apiserver_test

import (
	"maps"
	"slices"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "pick") }

// someRule is often sound for the type, and may be costly or badly worded.
func someRule(t *rapid.T, s *v1.JSONSchemaProps) v1.ValidationRule {
	texts := map[string][]string{
		"object": {"has(self.a)", "!has(self.b) || self.b == self.b", "self.all(k, k != 'x')", "has(self.a) && has(self.a.b)", "self.metadata.name != ''"},
		"array":  {"self.all(x, x == x)", "self.all(x, self.exists_one(y, x == y))", "size(self) < 2"},
		"string": {"self.matches('^[a-z]+$')", "self.contains(self)", "self != 'a'"},
	}[s.Type]
	rule := v1.ValidationRule{Rule: pick(t, append(texts, "self == oldSelf", "self == self", "true\n&& true")...), Message: pick(t, "no", "no", "")}
	switch rapid.IntRange(0, 12).Draw(t, "extra") {
	case 8:
		rule.Message = pick(t, " ", "a\nb", "a\n")
	case 9:
		rule.MessageExpression = pick(t, "'no'", "1", " ", "'is ' + string(self)")
	case 10:
		rule.FieldPath = pick(t, ".a", ".c", "['a.z']", " ", "a")
	case 11:
		rule.Reason = new(pick(t, v1.FieldValueForbidden, "Other"))
	case 12:
		rule.OptionalOldSelf = new(rapid.Bool().Draw(t, "optional"))
	}
	return rule
}

// decorate changes what rules and defaults depend on, at one place.
func decorate(t *rapid.T, s *v1.JSONSchemaProps) {
	switch deeper := rapid.IntRange(0, 2).Draw(t, "deeper") > 0; {
	case deeper && len(s.Properties) > 0:
		name := pick(t, slices.Sorted(maps.Keys(s.Properties))...)
		field := s.Properties[name]
		decorate(t, &field)
		s.Properties[name] = field
	case deeper && s.Items != nil:
		decorate(t, s.Items.Schema)
	case deeper && s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		decorate(t, s.AdditionalProperties.Schema)
	default:
		switch rapid.IntRange(0, 5).Draw(t, "edit") {
		case 3:
			limit := pick(t, nil, new(int64(3)), new(int64(2000)), new(int64(4_000_000)))
			s.MaxItems, s.MaxProperties, s.MaxLength = limit, limit, limit
		case 4:
			s.Default = &v1.JSON{Raw: []byte(pick(t, `{}`, `{"a":"a"}`, `{"b":1}`, `{"a":{"b":"a"}}`, `[]`, `[{"a":"a"},{"a":"b"}]`, `"a"`, `2`))}
		case 5:
			s.OneOf = []v1.JSONSchemaProps{{Required: []string{"a"}}, {Properties: pick(t, nil, map[string]v1.JSONSchemaProps{"b": {}})}}
		default:
			s.XValidations = append(s.XValidations, someRule(t, s))
		}
	}
}

func isStructural(props *v1.JSONSchemaProps) bool {
	var internal apiextensions.JSONSchemaProps
	if v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, &internal, nil) != nil {
		return false
	}
	s, err := structural.NewStructural(&internal)
	return err == nil && len(structural.ValidateStructural(nil, s)) == 0
}

// rulesAgree builds on what the server takes, so that rules and defaults pile up. It counts the server's answers.
func rulesAgree(known *apiserver.Known, refusals map[bool]int) func(*rapid.T) {
	return func(t *rapid.T) {
		checker, root := apiserver.NewChecker(known), schemagen.Schema(t)
		for range 10 {
			edited := root.DeepCopy()
			if rapid.IntRange(0, 4).Draw(t, "move") == 4 {
				edited = moveField(t, edited)
			} else {
				decorate(t, edited)
			}
			refused := agree(t, checker, nil, schemagen.Decode(t, schemagen.Manifest(map[string]*v1.JSONSchemaProps{"v1": edited})))
			if got := checker.Structural(schema.FromProps(edited)); got != isStructural(edited) {
				t.Fatalf("the shortcut says structural: %t", got)
			}
			if refusals[refused]++; !refused {
				root = edited
			}
		}
	}
}

func TestRulesAndDefaultsAgreeWithServer(t *testing.T) {
	refusals := map[bool]int{}
	seeded.Check(t, rulesAgree(&apiserver.Known{}, refusals))
	if refusals[true] < 100 || refusals[false] < 100 {
		t.Errorf("too few of one answer: %v", refusals)
	}
}

func FuzzRules(f *testing.F) {
	f.Add(slices.Repeat([]byte("a seed for the draws of rules and defaults "), 400))
	f.Fuzz(rapid.MakeFuzz(rulesAgree(nil, map[bool]int{})))
}
