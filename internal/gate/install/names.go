package install

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// objectNames finds the manifests that the API server refuses by their names.
func objectNames(found *findings, b *Bundle) {
	for _, o := range b.Objects {
		f := result.Finding{New: rule.Fact(nameOf(o)), Gates: under(o.Only, result.Rejected)}
		switch {
		case o.Unnamed && o.APIVersion != "" && o.Kind != "" && o.Kind != "List":
			f.Message, f.Detail = nameOf(o)+" has no name", reports(o.Only, "name or generateName is required", "resource name may not be empty")
		case !o.FromCSV && o.Name != "" && !validName(o):
			const reported = "is invalid: metadata.name"
			f.Message, f.Detail = fmt.Sprintf("%q is no valid name for a %s", o.Name, o.Kind), reports(o.Only, reported, reported)
		default:
			continue
		}
		found.add(rule.NameInvalid, f)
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
