package manifest

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// placed is a value under a schema. Releases share the values that they spell alike.
type placed struct {
	value  *tree.Value
	schema *schema.Node
}

// news cuts from a CSV's spec what was admitted before, wherever the verdict on the rest cannot depend on it.
type news struct {
	admitted *tree.Table[placed, bool]
	shown    []placed // these are admitted if what is left is
}

func (n *news) known(v *tree.Value, s *schema.Node) bool {
	_, admitted := n.admitted.Load(placed{v, s})
	return admitted
}

// of keeps the fields that keys name, by which a list tells its items apart.
func (n *news) of(v *tree.Value, s *schema.Node, keys []string) *tree.Value {
	n.shown = append(n.shown, placed{v, s})
	k := &s.Keywords
	switch {
	case len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(k.Enum)+len(k.XValidations) > 0, s.Not != nil, k.MaxItems != nil, k.MaxProperties != nil:
		return v
	case v.Is(tree.Array) && s.Items != nil && (k.XListType == nil || *k.XListType != "set"):
		return n.ofItems(v, s)
	case v.Is(tree.Object) && len(s.Properties) > 0:
		return n.ofFields(v, s, keys)
	}
	return v
}

func (n *news) ofItems(v *tree.Value, s *schema.Node) *tree.Value {
	keys := s.Keywords.XListMapKeys
	var items []*tree.Value
	for _, item := range v.Items {
		if len(keys) > 0 || !n.known(item, s.Items) {
			items = append(items, n.of(item, s.Items, keys))
		}
	}
	return tree.NewArray(items)
}

func (n *news) ofFields(v *tree.Value, s *schema.Node, keys []string) *tree.Value {
	var fields []tree.Field
	for _, f := range v.Fields {
		switch field := s.Property(f.Name); {
		case field == nil, slices.Contains(keys, f.Name):
			fields = append(fields, f)
		// Decoding fills in an absent struct, which then lacks its required fields.
		case s.Requires(f.Name), len(field.Keywords.Required) > 0, !n.known(f.Value, field):
			fields = append(fields, tree.Field{Name: f.Name, Value: n.of(f.Value, field, nil)})
		}
	}
	return tree.NewObject(fields)
}
