package install

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
)

func (b *Bundle) hasDeployment(name string) bool {
	return slices.ContainsFunc(b.Spec.InstallStrategy.StrategySpec.DeploymentSpecs, func(d v1alpha1.StrategyDeploymentSpec) bool { return d.Name == name })
}

// deployments finds the Deployments that cannot be created, by their names and selectors.
func deployments(found *findings, b *Bundle) {
	for _, d := range b.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		// The fact is hashed into the finding's ID, so it must not be reworded.
		refuse := func(fact, message, refusal string) {
			found.add(rule.DeploymentInvalid, stopsBoth(d.Name+": "+fact, fmt.Sprintf("Deployment %q %s", d.Name, message), "Deployment.apps ... is invalid: "+refusal))
		}
		if len(validation.IsDNS1123Subdomain(d.Name)) > 0 {
			refuse("name", "has a name that is not a lowercase DNS name", "metadata.name")
		}
		switch selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector); {
		case err != nil:
			refuse("selector", "has an invalid selector: "+err.Error(), "spec.selector")
		case d.Spec.Selector == nil || selector.Empty():
			refuse("selector", "has no selector", "spec.selector")
		case !selector.Matches(labels.Set(d.Spec.Template.Labels)):
			refuse("labels", fmt.Sprintf("selects {%s}, which its own pods do not match", selector), "spec.template.metadata.labels ... `selector` does not match template `labels`")
		}
	}
}
