package schemadiff

import (
	"reflect"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const rulesKeyword = "x-kubernetes-validations"

// rules pairs CEL rules by their text, then what is left by its message, and
// then the last one on each side.
func (p pair) rules() {
	a, b := p.old.Keywords.XValidations, p.next.Keywords.XValidations
	if len(a)+len(b) == 0 || reflect.DeepEqual(a, b) {
		return
	}
	before := len(p.changes)
	gone, come := slices.Clone(a), slices.Clone(b)
	for _, same := range []func(a, b v1.ValidationRule) bool{
		func(a, b v1.ValidationRule) bool { return reflect.DeepEqual(a, b) },
		func(a, b v1.ValidationRule) bool { return a.Rule == b.Rule },
		func(a, b v1.ValidationRule) bool { return a.Message != "" && a.Message == b.Message },
	} {
		gone = slices.DeleteFunc(gone, func(old v1.ValidationRule) bool {
			i := slices.IndexFunc(come, func(next v1.ValidationRule) bool { return same(old, next) })
			if i >= 0 {
				p.rule(old, come[i])
				come = slices.Delete(come, i, i+1)
			}
			return i >= 0
		})
	}
	if len(gone) == 1 && len(come) == 1 {
		p.rule(gone[0], come[0])
		return
	}
	for _, rule := range gone {
		p.add(RuleRemoved, rulesKeyword, encode(rule.Rule), nil)
	}
	for _, rule := range come {
		p.add(RuleAdded, rulesKeyword, nil, encode(rule.Rule))
	}
	if len(p.changes) == before {
		p.add(Respelled, rulesKeyword, list(a), list(b))
	}
}

func (p pair) rule(old, next v1.ValidationRule) {
	switch {
	case old.Rule != next.Rule || optionalOldSelf(old) != optionalOldSelf(next):
		p.add(RuleChanged, rulesKeyword, encode(old.Rule), encode(next.Rule))
	case !reflect.DeepEqual(old, next):
		p.add(RuleMessageChanged, rulesKeyword, encode(old), encode(next))
	}
}

func optionalOldSelf(rule v1.ValidationRule) bool {
	return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf
}
