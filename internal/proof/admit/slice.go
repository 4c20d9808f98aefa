package admit

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// part is one schema without its children, in the server's two forms.
type part struct {
	structural *structural.Structural
	openAPI    *spec.Schema
	err        error

	refusals memo.Table[any, bool] // by scalar or outline
	// strings is set for an enum of strings, which the server would search anew for each value.
	// unlisted is then the part without it.
	strings  map[string]bool
	unlisted *part
}

func (c *Cache) part(n *schema.Node) *part {
	if p, found := c.partsByNode.Load(n); found {
		return p.(*part)
	}
	p := c.convert(n)
	c.partsByNode.Store(n, p)
	return p
}

func (p *part) indexEnum() {
	listed := map[string]bool{}
	for _, value := range p.openAPI.Enum {
		text, isText := value.(string)
		if !isText {
			return
		}
		listed[text] = true
	}
	rest := *p.openAPI
	rest.Enum = nil
	p.strings, p.unlisted = listed, &part{openAPI: &rest}
}

func (c *Cache) convert(n *schema.Node) *part {
	return c.parts.Get(n.Local, func() *part {
		alone := *n
		alone.Values = nil
		props := alone.LocalProps()
		props.Description, props.XValidations = "", nil
		var internal apiextensions.JSONSchemaProps
		p := &part{}
		p.err = v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, &internal, nil)
		if p.err != nil {
			return p
		}
		p.structural, p.err = structural.NewStructural(&internal)
		if p.err != nil {
			return p
		}
		_, p.openAPI, p.err = validation.NewSchemaValidator(&internal)
		if p.err == nil && len(p.openAPI.Enum) > 0 {
			p.indexEnum()
		}
		return p
	})
}

// slice is a schema cut down to the properties that some values have or get by
// default. No stage of admission reads any other, except to compile CEL.
type slice struct {
	structural structural.Structural
	// These say which stages have anything to do.
	defaults, embeds, listTypes bool
}

func (c *Cache) slice(n *schema.Node, values ...any) (*slice, error) {
	s := &slice{}
	var err error
	s.structural, err = c.cut(s, n, values)
	return s, err
}

func (c *Cache) cut(whole *slice, n *schema.Node, values []any) (s structural.Structural, err error) {
	p := c.part(n)
	if p.err != nil {
		return s, p.err
	}
	s = *p.structural
	if s.Default.Object != nil {
		values, whole.defaults = append(values, s.Default.Object), true
	}
	whole.embeds = whole.embeds || s.XEmbeddedResource
	whole.listTypes = whole.listTypes || s.XListType != nil && *s.XListType != "atomic"
	if n.Items != nil {
		s.Items = &structural.Structural{}
		*s.Items, err = c.cut(whole, n.Items, itemsOf(n, values))
		if err != nil {
			return s, err
		}
	}
	if n.Values != nil {
		s.AdditionalProperties = &structural.StructuralOrBool{Bool: true, Structural: &structural.Structural{}}
		*s.AdditionalProperties.Structural, err = c.cut(whole, n.Values, entriesOf(n, values))
		if err != nil {
			return s, err
		}
	}
	if len(n.Properties) == 0 {
		return s, nil
	}
	// CEL tells an object from a map by whether this is nil.
	s.Properties = map[string]structural.Structural{}
	names := fieldsOf(n, values)
	if n.HasDefaults && len(values) > 0 {
		for _, property := range n.Properties {
			if property.Node.Keywords.Default != nil && !slices.Contains(names, property.Name) {
				names = append(names, property.Name)
			}
		}
	}
	for _, name := range names {
		s.Properties[name], err = c.cut(whole, n.Property(name), valuesOf(name, values))
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

// fieldsOf names the properties that the values have.
func fieldsOf(n *schema.Node, values []any) (names []string) {
	for _, value := range values {
		object, _ := value.(map[string]any)
		for name := range object {
			if n.Property(name) != nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func valuesOf(name string, values []any) (fields []any) {
	for _, value := range values {
		object, _ := value.(map[string]any)
		if field, ok := object[name]; ok {
			fields = append(fields, field)
		}
	}
	return fields
}

func itemsOf(n *schema.Node, values []any) (items []any) {
	for _, value := range values {
		if list, ok := value.([]any); ok && n.Items != nil {
			items = append(items, list...)
		}
	}
	return items
}

func entriesOf(n *schema.Node, values []any) (entries []any) {
	for _, value := range values {
		if object, ok := value.(map[string]any); ok && n.Values != nil {
			for _, entry := range object {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}
