// Package sample makes small values that a schema accepts, and variations of
// them. The same question always gets the same answer. Values share their
// parts, so none may be modified.
package sample

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/pattern"
)

// Maker remembers values by their schemas' content. It is safe for concurrent use.
type Maker struct {
	cache   *admit.Cache
	least   memo.Recent[pairKey, option]
	choices memo.Table[choicesKey, []any]
	matches memo.Table[matchKey, option]
}

// NewMaker checks its values with cache.
func NewMaker(cache *admit.Cache) *Maker { return &Maker{cache: cache} }

type option struct {
	value any
	ok    bool
}

// Least is a smallest value for the pair.
func (m *Maker) Least(p Pair) (any, bool) {
	least := m.least.Get(p.key(), func() option {
		var value any
		switch p.typ() {
		case "object":
			value = m.Skeleton(p)
		case "array":
			value = m.Pad(p, nil)
		default:
			return m.leastScalar(p)
		}
		if TooLarge(value) {
			return option{}
		}
		if !slices.ContainsFunc(p.nodes(), Constrained) {
			return option{value, true}
		}
		value, ok := m.Repair(Job{Pair: p}, value)
		return option{value, ok}
	})
	return least.value, least.ok
}

// maxSize is about the most bytes that the API server stores for one object.
const maxSize = 1 << 20

// TooLarge reports a value that is not worth checking. As values share their
// parts, a few nested lists can stand for terabytes.
func TooLarge(value any) bool { return bytesOf(value, maxSize) > maxSize }

// bytesOf estimates a value's bytes, and stops counting beyond limit.
func bytesOf(value any, limit int) int {
	total := 8
	switch value := value.(type) {
	case string:
		total += len(value)
	case []any:
		for i := 0; i < len(value) && total <= limit; i++ {
			total += bytesOf(value[i], limit-total)
		}
	case map[string]any:
		for name, field := range value {
			total += len(name) + bytesOf(field, limit-total)
			if total > limit {
				break
			}
		}
	}
	return total
}

// Constrained reports a schema that can refuse a value whose parts are all valid.
func Constrained(n *schema.Node) bool {
	return n != nil && len(n.Keywords.XValidations)+len(n.AllOf)+len(n.AnyOf)+len(n.OneOf)+len(n.Keywords.Enum) > 0 ||
		n != nil && n.Not != nil
}

// Skeleton is an object with just the fields that it needs. It may still break
// a rule or an alternative of the object itself.
func (m *Maker) Skeleton(p Pair) map[string]any { return m.Complete(p, nil, "") }

// Complete is a copy of given with the fields that it still needs, except for
// the one named without.
func (m *Maker) Complete(p Pair, given map[string]any, without string) map[string]any {
	object := map[string]any{}
	maps.Copy(object, given)
	var size int64
	for _, n := range p.nodes() {
		if n.Keywords.XEmbeddedResource && (n == p.Node || p.Node == nil || p.Node.PreservesUnknown()) {
			maps.Copy(object, map[string]any{"apiVersion": "example.com/v1", "kind": "Example"})
			maps.Copy(object, given)
		}
		for _, name := range n.Keywords.Required {
			if field := n.Property(name); field == nil || field.Keywords.Default == nil {
				m.add(object, p, name)
			}
		}
		if limit := n.Keywords.MinProperties; limit != nil && (p.Node == nil || atMost(*limit, p.Node.Keywords.MaxProperties)) {
			size = max(size, min(*limit, maxMembers))
		}
	}
	delete(object, without)
	m.grow(p, object, int(size), without)
	return object
}

func atMost(size int64, limit *int64) bool { return limit == nil || size <= *limit }

// maxMembers bounds the lists and maps that are made.
const maxMembers = 1100

// add gives the object a field that it lacks, if the field would be kept.
func (m *Maker) add(object map[string]any, p Pair, name string) {
	if _, has := object[name]; has || !p.holds(name) {
		return
	}
	if value, ok := m.Least(p.Field(name)); ok {
		object[name] = value
	}
}

// Key names the entry of a map, when any name will do.
const Key = "key"

func (m *Maker) grow(p Pair, object map[string]any, size int, without string) {
	for i := 0; len(object) < size && i <= 2*size && p.Node != nil; i++ {
		name := Key + strconv.Itoa(i)
		if i < len(p.Node.Properties) {
			name = p.Node.Properties[i].Name
		}
		if name != without {
			m.add(object, p, name)
		}
	}
}

// Sized is a list or an object with at least size members, if so many can be had.
func (m *Maker) Sized(p Pair, size int) any {
	var sized any
	size = min(size, maxMembers)
	if p.typ() == "array" {
		sized = m.extend(p, []any{}, size)
	} else {
		object := m.Skeleton(p)
		m.grow(p, object, size, "")
		sized = object
	}
	if TooLarge(sized) {
		sized, _ = m.Least(p)
	}
	return sized
}

// Pad extends a list to the length that the pair asks for.
func (m *Maker) Pad(p Pair, list []any) []any {
	var size int64
	for _, n := range p.nodes() {
		if n.Keywords.MinItems != nil && (p.Node == nil || atMost(*n.Keywords.MinItems, p.Node.Keywords.MaxItems)) {
			size = max(size, min(*n.Keywords.MinItems, maxMembers))
		}
	}
	return m.extend(p, append([]any{}, list...), int(size))
}

func (m *Maker) extend(p Pair, list []any, size int) []any {
	unique := slices.ContainsFunc(p.nodes(), func(n *schema.Node) bool {
		return n.Keywords.XListType != nil && *n.Keywords.XListType != "atomic"
	})
	for i := 0; len(list) < size && i <= size; i++ {
		item, ok := m.Least(p.Child(schema.Step{Kind: schema.IntoItems}))
		if !ok {
			break
		}
		if unique {
			item = m.nthItem(p, item, i)
			if slices.ContainsFunc(list[:min(len(list), 2)], func(other any) bool { return reflect.DeepEqual(item, other) }) {
				continue
			}
		}
		list = append(list, item)
	}
	return list
}

// nthItem makes the least item differ from those with another i.
func (m *Maker) nthItem(list Pair, least any, i int) any {
	items := list.Child(schema.Step{Kind: schema.IntoItems})
	object, isObject := least.(map[string]any)
	if !isObject {
		return m.nth(items, least, i)
	}
	for _, n := range list.nodes() {
		for _, key := range n.Keywords.XListMapKeys {
			if value, ok := m.Least(items.Field(key)); ok && items.holds(key) {
				object = maps.Clone(object)
				object[key] = m.nth(items.Field(key), value, i)
			}
		}
	}
	return object
}

// nth is a valid scalar for each i, as far as the schema has that many.
func (m *Maker) nth(p Pair, least any, i int) any {
	if i == 0 {
		return least
	}
	var next any
	switch least := least.(type) {
	case string:
		next = least + strconv.Itoa(i)
	case int64:
		next = least + int64(i)
	}
	if next != nil && m.valid(p.Node, next) {
		return next
	}
	if choices := m.Choices(p, &Hints{}); len(choices) > 0 {
		return choices[i%len(choices)]
	}
	return least
}

func (m *Maker) valid(n *schema.Node, value any) bool {
	return n == nil || len(m.cache.Check(n, value, nil)) == 0
}

type matchKey struct {
	match, also, avoid string
	minLength          int
}

// Matching is a shortest string of at least minLength that matches the first
// two patterns and not the third. An empty pattern is ignored.
func (m *Maker) Matching(match, also, avoid string, minLength int) (string, bool) {
	found := m.matches.Get(matchKey{match, also, avoid, minLength}, func() option {
		text, answer := pattern.Shortest(pattern.Query{Match: slices.Compact([]string{match, also}), Avoid: avoid, MinLength: minLength})
		return option{text, answer == pattern.Found}
	})
	return found.value.(string), found.ok
}
