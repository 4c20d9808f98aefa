package witness

import (
	"iter"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
)

// probe is a value, or an absence, that should show the change.
type probe struct {
	path  schema.Path
	value any
	// update, if set, is what value is then changed into.
	update any
	// anyValue allows another value in its place.
	anyValue bool
}

const unknownField = "unknownField"

func (s *search) probes() iter.Seq[probe] {
	c := &s.Change
	switch c.Kind {
	case schemadiff.FieldRemoved:
		return slices.Values(s.removedField())
	case schemadiff.FieldAdded:
		return slices.Values(append(s.omitted(), s.addedField()...))
	case schemadiff.RequiredAdded, schemadiff.DefaultAdded, schemadiff.DefaultRemoved, schemadiff.DefaultChanged:
		return slices.Values(s.omitted())
	case schemadiff.NullForbidden, schemadiff.NullAllowed:
		return slices.Values(at(c.Path, nil))
	case schemadiff.UnknownFieldsPruned:
		return slices.Values(s.unknownFields())
	case schemadiff.ValuesChanged:
		return slices.Values(s.entries())
	case schemadiff.EmbeddedChanged:
		return slices.Values(s.embedded())
	case schemadiff.RuleAdded, schemadiff.RuleChanged:
		return s.remembered(s.ruleBreakers)
	default:
		return s.remembered(s.refusedValues)
	}
}

type changeKey struct {
	old, next        schema.Digest
	keyword, was, is string
}

// remembered finds the first probe only once for a change that recurs in many
// fields, as it does when they share a Go type. Most searches need no other.
func (s *search) remembered(probes iter.Seq[probe]) iter.Seq[probe] {
	c := &s.Change
	if c.OldNode == nil || c.NewNode == nil {
		return slices.Values([]probe{})
	}
	if len(c.Path) == 0 {
		return probes
	}
	return func(yield func(probe) bool) {
		key := changeKey{c.OldNode.Shape, c.NewNode.Shape, c.Keyword, string(c.Old), string(c.New)}
		first := s.firstProbes.Get(key, func() []probe {
			for p := range probes {
				return []probe{p}
			}
			return nil
		})
		if len(first) == 0 || !yield(probe{path: c.Path, value: first[0].value, update: first[0].update}) {
			return
		}
		seen := 0
		probes(func(p probe) bool {
			seen++
			return seen == 1 || yield(p)
		})
	}
}

func at(path schema.Path, values ...any) (probes []probe) {
	for _, value := range values {
		probes = append(probes, probe{path: path, value: value})
	}
	return probes
}

func below(path schema.Path, step schema.Step) schema.Path { return append(slices.Clip(path), step) }

func (s *search) pair() sample.Pair {
	return sample.Pair{Node: s.Change.OldNode, Also: s.Change.NewNode}
}

// omitted leaves the field out. Only null brings out the default of an item or a map value.
func (s *search) omitted() []probe {
	c := &s.Change
	switch {
	case len(c.Path) == 0, c.Kind == schemadiff.FieldAdded && c.NewNode.Keywords.Default == nil:
		return nil
	case c.Path[len(c.Path)-1].Kind != schema.IntoField:
		return at(c.Path, nil)
	}
	return at(c.Path, absent{})
}

// addedField tries what the old schema kept under the new field's name.
func (s *search) addedField() []probe {
	c := &s.Change
	entry := sample.Pair{Node: s.old.Schema.At(c.Path[:len(c.Path)-1]).Values}
	if entry.Node == nil {
		return at(c.Path, misfits(c.NewNode)...)
	}
	return at(c.Path, s.entryValues(entry, c.NewNode)...)
}

// entryValues lists values of an old map's entry, first any that next refuses.
func (s *search) entryValues(entry sample.Pair, next *schema.Node) []any {
	least, ok := s.values.Least(entry)
	if !ok {
		return nil
	}
	if next != nil {
		for value := range s.values.Variations(sample.Pair{Node: entry.Node, Also: next}, least, &sample.Hints{}, maxEntryVariations) {
			if len(s.cache.Check(next, value, nil)) > 0 {
				return []any{value, least}
			}
		}
	}
	return []any{least, s.values.Sized(entry, 1)}
}

func (s *search) removedField() (probes []probe) {
	c := &s.Change
	if entries := s.next.Schema.At(c.Path[:len(c.Path)-1]).Values; entries != nil {
		probes = at(c.Path, s.entryValues(s.pair(), entries)...)
	} else if least, ok := s.values.Least(s.pair()); ok {
		probes = append(probes, probe{path: c.Path, value: least, anyValue: true})
	}
	// Where the field is kept, its defaults are still lost.
	if path, ok := firstDefault(c.Path, c.OldNode); ok {
		probes = append(probes, at(path, absent{})...)
	}
	if len(c.OldNode.Properties) > 0 || c.OldNode.Values != nil {
		probes = append(probes, at(c.Path, s.values.Sized(s.pair(), 1))...)
	}
	return probes
}

// firstDefault leads to a field with a default, at or below the schema n at path.
func firstDefault(path schema.Path, n *schema.Node) (schema.Path, bool) {
	if n == nil || !n.HasDefaults {
		return nil, false
	}
	if n.Keywords.Default != nil && path[len(path)-1].Kind == schema.IntoField {
		return path, true
	}
	steps := []schema.Step{{Kind: schema.IntoItems}, {Kind: schema.IntoValues}}
	for _, p := range n.Properties {
		steps = append(steps, schema.Field(p.Name))
	}
	for _, step := range steps {
		if found, ok := firstDefault(below(path, step), n.Child(step)); ok {
			return found, true
		}
	}
	return nil, false
}

// misfits lists values that the schema is likely to refuse or prune.
func misfits(n *schema.Node) []any {
	if n != nil && (n.Type() == "string" || n.Type() == schema.IntOrString) {
		return []any{true, nil}
	}
	return []any{"example", admit.Object{unknownField: "example"}, nil}
}

func (s *search) unknownFields() []probe {
	path, n := s.Change.Path, s.Change.OldNode
	for ; n != nil && n.Type() == "array"; n = n.Items {
		path = below(path, schema.Step{Kind: schema.IntoItems})
	}
	if n != nil && n.Type() == schema.AnyType && s.Change.NewNode.Type() == "array" {
		path = below(path, schema.Step{Kind: schema.IntoItems})
	}
	if next := s.next.Schema.At(path); next != nil && next.Values != nil {
		return at(below(path, schema.Step{Kind: schema.IntoValues}), misfits(next.Values)...)
	}
	return at(below(path, schema.Field(unknownField)), "example")
}

func (s *search) entries() []probe {
	c := &s.Change
	path := below(c.Path, schema.Step{Kind: schema.IntoValues})
	if c.OldNode.Values == nil {
		return at(path, misfits(c.NewNode.Values)...)
	}
	return at(path, s.entryValues(sample.Pair{Node: c.OldNode.Values}, nil)...)
}

func (s *search) embedded() []probe {
	c := &s.Change
	if c.NewNode.Keywords.XEmbeddedResource {
		return at(c.Path, s.values.Skeleton(sample.Pair{Node: c.OldNode}))
	}
	return append(at(below(c.Path, schema.Field("kind")), "Example"), at(below(c.Path, schema.Field("metadata")), admit.Object{"name": admit.PlainName})...)
}
