package sample

import (
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
)

// Job says what a repaired value must be.
type Job struct {
	Pair
	// Check lists a value's faults under Node, and CheckAlso those under Also.
	// They default to validating a value below the root.
	Check, CheckAlso func(any) []admit.Fault
	// Keep, if set, must stay true of the value.
	Keep func(any) bool
	// Fallback, if set, is tried before any search.
	Fallback any
}

const maxRepairs = 40

// Repair changes the fields that failing rules and alternatives mention until
// Node accepts the value, and then tries to make Also accept it.
func (m *Maker) Repair(job Job, value any) (any, bool) {
	if job.Check == nil {
		job.Check = m.checker(Pair{Node: job.Node})
	}
	if job.CheckAlso == nil {
		job.CheckAlso = m.checker(Pair{Node: job.Also})
	}
	value, ok := m.climb(job, value, job.Check, job.keeps)
	if !ok || len(job.nodes()) < 2 {
		return value, ok
	}
	if both, ok := m.climb(job, value, job.CheckAlso, func(v any) bool { return job.keeps(v) && len(job.Check(v)) == 0 }); ok {
		value = both
	}
	return value, true
}

func (job Job) keeps(value any) bool { return job.Keep == nil || job.Keep(value) }

func (m *Maker) checker(p Pair) func(any) []admit.Fault {
	return func(value any) []admit.Fault {
		if p.Node == nil {
			return nil
		}
		return m.cache.Check(p.Node, value, nil)
	}
}

// climb takes each variation that has fewer faults, and some that have as many.
func (m *Maker) climb(job Job, value any, check func(any) []admit.Fault, keep func(any) bool) (any, bool) {
	faults := check(value)
	if len(faults) == 0 {
		return value, true
	}
	p := job.Pair
	v := m.varier(m.hintsFor(p, faults))
	if faults[0].Unjudged() || v.hints.key == "" && (p.Node == nil || len(p.Node.Keywords.Enum) == 0) {
		return value, false
	}
	for _, listed := range append([]any{job.Fallback}, stated(p, nil)...) {
		if listed != nil && keep(listed) && len(check(listed)) == 0 {
			return listed, true
		}
	}
	for range maxRepairs {
		next := v.vary(p, value, 0)
		if !keep(next) {
			continue
		}
		nextFaults := check(next)
		if len(nextFaults) == 0 {
			return Shrink(next, func(v any) bool { return keep(v) && len(check(v)) == 0 }), true
		}
		if weigh(nextFaults) < weigh(faults) || weigh(nextFaults) == weigh(faults) && v.oneIn(3) {
			value, faults = next, nextFaults
			v.hints = m.hintsFor(p, faults)
		}
	}
	return value, false
}

// weigh counts a fault of the schema heavily, as it can hide those of the rules.
func weigh(faults []admit.Fault) (weight int) {
	for _, fault := range faults {
		weight++
		if fault.Rule == "" {
			weight += 9
		}
	}
	return weight
}

// hintsFor points at the first failing rule, or else at the alternatives.
func (m *Maker) hintsFor(p Pair, faults []admit.Fault) *Hints {
	for _, fault := range faults {
		if fault.Rule != "" {
			hints := m.RuleHints(fault.Rule)
			hints.names = append(hints.names, strings.FieldsFunc(fault.Err.Field, func(r rune) bool { return r == '.' || r == '[' })...)
			return hints
		}
	}
	return AlternativeHints(p)
}

const maxShrinks = 60

// Shrink drops fields and items, and makes scalars plain, for as long as the value stays good.
func Shrink(value any, good func(any) bool) any {
	budget := maxShrinks
	return shrink(value, func(smaller any) bool {
		budget--
		return budget >= 0 && good(smaller)
	})
}

func shrink(value any, good func(any) bool) any {
	switch value := value.(type) {
	case map[string]any:
		return shrinkObject(value, good)
	case []any:
		return shrinkList(value, good)
	// An odd value would look as if it mattered.
	case string:
		if slices.Contains(oddStrings(Pair{}, nil), any(value)) && good(word) {
			return word
		}
	case int64:
		if value != 1 && good(int64(1)) {
			return int64(1)
		}
	}
	return value
}

func shrinkObject(object map[string]any, good func(any) bool) any {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		without := maps.Clone(object)
		if delete(without, name); good(without) {
			object = without
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		with := func(value any) map[string]any {
			changed := maps.Clone(object)
			changed[name] = value
			return changed
		}
		object = with(shrink(object[name], func(smaller any) bool { return good(with(smaller)) }))
	}
	return object
}

func shrinkList(list []any, good func(any) bool) any {
	for i := len(list) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(list), i, i+1); good(without) {
			list = without
		}
	}
	for i := range list {
		with := func(value any) []any { return slices.Replace(slices.Clone(list), i, i+1, value) }
		list = with(shrink(list[i], func(smaller any) bool { return good(with(smaller)) }))
	}
	return list
}
