// Package tree holds a parsed YAML or JSON document as immutable values, which
// documents can share. It also holds the limits on their size.
package tree

import (
	"slices"
	"strings"
)

// Kind is the JSON type of a Value.
type Kind uint8

// The kinds of Value. A Literal is a number, a boolean or null.
const (
	Literal Kind = iota
	String
	Array
	Object
)

// Value is one JSON value. Nothing reachable from it may be modified.
type Value struct {
	Text   string   // of a String, or the JSON of a Literal
	Items  []*Value // of an Array
	Fields []Field  // of an Object, sorted by name

	Size  int // bytes of JSON, as encoding/json writes it
	Count int // values inside, this one included
	Depth int // levels of arrays and objects
	Kind  Kind
	// OddNumber reports a number inside that may change when decoded and encoded again:
	// a long one, or -0.
	OddNumber bool
}

// Field is a member of an object.
type Field struct {
	Name  string
	Value *Value
}

// exactDigits is how many digits a float64 always keeps.
const exactDigits = 15

// NewLiteral makes a number, a boolean or null from its JSON.
func NewLiteral(json string) *Value {
	return &Value{Text: json, Size: len(json), Count: 1, OddNumber: len(json) > exactDigits || json == "-0"}
}

// NewString makes a string from valid UTF-8.
func NewString(text string) *Value {
	return &Value{Kind: String, Text: text, Size: quotedSize(text), Count: 1}
}

// NewArray takes ownership of items.
func NewArray(items []*Value) *Value {
	v := newCollection(Array, len(items))
	v.Items = items
	for _, item := range items {
		v.include(item)
	}
	return v
}

// NewObject takes ownership of fields. Of several with one name, the last counts.
func NewObject(fields []Field) *Value {
	slices.SortStableFunc(fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	distinct := fields[:0]
	for i, field := range fields {
		if i+1 == len(fields) || fields[i+1].Name != field.Name {
			distinct = append(distinct, field)
		}
	}
	v := newCollection(Object, len(distinct))
	v.Fields = distinct
	for _, field := range distinct {
		v.Size += quotedSize(field.Name) + len(":")
		v.include(field.Value)
	}
	return v
}

func newCollection(kind Kind, members int) *Value {
	commas := max(members-1, 0)
	return &Value{Kind: kind, Size: len("[]") + commas, Count: 1, Depth: 1}
}

func (v *Value) include(member *Value) {
	v.Size += member.Size
	v.Count += member.Count
	v.Depth = max(v.Depth, member.Depth+1)
	v.OddNumber = v.OddNumber || member.OddNumber
}

// Get follows field names. It returns nil when there is no such value. Like the
// other accessors, it takes a nil receiver for an absent value.
func (v *Value) Get(names ...string) *Value {
	for _, name := range names {
		if v == nil {
			return nil
		}
		i, found := slices.BinarySearchFunc(v.Fields, name, func(f Field, name string) int { return strings.Compare(f.Name, name) })
		if !found {
			return nil
		}
		v = v.Fields[i].Value
	}
	return v
}

// Is reports whether the value is present and of the given kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// IsNull reports whether the value is null or absent.
func (v *Value) IsNull() bool { return v == nil || v.Kind == Literal && v.Text == "null" }

// Scalar is the text of a string, number or boolean, and otherwise empty.
func (v *Value) Scalar() string {
	if v.IsNull() {
		return ""
	}
	return v.Text
}

// List is the items of an array, and otherwise empty.
func (v *Value) List() []*Value {
	if v == nil {
		return nil
	}
	return v.Items
}

// With returns a copy of an object in which the named field is value.
func (v *Value) With(name string, value *Value) *Value {
	return NewObject(append(slices.Clone(v.Fields), Field{name, value}))
}

// Mask names fields to keep, each with the mask for its own value. A nil Mask
// keeps everything.
type Mask map[string]Mask

// Pick returns the parts of v that mask names. On an array, it applies to each item.
func (v *Value) Pick(mask Mask) *Value {
	switch {
	case mask != nil && v.Kind == Array:
		items := make([]*Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.Pick(mask)
		}
		return NewArray(items)
	case mask != nil && v.Kind == Object:
		var fields []Field
		for _, field := range v.Fields {
			if inner, keep := mask[field.Name]; keep {
				fields = append(fields, Field{field.Name, field.Value.Pick(inner)})
			}
		}
		return NewObject(fields)
	}
	return v
}
