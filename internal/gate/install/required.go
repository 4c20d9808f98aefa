package install

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// requiredFields finds the manifests that lack a field without which the API server refuses their kind.
// Classic OLM goes by the kind alone, so a custom resource whose kind is named like one of these must have it too.
func requiredFields(found *findings, b *Bundle) {
	for _, o := range b.Objects {
		group, field := missingField(o)
		if field == "" {
			continue
		}
		olms, applies, message := o.Only, true, fmt.Sprintf("%s has no %s", nameOf(o), field)
		if own, _, named := strings.Cut(o.APIVersion, "/"); named && own != group {
			olms, applies = common(o.Only, gate.V0)
			message = fmt.Sprintf("classic OLM takes %s, of %s, for Kubernetes' own %s, which needs %s", nameOf(o), o.APIVersion, o.Kind, field)
		}
		if applies {
			reported := "is invalid ... " + field + ": Required value"
			if group == rbacv1.GroupName { // the server first asks whether the installer may bind that role
				reported += ", or: unsupported role reference kind"
			}
			found.add(rule.ObjectIncomplete, result.Finding{New: rule.Fact(nameOf(o)), Message: message, Gates: under(olms, result.Rejected), Detail: reports(olms, reported, reported)})
		}
	}
}

// missingField also gives the API group in which Kubernetes has the object's kind.
func missingField(o gate.Object) (group, field string) {
	switch o.Kind {
	case "Service":
		spec := gate.Decode[corev1.Service](o).Spec
		headless := spec.ClusterIP == corev1.ClusterIPNone || len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] == corev1.ClusterIPNone
		if len(spec.Ports) == 0 && !headless && spec.Type != corev1.ServiceTypeExternalName {
			return corev1.GroupName, "spec.ports"
		}
	case "RoleBinding", "ClusterRoleBinding":
		if gate.Decode[rbacv1.RoleBinding](o).RoleRef.Name == "" {
			return rbacv1.GroupName, "roleRef.name"
		}
	}
	return "", ""
}
