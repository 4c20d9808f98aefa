package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
)

var (
	clusterRoles        = Kind{rbacv1.GroupName, "v1", "ClusterRole", "clusterroles"}
	clusterRoleBindings = Kind{rbacv1.GroupName, "v1", "ClusterRoleBinding", "clusterrolebindings"}
	roles               = Kind{rbacv1.GroupName, "v1", "Role", "roles"}
	roleBindings        = Kind{rbacv1.GroupName, "v1", "RoleBinding", "rolebindings"}
)

// Account is the service account that a ClusterExtension names, in its own namespace.
type Account struct {
	Name string
	// Rules are those that it was seen to hold.
	Rules []rights.Rule
	// Unseen says why it may hold more in the whole cluster, and UnseenInNamespaces why it may in a namespace.
	Unseen, UnseenInNamespaces error
	// Refused means that an upgrade is failing for lack of rights. So this OLM uses the account, whatever its release.
	Refused bool
}

// roleName has no namespace for a ClusterRole.
type roleName struct{ namespace, name string }

// Role gives the rules of a Role, or with no namespace of a ClusterRole, if that was seen.
func (s *State) Role(namespace, name string) (rules []rbacv1.PolicyRule, found bool) {
	rules, found = s.roles[roleName{namespace, name}]
	return rules, found
}

// readAccounts finds what the extensions' accounts may do. If roles or bindings cannot be listed, an upgrade stays
// conditional, as it is when no cluster is read. So that does not make the run incomplete.
func (s *State) readAccounts(ctx context.Context) {
	if !slices.ContainsFunc(s.Operators, func(o *Operator) bool { return o.Account != nil }) {
		return
	}
	s.roles = map[roleName][]rbacv1.PolicyRule{}
	var bindings []rbacv1.RoleBinding
	read := func(roleKind, bindingKind Kind) error {
		// Both kinds of role have the fields that are read, and so have both kinds of binding.
		all, rolesErr := listAll[rbacv1.Role](ctx, s, roleKind)
		for _, role := range all {
			s.roles[roleName{role.Namespace, role.Name}] = role.Rules
		}
		some, err := listAll[rbacv1.RoleBinding](ctx, s, bindingKind)
		bindings = append(bindings, some...)
		if rolesErr != nil {
			return fmt.Errorf("of %s, %w", roleKind, rolesErr)
		} else if err != nil {
			return fmt.Errorf("of %s, %w", bindingKind, err)
		}
		return nil
	}
	unseen, unseenInNamespaces := read(clusterRoles, clusterRoleBindings), read(roles, roleBindings)
	for _, o := range s.Operators {
		if o.Account != nil {
			o.Account.Unseen, o.Account.UnseenInNamespaces = unseen, unseenInNamespaces
			s.bind(o.Account, o.Namespace, bindings)
		}
	}
}

func (s *State) bind(a *Account, namespace string, bindings []rbacv1.RoleBinding) {
	var missing error
	for _, b := range bindings {
		if !slices.ContainsFunc(b.Subjects, func(subject rbacv1.Subject) bool { return a.is(subject, namespace, b.Namespace) }) {
			continue
		}
		role := roleName{name: b.RoleRef.Name}
		if b.RoleRef.Kind == roles.Name {
			role.namespace = b.Namespace
		}
		rules, found := s.roles[role]
		// A cluster may have bindings of roles that do not exist. Only a dump that was put together by hand tells no version.
		if !found && s.Server.Version == "" {
			missing = fmt.Errorf("the dump lacks the %s %s, which is bound to it", b.RoleRef.Kind, b.RoleRef.Name)
		}
		for _, r := range rules {
			a.Rules = append(a.Rules, rights.Rule{Namespace: b.Namespace, PolicyRule: r})
		}
	}
	if missing == nil && len(a.Rules) == 0 && s.Server.Version == "" {
		missing = errors.New("the dump holds no role that is bound to it")
	}
	if a.Unseen == nil {
		a.Unseen = missing
	}
}

// is reports whether the subject of a binding takes in the account.
func (a *Account) is(subject rbacv1.Subject, namespace, bindingNamespace string) bool {
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		return subject.Name == a.Name && (subject.Namespace == namespace || subject.Namespace == "" && bindingNamespace == namespace)
	case rbacv1.UserKind:
		return serviceaccount.MatchesUsername(namespace, a.Name, subject.Name)
	}
	return subject.Name == user.AllAuthenticated || slices.Contains(serviceaccount.MakeGroupNames(namespace), subject.Name)
}

// scrubSubjects takes the names of people and their groups out of a binding. Those of service accounts all start with system:.
func scrubSubjects(binding *unstructured.Unstructured) {
	if subjects, isList := binding.Object["subjects"].([]any); isList {
		binding.Object["subjects"] = slices.DeleteFunc(subjects, func(item any) bool {
			subject, _ := item.(map[string]any)
			name, _ := subject["name"].(string)
			return subject["kind"] != rbacv1.ServiceAccountKind && !strings.HasPrefix(name, "system:")
		})
	}
}
