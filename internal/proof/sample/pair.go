package sample

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Pair asks for a value that Node accepts and, where that can be had, Also too.
// Either may be nil, which accepts anything.
type Pair struct{ Node, Also *schema.Node }

type pairKey [2]schema.Digest

func (p Pair) key() pairKey { return pairKey{schema.ShapeOf(p.Node), schema.ShapeOf(p.Also)} }

// Child follows a step in both schemas.
func (p Pair) Child(step schema.Step) Pair { return Pair{p.Node.Child(step), p.Also.Child(step)} }

// nodes lists the distinct schemas of the pair.
func (p Pair) nodes() []*schema.Node {
	if p.Node != nil && p.Also != nil && p.Node.Shape == p.Also.Shape {
		return []*schema.Node{p.Node}
	}
	return slices.DeleteFunc([]*schema.Node{p.Node, p.Also}, func(n *schema.Node) bool { return n == nil })
}

// typ is the type of value to make.
func (p Pair) typ() string {
	for _, n := range p.nodes() {
		switch {
		case n.Type() != schema.AnyType:
			return n.Type()
		case len(n.Properties) > 0 || n.Values != nil || len(n.Keywords.Required) > 0 || n.Keywords.XEmbeddedResource:
			return "object"
		case n.Items != nil:
			return "array"
		}
	}
	return schema.AnyType
}

// holds reports whether Node would keep the field.
func (p Pair) holds(name string) bool {
	n := p.Node
	return n == nil || n.Property(name) != nil || n.Values != nil || n.PreservesUnknown() || n.Requires(name)
}

// Field is the pair for a property, or for a map's entry.
func (p Pair) Field(name string) Pair {
	field := func(n *schema.Node) *schema.Node {
		if property := n.Property(name); property != nil || n == nil {
			return property
		}
		return n.Values
	}
	return Pair{field(p.Node), field(p.Also)}
}
