package install

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"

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

// Grants reads the RBAC of a bundle. It leaves out roles that nothing binds, and subjects other than service accounts.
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
			if subject.Kind == rbacv1.ServiceAccountKind {
				grant.Account, grant.Namespace = subject.Name, subject.Namespace
				grants = append(grants, grant)
			}
		}
	}
	return grants
}
