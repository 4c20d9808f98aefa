package admit

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

// place is a value with its predecessor and its schema.
type place struct {
	path       *field.Path
	node       *schema.Node
	schema     *structural.Structural
	value, old any
	root       bool
}

// withRules adds the failures of CEL rules, which the server runs only when no
// earlier error could upset them.
func (c *Cache) withRules(errs field.ErrorList, p place) []Fault {
	faults := faultsOf(errs)
	for _, err := range errs {
		switch err.Type {
		case field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid:
			return faults
		}
	}
	return c.runRules(faults, p)
}

func (c *Cache) runRules(faults []Fault, p place) []Fault {
	if p.node == nil || !p.node.HasRules || p.value == nil || !typed(p.node) {
		return faults
	}
	for _, rule := range p.node.Keywords.XValidations {
		faults = append(faults, c.runRule(rule, p)...)
	}
	switch value := p.value.(type) {
	case []any:
		for i, item := range value {
			faults = c.runRules(faults, place{path: p.path.Index(i), node: p.node.Items, schema: p.schema.Items, value: item, old: p.oldItem(item)})
		}
	case map[string]any:
		old, _ := p.old.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			child := place{value: value[key], old: old[key]}
			if s, ok := p.schema.Properties[key]; ok {
				child.path, child.node, child.schema = p.path.Child(key), p.node.Property(key), &s
			} else if p.node.Values != nil {
				child.path, child.node, child.schema = p.path.Key(key), p.node.Values, p.schema.AdditionalProperties.Structural
			}
			faults = c.runRules(faults, child)
		}
	}
	return faults
}

// oldItem finds an item's predecessor, which only a map list gives it.
func (p place) oldItem(item any) any {
	keys := p.node.Keywords.XListMapKeys
	object, isObject := item.(map[string]any)
	list, _ := p.old.([]any)
	if len(keys) == 0 || !isObject {
		return nil
	}
	for _, candidate := range list {
		old, _ := candidate.(map[string]any)
		if !slices.ContainsFunc(keys, func(key string) bool { return !reflect.DeepEqual(old[key], object[key]) }) {
			return candidate
		}
	}
	return nil
}

// typed reports whether CEL has a type for the schema. It skips any other.
func typed(n *schema.Node) bool {
	switch {
	case n.Type() == "array":
		return n.Items != nil && typed(n.Items)
	case n.Values != nil && !typed(n.Values):
		return false
	}
	return n.Type() != schema.AnyType
}

// Breaks reports whether a value, once defaulted, fails one rule of its schema.
func (c *Cache) Breaks(n *schema.Node, root bool, rule v1.ValidationRule, value, old any) bool {
	s, err := c.slice(n, value, old)
	if err != nil {
		return false
	}
	faults := c.runRule(rule, place{node: n, schema: &s.structural, value: s.defaulted(value), old: s.defaulted(old), root: root})
	return len(faults) > 0 && !faults[0].Unjudged()
}

// Scan is celrule.Scan, remembered.
func (c *Cache) Scan(rule string) *celrule.Rule {
	return c.scans.Get(rule, func() *celrule.Rule { return celrule.Scan(rule) })
}

func (c *Cache) runRule(rule v1.ValidationRule, p place) []Fault {
	if p.old == nil && !optionalOldSelf(rule) && c.Scan(rule.Rule).Transition() {
		return nil
	}
	// Most rules pass, and then neither the message nor its cost matters.
	bare := v1.ValidationRule{Rule: rule.Rule, OptionalOldSelf: rule.OptionalOldSelf}
	var errs field.ErrorList
	if rule.MessageExpression == "" || len(c.evaluate(bare, p)) > 0 {
		errs = c.evaluate(rule, p)
	}
	var faults []Fault
	for _, err := range errs {
		if strings.HasPrefix(err.Detail, "rule compile") {
			return unjudged(errors.New("a CEL rule does not compile"))
		}
		faults = append(faults, Fault{err, rule.Rule, p.path})
	}
	return faults
}

func optionalOldSelf(rule v1.ValidationRule) bool {
	return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf
}

// programKey holds all that a compiled rule depends on.
type programKey struct {
	rule, types string
	resource    bool
}

func (c *Cache) evaluate(rule v1.ValidationRule, p place) field.ErrorList {
	names := c.Scan(rule.Rule + "\n" + rule.MessageExpression + "\n" + rule.FieldPath)
	encoded, _ := rule.Marshal() // the generated encoder has no failing path
	key := programKey{string(encoded), string(appendTypes(nil, p.node, names)), p.root || p.node.Keywords.XEmbeddedResource}
	compiled := c.programs.Get(key, func() *cel.Validator {
		s := typesOf(p.node, names)
		s.XValidations = v1.ValidationRules{rule}
		return cel.NewValidator(s, key.resource, celconfig.PerCallLimit)
	})
	if compiled == nil {
		return nil
	}
	// Values are read through the schema at hand, list types included.
	validator := *compiled
	validator.Schema = p.schema
	return guarded(func() field.ErrorList {
		errs, _ := validator.Validate(context.Background(), p.path, nil, p.value, p.old, celconfig.RuntimeCELCostBudget)
		return errs
	})
}

// typesOf keeps what type-checking a rule needs: the fields that it names. The
// same rule then compiles once, however the rest of the schema changes.
func typesOf(n *schema.Node, rule *celrule.Rule) *structural.Structural {
	s := &structural.Structural{ValueValidation: &structural.ValueValidation{Format: n.Keywords.Format}}
	s.Type, s.XIntOrString, s.XEmbeddedResource = n.Keywords.Type, n.Keywords.XIntOrString, n.Keywords.XEmbeddedResource
	if n.Items != nil {
		s.Items = typesOf(n.Items, rule)
	}
	if n.Values != nil {
		s.AdditionalProperties = &structural.StructuralOrBool{Bool: true, Structural: typesOf(n.Values, rule)}
	}
	for _, property := range n.Properties {
		if rule.Mentions(property.Name) {
			if s.Properties == nil {
				s.Properties = map[string]structural.Structural{}
			}
			s.Properties[property.Name] = *typesOf(property.Node, rule)
		}
	}
	return s
}

// appendTypes writes what typesOf keeps.
func appendTypes(key []byte, n *schema.Node, rule *celrule.Rule) []byte {
	if n == nil {
		return append(key, '-')
	}
	key = strconv.AppendQuote(strconv.AppendQuote(key, n.Type()), n.Keywords.Format)
	key = strconv.AppendBool(key, n.Keywords.XEmbeddedResource)
	key = appendTypes(appendTypes(key, n.Items, rule), n.Values, rule)
	for _, property := range n.Properties {
		if rule.Mentions(property.Name) {
			key = appendTypes(strconv.AppendQuote(key, property.Name), property.Node, rule)
		}
	}
	return append(key, ';')
}
