package objects

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// longestValue bounds what a report quotes of a user's object, in characters.
const longestValue = 80

// locate follows a field as the API server writes it, such as spec.ports[0].name. It gives the
// path in the schema, and the value if that is a scalar. Keys may hold dots, so it needs the object.
func locate(n *schema.Node, value any, field string) (path schema.Path, quoted string) {
	for rest := strings.TrimPrefix(field, "<nil>"); rest != ""; {
		var step schema.Step
		step, value, rest = descend(n, value, strings.TrimPrefix(rest, "."))
		path = append(path, step)
		if n != nil {
			n = n.Child(step)
		}
	}
	return path, quote(value)
}

func descend(n *schema.Node, value any, field string) (step schema.Step, child any, rest string) {
	if list, isList := value.([]any); isList {
		index, rest, _ := strings.Cut(strings.TrimPrefix(field, "["), "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(list) {
			child = list[i]
		}
		return schema.Step{Kind: schema.IntoItems}, child, rest
	}
	object, _ := value.(map[string]any)
	name, longest := field, 0
	for key := range object {
		for _, written := range [...]string{key, "[" + key + "]"} {
			if after, found := strings.CutPrefix(field, written); found && len(written) > longest && (after == "" || after[0] == '.' || after[0] == '[') {
				name, longest, rest = key, len(written), after
			}
		}
	}
	if n != nil && n.Values != nil && n.Property(name) == nil {
		return schema.Step{Kind: schema.IntoValues}, object[name], rest
	}
	return schema.Field(name), object[name], rest
}

func quote(value any) string {
	switch scalar := value.(type) {
	case string:
		if runes := []rune(scalar); len(runes) > longestValue {
			value = string(runes[:longestValue]) + "..."
		}
	case bool, int64, float64:
	default:
		return ""
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}
