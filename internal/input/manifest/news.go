package manifest

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/operator-framework/api/pkg/lib/version"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// placed is a value at a path in a spec. Bundles share the values that they spell alike.
// The path is needed, and not only its schema, as fields of different Go types can have the same schema.
type placed struct {
	value *tree.Value
	path  string
}

// news cuts from a CSV's spec what was admitted before, wherever the verdict on the rest cannot depend on it.
type news struct {
	admitted *tree.Table[placed, bool]
	// These values and excerpts are admitted if what is left is.
	shown []placed
	tried map[*atomic.Bool]bool
}

type placedExcerpt struct {
	text tree.Key
	path string
}

// excerpts says which excerpts were admitted, in any package. Most bundles change the same few fields.
var excerpts memo.Recent[placedExcerpt, *atomic.Bool]

// unknown returns the excerpt of a value that may be left out, or nil if there is no need to try it.
func (n *news) unknown(at placed, s *schema.Node) *tree.Value {
	if _, known := n.admitted.Load(at); known {
		return nil
	}
	excerpt := n.of(at, s, nil)
	admitted := excerpts.Get(placedExcerpt{hasher().Key(excerpt.JSON()), at.path}, func() *atomic.Bool { return new(atomic.Bool) })
	if admitted.Load() || n.tried[admitted] {
		return nil
	}
	n.tried[admitted] = true
	return excerpt
}

// admit records that what was left has been admitted.
func (n *news) admit() {
	for _, at := range n.shown {
		n.admitted.Keep(at, true)
	}
	for excerpt := range n.tried {
		excerpt.Store(true)
	}
}

// of returns what is new in a value. It also keeps the fields that keys name, by which a list tells its items apart.
func (n *news) of(at placed, s *schema.Node, keys []string) *tree.Value {
	n.shown = append(n.shown, at)
	v, k := at.value, &s.Keywords
	switch {
	case len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(k.Enum)+len(k.XValidations) > 0, s.Not != nil, k.MaxItems != nil, k.MaxProperties != nil, k.XEmbeddedResource:
		return v
	case v.Is(tree.String) && v.Text != "" && takesAnyString(s):
		return anyText
	case v.Is(tree.Object) && s.Values != nil && takesAnyString(s.Values) && k.MinProperties == nil:
		return withoutStrings(v)
	case v.Is(tree.Object) && strings.HasSuffix(at.path, ".template.metadata") && len(s.Properties) == 0:
		return withoutLabels(v)
	case v.Is(tree.Array) && s.Items != nil && (k.XListType == nil || *k.XListType != "set"):
		return n.ofItems(at, s)
	case v.Is(tree.Object) && len(s.Properties) > 0 && !hasMiscasedField(v, s):
		return n.ofFields(at, s, keys)
	}
	return v
}

// anyText stands for a string of which the schema asks nothing, so that CSVs which differ only in images and
// names come out alike. It has a space, so a Go type that parses its string refuses it, and the whole spec is tried.
var anyText = tree.NewString("any text")

func takesAnyString(s *schema.Node) bool {
	k := &s.Keywords
	return k.Type == "string" && k.Pattern+k.Format == "" && k.MinLength == nil && k.MaxLength == nil
}

// withoutStrings gives anyMap for a map that holds only strings.
func withoutStrings(v *tree.Value) *tree.Value {
	if len(v.Fields) == 0 || slices.ContainsFunc(v.Fields, func(f tree.Field) bool { return !f.Value.Is(tree.String) }) {
		return v
	}
	return anyMap
}

var anyMap = tree.NewObject([]tree.Field{{Name: "any key", Value: anyText}})

// withoutLabels is for the metadata of a pod template, which the schema leaves open. Its labels often hold the version.
func withoutLabels(metadata *tree.Value) *tree.Value {
	for _, name := range []string{"labels", "annotations"} {
		if entries := metadata.Get(name); entries != nil {
			metadata = metadata.With(name, withoutStrings(entries))
		}
	}
	return metadata
}

// withoutVersion drops a spec's version if it parses, which is all that is asked of it. It is new in every CSV.
func withoutVersion(spec *tree.Value) *tree.Value {
	if v := spec.Get("version"); !v.Is(tree.String) || new(version.OperatorVersion).UnmarshalJSON(v.JSON()) != nil {
		return spec
	}
	return tree.NewObject(slices.DeleteFunc(slices.Clone(spec.Fields), func(f tree.Field) bool { return f.Name == "version" }))
}

// hasMiscasedField reports a field that decoding takes for another, whose value it may then hide or add to.
func hasMiscasedField(v *tree.Value, s *schema.Node) bool {
	return slices.ContainsFunc(v.Fields, func(f tree.Field) bool {
		return s.Property(f.Name) == nil && slices.ContainsFunc(s.Properties, func(p schema.Property) bool { return strings.EqualFold(p.Name, f.Name) })
	})
}

func (n *news) ofItems(at placed, s *schema.Node) *tree.Value {
	keys, path := s.Keywords.XListMapKeys, at.path+"[]"
	mayRepeat := len(keys) > 1 || len(keys) == 1 && !areDistinct(at.value.Items, keys[0], s.Items)
	var items []*tree.Value
	for _, value := range at.value.Items {
		if mayRepeat {
			items = append(items, n.of(placed{value, path}, s.Items, keys))
		} else if excerpt := n.unknown(placed{value, path}, s.Items); excerpt != nil {
			for _, key := range keys {
				excerpt = excerpt.With(key, value.Get(key))
			}
			items = append(items, excerpt)
		}
	}
	return tree.NewArray(items)
}

// areDistinct reports whether each item has a string of its own for a key, and will still have it once decoded.
func areDistinct(items []*tree.Value, key string, s *schema.Node) bool {
	seen := map[string]bool{"": true}
	for _, item := range items {
		name := item.Get(key)
		if !name.Is(tree.String) || seen[name.Text] || hasMiscasedField(item, s) {
			return false
		}
		seen[name.Text] = true
	}
	return true
}

func (n *news) ofFields(at placed, s *schema.Node, keys []string) *tree.Value {
	var fields []tree.Field
	for _, f := range at.value.Fields {
		member := placed{f.Value, at.path + "." + f.Name}
		switch field := s.Property(f.Name); {
		case field == nil, slices.Contains(keys, f.Name):
		// Decoding fills in an absent struct, which then lacks its required fields.
		case s.Requires(f.Name), len(field.Keywords.Required) > 0:
			f.Value = n.of(member, field, nil)
		default:
			f.Value = n.unknown(member, field)
		}
		if f.Value != nil {
			fields = append(fields, f)
		}
	}
	return tree.NewObject(fields)
}
