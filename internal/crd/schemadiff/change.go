// Package schemadiff lists what differs between two schemas, one change per
// cause. It decides nothing: the gates say which changes matter.
package schemadiff

import (
	"encoding/json"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Kind names a change. Each is also the ID of a rule.
type Kind string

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

// Change is one difference. Nothing is listed beneath a field that was added
// or removed, or whose new type shares no value with the old one.
type Change struct {
	Kind Kind
	// Keyword is the schema keyword that differs.
	Keyword string
	// Path leads to the field. For RequiredAdded and RequiredRemoved that is
	// the field named in the list, not the object that holds the list.
	Path schema.Path
	// Old and New are the values as JSON, and nil where there is none. For a
	// field that came or went, the value is its type.
	Old, New json.RawMessage
	// OldNode and NewNode are the schemas at Path, and nil where there is none.
	OldNode, NewNode *schema.Node
}

// InsideMap reports whether the change lies within a map's value schema.
func (c *Change) InsideMap() bool {
	for _, step := range c.Path {
		if step.Kind == schema.IntoValues {
			return true
		}
	}
	return false
}
