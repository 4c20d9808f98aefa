package sample

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Variations yields count values that differ from base where the hints point.
// Their scalars are valid; the whole may not be.
func (m *Maker) Variations(p Pair, base any, hints *Hints, count int) iter.Seq[any] {
	return func(yield func(any) bool) {
		if typ := p.typ(); typ != "object" && typ != "array" {
			choices := m.Choices(p, hints)
			slices.Values(choices[:min(count, len(choices))])(yield)
			return
		}
		v := m.varier(hints)
		for range count {
			if !yield(v.vary(p, base, 0)) {
				return
			}
		}
	}
}

// varier draws from a fixed seed.
type varier struct {
	*Maker
	hints  *Hints
	random *rand.Rand
}

func (m *Maker) varier(hints *Hints) *varier { return &varier{m, hints, rand.New(rand.NewPCG(1, 1))} }

func (v *varier) oneIn(n int) bool { return v.random.IntN(n) == 0 }

func pick[T any](v *varier, from []T) T { return from[v.random.IntN(len(from))] }

const maxDepth = 8

func (v *varier) vary(p Pair, value any, depth int) any {
	if depth > maxDepth {
		return value
	}
	switch p.typ() {
	case "object":
		if object, ok := value.(map[string]any); ok {
			return v.object(p, object, depth)
		}
	case "array":
		if list, ok := value.([]any); ok {
			return v.list(p, list, depth)
		}
	default:
		if choices := v.Choices(p, v.hints); len(choices) > 0 {
			return v.scalar(choices)
		}
	}
	return value
}

// scalar favours the literals of the hints, since one of them usually matters.
func (v *varier) scalar(choices []any) any {
	if len(v.hints.strings) > 0 && v.oneIn(2) {
		for range 3 {
			if literal := pick(v, v.hints.strings); slices.ContainsFunc(choices, func(choice any) bool { return choice == literal }) {
				return literal
			}
		}
	}
	if v.oneIn(3) {
		return choices[0]
	}
	return pick(v, choices)
}

func (v *varier) object(p Pair, object map[string]any, depth int) any {
	names := v.fieldsToVary(p, depth)
	if len(names) == 0 {
		return object
	}
	if depth > 0 && len(p.Node.Keywords.XValidations) > 0 {
		// The object's own rules name the values that its fields may have.
		hints := v.ownHints(p, v.hints)
		hints.names = v.hints.names
		v = &varier{v.Maker, hints, v.random}
	}
	varied := maps.Clone(object)
	// Some rules need one field changed, and some need many at once.
	only, sparing := pick(v, names), v.oneIn(3)
	for _, name := range names {
		if name != only && (sparing || v.oneIn(3)) {
			continue
		}
		value, present := varied[name]
		if present && (p.Node == nil || !p.Node.Requires(name)) && v.oneIn(3) {
			delete(varied, name)
			continue
		}
		if !present {
			value, present = v.Least(p.Field(name))
			if !present {
				continue
			}
		}
		varied[name] = v.vary(p.Field(name), value, depth+1)
	}
	return varied
}

func (v *varier) fieldsToVary(p Pair, depth int) (names []string) {
	n := p.Node
	if n == nil {
		return nil
	}
	for _, name := range slices.Concat(v.hints.names, v.hints.strings) {
		if n.Property(name) != nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	switch {
	case n.Values != nil:
		return slices.Concat([]string{Key, "Not valid!"}, v.hints.strings)
	case len(n.Properties) == 0 && n.PreservesUnknown():
		return append([]string{Key}, v.hints.names...)
	case len(names) == 0 && len(n.Properties) > 0 && (depth == 0 || v.oneIn(2*depth)):
		// The value is read whole, if at all.
		return []string{pick(v, n.Properties).Name}
	}
	return names
}

const maxVariedItems = 70

func (v *varier) list(p Pair, list []any, depth int) any {
	items := p.Child(schema.Step{Kind: schema.IntoItems})
	least, ok := v.Least(items)
	if !ok {
		return list
	}
	if v.hints.sizes && len(v.hints.numbers) > 0 && v.oneIn(6) {
		return v.Sized(p, int(min(max(pick(v, v.hints.numbers), 0), maxVariedItems))+1)
	}
	varied := []any{}
	for i := range pick(v, []int{0, 1, 1, 1, 1, 2, 2, 2}) {
		item := least
		switch {
		case i < len(list):
			item = list[i]
		case i > 0 && v.oneIn(2):
			item = varied[0]
		}
		if i == 0 || v.oneIn(2) {
			item = v.vary(items, item, depth+1)
		}
		varied = append(varied, item)
	}
	varied = v.Pad(p, varied)
	if TooLarge(varied) {
		return list
	}
	return varied
}
