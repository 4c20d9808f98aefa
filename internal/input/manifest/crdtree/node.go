package crdtree

import (
	"strconv"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// built is a schema, and whether it may have a keyword that only classic OLM reads.
type built struct {
	*schema.Node
	miscased bool
}

// family gathers the children of one schema.
type family struct {
	builder *Builder
	schema.Children
	miscased bool
}

func (f *family) node(v *tree.Value) (*schema.Node, error) {
	child, err := f.builder.node(v)
	f.miscased = f.miscased || child.miscased
	return child.Node, err
}

func (b *Builder) node(v *tree.Value) (built, error) {
	if node, found := b.byValue.Load(v); found {
		return node, nil
	}
	children := family{builder: b}
	var description, typeName string
	var others []tree.Field
	for _, field := range v.Fields {
		taken, err := children.take(field)
		switch {
		case err != nil:
			return built{}, within(err, field.Name)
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
		return built{}, err
	}
	keywords.Description, keywords.Type = description, typeName
	node := schema.New(keywords, children.Children)
	// Both API versions spell a schema's keywords alike.
	miscased := children.miscased || anyMiscased(others, crd.Origin{})
	return b.byValue.Keep(v, built{b.byHash.Keep([2]schema.Digest{node.Hash, node.Empties}, node), miscased}), nil
}

// decodeKeywords leaves to Kubernetes the less common fields of v, and a v that is no object.
func decodeKeywords(v *tree.Value, fields []tree.Field) (v1.JSONSchemaProps, error) {
	if v.Is(tree.Object) {
		if len(fields) == 0 {
			return v1.JSONSchemaProps{}, nil
		}
		v = tree.NewObject(fields)
	}
	text := v.JSON()
	decode := func() decoded {
		var keywords v1.JSONSchemaProps
		err := json.Unmarshal(text, &keywords)
		return decoded{keywords, explain(err)}
	}
	if len(text) > maxCommon {
		return decode().split()
	}
	return commonKeywords.Get(string(text), decode).split()
}

type decoded struct {
	keywords v1.JSONSchemaProps
	err      error
}

func (d decoded) split() (v1.JSONSchemaProps, error) { return d.keywords, d.err }

// commonKeywords is by their JSON. Short ones, such as {"format":"int32"}, recur in every package.
var commonKeywords memo.Recent[string, decoded]

const maxCommon = 200

// take builds the schemas in a field, and reports whether it is one that holds any.
func (f *family) take(field tree.Field) (bool, error) {
	var err error
	switch v := field.Value; {
	case v.Is(tree.Object) && field.Name == "properties":
		f.Properties, err = f.properties(v)
	case v.Is(tree.Object) && field.Name == "items":
		f.Items, err = f.node(v)
	case v.Is(tree.Object) && field.Name == "additionalProperties":
		f.Values, err = f.node(v)
	case v.Is(tree.Object) && field.Name == "not":
		f.Not, err = f.node(v)
	case v.Is(tree.Array) && field.Name == "allOf":
		f.AllOf, err = f.branches(v)
	case v.Is(tree.Array) && field.Name == "anyOf":
		f.AnyOf, err = f.branches(v)
	case v.Is(tree.Array) && field.Name == "oneOf":
		f.OneOf, err = f.branches(v)
	default:
		return false, nil
	}
	return true, err
}

func (f *family) properties(v *tree.Value) ([]schema.Property, error) {
	properties := make([]schema.Property, len(v.Fields))
	for i, field := range v.Fields {
		node, err := f.node(field.Value)
		if err != nil {
			return nil, within(err, field.Name)
		}
		properties[i] = schema.Property{Name: field.Name, Node: node}
	}
	return properties, nil
}

func (f *family) branches(v *tree.Value) ([]*schema.Node, error) {
	nodes := make([]*schema.Node, 0, len(v.Items))
	for i, item := range v.Items {
		node, err := f.node(item)
		if err != nil {
			return nil, within(err, strconv.Itoa(i))
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}
