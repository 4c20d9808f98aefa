package witness

import (
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
)

// ruleBreakers yields values, or edits of values, that fail the new CEL rule.
func (s *search) ruleBreakers(yield func(probe) bool) {
	rules := s.NewRules()
	least, ok := s.values.Least(s.pair())
	if len(rules) == 0 || !ok {
		return
	}
	r := ruleSearch{search: s, rule: rules[0], hints: s.values.RuleHints(rules[0].Rule)}
	transition := s.cache.Scan(r.rule.Rule).Transition()
	if !transition || r.rule.OptionalOldSelf != nil && *r.rule.OptionalOldSelf {
		if !r.values(least, yield) {
			return
		}
	}
	if transition {
		r.edits(least, yield)
	}
}

type ruleSearch struct {
	search *search
	rule   v1.ValidationRule
	hints  *sample.Hints
}

func (r ruleSearch) breaks(value, old any) bool {
	c := &r.search.Change
	root := len(c.Path) == 0
	if root {
		value = r.whole(value)
		if old != nil {
			old = r.whole(old)
		}
	}
	return r.search.cache.Breaks(c.NewNode, root, r.rule, value, old)
}

func (r ruleSearch) whole(value any) admit.Object {
	object, _ := value.(admit.Object)
	return builder{search: r.search}.identify(object)
}

// draws yields base and then its variations, until yield returns false.
func (r ruleSearch) draws(base any, count int) func(func(any) bool) {
	return func(yield func(any) bool) {
		if yield(base) {
			r.search.values.Variations(r.search.pair(), base, r.hints, count)(yield)
		}
	}
}

// values reports whether the search should go on.
func (r ruleSearch) values(least any, yield func(probe) bool) bool {
	bad := func(value any) bool { return r.breaks(value, nil) }
	repairs := 0
	for value := range r.draws(least, maxVariations) {
		if !bad(value) || r.brokeBefore(value) {
			continue
		}
		if value, ok := r.search.validBefore(value, bad); ok && !yield(probe{path: r.search.Change.Path, value: value}) {
			return false
		}
		repairs++
		if repairs == maxRepairs {
			break
		}
	}
	return true
}

// brokeBefore spares a repair for a value that the rule's earlier form refused too.
func (r ruleSearch) brokeBefore(value any) bool {
	c := &r.search.Change
	return len(c.Path) > 0 && slices.ContainsFunc(c.OldNode.Keywords.XValidations, func(old v1.ValidationRule) bool {
		return string(encode(old.Rule)) == string(c.Old) && r.search.cache.Breaks(c.OldNode, false, old, value, nil)
	})
}

// Bounds on the search for an edit: the values to start from, and the edits of each.
const (
	maxOrigins = 10
	maxEdits   = 16
)

func (r ruleSearch) edits(least any, yield func(probe) bool) {
	s := r.search
	allowed := func(value, old any) bool {
		return r.breaks(value, old) && len(s.checkOld(value, old)) == 0 && len(s.checkOld(old, nil)) == 0
	}
	for origin := range r.draws(least, maxOrigins) {
		origin, ok := s.values.Repair(sample.Job{Pair: sample.Pair{Node: s.Change.OldNode}, Check: func(v any) []admit.Fault { return s.checkOld(v, nil) }}, origin)
		if !ok {
			continue
		}
		for edited := range s.values.Variations(s.pair(), origin, r.hints, maxEdits) {
			if !allowed(edited, origin) {
				continue
			}
			needed := s.values.Skeleton(s.pair())
			edited = sample.Shrink(edited, func(v any) bool { return hasFields(v, needed) && allowed(v, origin) })
			smaller := sample.Shrink(origin, func(v any) bool { return hasFields(v, needed) && allowed(edited, v) })
			if !yield(probe{path: s.Change.Path, value: smaller, update: edited}) {
				return
			}
			break
		}
	}
}
