package crdtree

import (
	"strconv"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

func (b *Builder) node(v *tree.Value) (*schema.Node, error) {
	if node, found := b.byValue.Load(v); found {
		return node, nil
	}
	var children schema.Children
	var description, typeName string
	var others []tree.Field
	for _, field := range v.Fields {
		taken, err := b.takeChildren(&children, field)
		switch {
		case err != nil:
			return nil, within(err, field.Name)
		case taken:
		case field.Name == "description" && field.Value.Is(tree.String):
			description = field.Value.Text
		case field.Name == "type" && field.Value.Is(tree.String):
			typeName = field.Value.Text
		default:
			others = append(others, field)
		}
	}
	keywords, err := decodeKeywords(v, others)
	if err != nil {
		return nil, err
	}
	keywords.Description, keywords.Type = description, typeName
	node := schema.New(keywords, children)
	return b.byValue.Keep(v, b.byHash.Keep(node.Hash, node)), nil
}

// decodeKeywords leaves to Kubernetes the less common fields of v, and a v that is no object.
func decodeKeywords(v *tree.Value, fields []tree.Field) (v1.JSONSchemaProps, error) {
	if v.Is(tree.Object) {
		if len(fields) == 0 {
			return v1.JSONSchemaProps{}, nil
		}
		v = tree.NewObject(fields)
	}
	var keywords v1.JSONSchemaProps
	err := json.Unmarshal(v.JSON(), &keywords)
	return keywords, explain(err)
}

// takeChildren builds the schemas in a field, and reports whether it is one that holds any.
func (b *Builder) takeChildren(children *schema.Children, field tree.Field) (bool, error) {
	var err error
	switch v := field.Value; {
	case v.Is(tree.Object) && field.Name == "properties":
		children.Properties, err = b.properties(v)
	case v.Is(tree.Object) && field.Name == "items":
		children.Items, err = b.node(v)
	case v.Is(tree.Object) && field.Name == "additionalProperties":
		children.Values, err = b.node(v)
	case v.Is(tree.Object) && field.Name == "not":
		children.Not, err = b.node(v)
	case v.Is(tree.Array) && field.Name == "allOf":
		children.AllOf, err = b.branches(v)
	case v.Is(tree.Array) && field.Name == "anyOf":
		children.AnyOf, err = b.branches(v)
	case v.Is(tree.Array) && field.Name == "oneOf":
		children.OneOf, err = b.branches(v)
	default:
		return false, nil
	}
	return true, err
}

func (b *Builder) properties(v *tree.Value) ([]schema.Property, error) {
	if len(v.Fields) == 0 {
		return nil, nil
	}
	properties := make([]schema.Property, len(v.Fields))
	for i, field := range v.Fields {
		node, err := b.node(field.Value)
		if err != nil {
			return nil, within(err, field.Name)
		}
		properties[i] = schema.Property{Name: field.Name, Node: node}
	}
	return properties, nil
}

func (b *Builder) branches(v *tree.Value) ([]*schema.Node, error) {
	var nodes []*schema.Node
	for i, item := range v.Items {
		node, err := b.node(item)
		if err != nil {
			return nil, within(err, strconv.Itoa(i))
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}
