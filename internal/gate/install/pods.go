package install

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// commonLabels are those that the scaffolding of Kubebuilder and the Operator SDK gives the pods of every operator.
var commonLabels = labels.Set{"control-plane": "controller-manager"}

func sharedSelectors(found *findings, was, is *operator) {
	if len(was.webhooksOnCommonLabels()) > 0 {
		return
	}
	for _, deployment := range is.webhooksOnCommonLabels() {
		found.add(rule.SelectorShared, result.Finding{
			New:     rule.Fact(deployment),
			Message: fmt.Sprintf("the Service for the webhooks of Deployment %s selects {%s}, a label that the pods of many other operators have too", deployment, commonLabels),
			Detail:  []string{"The API server reports, now and then: failed calling webhook ... connection refused, or: x509: certificate is valid for ..., not ..."},
		})
	}
}

// webhooksOnCommonLabels names the Deployments that serve webhooks, and that select by commonLabels alone. Both OLMs copy only matchLabels to the Service.
func (o *operator) webhooksOnCommonLabels() (names []string) {
	deployments := o.InstallStrategy.StrategySpec.DeploymentSpecs
	for i := range deployments {
		d := &deployments[i]
		if d.Spec.Selector != nil && labels.Equals(d.Spec.Selector.MatchLabels, commonLabels) &&
			slices.ContainsFunc(o.WebhookDefinitions, func(w v1alpha1.WebhookDescription) bool { return w.DeploymentName == d.Name }) {
			names = append(names, d.Name)
		}
	}
	return names
}

func (c *Checker) unsetAnnotations(found *findings, was, is *operator) {
	unset := []string{"olm.operatorGroup"}
	if c.target.V1.NoOperatorNamespace {
		unset = append(unset, "olm.operatorNamespace")
	}
	for _, annotation := range unset {
		reads := func(p pod) bool { return p.readsFromOLM(annotation) }
		if i := slices.IndexFunc(is.pods, reads); i >= 0 && !slices.ContainsFunc(was.pods, reads) {
			found.add(rule.AnnotationNotSet, result.Finding{
				New:     rule.Fact(annotation),
				Message: fmt.Sprintf("the pods of Deployment %s now read the annotation %s, which this OLM v1 does not set", is.pods[i].deployment, annotation),
				Detail:  []string{"The value is empty. An operator that takes it for a namespace logs, for example: an empty namespace may not be set during creation"},
			})
		}
	}
}

// readsFromOLM reports whether the pod reads an annotation by the downward API, and does not set it itself.
func (p pod) readsFromOLM(annotation string) bool {
	var fields []*corev1.ObjectFieldSelector
	for _, container := range p.containers() {
		for _, variable := range container.Env {
			fields = append(fields, orZero(variable.ValueFrom).FieldRef)
		}
	}
	for _, volume := range p.Spec.Volumes {
		for _, file := range orZero(volume.DownwardAPI).Items {
			fields = append(fields, file.FieldRef)
		}
	}
	path := "metadata.annotations['" + annotation + "']"
	return p.Annotations[annotation] == "" && slices.ContainsFunc(fields, func(f *corev1.ObjectFieldSelector) bool { return orZero(f).FieldPath == path })
}
