package schemadiff

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Diff lists the changes from old to next, parents before children and fields
// by name. It notes descriptions only inside map values, since no gate reads
// them elsewhere. With no schema on either side there is nothing to compare.
func Diff(old, next *schema.Node) []Change {
	if old == nil || next == nil {
		return nil
	}
	var d differ
	d.node(old, next, false)
	return d.changes
}

type differ struct {
	path    schema.Path
	changes []Change
}

// pair is the two schemas at the differ's current path.
type pair struct {
	*differ
	old, next *schema.Node
}

func (p pair) add(kind Kind, keyword string, old, next json.RawMessage) {
	p.changes = append(p.changes, Change{kind, keyword, slices.Clone(p.path), old, next, p.old, p.next})
}

func (d *differ) node(old, next *schema.Node, insideMap bool) {
	if old.Hash == next.Hash || !insideMap && old.Shape == next.Shape {
		return
	}
	p := pair{d, old, next}
	if old.Type() != next.Type() {
		p.add(TypeChanged, "type", encode(old.Type()), encode(next.Type()))
		if !typesOverlap(old.Type(), next.Type()) {
			return
		}
	}
	if insideMap && old.Keywords.Description != next.Keywords.Description {
		p.add(DescriptionEdited, "description", text(old.Keywords.Description), text(next.Keywords.Description))
	}
	if old.Local != next.Local {
		p.keywords()
	}
	for _, name := range fieldNames(old, next) {
		p.field(name, insideMap)
	}
	d.child(schema.Step{Kind: schema.IntoItems}, old.Items, next.Items, insideMap)
	if old.Values != nil && next.Values != nil {
		d.child(schema.Step{Kind: schema.IntoValues}, old.Values, next.Values, true)
	}
}

func (d *differ) child(step schema.Step, old, next *schema.Node, insideMap bool) {
	d.path = append(d.path, step)
	keyword := "properties"
	if step.Kind == schema.IntoItems {
		keyword = "items"
	}
	switch p := (pair{d, old, next}); {
	case old != nil && next != nil:
		d.node(old, next, insideMap)
	case old != nil:
		p.add(FieldRemoved, keyword, encode(old.Type()), nil)
	case next != nil:
		p.add(FieldAdded, keyword, nil, encode(next.Type()))
	}
	d.path = d.path[:len(d.path)-1]
}

// field compares one property. A field that arrives required, or leaves with
// its requirement, is one change.
func (p pair) field(name string, insideMap bool) {
	field := pair{p.differ, p.old.Property(name), p.next.Property(name)}
	was, is := p.old.Requires(name), p.next.Requires(name)
	removed := field.old != nil && field.next == nil
	if was != is && (is || !removed) {
		kind := RequiredRemoved
		if is {
			kind = RequiredAdded
		}
		p.path = append(p.path, schema.Field(name))
		field.add(kind, "required", encode(was), encode(is))
		p.path = p.path[:len(p.path)-1]
		if is && field.old == nil {
			return
		}
	}
	p.child(schema.Field(name), field.old, field.next, insideMap)
}

// fieldNames lists, in order, the fields that the two objects may disagree on.
func fieldNames(old, next *schema.Node) []string {
	var names []string
	if !slices.Equal(old.Keywords.Required, next.Keywords.Required) {
		names = slices.Concat(old.Keywords.Required, next.Keywords.Required)
	}
	a, b := old.Properties, next.Properties
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Name < b[0].Name:
			names, a = append(names, a[0].Name), a[1:]
		case len(a) == 0 || b[0].Name < a[0].Name:
			names, b = append(names, b[0].Name), b[1:]
		default:
			if a[0].Node.Hash != b[0].Node.Hash {
				names = append(names, a[0].Name)
			}
			a, b = a[1:], b[1:]
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// TypeWidens reports whether every value of type old is also of type next.
func TypeWidens(old, next string) bool {
	switch next {
	case old, schema.AnyType:
		return true
	case "number":
		return old == "integer"
	case schema.IntOrString:
		return old == "integer" || old == "string"
	}
	return false
}

func typesOverlap(a, b string) bool {
	return TypeWidens(a, b) || TypeWidens(b, a)
}

// encode writes a value of the schema as JSON, with null as nil.
func encode(value any) json.RawMessage {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	// Every value was decoded from JSON, so it encodes.
	if err := encoder.Encode(value); err != nil || buf.String() == "null\n" {
		return nil
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

func text(s string) json.RawMessage {
	if s == "" {
		return nil
	}
	return encode(s)
}

func list[T any](items []T) json.RawMessage {
	if len(items) == 0 {
		return nil
	}
	return encode(items)
}
