package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	webhookutil "k8s.io/apiserver/pkg/util/webhook"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
)

// admissionWebhook restates the API server's validation of the settings that both OLMs
// copy into a webhook configuration, since that code is not in a library.
func admissionWebhook(found *findings, w v1alpha1.WebhookDescription) {
	// The setting is hashed into the finding's ID, so it must not be reworded.
	refuse := func(setting, message string) {
		found.add(rule.WebhookInvalid, stopsBoth(w.GenerateName+": "+setting, fmt.Sprintf("webhook %q %s", w.GenerateName, message), "webhooks[0]."+setting))
	}
	if len(validation.IsFullyQualifiedName(field.NewPath("name"), w.GenerateName)) > 0 {
		refuse("name", "needs a generateName like check.example.com: a lowercase DNS name of three parts or more")
	}
	oneOf(refuse, "sideEffects", w.SideEffects, admission.SideEffectClassNone, admission.SideEffectClassNoneOnDryRun)
	oneOf(refuse, "failurePolicy", w.FailurePolicy, admission.Fail, admission.Ignore)
	oneOf(refuse, "matchPolicy", w.MatchPolicy, admission.Equivalent, admission.Exact)
	if w.Type == v1alpha1.MutatingAdmissionWebhook {
		oneOf(refuse, "reinvocationPolicy", w.ReinvocationPolicy, admission.IfNeededReinvocationPolicy, admission.NeverReinvocationPolicy)
	}
	if w.TimeoutSeconds != nil && (*w.TimeoutSeconds < 1 || *w.TimeoutSeconds > 30) {
		refuse("timeoutSeconds", fmt.Sprintf("has a timeout of %d seconds, where 1 to 30 are allowed", *w.TimeoutSeconds))
	}
	if !slices.Contains(w.AdmissionReviewVersions, "v1") && !slices.Contains(w.AdmissionReviewVersions, "v1beta1") {
		refuse("admissionReviewVersions", "lists neither v1 nor v1beta1 in admissionReviewVersions")
	}
	if len(webhookutil.ValidateWebhookService(field.NewPath("service"), "any", "any", w.WebhookPath, 443)) > 0 {
		refuse("clientConfig.service.path", fmt.Sprintf("has the webhookPath %q, which must start with a slash and be made of lowercase DNS names", *w.WebhookPath))
	}
	if _, err := metav1.LabelSelectorAsSelector(w.ObjectSelector); err != nil {
		refuse("objectSelector", "has an invalid objectSelector")
	}
	for i, match := range w.Rules {
		admissionRule(func(setting, message string) { refuse(fmt.Sprintf("rules[%d].%s", i, setting), message) }, match)
	}
}

func admissionRule(refuse func(setting, message string), match admission.RuleWithOperations) {
	var operations []string
	for _, operation := range match.Operations {
		operations = append(operations, string(operation))
		oneOf(refuse, "operations", &operation, admission.OperationAll, admission.Connect, admission.Create, admission.Delete, admission.Update)
	}
	oneOf(refuse, "scope", match.Scope, admission.AllScopes, admission.ClusterScope, admission.NamespacedScope)
	for _, list := range []struct {
		setting, all string
		values       []string
	}{{"operations", "*", operations}, {"apiGroups", "*", match.APIGroups}, {"apiVersions", "*", match.APIVersions}, {"resources", "*/*", match.Resources}} {
		switch {
		case len(list.values) == 0:
			refuse(list.setting, "has a rule with no "+list.setting)
		case len(list.values) > 1 && slices.Contains(list.values, list.all):
			refuse(list.setting, fmt.Sprintf("has a rule whose %s list %s beside others", list.setting, list.all))
		}
	}
}

// oneOf lets a setting be absent.
func oneOf[T ~string](refuse func(setting, message string), setting string, value *T, allowed ...T) {
	if value == nil || slices.Contains(allowed, *value) {
		return
	}
	var names []string
	for _, name := range allowed {
		names = append(names, string(name))
	}
	refuse(setting, fmt.Sprintf("has %q for %s, which must be one of %s", *value, setting, strings.Join(names, ", ")))
}
