package admit

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/catalog-audit/catalog-audit/internal/schema"
)

// part is one schema without its children, in the server's two forms.
type part struct {
	structural *structural.Structural
	openAPI    *spec.Schema
	err        error
}

func (c *Cache) part(n *schema.Node) *part {
	return c.parts.Get(n.Local, func() *part {
		alone := *n
		alone.Values = nil
		props := alone.LocalProps()
		props.Description, props.XValidations = "", nil
		var internal apiextensions.JSONSchemaProps
		p := &part{}
		if p.err = v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, &internal, nil); p.err != nil {
			return p
		}
		if p.structural, p.err = structural.NewStructural(&internal); p.err != nil {
			return p
		}
		_, p.openAPI, p.err = validation.NewSchemaValidator(&internal)
		return p
	})
}

// slice is a schema cut down to the properties that some values have or get by
// default. No stage of admission reads any other, except to compile CEL.
type slice struct {
	structural structural.Structural
	openAPI    spec.Schema
}

func (c *Cache) slice(n *schema.Node, values ...any) (*slice, error) {
	s := &slice{}
	return s, c.cut(s, n, values)
}

func (c *Cache) cut(s *slice, n *schema.Node, values []any) error {
	p := c.part(n)
	if p.err != nil {
		return p.err
	}
	s.structural, s.openAPI = *p.structural, *p.openAPI
	if fallback := p.structural.Default.Object; fallback != nil {
		values = append(values, fallback)
	}
	if n.Items != nil {
		items, err := c.slice(n.Items, members(values, func(all, list []any) []any { return append(all, list...) })...)
		if err != nil {
			return err
		}
		s.structural.Items, s.openAPI.Items = &items.structural, &spec.SchemaOrArray{Schema: &items.openAPI}
	}
	if n.Values != nil {
		entries, err := c.slice(n.Values, members(values, appendEntries)...)
		if err != nil {
			return err
		}
		s.structural.AdditionalProperties = &structural.StructuralOrBool{Bool: true, Structural: &entries.structural}
		s.openAPI.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: &entries.openAPI}
	}
	if len(n.Properties) == 0 {
		return nil
	}
	// CEL tells an object from a map by whether these are nil.
	s.structural.Properties, s.openAPI.Properties = map[string]structural.Structural{}, map[string]spec.Schema{}
	for _, name := range fieldsInUse(n, values) {
		present := members(values, func(all []any, object map[string]any) []any {
			if value, ok := object[name]; ok {
				return append(all, value)
			}
			return all
		})
		var child slice
		if err := c.cut(&child, n.Property(name), present); err != nil {
			return err
		}
		s.structural.Properties[name], s.openAPI.Properties[name] = child.structural, child.openAPI
	}
	return nil
}

// fieldsInUse names the properties that the values have, or get by default.
func fieldsInUse(n *schema.Node, values []any) []string {
	names := members(values, func(names []string, object map[string]any) []string {
		for name := range object {
			if n.Property(name) != nil {
				names = append(names, name)
			}
		}
		return names
	})
	if n.HasDefaults && len(values) > 0 {
		for _, property := range n.Properties {
			if property.Node.Keywords.Default != nil {
				names = append(names, property.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// members gathers from those values that are of type T.
func members[T, M any](values []any, gather func([]M, T) []M) []M {
	var all []M
	for _, value := range values {
		if container, ok := value.(T); ok {
			all = gather(all, container)
		}
	}
	return all
}

func appendEntries(all []any, object map[string]any) []any {
	for _, value := range object {
		all = append(all, value)
	}
	return all
}
