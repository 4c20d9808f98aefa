package changelog

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// field is a schema at its place.
type field struct {
	path     schema.Path
	node     *schema.Node
	required bool
}

func (f field) name() string {
	for _, step := range slices.Backward(f.path) {
		if step.Kind == schema.IntoField {
			return step.Name
		}
	}
	return ""
}

func (f field) at(path schema.Path) field {
	for _, step := range path {
		f = field{join(f.path, step), f.node.Child(step), step.Kind == schema.IntoField && f.node != nil && f.node.Requires(step.Name)}
	}
	return f
}

// element is the item of a list, the value of a map, or else the field itself.
func (f field) element() field {
	switch {
	case f.node.Items != nil:
		return f.at(schema.Path{{Kind: schema.IntoItems}})
	case f.node.Values != nil:
		return f.at(schema.Path{{Kind: schema.IntoValues}})
	}
	return f
}

// members are the fields of the element.
func (f field) members() (members []field) {
	element := f.element()
	for _, p := range element.node.Properties {
		members = append(members, element.at(schema.Path{schema.Field(p.Name)}))
	}
	return members
}

func (f field) description() string {
	if f.node.Keywords.Description == "" {
		return f.element().node.Keywords.Description
	}
	return f.node.Keywords.Description
}

func isScalar(n *schema.Node) bool {
	return n.Type() != "object" && n.Type() != "array" && n.Type() != schema.AnyType
}

func join(path schema.Path, steps ...schema.Step) schema.Path { return slices.Concat(path, steps) }

func parent(path schema.Path) schema.Path { return path[:max(len(path)-1, 0)] }

func sharedPrefix(a, b schema.Path) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func within(path, ancestor schema.Path) bool { return sharedPrefix(path, ancestor) == len(ancestor) }

func inStatus(path schema.Path) bool { return len(path) > 0 && path[0] == schema.Field("status") }
