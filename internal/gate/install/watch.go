package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// allows reports whether the grant's rules cover a request on one resource.
func (g Grant) allows(group, resource string, names []string, verbs ...string) bool {
	// Kubernetes compares slowly, so it is shown only the rules that can bear on the resource.
	related := lists.Filter(g.Rules, func(r rbacv1.PolicyRule) bool {
		return slices.Contains(r.Resources, resource) || slices.Contains(r.Resources, rbacv1.ResourceAll)
	})
	if len(related) == 0 {
		return false
	}
	covered, _ := validation.Covers(related, []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: names, Verbs: verbs}})
	return covered
}

// reach says where an operator can list and watch a kind. A greater one is better.
type reach int

const (
	nowhere reach = iota
	// inOneNamespace means only if it is installed in the namespace that a binding names.
	inOneNamespace
	// inAllNamespacesMode is for a cluster-scoped kind in the CSV's permissions, which OLM widens in that mode alone.
	inAllNamespacesMode
	everywhere
)

// access is how far an operator can list and watch one kind, and the grant that lets it.
type access struct {
	reach
	by Grant
}

func (o *operator) accessTo(def *crd.CRD) access {
	return o.access.Get(def, func() access {
		list, watch := o.may("list", def), o.may("watch", def)
		if watch.reach < list.reach {
			return watch
		}
		return list
	})
}

// may finds how far the operator can use a verb on a kind. It counts all the bundle's service
// accounts, since the kind's controller may run in a pod that the operator creates. But an
// operator whose own accounts are granted nothing cannot create such a pod.
func (o *operator) may(verb string, def *crd.CRD) (best access) {
	runsAs := func(g Grant) bool {
		return slices.ContainsFunc(o.pods, func(p pod) bool { return p.account() == g.Account })
	}
	if !slices.ContainsFunc(o.grants, runsAs) {
		return best
	}
	spec := &def.Head().Spec
	for _, g := range o.grants {
		if r := g.reach(spec.Scope); r > best.reach && (g.mayReadOwnKinds() || g.allows(spec.Group, spec.Names.Plural, nil, verb)) {
			best = access{r, g}
		}
	}
	return best
}

// leavesUnwatched reports signs that the operator is not meant to watch a kind: it only gets or creates such objects,
// or may grant the kind to a pod that it creates, or ships a role by which another project's controller reads it.
func (o *operator) leavesUnwatched(def *crd.CRD) bool {
	if o.may("list", def).reach != nowhere || o.may("watch", def).reach != nowhere {
		return false
	}
	if max(o.may("get", def).reach, o.may("create", def).reach) > nowhere {
		return true
	}
	spec := &def.Head().Spec
	lends := func(object gate.Object) bool {
		if object.Kind != "ClusterRole" {
			return false
		}
		role := gate.Decode[rbacv1.ClusterRole](object)
		return slices.ContainsFunc(slices.Collect(maps.Keys(role.Labels)), func(label string) bool {
			return strings.Contains(label, "/aggregate-to-") && !strings.HasPrefix(label, rbacv1.GroupName)
		}) && Grant{Rules: role.Rules}.allows(spec.Group, spec.Names.Plural, nil, "get")
	}
	escalates := func(g Grant) bool {
		return g.ClusterWide && g.allows(rbacv1.GroupName, "clusterroles", nil, "escalate")
	}
	return slices.ContainsFunc(o.grants, escalates) || slices.ContainsFunc(o.objects, lends)
}

func (g Grant) reach(scope v1.ResourceScope) reach {
	needsCluster := scope == v1.ClusterScoped && !g.ClusterWide
	switch {
	case needsCluster && g.Binding != nil:
		return nowhere
	case needsCluster:
		return inAllNamespacesMode
	case g.Namespace != "":
		return inOneNamespace
	}
	return everywhere
}

func (c *Checker) unwatchedKinds(found *findings, old gate.Installation, next *Bundle, was, is *operator) {
	for _, def := range next.CRDs {
		now, by := is.accessTo(def).reach, is.accessTo(def).by
		if now == everywhere || !slices.ContainsFunc(is.CustomResourceDefinitions.Owned, func(d v1alpha1.CRDDescription) bool { return d.Name == def.Name() }) {
			continue
		}
		before, installed := was.reachOfSiblings(old.CRDs, def), crd.Named(old.CRDs, def.Name())
		if installed != nil {
			before = was.accessTo(installed.CRD).reach
		}
		if now >= before || is.leavesUnwatched(def) {
			continue
		}
		var fact, message string // the fact is hashed into the finding's ID, so it must not be reworded
		switch {
		case now == inAllNamespacesMode:
			modes := c.modesOfOneNamespace(old.Modes, SupportedModes(next.Spec))
			if len(modes) == 0 {
				continue
			}
			fact, message = "namespaced", "the kind is cluster-scoped, and only the CSV's namespaced permissions grant it, so the operator cannot list it when installed for "+joinModes(modes)
		case now == inOneNamespace && installed == nil && was.ships(*by.Binding):
			continue // the old operator needed that namespace already
		case now == inOneNamespace:
			fact, message = "tied", fmt.Sprintf("only %s lets the operator list and watch the kind, and only if the operator is installed in the namespace %s", nameOf(*by.Binding), by.Namespace)
		case installed == nil:
			fact, message = "new", "no rule lets the operator list and watch this new kind, as it can its other kinds"
		default:
			fact, message = "lost", "no rule lets the operator list and watch the kind any more"
		}
		spec := def.Head().Spec
		found.add(rule.CannotWatch, result.Finding{
			CRD: def.Name(), New: rule.Fact(fact), Message: message,
			Detail: []string{fmt.Sprintf("The operator logs: %s is forbidden: User ... cannot list resource %q in API group %q (or: cannot watch resource), and then: failed to wait for ... caches to sync", def.Name(), spec.Names.Plural, spec.Group)},
		})
	}
}

// reachOfSiblings is the reach that a new CRD is expected to have: the least reach of the
// installed CRDs of its API group, or of all installed CRDs if the group is new.
func (o *operator) reachOfSiblings(installed []*gate.InstalledCRD, def *crd.CRD) reach {
	siblings := lists.Filter(installed, func(c *gate.InstalledCRD) bool { return c.Head().Spec.Group == def.Head().Spec.Group })
	if len(siblings) == 0 {
		siblings = installed
	}
	if len(siblings) == 0 {
		return nowhere
	}
	return slices.Min(lists.Map(siblings, func(c *gate.InstalledCRD) reach { return o.accessTo(c.CRD).reach }))
}

// modesOfOneNamespace lists the modes other than AllNamespaces in which an installation can take the upgrade.
func (c *Checker) modesOfOneNamespace(inUse, supported []mode) []mode {
	if !c.target.IsClassic() {
		inUse = c.modesOfV1(inUse)
	}
	return lists.Filter(inUse, func(m mode) bool { return m != v1alpha1.InstallModeTypeAllNamespaces && slices.Contains(supported, m) })
}
