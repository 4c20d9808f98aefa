package schemadiff

import (
	"encoding/json"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Spelling calls visit for the changes that Diff leaves out, as only older
// preflights see them: descriptions outside map values, and keywords that are
// empty on one side and absent on the other. There can be thousands, so a
// description's change has no Old and New, and Path holds only during the call.
func Spelling(old, next *schema.Node, visit func(*Change)) {
	s := speller{visit: visit}
	s.node(old, next, false)
}

type speller struct {
	path  schema.Path
	visit func(*Change)
}

func (s *speller) node(old, next *schema.Node, insideMap bool) {
	if old == nil || next == nil || old.Empties == next.Empties && (insideMap || old.Hash == next.Hash) {
		return
	}
	if !insideMap && old.Keywords.Description != next.Keywords.Description {
		s.visit(&Change{Kind: DescriptionEdited, Keyword: "description", Path: s.path, OldNode: old, NewNode: next})
	}
	if old.Empties != next.Empties && old.Local == next.Local {
		s.empties(old, next)
	}
	for _, p := range old.Properties {
		s.child(schema.Field(p.Name), p.Node, next.Property(p.Name), insideMap)
	}
	s.child(schema.Step{Kind: schema.IntoItems}, old.Items, next.Items, insideMap)
	s.child(schema.Step{Kind: schema.IntoValues}, old.Values, next.Values, true)
}

func (s *speller) child(step schema.Step, old, next *schema.Node, insideMap bool) {
	s.path = append(s.path, step)
	s.node(old, next, insideMap)
	s.path = s.path[:len(s.path)-1]
}

func (s *speller) empties(old, next *schema.Node) {
	was, is := old.EmptyKeywords(), next.EmptyKeywords()
	for _, keyword := range slices.Concat(missing(was, is), missing(is, was)) {
		change := &Change{Kind: Respelled, Keyword: keyword, Path: s.path, OldNode: old, NewNode: next}
		empty := json.RawMessage("[]")
		if keyword == "properties" {
			if len(old.Properties)+len(next.Properties) > 0 {
				continue // fields came or went, which Diff lists
			}
			empty = json.RawMessage("{}")
		}
		if slices.Contains(was, keyword) {
			change.Old = empty
		} else {
			change.New = empty
		}
		s.visit(change)
	}
}

// IsEmptiness reports a keyword that is empty on one side, and absent on the other.
func (c *Change) IsEmptiness() bool {
	both := string(c.Old) + string(c.New)
	return c.Kind == Respelled && (both == "[]" || both == "{}")
}
