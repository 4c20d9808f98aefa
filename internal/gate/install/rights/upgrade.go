package rights

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// allow is the right to do something to the object. It holds for every object of the kind if the object has no name.
func (id objectID) allow(verbs ...string) Rule {
	r := Rule{id.namespace, rbacv1.PolicyRule{APIGroups: []string{id.group}, Resources: []string{id.resource}, Verbs: verbs}}
	if id.name != "" {
		r.ResourceNames = []string{id.name}
	}
	return r
}

// allowAll is for the verbs that RBAC cannot limit to a name.
func (id objectID) allowAll(verbs ...string) Rule {
	id.name = ""
	return id.allow(verbs...)
}

// watching is the right to watch a kind in all namespaces, as OLM v1 does for each kind in a Helm release.
func (id objectID) watching() Rule {
	id.namespace = ""
	return id.allowAll("list", "watch")
}

func (id objectID) managing() Rule { return id.allow("delete", "get", "patch", "update") }

// binding is the right to make a binding without holding the rules of its role.
func (o object) binding() Rule {
	r := o.role.allow("bind")
	r.Namespace = o.namespace
	return r
}

// Least is an account that holds just what the Helm release needs, worked out as OLM v1's guide to the installing account does.
func (r *Release) Least() *Held {
	var rules []Rule
	for _, o := range r.objects {
		rules = append(rules, o.watching(), o.allowAll("create"), o.managing())
		for _, granted := range o.rules {
			rules = append(rules, Rule{o.namespace, granted})
		}
		if o.aggregated {
			rules = append(rules, o.allowAll("escalate"))
		}
		if o.role != nil && !r.spellsOut(*o.role) {
			rules = append(rules, o.binding())
		}
	}
	return Hold(rules)
}

// spellsOut reports whether the Helm release has a role with all of its rules.
func (r *Release) spellsOut(role objectID) bool {
	o, found := r.byID[role]
	return found && !o.aggregated
}

// Upgrade is the step from one Helm release to another.
type Upgrade struct {
	Old, New *Release
	// Roles gives the rules of a role that a cluster has, by its namespace and name. It is nil if there is no cluster.
	Roles func(namespace, name string) (rules []rbacv1.PolicyRule, found bool)
	// AnyName takes the account to manage the roles and bindings that OLM v1 generates, whatever their names.
	// Their names change with their rules, and with the name of a bundle whose name is short.
	AnyName bool
}

// Lacks gives the rules that an account must be granted, or none if the upgrade goes through as it is. They include the rules
// without which the upgrade fails, and those that a later upgrade needs to change or remove the new objects.
func (u Upgrade) Lacks(h *Held) []Rule {
	var changed []object
	var lacking []Rule
	for _, o := range u.New.objects {
		if was, found := u.Old.byID[o.objectID]; !found || was.content != o.content {
			changed = append(changed, o)
			lacking = append(append(lacking, u.lacksToApply(h, o)...), u.lacksToGrant(h, o)...)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	for _, o := range changed {
		lacking = append(lacking, h.Lacks(o.managing())...)
	}
	return Compact(lacking)
}

// lacksToApply covers Helm, which gets each object and then creates or patches it, and OLM's watch on a new kind.
func (u Upgrade) lacksToApply(h *Held, o object) (lacking []Rule) {
	_, exists := u.Old.byID[o.objectID]
	switch {
	case exists && h.verbatim.Has(o.managing().key()):
		return nil
	case exists:
		return h.Lacks(o.allow("get", "patch"))
	case !o.generated || !u.AnyName:
		lacking = h.Lacks(o.allow("get"))
	}
	if !slices.ContainsFunc(u.Old.objects, func(was object) bool { return was.group == o.group && was.resource == o.resource }) {
		lacking = append(lacking, h.Lacks(o.watching())...)
	}
	return append(lacking, h.Lacks(o.allowAll("create"))...)
}

// lacksToGrant covers the API server's check that nobody grants what they do not hold, unless they may escalate or bind.
func (u Upgrade) lacksToGrant(h *Held, o object) []Rule {
	if o.role == nil {
		escalating := o.allowAll("escalate") // a request to create an object names none
		if _, exists := u.Old.byID[o.objectID]; exists {
			escalating = o.allow("escalate")
		}
		if o.aggregated {
			return h.Lacks(escalating)
		}
		return h.unless(escalating, h.LacksOf(o.rules, o.namespace))
	}
	if u.New.spellsOut(*o.role) {
		return h.unless(o.binding(), h.LacksOf(u.New.byID[*o.role].rules, o.namespace))
	}
	if _, own := u.New.byID[*o.role]; !own && u.Roles != nil {
		if rules, found := u.Roles(o.role.namespace, o.role.name); found && len(h.LacksOf(rules, o.namespace)) == 0 {
			return nil
		}
	}
	return h.Lacks(o.binding())
}

// unless drops the lacking rules if the account holds another rule that makes up for them.
func (h *Held) unless(instead Rule, lacking []Rule) []Rule {
	if len(lacking) > 0 && len(h.Lacks(instead)) == 0 {
		return nil
	}
	return lacking
}
