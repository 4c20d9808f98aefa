// Package schema holds a CRD's OpenAPI schema as an immutable tree whose
// subtrees are hashed, so that a comparison never descends where two agree.
package schema

import (
	"slices"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Node is one schema. Nodes are shared between CRDs and goroutines, so nothing
// reachable from one may be modified.
type Node struct {
	// Keywords holds every keyword that is not in Children. A boolean
	// additionalProperties stays here, and so do the forms that the API server
	// forbids: tuple items, patternProperties, definitions and their like.
	Keywords v1.JSONSchemaProps
	Children

	// Hash is equal for two nodes exactly when their schemas are.
	Hash Digest
	// Shape is like Hash, but blind to the descriptions that no gate reads:
	// the node's own, and those reached through properties and items alone.
	Shape Digest
	// Local is like Shape, but also blind to properties and items. It covers
	// what crdify's comparators see of this node.
	Local Digest
	// Empties tells apart schemas of one Hash by their [Node.EmptyKeywords]. It is
	// zero if the subtree has none.
	Empties Digest

	// HasRules and HasDefaults report a CEL rule or a default in the subtree.
	HasRules, HasDefaults bool
}

// Children are the schemas nested in a Node.
type Children struct {
	Properties          []Property // sorted by name
	Items               *Node
	Values              *Node // additionalProperties, when it is a schema
	AllOf, AnyOf, OneOf []*Node
	Not                 *Node
}

// Property is a named field of an object.
type Property struct {
	Name string
	Node *Node
}

// New makes a node, and takes ownership of both arguments. Raw JSON in
// keywords must be canonical: compact, with sorted keys.
func New(keywords v1.JSONSchemaProps, children Children) *Node {
	slices.SortFunc(children.Properties, func(a, b Property) int { return strings.Compare(a.Name, b.Name) })
	n := &Node{
		Keywords: keywords, Children: children,
		HasRules: len(keywords.XValidations) > 0, HasDefaults: keywords.Default != nil,
	}
	n.Each(func(child *Node) {
		n.HasRules = n.HasRules || child.HasRules
		n.HasDefaults = n.HasDefaults || child.HasDefaults
	})
	n.computeDigests()
	n.computeEmpties()
	return n
}

// Each calls visit for every direct child.
func (c *Children) Each(visit func(*Node)) {
	for _, p := range c.Properties {
		visit(p.Node)
	}
	for _, branches := range [][]*Node{{c.Items, c.Values, c.Not}, c.AllOf, c.AnyOf, c.OneOf} {
		for _, child := range branches {
			if child != nil {
				visit(child)
			}
		}
	}
}

// Property returns the named property, or nil. The receiver may be nil.
func (n *Node) Property(name string) *Node {
	if n == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(n.Properties, name, func(p Property, name string) int {
		return strings.Compare(p.Name, name)
	})
	if !found {
		return nil
	}
	return n.Properties[i].Node
}

// Requires reports whether the named property is required.
func (n *Node) Requires(name string) bool {
	return slices.Contains(n.Keywords.Required, name)
}

// PreservesUnknown reports whether the node itself sets x-kubernetes-preserve-unknown-fields.
// The receiver may be nil. For what the API server then does, see [Node.KeepsUnknown].
func (n *Node) PreservesUnknown() bool {
	return n != nil && n.Keywords.XPreserveUnknownFields != nil && *n.Keywords.XPreserveUnknownFields
}

// KeepsUnknown reports whether pruning spares the unknown fields of the value at path
// from the root n. unpruned is the CRD's spec.preserveUnknownFields, which spares all.
// A list that preserves unknown fields does so for its items too; an object does not.
func (n *Node) KeepsUnknown(path Path, unpruned bool) bool {
	keeps := n.PreservesUnknown()
	for _, step := range path {
		child := n.Child(step)
		if child == nil && step.Kind == IntoField {
			child = n.Child(Step{Kind: IntoValues}) // an unlisted field is an entry of the map
		}
		n, keeps = child, child.PreservesUnknown() || keeps && step.Kind == IntoItems
	}
	return keeps || unpruned
}

// The two types that a schema states without the type keyword.
const (
	IntOrString = "int-or-string"
	AnyType     = "any"
)

// Type is the type keyword, or IntOrString, or AnyType.
func (n *Node) Type() string {
	switch {
	case n.Keywords.XIntOrString:
		return IntOrString
	case n.Keywords.Type == "":
		return AnyType
	}
	return n.Keywords.Type
}
