package impact

import (
	"bytes"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

// unreachable reports that the old schema refuses every object that has a value
// on the way to the change, which is most often a mistake of its author.
func (an analysis) unreachable() bool {
	for depth, step := range an.Path {
		// A newly required field concerns an object that is empty, too.
		empty := an.old.holdsNothing(depth, step) && (depth < an.parent() || an.Keyword != "required")
		if empty || an.old.refusesAll(depth) {
			return true
		}
	}
	return false
}

// refusesAll reports that no list or object is valid at depth.
func (s side) refusesAll(depth int) bool {
	n := s.nodes[depth]
	isScalar := func(member v1.JSON) bool {
		return !bytes.HasPrefix(member.Raw, []byte("[")) && !bytes.HasPrefix(member.Raw, []byte("{"))
	}
	switch n.Type() {
	case "object":
		// Pruning takes an unlisted field away before the requirement is checked.
		if slices.ContainsFunc(n.Keywords.Required, func(name string) bool { return s.lacks(depth, name) }) {
			return true
		}
	case "array":
	default:
		return false
	}
	return len(n.Keywords.Enum) > 0 && !slices.ContainsFunc(n.Keywords.Enum, func(member v1.JSON) bool { return !isScalar(member) })
}

// holdsNothing reports that the list or object at depth must be empty.
func (s side) holdsNothing(depth int, step schema.Step) bool {
	limit := s.nodes[depth].Keywords.MaxProperties
	if step.Kind == schema.IntoItems {
		limit = s.nodes[depth].Keywords.MaxItems
	}
	return limit != nil && *limit == 0
}

// rulesRequire reports that the old CEL rules of the enclosing object fail without the field.
func (an analysis) rulesRequire(name string) bool {
	owner := an.atParent()
	return owner.rulesImply(
		func(rule *celrule.Rule) bool { return rule.Mentions(name) },
		func(l *logic) formula { return l.present(owner.old, name) })
}

// rulesImplyEnum reports that the old CEL rules of a string allow only members of the new enum.
func (an analysis) rulesImplyEnum() bool {
	members, listed := enumValues(an.NewNode.Keywords.Enum, "string")
	if !listed || an.OldNode.Type() != "string" || an.OldNode.Keywords.Nullable {
		return false
	}
	return an.rulesImply(func(*celrule.Rule) bool { return true }, func(l *logic) formula {
		var parts []formula
		for _, member := range members {
			parts = append(parts, l.equals("self", an.old, member.(string)))
		}
		return anyOf(parts...)
	})
}

// rulesImply takes as premises those old rules at the change that are relevant, and that run on a create.
func (an analysis) rulesImply(relevant func(*celrule.Rule) bool, conclude func(*logic) formula) bool {
	rules := slices.DeleteFunc(slices.Clone(an.old.node().Keywords.XValidations), func(rule v1.ValidationRule) bool {
		return isTransition(rule) || !relevant(celrule.Scan(rule.Rule))
	})
	if len(rules) == 0 {
		return false
	}
	var l logic
	conclusion := conclude(&l)
	var premises []formula
	for _, rule := range rules {
		if premise, ok := an.translate(&l, rule); ok {
			premises = append(premises, premise)
		}
	}
	return l.implies(allOf(premises...), conclusion)
}

// atParent stands at the object that holds the change.
func (an analysis) atParent() analysis {
	return analysis{old: an.old.parent(), next: an.next.parent()}
}
