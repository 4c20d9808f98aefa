package schema

import (
	"slices"
	"strconv"
	"strings"
)

// StepKind says how a Step descends.
type StepKind uint8

// The ways from a value to a value inside it.
const (
	IntoField StepKind = iota
	IntoItems
	IntoValues
)

// Step leads from a schema to one of its children.
type Step struct {
	Kind StepKind
	Name string // of the field
}

// Field is the step to the named property.
func Field(name string) Step { return Step{Name: name} }

// Path leads from the root of a custom resource to a field.
type Path []Step

// String writes the path as in .spec.ports[].labels{}, where [] stands for any
// list item and {} for any map value. The root is ".".
func (p Path) String() string {
	if len(p) == 0 {
		return "."
	}
	var b strings.Builder
	for _, step := range p {
		switch {
		case step.Kind == IntoItems:
			b.WriteString("[]")
		case step.Kind == IntoValues:
			b.WriteString("{}")
		case step.Name == "" || strings.ContainsAny(step.Name, `.[]{}" `):
			b.WriteString("[" + strconv.Quote(step.Name) + "]")
		default:
			b.WriteByte('.')
			b.WriteString(step.Name)
		}
	}
	return b.String()
}

// Child follows one step. It returns nil when there is no such schema.
func (n *Node) Child(step Step) *Node {
	switch {
	case n == nil:
		return nil
	case step.Kind == IntoItems:
		return n.Items
	case step.Kind == IntoValues:
		return n.Values
	}
	return n.Property(step.Name)
}

// At follows a path. It returns nil when there is no such schema.
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		n = n.Child(step)
	}
	return n
}

// MetaFields are those that every resource has, whatever its schema says.
func MetaFields() []string { return []string{"apiVersion", "kind", "metadata"} }

// IsMeta reports whether the path, from a resource, is one of MetaFields.
func (p Path) IsMeta() bool { return len(p) == 1 && slices.Contains(MetaFields(), p[0].Name) }
