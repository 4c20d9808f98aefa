package install

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const reportedName = "is invalid: metadata.name"

// objectNames finds the manifests that the API server refuses by their names.
func objectNames(found *findings, b *Bundle) {
	for _, o := range b.Objects {
		f := result.Finding{New: rule.Fact(nameOf(o)), Gates: under(o.Only, result.Rejected)}
		switch {
		case o.Unnamed && o.APIVersion != "" && o.Kind != "" && o.Kind != "List":
			f.Message, f.Detail = nameOf(o)+" has no name", reports(o.Only, "name or generateName is required", "resource name may not be empty")
		case !o.FromCSV && o.Name != "" && !validName(o):
			f.Message, f.Detail = fmt.Sprintf("%q is not a valid name for a %s", o.Name, o.Kind), reports(o.Only, reportedName, reportedName)
		default:
			continue
		}
		found.add(rule.NameInvalid, f)
	}
}

// serviceNames covers Kubernetes before 1.36, where a Service's name must start with a letter.
func (c *Checker) serviceNames(found *findings, b *Bundle) {
	for _, o := range b.Objects {
		if o.Kind == "Service" && c.target.Kube.Minor() < 36 && validName(o) && len(validation.IsDNS1035Label(o.Name)) > 0 {
			found.add(rule.NameInvalid, result.Finding{
				New: rule.Fact(nameOf(o)), Gates: under(o.Only, result.Rejected), Detail: reports(o.Only, reportedName, reportedName),
				Message: fmt.Sprintf("%q is not a valid name for a Service before Kubernetes 1.36, as it starts with a digit", o.Name),
			})
		}
	}
}

func validName(o gate.Object) bool {
	switch o.Kind {
	case "Service":
		return len(validation.IsDNS1123Label(o.Name)) == 0
	case "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "PodDisruptionBudget":
		return len(content.IsPathSegmentName(o.Name)) == 0
	}
	return len(validation.IsDNS1123Subdomain(o.Name)) == 0
}
