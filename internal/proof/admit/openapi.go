package admit

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// checkOpenAPI validates a value whose slice could be cut. The server's
// validator is costly to set up, so it gets only the schemas that object.
func (c *Cache) checkOpenAPI(path *field.Path, n *schema.Node, value any) field.ErrorList {
	if c.fits(n, value) {
		return nil
	}
	s := c.objecting(n, []any{value})
	if s == nil {
		return nil
	}
	return guarded(func() field.ErrorList {
		return validation.ValidateCustomResource(path, value, validation.NewSchemaValidatorFromOpenAPI(s))
	})
}

// fits reports whether objecting would find nothing, as it mostly does. It allocates nothing.
func (c *Cache) fits(n *schema.Node, value any) bool {
	if n == nil {
		return true
	}
	switch value := value.(type) {
	case []any:
		if slices.ContainsFunc(value, func(item any) bool { return !c.fits(n.Items, item) }) {
			return false
		}
	case map[string]any:
		for name, member := range value {
			if !c.fits(n.Property(name), member) || !c.fits(n.Values, member) {
				return false
			}
		}
	}
	p := c.part(n)
	return p.err == nil && !p.refuses(value)
}

// objecting is n without the children that accept all their values, or nil if
// the whole of n accepts them.
func (c *Cache) objecting(n *schema.Node, values []any) *spec.Schema {
	if n == nil || len(values) == 0 {
		return nil
	}
	var properties map[string]spec.Schema
	names := fieldsOf(n, values)
	for _, name := range names {
		if s := c.objecting(n.Property(name), valuesOf(name, values)); s != nil {
			if properties == nil {
				properties = map[string]spec.Schema{}
			}
			properties[name] = *s
		}
	}
	items, entries := c.objecting(n.Items, itemsOf(n, values)), c.objecting(n.Values, entriesOf(n, values))
	p := c.part(n)
	if properties == nil && items == nil && entries == nil && !slices.ContainsFunc(values, p.refuses) {
		return nil
	}
	s := *p.openAPI
	s.Properties = properties
	if items != nil {
		s.Items = &spec.SchemaOrArray{Schema: items}
	}
	if entries != nil {
		s.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: entries}
	}
	if s.AdditionalProperties != nil {
		s.Properties = withAll(properties, names)
	}
	return &s
}

// withAll keeps listed fields from being taken for additional ones.
func withAll(properties map[string]spec.Schema, names []string) map[string]spec.Schema {
	all := make(map[string]spec.Schema, len(names))
	for _, name := range names {
		all[name] = properties[name]
	}
	return all
}

// outline is all that most schemas see of a list or an object, by themselves.
type outline struct {
	size             int
	object, complete bool
}

// refuses asks the server's validator about a value, but not about its members.
func (p *part) refuses(value any) bool {
	if text, isText := value.(string); isText && p.strings != nil {
		return !p.strings[text] || p.unlisted.refuses(text)
	}
	ask := func() bool {
		valid := false
		_ = guarded(func() field.ErrorList { // checkOpenAPI then meets the same panic, and reports it
			valid = validation.NewSchemaValidatorFromOpenAPI(p.openAPI).Validate(value).IsValid()
			return nil
		})
		return !valid
	}
	var key outline
	switch value := value.(type) {
	case []any:
		key.size = len(value)
	case map[string]any:
		key = outline{size: len(value), object: true, complete: !slices.ContainsFunc(p.openAPI.Required, func(name string) bool {
			_, present := value[name]
			return !present
		})}
	case string:
		if s := p.openAPI; s.Pattern+s.Format == "" && s.MinLength == nil && s.MaxLength == nil && !p.looksInside() {
			return p.refusals.Get("", ask) // all strings are alike to it
		}
		return p.refusals.Get(value, ask)
	default:
		return p.refusals.Get(value, ask)
	}
	if p.looksInside() {
		return ask()
	}
	return p.refusals.Get(key, ask)
}

func (p *part) looksInside() bool {
	s := p.openAPI
	return len(s.Enum)+len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.PatternProperties)+len(s.Dependencies) > 0 ||
		s.Not != nil || s.Items != nil || s.UniqueItems
}
