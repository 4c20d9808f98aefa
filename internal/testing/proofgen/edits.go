package proofgen

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
)

type edit = func(*rapid.T, *props)

func editsOf(s *props) []edit {
	switch s.Type {
	case "object":
		return []edit{editRule, editRule, editAlternatives, editMap, editField, editField, editObjectSize, editPreserving}
	case "array":
		return []edit{editList, editPreserving}
	case "integer", "number":
		return []edit{editNumber, editNumber, editNumber, editScalar}
	case "string":
		return []edit{editString, editString, editString, editScalar}
	}
	return []edit{editScalar}
}

func maybe[T any](t *rapid.T, choices ...T) *T {
	if pick(t, false, false, true) {
		return nil
	}
	return new(pick(t, choices...))
}

func raws(texts ...string) (values []v1.JSON) {
	for _, text := range texts {
		values = append(values, v1.JSON{Raw: []byte(text)})
	}
	return values
}

func editNumber(t *rapid.T, s *props) {
	pick(t,
		func() { s.Minimum = maybe(t, -1.5, -1, 0, 0.5, 1, 2) },
		func() { s.Maximum = maybe(t, -0.5, 1, 2, 2.5, 6, 3e9, 1e19) },
		func() { s.ExclusiveMinimum = !s.ExclusiveMinimum },
		func() { s.ExclusiveMaximum = !s.ExclusiveMaximum },
		func() { s.MultipleOf = maybe(t, 0.5, 1, 2, 6) },
		func() { s.Format = pick(t, "", "int32", "int64", "float", "double", "date") },
		func() { s.Enum = pick(t, nil, raws("1", "2"), raws("2", "6"), raws("1.5", "2")) },
		func() { s.Type = pick(t, "integer", "number") },
	)()
}

func editString(t *rapid.T, s *props) {
	pick(t,
		func() {
			s.Pattern = pick(t, "", "^x", "x", "^[a-z]+$", "^[a-z]*$", "^(x|yy)$", "^.{2}", "(?i)^X$", `^\d`)
		},
		func() { s.MinLength = maybe[int64](t, 0, 1, 2) },
		func() { s.MaxLength = maybe[int64](t, 1, 2, 10) },
		func() {
			s.Format = pick(t, "", "date", "date-time", "datetime", "byte", "password", "int32", "unchecked")
		},
		func() { s.Enum = pick(t, nil, raws(`"x"`, "null"), raws(`"x"`, `"yy"`), raws(`"yy"`, `"zzz"`, `""`)) },
	)()
}

func editScalar(t *rapid.T, s *props) {
	pick(t,
		func() { s.Nullable = !s.Nullable },
		func() { s.Default = maybe(t, raws(`"x"`, "2", "true")...) },
		func() { s.Type, s.XIntOrString = "", true },
		func() { s.Type, s.XIntOrString, s.AnyOf, s.XPreserveUnknownFields = "", false, nil, new(true) },
		func() { s.Type, s.XIntOrString, s.AnyOf = pick(t, "string", "integer"), false, nil },
	)()
}

func editList(t *rapid.T, s *props) {
	pick(t,
		func() { s.MinItems = maybe[int64](t, 0, 1) },
		func() { s.MaxItems = maybe[int64](t, 1, 2) },
		func() { s.XListType, s.XListMapKeys = maybe(t, "atomic", "set"), nil },
		func() { s.XListType, s.XListMapKeys = new("map"), pick(t, []string{"a"}, []string{"a", "b"}) },
	)()
}

func editObjectSize(t *rapid.T, s *props) {
	s.MinProperties, s.MaxProperties = maybe[int64](t, 0, 1, 2), maybe[int64](t, 2, 3)
}

func editPreserving(_ *rapid.T, s *props) {
	if s.XPreserveUnknownFields != nil {
		s.XPreserveUnknownFields = nil
	} else {
		s.XPreserveUnknownFields = new(true)
	}
}

func fieldName(t *rapid.T) string { return pick(t, "a", "b", "c") }

func editField(t *rapid.T, s *props) {
	name := fieldName(t)
	if s.Properties == nil {
		s.Properties = map[string]props{}
	}
	pick(t,
		func() { s.Properties[name] = props{Type: pick(t, "string", "string", "integer", "boolean")} },
		func() {
			s.Properties[name] = props{Type: "object", Properties: map[string]props{"a": {Type: "string"}}}
		},
		func() { s.Properties[name] = props{XPreserveUnknownFields: new(true), Nullable: true} },
		func() { delete(s.Properties, name) },
		func() { s.Required = pick(t, nil, append(s.Required, name)) },
	)()
}

// editMap turns a map's entries into a field, or a field into the entries.
func editMap(t *rapid.T, s *props) {
	if entries := s.AdditionalProperties; entries != nil && entries.Schema != nil {
		s.Properties, s.AdditionalProperties = map[string]props{fieldName(t): *entries.Schema}, nil
	} else if field, ok := s.Properties[fieldName(t)]; ok {
		s.Properties, s.AdditionalProperties = nil, &v1.JSONSchemaPropsOrBool{Allows: true, Schema: &field}
	}
}

func editAlternatives(t *rapid.T, s *props) {
	branches := make([]props, rapid.IntRange(0, 2).Draw(t, "branches"))
	for i := range branches {
		branches[i] = branch(t)
	}
	pick(t,
		func() { s.OneOf = branches },
		func() { s.AnyOf = branches },
		func() { s.AllOf = branches },
		func() { s.OneOf = append(s.OneOf, branch(t)) },
		func() { s.AnyOf = append(s.AnyOf, branch(t)) },
		func() { s.Not = maybe(t, branch(t)) },
	)()
}

func branch(t *rapid.T) props {
	name := fieldName(t)
	b := props{Required: pick(t, []string{name}, []string{name, fieldName(t)}, nil)}
	inner := maybe(t, props{}, props{Enum: raws(`"x"`)}, props{Enum: raws(`"yy"`, `"x"`)}, props{Required: []string{"a"}}, props{Pattern: "x"})
	if inner != nil {
		b.Properties = map[string]props{name: *inner}
	}
	return b
}

// editRule often derives a rule from an old one, so that one may imply the other.
func editRule(t *rapid.T, s *props) {
	rule := v1.ValidationRule{Rule: condition(t, s, 2)}
	if len(s.XValidations) == 0 || pick(t, true, false, false) {
		s.XValidations = append(s.XValidations, rule)
		return
	}
	old := &s.XValidations[0]
	old.Rule = pick(t,
		fmt.Sprintf("(%s) || %s", old.Rule, rule.Rule), fmt.Sprintf("(%s) && %s", old.Rule, rule.Rule),
		fmt.Sprintf("%s ? (%s) : true", rule.Rule, old.Rule), rule.Rule)
}

func condition(t *rapid.T, s *props, depth int) string {
	if depth == 0 || pick(t, true, false, false) {
		return test(t, s)
	}
	a, b := condition(t, s, depth-1), condition(t, s, depth-1)
	return "(" + pick(t,
		a+" || "+b, "!"+a+" || "+b, a+" && "+b, a+" == "+b, a+" != "+b, a+" ? "+b+" : true",
		fmt.Sprintf("(%s ? 1 : 0) + (%s ? 1 : 0) %s 1", a, b, pick(t, "<=", "==", ">=", "<", ">", "!=")),
	) + ")"
}

func test(t *rapid.T, s *props) string {
	name := "a"
	if len(s.Properties) > 0 {
		name = pick(t, slices.Sorted(maps.Keys(s.Properties))...)
	}
	tests := []string{"has(self.%[1]s)", "!has(self.%[1]s)", "has(self.%[1]s)", "has(oldSelf.%[1]s)", "self.%[1]s == oldSelf.%[1]s"}
	switch s.Properties[name].Type {
	case "string":
		tests = append(tests, "self.%s == 'x'", "self.%s != 'yy'", "self.%s in ['x', 'yy']", "self.%s in ['x']", "size(self.%s) > 1")
	case "integer":
		tests = append(tests, "self.%s > 1", "self.%s in [1, 2]", "self.%s in [2]")
	case "object":
		tests = append(tests, "has(self.%s.a)", "self.%s.a == 'x'")
	case "array":
		tests = append(tests, "size(self.%s) < 2")
	}
	return "(" + fmt.Sprintf(pick(t, tests...), name) + ")"
}
