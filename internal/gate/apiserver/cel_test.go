package apiserver_test

import (
	"fmt"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
)

func TestRulesThatAreTooNew(t *testing.T) {
	checker := apiserver.NewChecker(nil)
	for _, test := range []struct {
		rule v1.ValidationRule
		// The releases from first to before since refuse the rule.
		first, since int
	}{
		{v1.ValidationRule{Rule: "self.size() < 3"}, 0, 0},
		{v1.ValidationRule{Rule: "isURL(self)"}, 0, 0},
		{v1.ValidationRule{Rule: "noSuchFunction(self)"}, 0, 0},
		{v1.ValidationRule{Rule: "isQuantity(self)"}, 25, 29},
		{v1.ValidationRule{Rule: "self.?name.orValue('') != 'x'"}, 25, 29},
		{v1.ValidationRule{Rule: "isIP(self)"}, 25, 31},
		{v1.ValidationRule{Rule: "!format.dns1123Label().validate(self).hasValue()"}, 25, 32},
		{v1.ValidationRule{Rule: "isSemver(self)"}, 25, 34},
		{v1.ValidationRule{Rule: "true", MessageExpression: "string(ip(self))"}, 27, 31},
		{v1.ValidationRule{Rule: "!oldSelf.hasValue()", OptionalOldSelf: new(true)}, 25, 30},
	} {
		root := schema.FromProps(&v1.JSONSchemaProps{Type: "object", Properties: map[string]v1.JSONSchemaProps{
			"spec": {Type: "string", XValidations: v1.ValidationRules{test.rule}},
		}})
		for minor := 21; minor <= kubeversion.Current; minor++ {
			kube, err := kubeversion.Parse(fmt.Sprintf("1.%d", minor))
			if err != nil {
				t.Fatal(err)
			}
			got := checker.TooNew(root, kube)
			if want := minor >= test.first && minor < test.since; want != (len(got) > 0) || want && (got[0].Path.String() != ".spec" || int(got[0].Since) != test.since) {
				t.Errorf("%+v on %s: got %+v", test.rule, kube, got)
			}
		}
	}
}
