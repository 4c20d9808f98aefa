package schemagen

import (
	"maps"
	"math/rand/v2"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
)

// Objects draws custom resources in the shape of a schema, from values on both
// sides of every limit that Mutate sets. The schema may refuse some of them.
func Objects(t *rapid.T, root *v1.JSONSchemaProps, count int) []map[string]any {
	// One seed for all, as recording each choice would take most of a test's time.
	d := dice{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "objects"), 0))}
	objects := make([]map[string]any, count)
	for i := range objects {
		objects[i] = d.object(root)
		maps.Copy(objects[i], map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "x"}})
	}
	return objects
}

type dice struct{ *rand.Rand }

func (d dice) oneOf(values ...any) any { return values[d.IntN(len(values))] }

func (d dice) value(s *props) any {
	if s.Nullable && d.IntN(4) == 0 {
		return nil
	}
	if len(s.Enum) > 0 {
		var value any
		_ = json.Unmarshal(s.Enum[d.IntN(len(s.Enum))].Raw, &value) // editEnum writes valid JSON
		return value
	}
	kind := any(s.Type)
	if s.XIntOrString {
		kind = d.oneOf("integer", "string")
	} else if s.Type == "" {
		kind = d.oneOf("integer", "number", "string", "boolean", "array", "object")
	}
	switch kind {
	case "integer":
		return d.oneOf(int64(-1), int64(0), int64(1), int64(2), int64(3), int64(5), int64(6), int64(9), int64(12), int64(3<<32))
	case "number":
		return d.oneOf(-0.5, int64(0), int64(1), 1.5, int64(2), int64(3), int64(5), int64(6), 9.5, 1e39)
	case "string":
		return d.oneOf("", "x", "yy", "zzz", "X1", "xxxxx", "2024-01-02")
	case "boolean":
		return d.oneOf(true, false)
	case "array":
		return d.array(s)
	}
	return d.object(s)
}

func (d dice) array(s *props) []any {
	item := &props{Type: "string"}
	if s.Items != nil && s.Items.Schema != nil {
		item = s.Items.Schema
	}
	items := make([]any, d.IntN(4))
	for i := range items {
		items[i] = d.value(item)
	}
	return items
}

func (d dice) object(s *props) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if slices.Contains(s.Required, name) || d.IntN(4) > 0 {
			object[name] = d.value(new(s.Properties[name]))
		}
	}
	unlisted := &props{}
	if extra := s.AdditionalProperties; extra != nil && extra.Schema != nil {
		unlisted = extra.Schema
	}
	for _, name := range fieldNames() {
		if _, listed := s.Properties[name]; !listed && d.IntN(4) == 0 {
			object[name] = d.value(unlisted)
		}
	}
	return object
}
