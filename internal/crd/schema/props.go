package schema

import (
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// FromProps builds the tree for a schema, which must not change afterwards.
// It returns nil for nil.
func FromProps(props *v1.JSONSchemaProps) *Node {
	if props == nil {
		return nil
	}
	keywords := *props
	children := Children{
		AllOf: fromBranches(props.AllOf), AnyOf: fromBranches(props.AnyOf), OneOf: fromBranches(props.OneOf),
		Not: FromProps(props.Not),
	}
	keywords.Properties, keywords.AllOf, keywords.AnyOf, keywords.OneOf, keywords.Not = nil, nil, nil, nil, nil
	if props.Properties != nil {
		children.Properties = make([]Property, 0, len(props.Properties))
	}
	for name, property := range props.Properties {
		children.Properties = append(children.Properties, Property{name, FromProps(&property)})
	}
	if props.Items != nil && props.Items.Schema != nil {
		children.Items, keywords.Items = FromProps(props.Items.Schema), nil
	}
	if props.AdditionalProperties != nil && props.AdditionalProperties.Schema != nil {
		children.Values, keywords.AdditionalProperties = FromProps(props.AdditionalProperties.Schema), nil
	}
	return New(keywords, children)
}

func fromBranches(branches []v1.JSONSchemaProps) []*Node {
	if branches == nil {
		return nil
	}
	nodes := make([]*Node, 0, len(branches))
	for i := range branches {
		nodes = append(nodes, FromProps(&branches[i]))
	}
	return nodes
}

// Props rebuilds the whole schema, in time proportional to its size. The result
// shares keyword values with the tree. It returns nil for nil.
func (n *Node) Props() *v1.JSONSchemaProps {
	if n == nil {
		return nil
	}
	props := n.LocalProps()
	if n.Items != nil {
		props.Items = &v1.JSONSchemaPropsOrArray{Schema: n.Items.Props()}
	}
	if len(n.Properties) > 0 {
		props.Properties = make(map[string]v1.JSONSchemaProps, len(n.Properties))
		for _, p := range n.Properties {
			props.Properties[p.Name] = *p.Node.Props()
		}
	}
	return props
}

// LocalProps is Props without the node's properties and items.
func (n *Node) LocalProps() *v1.JSONSchemaProps {
	props := n.Keywords
	props.AllOf, props.AnyOf, props.OneOf = BranchProps(n.AllOf), BranchProps(n.AnyOf), BranchProps(n.OneOf)
	props.Not = n.Not.Props()
	if n.Values != nil {
		props.AdditionalProperties = &v1.JSONSchemaPropsOrBool{Allows: true, Schema: n.Values.Props()}
	}
	return &props
}

// BranchProps is Props for each branch of an allOf, anyOf or oneOf.
func BranchProps(branches []*Node) []v1.JSONSchemaProps {
	var props []v1.JSONSchemaProps
	for _, branch := range branches {
		props = append(props, *branch.Props())
	}
	return props
}
