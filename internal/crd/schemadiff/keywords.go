package schemadiff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// The kinds of change.
const (
	FieldRemoved        Kind = "field-removed"
	FieldAdded          Kind = "field-added"
	TypeChanged         Kind = "type-changed"
	RequiredAdded       Kind = "required-field-added"
	RequiredRemoved     Kind = "required-field-relaxed"
	EnumAdded           Kind = "enum-added"
	EnumRemoved         Kind = "enum-removed"
	EnumValueAdded      Kind = "enum-value-added"
	EnumValueRemoved    Kind = "enum-value-removed"
	DefaultAdded        Kind = "default-added"
	DefaultRemoved      Kind = "default-removed"
	DefaultChanged      Kind = "default-changed"
	BoundTightened      Kind = "bound-tightened" // minimum, maxLength, exclusiveMaximum and their like
	BoundLoosened       Kind = "bound-loosened"
	MultipleOfChanged   Kind = "multiple-of-changed"
	PatternAdded        Kind = "pattern-added"
	PatternRemoved      Kind = "pattern-removed"
	PatternChanged      Kind = "pattern-changed"
	FormatChanged       Kind = "format-changed"
	NullAllowed         Kind = "null-allowed"
	NullForbidden       Kind = "null-forbidden"
	RuleAdded           Kind = "cel-rule-added"   // New is the rule's text
	RuleRemoved         Kind = "cel-rule-removed" // Old is the rule's text
	RuleChanged         Kind = "cel-rule-changed" // Old and New are the texts, which are equal when only optionalOldSelf changed
	RuleMessageChanged  Kind = "cel-message-changed"
	ListTypeChanged     Kind = "list-type-changed" // also list-map-keys
	MapTypeChanged      Kind = "map-type-changed"
	UnknownFieldsPruned Kind = "unknown-fields-pruned"
	UnknownFieldsKept   Kind = "unknown-fields-kept"
	EmbeddedChanged     Kind = "embedded-resource-changed"
	ValuesChanged       Kind = "map-values-changed"   // additionalProperties came, went, or is a boolean that changed
	AlternativesChanged Kind = "alternatives-changed" // allOf, anyOf, oneOf or not
	DescriptionEdited   Kind = "description-edited"
	DocumentationEdited Kind = "documentation-edited" // title, example or externalDocs
	Respelled           Kind = "keyword-respelled"    // another order or spelling with the same meaning
	KeywordChanged      Kind = "keyword-changed"      // one that the API server forbids or ignores
)

// keywords compares all but the type, the description and the fields.
func (p pair) keywords() {
	a, b := &p.old.Keywords, &p.next.Keywords
	p.enum()
	p.presence("default", rawJSON(a.Default), rawJSON(b.Default), DefaultAdded, DefaultRemoved, DefaultChanged)
	if a.Pattern != b.Pattern {
		p.presence("pattern", text(a.Pattern), text(b.Pattern), PatternAdded, PatternRemoved, PatternChanged)
	}
	p.bounds()
	compare(p, MultipleOfChanged, "multipleOf", a.MultipleOf, b.MultipleOf)
	compare(p, FormatChanged, "format", a.Format, b.Format)
	p.flag("nullable", a.Nullable, b.Nullable, NullAllowed, NullForbidden)
	p.rules()
	p.extensions()
	p.values()
	p.alternatives()
	compare(p, DocumentationEdited, "title", a.Title, b.Title)
	compare(p, DocumentationEdited, "example", a.Example, b.Example)
	compare(p, DocumentationEdited, "externalDocs", a.ExternalDocs, b.ExternalDocs)
	if !slices.Equal(a.Required, b.Required) && len(missing(a.Required, b.Required))+len(missing(b.Required, a.Required)) == 0 {
		p.add(Respelled, "required", list(a.Required), list(b.Required))
	}
	if p.old.Type() == p.next.Type() {
		compare(p, Respelled, "type", a.Type, b.Type)
	}
	p.unsupported()
}

func (p pair) unsupported() {
	a, b := &p.old.Keywords, &p.next.Keywords
	compare(p, KeywordChanged, "id", a.ID, b.ID)
	compare(p, KeywordChanged, "$schema", a.Schema, b.Schema)
	compare(p, KeywordChanged, "$ref", a.Ref, b.Ref)
	compare(p, KeywordChanged, "uniqueItems", a.UniqueItems, b.UniqueItems)
	compare(p, KeywordChanged, "items", a.Items, b.Items)
	compare(p, KeywordChanged, "additionalItems", a.AdditionalItems, b.AdditionalItems)
	compare(p, KeywordChanged, "patternProperties", a.PatternProperties, b.PatternProperties)
	compare(p, KeywordChanged, "definitions", a.Definitions, b.Definitions)
	compare(p, KeywordChanged, "dependencies", a.Dependencies, b.Dependencies)
}

// compare notes any difference in one keyword. A zero value is an absent one.
func compare[T any](p pair, kind Kind, keyword string, a, b T) {
	value := func(v T) json.RawMessage {
		if r := reflect.ValueOf(v); r.IsZero() || r.Kind() == reflect.Map && r.Len() == 0 {
			return nil
		}
		return encode(v)
	}
	p.presence(keyword, value(a), value(b), kind, kind, kind)
}

func (p pair) presence(keyword string, a, b json.RawMessage, added, removed, changed Kind) {
	switch {
	case bytes.Equal(a, b):
	case a == nil:
		p.add(added, keyword, a, b)
	case b == nil:
		p.add(removed, keyword, a, b)
	default:
		p.add(changed, keyword, a, b)
	}
}

func (p pair) flag(keyword string, a, b bool, set, cleared Kind) {
	if !a && b {
		p.add(set, keyword, encode(a), encode(b))
	} else if a && !b {
		p.add(cleared, keyword, encode(a), encode(b))
	}
}

func rawJSON(value *v1.JSON) json.RawMessage {
	if value == nil {
		return nil
	}
	return value.Raw
}

func (p pair) enum() {
	a, b := EnumValues(p.old), EnumValues(p.next)
	var kind Kind
	switch {
	case slices.Equal(a, b):
		return
	case len(a) == 0:
		kind = EnumAdded
	case len(b) == 0:
		kind = EnumRemoved
	case len(missing(a, b)) > 0:
		kind = EnumValueRemoved
	case len(missing(b, a)) > 0:
		kind = EnumValueAdded
	default:
		kind = Respelled
	}
	p.add(kind, "enum", list(p.old.Keywords.Enum), list(p.next.Keywords.Enum))
}

// EnumValues lists a schema's enum values, each as JSON.
func EnumValues(n *schema.Node) []string {
	var values []string
	for _, value := range n.Keywords.Enum {
		values = append(values, cmp.Or(string(value.Raw), "null"))
	}
	return values
}

// missing lists the members of a that b lacks.
func missing(a, b []string) []string {
	in := make(map[string]bool, len(b))
	for _, s := range b {
		in[s] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return in[s] })
}

func (p pair) bounds() {
	const lower, upper = 1, -1
	a, b := &p.old.Keywords, &p.next.Keywords
	bound(p, "minimum", lower, a.Minimum, b.Minimum)
	bound(p, "maximum", upper, a.Maximum, b.Maximum)
	bound(p, "minLength", lower, a.MinLength, b.MinLength)
	bound(p, "maxLength", upper, a.MaxLength, b.MaxLength)
	bound(p, "minItems", lower, a.MinItems, b.MinItems)
	bound(p, "maxItems", upper, a.MaxItems, b.MaxItems)
	bound(p, "minProperties", lower, a.MinProperties, b.MinProperties)
	bound(p, "maxProperties", upper, a.MaxProperties, b.MaxProperties)
	p.flag("exclusiveMinimum", a.ExclusiveMinimum, b.ExclusiveMinimum, BoundTightened, BoundLoosened)
	p.flag("exclusiveMaximum", a.ExclusiveMaximum, b.ExclusiveMaximum, BoundTightened, BoundLoosened)
}

// bound compares a limit that tightens as it moves in the given direction.
func bound[T cmp.Ordered](p pair, keyword string, direction int, a, b *T) {
	switch {
	case a == nil && b == nil, a != nil && b != nil && *a == *b:
	case a == nil, b != nil && cmp.Compare(*b, *a) == direction:
		p.add(BoundTightened, keyword, encode(a), encode(b))
	default:
		p.add(BoundLoosened, keyword, encode(a), encode(b))
	}
}

func (p pair) extensions() {
	const preserve = "x-kubernetes-preserve-unknown-fields"
	a, b := &p.old.Keywords, &p.next.Keywords
	if was, is := p.old.PreservesUnknown(), p.next.PreservesUnknown(); was == is {
		compare(p, Respelled, preserve, a.XPreserveUnknownFields, b.XPreserveUnknownFields)
	} else {
		p.flag(preserve, was, is, UnknownFieldsKept, UnknownFieldsPruned)
	}
	p.flag("x-kubernetes-embedded-resource", a.XEmbeddedResource, b.XEmbeddedResource, EmbeddedChanged, EmbeddedChanged)
	compare(p, ListTypeChanged, "x-kubernetes-list-type", listType(a), listType(b))
	compare(p, MapTypeChanged, "x-kubernetes-map-type", a.XMapType, b.XMapType)
}

// listType writes the list type with its keys, as in "map by name, port".
func listType(keywords *v1.JSONSchemaProps) string {
	var s string
	if keywords.XListType != nil {
		s = *keywords.XListType
	}
	if len(keywords.XListMapKeys) > 0 {
		s += " by " + strings.Join(keywords.XListMapKeys, ", ")
	}
	return s
}

// values compares additionalProperties, unless both sides have a schema for it.
func (p pair) values() {
	value := func(n *schema.Node) json.RawMessage {
		if n.Values != nil {
			return encode(n.Values.Type())
		}
		return encode(n.Keywords.AdditionalProperties)
	}
	if p.old.Values == nil || p.next.Values == nil {
		p.presence("additionalProperties", value(p.old), value(p.next), ValuesChanged, ValuesChanged, ValuesChanged)
	}
}

func (p pair) alternatives() {
	p.branches("allOf", p.old.AllOf, p.next.AllOf)
	p.branches("anyOf", p.old.AnyOf, p.next.AnyOf)
	p.branches("oneOf", p.old.OneOf, p.next.OneOf)
	if schema.HashOf(p.old.Not) != schema.HashOf(p.next.Not) {
		p.add(AlternativesChanged, "not", encode(p.old.Not.Props()), encode(p.next.Not.Props()))
	}
}

func (p pair) branches(keyword string, a, b []*schema.Node) {
	if slices.EqualFunc(a, b, func(a, b *schema.Node) bool { return a.Hash == b.Hash }) {
		return
	}
	kind := AlternativesChanged
	if keyword == "anyOf" && restatesIntOrString(p.old) && restatesIntOrString(p.next) {
		if p.old.Type() != p.next.Type() {
			return // part of the change of type
		}
		kind = Respelled
	}
	p.add(kind, keyword, list(schema.BranchProps(a)), list(schema.BranchProps(b)))
}

// restatesIntOrString reports whether anyOf is absent, or is the pair of bare
// types that generators write beside x-kubernetes-int-or-string.
func restatesIntOrString(n *schema.Node) bool {
	return len(n.AnyOf) == 0 || n.Keywords.XIntOrString &&
		string(list(schema.BranchProps(n.AnyOf))) == `[{"type":"integer"},{"type":"string"}]`
}
