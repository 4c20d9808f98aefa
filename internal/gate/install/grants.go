package install

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate"
)

// Grant is what a bundle allows one service account, by an entry of the CSV or by a binding among its manifests.
type Grant struct {
	Account string
	Rules   []rbacv1.PolicyRule
	// ClusterWide marks clusterPermissions and ClusterRoleBindings.
	ClusterWide bool
	// Binding is the manifest that makes the grant, or nil if the CSV does. Role is what it refers to.
	Binding *gate.Object
	Role    rbacv1.RoleRef
	// Unknown means that the role is not in the bundle or is aggregated, so that Rules may lack some.
	Unknown bool
	// Namespace is the one in which the binding looks for the account. No OLM rewrites it. If it
	// is empty, the CSV or a RoleBinding means the operator's own.
	Namespace string
}

// Grants reads the RBAC of a bundle. It leaves out roles that nothing binds, and subjects that take in no service account.
func Grants(spec *v1alpha1.ClusterServiceVersionSpec, objects []gate.Object) []Grant {
	var grants []Grant
	for _, p := range spec.InstallStrategy.StrategySpec.ClusterPermissions {
		grants = append(grants, Grant{Account: p.ServiceAccountName, Rules: p.Rules, ClusterWide: true})
	}
	for _, p := range spec.InstallStrategy.StrategySpec.Permissions {
		grants = append(grants, Grant{Account: p.ServiceAccountName, Rules: p.Rules})
	}
	for i, o := range objects {
		if o.Kind != "RoleBinding" && o.Kind != "ClusterRoleBinding" {
			continue
		}
		binding := gate.Decode[rbacv1.RoleBinding](o) // both kinds have the same fields
		grant := Grant{ClusterWide: o.Kind == "ClusterRoleBinding", Binding: &objects[i], Role: binding.RoleRef, Unknown: true}
		if at := slices.IndexFunc(objects, func(role gate.Object) bool { return role.Kind == grant.Role.Kind && role.Name == grant.Role.Name }); at >= 0 {
			role := gate.Decode[rbacv1.ClusterRole](objects[at]) // which has the fields of a Role
			grant.Rules, grant.Unknown = role.Rules, role.AggregationRule != nil
		}
		for _, subject := range binding.Subjects {
			accounts, namespace := accountsOf(subject, spec)
			for _, account := range accounts {
				grant.Account, grant.Namespace = account, namespace
				grants = append(grants, grant)
			}
		}
	}
	return grants
}

// accountsOf gives the service accounts that a subject stands for, and the namespace to which it ties them. Of a group, it gives those of the CSV's pods.
func accountsOf(subject rbacv1.Subject, spec *v1alpha1.ClusterServiceVersionSpec) (accounts []string, namespace string) {
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		return []string{subject.Name}, subject.Namespace
	case rbacv1.UserKind:
		if namespace, name, err := serviceaccount.SplitUsername(subject.Name); err == nil {
			return []string{name}, namespace
		}
	case rbacv1.GroupKind:
		if subject.Name == serviceaccount.AllServiceAccountsGroup || subject.Name == user.AllAuthenticated {
			return lists.Map(podsOf(spec), pod.account), ""
		}
		if namespace, found := strings.CutPrefix(subject.Name, serviceaccount.ServiceAccountGroupPrefix); found {
			return lists.Map(podsOf(spec), pod.account), namespace
		}
	}
	return nil, ""
}

var (
	// viewingRoles are the cluster's own that take in the rules for an operator's kinds, by aggregation, but let nobody use an SCC.
	viewingRoles = []string{"admin", "cluster-reader", "edit", "view"}
	// narrowRoles do neither, like those whose names start with system:.
	narrowRoles = []string{"cluster-monitoring-view", "extension-apiserver-authentication-reader"}
)

// mayReadOwnKinds reports a role whose rules are not all known, and may cover the bundle's CRDs.
func (g Grant) mayReadOwnKinds() bool {
	return g.Unknown && !strings.HasPrefix(g.Role.Name, "system:") && !slices.Contains(narrowRoles, g.Role.Name)
}

func (g Grant) mayHoldAnything() bool {
	return g.mayReadOwnKinds() && !slices.Contains(viewingRoles, g.Role.Name)
}
