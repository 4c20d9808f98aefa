package objects

import (
	"encoding/json"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
)

// This file alone decides what a report says of an object's content. Any string of an object may
// be a credential, and so may a map's key. A report therefore has only numbers, booleans, and
// text that a schema spells out.

// place is a field of an object, as a report may tell it.
type place struct {
	path schema.Path
	// field has the real indexes, as in spec.ports[0].name, and {} for a key that no schema names.
	field string
	// value is JSON, or empty if it may not be quoted.
	value string
	// node is the field's schema, if it has one.
	node *schema.Node
}

// locate follows a field as the API server writes it. n is the schema to give the path in, and old is the
// one that the object was written under. Keys may hold dots, so it needs the object.
func locate(n, old *schema.Node, value any, written string) place {
	var at place
	for rest := strings.TrimPrefix(written, "<nil>"); rest != ""; {
		rest = strings.TrimPrefix(rest, ".")
		step, oldStep := schema.Step{Kind: schema.IntoItems}, schema.Step{Kind: schema.IntoItems}
		if list, isList := value.([]any); isList {
			var index int
			index, value, rest = intoList(list, rest)
			at.field += "[" + strconv.Itoa(index) + "]"
		} else {
			var key string
			key, value, rest = intoObject(value, rest)
			public := names(n, key) || names(old, key) || isMeta(at.path, key)
			step, oldStep = stepInto(n, key, public), stepInto(old, key, public)
			if public {
				at.field += "." + key
			} else {
				at.field += "{}"
			}
		}
		at.path, n, old = append(at.path, step), n.Child(step), old.Child(oldStep)
	}
	at.field, at.value, at.node = strings.TrimPrefix(at.field, "."), quote(value, old), n
	return at
}

func intoList(list []any, written string) (index int, item any, rest string) {
	number, rest, _ := strings.Cut(strings.TrimPrefix(written, "["), "]")
	index, err := strconv.Atoi(number)
	if err != nil || index < 0 || index >= len(list) {
		return 0, nil, rest
	}
	return index, list[index], rest
}

// intoObject takes all that is left for the key if the object has none that fits, as when a required field is missing.
func intoObject(value any, written string) (key string, child any, rest string) {
	object, _ := value.(map[string]any)
	key, longest := written, 0
	for candidate := range candidateKeys(object, written) {
		for _, spelt := range [...]string{candidate, "[" + candidate + "]"} {
			if after, found := strings.CutPrefix(written, spelt); found && len(spelt) > longest && (after == "" || after[0] == '.' || after[0] == '[') {
				key, longest, rest = candidate, len(spelt), after
			}
		}
	}
	return key, object[key], rest
}

// candidateKeys yields the keys of an object with which a field's path may start. In a large object
// it looks up each beginning of the path, so that finding every key does not take quadratic time.
func candidateKeys(object map[string]any, written string) iter.Seq[string] {
	if len(object) <= len(written) {
		return maps.Keys(object)
	}
	return func(yield func(string) bool) {
		for _, path := range []string{written, strings.TrimPrefix(written, "[")} {
			for end := range len(path) + 1 {
				if _, found := object[path[:end]]; found && !yield(path[:end]) {
					return
				}
			}
		}
	}
}

func names(n *schema.Node, key string) bool {
	return n != nil && (n.Property(key) != nil || n.Requires(key))
}

// isMeta reports a field that every resource has, whatever its schema says.
func isMeta(parent schema.Path, key string) bool {
	if len(parent) > 0 && parent[len(parent)-1].Name == "metadata" {
		return slices.Contains([]string{"name", "generateName", "namespace", "labels", "annotations"}, key)
	}
	return slices.Contains(schema.MetaFields(), key)
}

func stepInto(n *schema.Node, key string, public bool) schema.Step {
	if !public || n != nil && n.Values != nil && n.Property(key) == nil {
		return schema.Step{Kind: schema.IntoValues}
	}
	return schema.Field(key)
}

// quote gives a number, a boolean, or a string of the old schema's enum.
func quote(value any, old *schema.Node) string {
	switch scalar := value.(type) {
	case bool, int64, float64:
	case string:
		if old == nil || !slices.ContainsFunc(old.Keywords.Enum, func(member v1.JSON) bool {
			var listed *string
			return json.Unmarshal(member.Raw, &listed) == nil && listed != nil && *listed == scalar
		}) {
			return ""
		}
	default:
		return ""
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}

// plainDemand matches the end of a message of the API server that has only its own words and a number.
var plainDemand = regexp.MustCompile(`(should (be|have) (at least|at most|a multiple of|(less|greater) than( or equal to)?) [-+.e\d]+( chars long| items| properties)?|` +
	`must be of type (,?(string|integer|number|boolean|object|array))+)$`)

// demand says what the schema asks of a field. The server's message may hold the field's
// keys and value, so it is used only to tell which of the schema's demands is meant.
func demand(fault admit.Fault, n *schema.Node) string {
	detail := fault.Err.Detail
	switch kind := fault.Err.Type; {
	case fault.Rule != "":
		return "must meet the rule " + fault.Rule
	case kind == field.ErrorTypeRequired:
		return "is required"
	case kind == field.ErrorTypeDuplicate:
		return "must not repeat another item"
	case kind == field.ErrorTypeNotSupported: // for these three, the server's detail is made of the schema alone
		return "must be one of " + strings.TrimPrefix(detail, "supported values: ")
	case kind == field.ErrorTypeTooLong, kind == field.ErrorTypeTooMany:
		return detail
	case kind == field.ErrorTypeTypeInvalid:
		detail, _, _ = strings.Cut(detail, `: "`)
	}
	for _, asked := range append(textDemands(n), plainDemand.FindString(detail)) {
		if asked != "" && strings.HasSuffix(detail, " in body "+asked) {
			return asked
		}
	}
	return "must fit the new schema"
}

// textDemands words the patterns and formats of a schema and its branches, as the API server does.
func textDemands(n *schema.Node) []string {
	if n == nil {
		return nil
	}
	demands := []string{"should match '" + n.Keywords.Pattern + "'", "must be of type " + n.Keywords.Format}
	for _, branch := range slices.Concat(n.AllOf, n.AnyOf, n.OneOf) {
		demands = append(demands, textDemands(branch)...)
	}
	return demands
}
