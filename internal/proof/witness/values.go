package witness

import (
	"iter"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
)

// refusedValues yields values that the old schema of the field accepts and that
// the changed keyword refuses.
func (s *search) refusedValues(yield func(probe) bool) {
	c := &s.Change
	// On its own, the value has no path, and is not behind a subresource.
	alone := search{Prover: s.Prover, Case: s.Case, next: &admit.Endpoint{}}
	refused := func(value any) bool {
		return slices.ContainsFunc(s.cache.Check(c.NewNode, value, nil), func(f admit.Fault) bool { return alone.causes(f, "") })
	}
	repairs := 0
	for value := range s.candidates() {
		if !refused(value) {
			continue
		}
		value, ok := s.validBefore(value, refused)
		if ok && !yield(probe{path: c.Path, value: value}) {
			return
		}
		repairs++
		if repairs == maxRepairs && sample.Constrained(c.OldNode) {
			return
		}
	}
}

const maxRepairs = 6

// validBefore makes a value valid under the old schema, and small, while it stays bad.
func (s *search) validBefore(value any, bad func(any) bool) (any, bool) {
	job := sample.Job{Pair: sample.Pair{Node: s.Change.OldNode}, Keep: bad, Check: func(v any) []admit.Fault { return s.checkOld(v, nil) }}
	value, ok := s.values.Repair(job, value)
	if ok && (s.Change.Kind == schemadiff.AlternativesChanged || s.NewRules() != nil) {
		needed := s.values.Skeleton(s.pair())
		value = sample.Shrink(value, func(v any) bool { return hasFields(v, needed) && bad(v) && len(job.Check(v)) == 0 })
	}
	return value, ok
}

func hasFields(value any, fields admit.Object) bool {
	object, isObject := value.(admit.Object)
	for name := range fields {
		if _, ok := object[name]; isObject && !ok {
			return false
		}
	}
	return true
}

// checkOld validates a value of the changed field, which may be the root.
func (s *search) checkOld(value, old any) []admit.Fault {
	if len(s.Change.Path) > 0 {
		return s.cache.Check(s.Change.OldNode, value, old)
	}
	object, _ := value.(admit.Object)
	return s.old.Write(builder{search: s}.identify(object), nil).Faults
}

// candidates yields what the keyword suggests, and then whatever else is at hand.
func (s *search) candidates() iter.Seq[any] {
	return func(yield func(any) bool) {
		least, ok := s.values.Least(s.pair())
		if !ok {
			return
		}
		for _, value := range append(s.suggested(), least) {
			if !yield(value) {
				return
			}
		}
		count := maxVariations
		if typ := s.Change.OldNode.Type(); s.Change.Kind != schemadiff.AlternativesChanged && (typ == "object" || typ == "array") {
			count = 4
		}
		for value := range s.values.Variations(s.pair(), least, sample.AlternativeHints(s.pair()), count) {
			if !yield(value) {
				return
			}
		}
		if s.Change.OldNode.Keywords.Nullable {
			yield(nil)
		}
	}
}

// Bounds on the values that are drawn for one change.
const (
	maxVariations      = 120
	maxEntryVariations = 24
)

func (s *search) suggested() []any {
	old, next := &s.Change.OldNode.Keywords, &s.Change.NewNode.Keywords
	alone := sample.Pair{Node: s.Change.OldNode}
	beyond := func(limit *int64) int {
		if limit == nil {
			return 0
		}
		return int(min(*limit, 1<<30)) + 1
	}
	least, _ := s.values.Least(alone)
	switch s.Change.Keyword {
	case "pattern":
		return append([]any{least}, text(s.values.Matching(old.Pattern, "", next.Pattern, max(beyond(old.MinLength)-1, 1)))...)
	case "minLength":
		return text(s.values.Long(old.Pattern, max(beyond(old.MinLength)-1, 0)))
	case "maxLength":
		return text(s.values.Long(old.Pattern, beyond(next.MaxLength)))
	case "maxItems":
		return []any{s.values.Sized(s.pair(), beyond(next.MaxItems))}
	case "maxProperties":
		return []any{s.values.Sized(s.pair(), beyond(next.MaxProperties))}
	case "x-kubernetes-list-type":
		return s.duplicates()
	}
	return []any{least}
}

func text(s string, ok bool) []any {
	if !ok {
		return nil
	}
	return []any{s}
}

// duplicates lists pairs of items that are equal, or equal but for one field.
func (s *search) duplicates() []any {
	items := s.pair().Child(schema.Step{Kind: schema.IntoItems})
	item, ok := s.values.Least(items)
	if !ok {
		return nil
	}
	lists := []any{s.values.Pad(s.pair(), []any{item, item})}
	names := s.Change.OldNode.Keywords.XListMapKeys
	if len(names) == 0 && items.Node != nil {
		for _, property := range items.Node.Properties[:min(len(items.Node.Properties), 4)] {
			names = append(names, property.Name)
		}
	}
	for _, name := range names {
		choices := s.values.Choices(items.Field(name), &sample.Hints{})
		if path := (schema.Path{schema.Field(name)}); len(choices) > 1 {
			lists = append(lists, s.values.Pad(s.pair(), []any{put(item, path, choices[0]), put(item, path, choices[1])}))
		}
	}
	return lists
}
