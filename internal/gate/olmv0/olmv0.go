// Package olmv0 reasons about classic OLM's one schema check: it validates the
// objects on a cluster against the new OpenAPI schema, without CEL rules, list
// types, defaulting or pruning.
package olmv0

import (
	"math"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
)

// Release is the release of classic OLM whose check this package follows.
const Release = "0.46"

// Objects describes the objects that a cluster may hold.
type Objects struct {
	// Schema is the one under which the objects were admitted.
	Schema *schema.Node
	// Unpruned means that the CRD kept unknown fields everywhere.
	Unpruned bool
}

// CouldFail reports whether some such object could fail validation because of
// a change from o.Schema. Where that cannot be ruled out, it could.
func (o Objects) CouldFail(c *schemadiff.Change) bool {
	switch c.Kind {
	case schemadiff.RequiredAdded:
		defaulted := c.OldNode != nil && c.OldNode.Keywords.Default != nil
		return !defaulted && !c.Path.IsMeta()
	case schemadiff.FieldAdded:
		return !c.Path.IsMeta() && o.holdsUnlisted(c.Path[:len(c.Path)-1]) && constrains(c.NewNode)
	case schemadiff.ValuesChanged:
		return o.valuesCouldFail(c)
	default:
		return narrows(c) && !enumPasses(c.OldNode, c.NewNode)
	}
}

// Upsets reports whether reading an object as another API version, with no webhook, could make it invalid though each of its values
// is valid: the change prunes or defaults a field, and next has a constraint on an enclosing object as a whole.
func Upsets(c *schemadiff.Change, next *schema.Node) bool {
	pruned := c.Kind == schemadiff.FieldRemoved
	if !pruned && c.Kind != schemadiff.DefaultAdded && c.Kind != schemadiff.DefaultChanged {
		return false
	}
	for depth, step := range c.Path {
		k := &next.Keywords
		if len(k.Enum)+len(next.AllOf)+len(next.AnyOf)+len(next.OneOf) > 0 || next.Not != nil {
			return true
		}
		if depth == len(c.Path)-1 {
			return pruned && (k.MinProperties != nil || next.Requires(step.Name)) || !pruned && k.MaxProperties != nil
		}
		next = next.Child(step)
		if next == nil {
			break
		}
	}
	return false
}

// holdsUnlisted reports whether the value at path may hold fields that its
// schema does not list.
func (o Objects) holdsUnlisted(path schema.Path) bool {
	n := o.Schema.At(path)
	if extra := n.Keywords.AdditionalProperties; extra != nil {
		return extra.Allows
	}
	return n.Values != nil || o.Schema.KeepsUnknown(path, o.Unpruned)
}

func constrains(n *schema.Node) bool {
	return n.Type() != schema.AnyType || len(n.Properties) > 0 || len(n.AnyOf)+len(n.AllOf)+len(n.OneOf)+len(n.Keywords.Enum) > 0
}

func (o Objects) valuesCouldFail(c *schemadiff.Change) bool {
	extra := c.NewNode.Keywords.AdditionalProperties
	forbidden := extra != nil && !extra.Allows
	if !forbidden && (c.NewNode.Values == nil || !constrains(c.NewNode.Values)) {
		return false
	}
	return o.holdsUnlisted(c.Path) || slices.ContainsFunc(c.OldNode.Properties, func(p schema.Property) bool {
		if c.NewNode.Property(p.Name) != nil {
			return false
		}
		// The field is now judged as a map value.
		as := Objects{asSpec(p.Node), o.Unpruned}
		return forbidden || slices.ContainsFunc(schemadiff.Diff(as.Schema, asSpec(c.NewNode.Values)), func(c schemadiff.Change) bool { return as.CouldFail(&c) })
	})
}

// asSpec puts a schema below a root, so that it is not taken for that of a whole resource.
func asSpec(n *schema.Node) *schema.Node {
	return schema.New(v1.JSONSchemaProps{Type: "object"}, schema.Children{Properties: []schema.Property{{Name: "spec", Node: n}}})
}

// narrows reports whether a change to one node's keywords may exclude a value.
func narrows(c *schemadiff.Change) bool {
	switch c.Kind {
	case schemadiff.EnumAdded, schemadiff.EnumValueRemoved, schemadiff.PatternAdded, schemadiff.PatternChanged, schemadiff.NullForbidden:
		return true
	case schemadiff.TypeChanged:
		if len(c.Path) == 0 { // a resource is an object, whatever its schema said
			return !schemadiff.TypeWidens("object", c.NewNode.Type())
		}
		return !schemadiff.TypeWidens(c.OldNode.Type(), c.NewNode.Type())
	case schemadiff.BoundTightened:
		countsFromZero := c.Keyword == "minLength" || c.Keyword == "minItems" || c.Keyword == "minProperties"
		return !countsFromZero || string(c.New) != "0"
	case schemadiff.MultipleOfChanged:
		was, is := c.OldNode.Keywords.MultipleOf, c.NewNode.Keywords.MultipleOf
		return is != nil && (was == nil || math.Mod(*was, *is) != 0)
	case schemadiff.FormatChanged:
		return checksFormat(&c.NewNode.Keywords)
	case schemadiff.AlternativesChanged:
		return alternativesNarrow(c)
	case schemadiff.KeywordChanged:
		return c.New != nil && c.Keyword != "id" && c.Keyword != "$schema"
	case schemadiff.FieldRemoved, schemadiff.RequiredRemoved, schemadiff.EnumRemoved, schemadiff.EnumValueAdded, schemadiff.BoundLoosened,
		schemadiff.PatternRemoved, schemadiff.NullAllowed, schemadiff.UnknownFieldsKept,
		schemadiff.DescriptionEdited, schemadiff.DocumentationEdited, schemadiff.Respelled:
		return false
	case schemadiff.DefaultAdded, schemadiff.DefaultRemoved, schemadiff.DefaultChanged, schemadiff.UnknownFieldsPruned,
		schemadiff.RuleAdded, schemadiff.RuleRemoved, schemadiff.RuleChanged, schemadiff.RuleMessageChanged,
		schemadiff.ListTypeChanged, schemadiff.MapTypeChanged, schemadiff.EmbeddedChanged:
		return false // classic OLM does not apply these keywords
	default:
		return true
	}
}

func checksFormat(keywords *v1.JSONSchemaProps) bool {
	probe := spec.Schema{SchemaProps: spec.SchemaProps{Format: keywords.Format}}
	if keywords.Type != "" {
		probe.Type = spec.StringOrArray{keywords.Type}
	}
	if err := validation.StripUnsupportedFormatsPostProcess(&probe); err != nil {
		return true
	}
	// Every value of the type has these formats.
	return !slices.Contains([]string{"", "int64", "double", "password"}, probe.Format)
}

func alternativesNarrow(c *schemadiff.Change) bool {
	within := func(part, whole []*schema.Node) bool {
		return !slices.ContainsFunc(part, func(a *schema.Node) bool {
			return !slices.ContainsFunc(whole, func(b *schema.Node) bool { return a.Shape == b.Shape })
		})
	}
	old, next := c.OldNode, c.NewNode
	switch {
	case c.New == nil:
		return false
	case c.Keyword == "allOf":
		return !within(next.AllOf, old.AllOf)
	case c.Keyword == "anyOf":
		return c.Old == nil || !within(old.AnyOf, next.AnyOf)
	case c.Keyword == "oneOf":
		return len(old.OneOf) != len(next.OneOf) || !within(old.OneOf, next.OneOf) || !within(next.OneOf, old.OneOf)
	}
	return true
}

// enumPasses reports whether old allows only listed values, all valid in next.
func enumPasses(old, next *schema.Node) bool {
	if len(old.Keywords.Enum) == 0 || old.Keywords.Nullable && !next.Keywords.Nullable {
		return false
	}
	var cache admit.Cache
	return !slices.ContainsFunc(schemadiff.EnumValues(old), func(raw string) bool {
		var value any
		return json.Unmarshal([]byte(raw), &value) != nil || len(cache.OpenAPIFaults(next, value)) > 0
	})
}
