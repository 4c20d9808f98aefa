package schemagen

import (
	"maps"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
)

func edits() []func(*rapid.T, *props) {
	return []func(*rapid.T, *props){
		editFields, editRequired, editType, editEnum, editDefault, editBounds, editRules,
		editValueKeywords, editExtensions, editAlternatives, editDocumentation, editValues, editForbidden,
	}
}

func maybe[T any](t *rapid.T, choices ...T) *T {
	if sometimes(t) {
		return nil
	}
	return new(pick(t, choices...))
}

func editFields(t *rapid.T, s *props) {
	name := fieldName(t)
	if _, has := s.Properties[name]; has {
		delete(s.Properties, name)
		return
	}
	if s.Properties == nil {
		s.Properties = map[string]props{}
	}
	s.Properties[name] = node(t, 1)
}

func editRequired(t *rapid.T, s *props) {
	names := append(slices.Sorted(maps.Keys(s.Properties)), "z")
	s.Required = rapid.SliceOfNDistinct(rapid.SampledFrom(names), 0, len(names), rapid.ID).Draw(t, "required")
}

func editType(t *rapid.T, s *props) {
	if sometimes(t) {
		*s = node(t, 1)
		return
	}
	s.Type = pick(t, "number", "integer", "string", "object", "array", "")
}

func values(s *props) []string {
	switch s.Type {
	case "integer", "number":
		return []string{"1", "2", "6"}
	case "boolean":
		return []string{"true", "false"}
	case "object":
		return []string{"{}", `{"a":"x"}`}
	case "array":
		return []string{"[]", `["x"]`}
	}
	return []string{`"x"`, `"yy"`, `"zzz"`}
}

func editEnum(t *rapid.T, s *props) {
	s.Enum = nil
	for _, value := range rapid.SliceOfNDistinct(rapid.SampledFrom(values(s)), 0, 2, rapid.ID).Draw(t, "enum") {
		s.Enum = append(s.Enum, raw(value))
	}
}

func editDefault(t *rapid.T, s *props) {
	s.Default = maybe(t, raw(values(s)[0]), raw(values(s)[1]))
}

func editBounds(t *rapid.T, s *props) {
	low, high := &s.MinLength, &s.MaxLength
	switch s.Type {
	case "integer", "number":
		if rapid.Bool().Draw(t, "lower") {
			s.Minimum, s.ExclusiveMinimum = maybe(t, 0.0, 1, 2), sometimes(t)
		} else {
			s.Maximum, s.ExclusiveMaximum = maybe(t, 5.0, 6, 9), sometimes(t)
		}
		return
	case "array":
		low, high = &s.MinItems, &s.MaxItems
	case "object":
		low, high = &s.MinProperties, &s.MaxProperties
	}
	if rapid.Bool().Draw(t, "lower") {
		*low = maybe[int64](t, 0, 1, 2)
	} else {
		*high = maybe[int64](t, 2, 4, 8)
	}
}

func editRules(t *rapid.T, s *props) {
	rules := []string{"self == oldSelf", "true"}
	switch s.Type {
	case "integer":
		rules = []string{"self > 0", "self != 2", "self>0"}
	case "number":
		rules = []string{"self > 0.0", "self != 2.0"}
	case "string", "array":
		rules = []string{"size(self) > 0", "size(self) < 3"}
	case "object":
		rules = append(rules, "has(self.a)", "!has(self.b)")
	}
	s.XValidations = nil
	for range rapid.IntRange(0, 2).Draw(t, "rules") {
		s.XValidations = append(s.XValidations, v1.ValidationRule{Rule: pick(t, rules...), Message: pick(t, "", "no", "never")})
	}
}

func editValueKeywords(t *rapid.T, s *props) {
	pick(t,
		func() { s.Nullable = !s.Nullable },
		func() { s.Pattern = pick(t, "", "^[a-z]+$", "^x") },
		func() { s.Format = pick(t, "", "date", "int32", "int64", "unchecked") },
		func() { s.MultipleOf = maybe(t, 2.0, 3, 6) },
	)()
}

func editExtensions(t *rapid.T, s *props) {
	pick(t,
		func() { s.XPreserveUnknownFields = maybe(t, true, true, false) },
		func() { s.XListType, s.XListMapKeys = maybe(t, "atomic", "set"), nil },
		func() { s.XListType, s.XListMapKeys = new("map"), pick(t, []string{"a"}, []string{"a", "b"}) },
		func() { s.XMapType = maybe(t, "atomic", "granular") },
		func() { s.XIntOrString = !s.XIntOrString },
		func() { s.XEmbeddedResource = !s.XEmbeddedResource },
	)()
}

func editAlternatives(t *rapid.T, s *props) {
	branch := rapid.SampledFrom([]props{{Required: []string{"a"}}, {Required: []string{"b"}}, {MinLength: new(int64(2))}, {}})
	branches := rapid.SliceOfN(branch, 0, 2).Draw(t, "branches")
	pick(t,
		func() { s.OneOf = branches },
		func() { s.AnyOf = branches },
		func() { s.AllOf = branches },
		func() { s.Not = maybe(t, branch.Draw(t, "not")) },
	)()
}

func editDocumentation(t *rapid.T, s *props) {
	pick(t,
		func() { s.Description = pick(t, "second", "") },
		func() { s.Title = pick(t, "Title", "") },
		func() { s.Example = maybe(t, raw(`"x"`), raw("1")) },
		func() { s.ExternalDocs = maybe(t, v1.ExternalDocumentation{URL: "https://example.com"}) },
	)()
}

func editValues(t *rapid.T, s *props) {
	s.AdditionalProperties = maybe(t,
		v1.JSONSchemaPropsOrBool{Allows: true, Schema: &props{Type: "string"}},
		v1.JSONSchemaPropsOrBool{Allows: true}, v1.JSONSchemaPropsOrBool{})
	if rapid.Bool().Draw(t, "drop fields") {
		s.Properties, s.Required = nil, nil
	}
}

func editForbidden(t *rapid.T, s *props) {
	inner := scalar(t, "string")
	pick(t,
		func() { s.UniqueItems = !s.UniqueItems },
		func() { s.ID = "id" },
		func() { s.Schema = "https://example.com/schema" },
		func() { s.Ref = new("#/definitions/a") },
		func() { s.Items = maybe(t, v1.JSONSchemaPropsOrArray{JSONSchemas: []props{inner}}) },
		func() { s.AdditionalItems = &v1.JSONSchemaPropsOrBool{Allows: true, Schema: &inner} },
		func() { s.PatternProperties = map[string]props{"^a": inner} },
		func() { s.Definitions = map[string]props{"a": inner} },
		func() { s.Dependencies = v1.JSONSchemaDependencies{"a": {Schema: &inner}} },
	)()
}
