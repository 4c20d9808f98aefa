// Package schemadiff lists what differs between two schemas, one change per
// cause. It decides nothing: the gates say which changes matter.
package schemadiff

import (
	"encoding/json"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Kind names a change. Each is also the ID of a rule.
type Kind string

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
