package manifest

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/lib/version"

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
	shown    []placed // these are admitted if what is left is
}

func (n *news) known(at placed) bool {
	_, admitted := n.admitted.Load(at)
	return admitted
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
	var items []*tree.Value
	for _, value := range at.value.Items {
		if item := (placed{value, path}); len(keys) > 0 || !n.known(item) {
			items = append(items, n.of(item, s.Items, keys))
		}
	}
	return tree.NewArray(items)
}

func (n *news) ofFields(at placed, s *schema.Node, keys []string) *tree.Value {
	var fields []tree.Field
	for _, f := range at.value.Fields {
		member := placed{f.Value, at.path + "." + f.Name}
		switch field := s.Property(f.Name); {
		case field == nil, slices.Contains(keys, f.Name):
			fields = append(fields, f)
		// Decoding fills in an absent struct, which then lacks its required fields.
		case s.Requires(f.Name), len(field.Keywords.Required) > 0, !n.known(member):
			fields = append(fields, tree.Field{Name: f.Name, Value: n.of(member, field, nil)})
		}
	}
	return tree.NewObject(fields)
}
