package bundle

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// isSupportedKind follows the list in operator-registry's pkg/lib/bundle, which
// cannot be imported without its container tooling.
func isSupportedKind(kind string) bool {
	switch kind {
	case manifest.KindCRD, manifest.KindCSV,
		"ConfigMap", "Secret", "Service", "ServiceAccount", "NetworkPolicy",
		"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding",
		"PodDisruptionBudget", "PriorityClass", "VerticalPodAutoscaler",
		"PodMonitor", "ServiceMonitor", "PrometheusRule",
		"ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin", "ConsoleQuickStart", "ConsoleYAMLSample":
		return true
	}
	return false
}

// csvObstacles may list a phrase more than once.
func csvObstacles(csv *manifest.CSV, admission manifest.Admission) []string {
	var found []string
	note := func(cause rule.Cause, applies bool) {
		if applies {
			found = append(found, string(cause))
		}
	}
	modes := sets.New[v1alpha1.InstallModeType]()
	for _, mode := range csv.Spec.InstallModes {
		if mode.Supported {
			modes.Insert(mode.Type)
		}
	}
	note(rule.ObstacleInstallModes, !modes.Has(v1alpha1.InstallModeTypeAllNamespaces))
	otherModes := modes.Delete(v1alpha1.InstallModeTypeAllNamespaces).Len() > 0
	note(rule.ObstacleDependencies, csv.Requires)
	note(rule.ObstacleAPIServices, len(csv.Spec.APIServiceDefinitions.Owned) > 0)
	note(rule.ObstacleMalformedCSV, admission.Malformed)

	converted := csv.Converted()
	note(rule.ObstacleConversionUnowned, !sets.New(csv.Owned()...).HasAll(converted...))
	note(rule.ObstacleConversionTwice, sets.New(converted...).Len() < len(converted))

	deployments := sets.New[string]()
	for _, deployment := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		note(rule.ObstacleDeploymentName, deployments.Has(deployment.Name) || !isName(deployment.Name))
		deployments.Insert(deployment.Name)
	}
	webhooks := sets.New[[2]string]()
	for _, webhook := range csv.Spec.WebhookDefinitions {
		id, converts := [2]string{string(webhook.Type), webhook.GenerateName}, webhook.Type == v1alpha1.ConversionWebhook
		note(rule.ObstacleWebhookName, webhooks.Has(id) || !isName(webhook.GenerateName))
		note(rule.ObstacleWebhookDeployment, !deployments.Has(webhook.DeploymentName))
		note(rule.ObstacleConversionModes, converts && otherModes)
		note(rule.ObstacleWebhookRule, !converts && slices.ContainsFunc(webhook.Rules, isForbidden))
		webhooks.Insert(id)
	}
	return found
}

func isName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }

// isForbidden reports a rule that could stop OLM from removing the webhook again.
func isForbidden(match admissionv1.RuleWithOperations) bool {
	if slices.Contains(match.APIGroups, "*") || slices.Contains(match.APIGroups, "olm.operatorframework.io") {
		return true
	}
	return slices.Contains(match.APIGroups, admissionv1.GroupName) && slices.ContainsFunc(match.Resources, func(resource string) bool {
		singular := strings.TrimSuffix(strings.ToLower(resource), "s")
		return resource == "*" || singular == "mutatingwebhookconfiguration" || singular == "validatingwebhookconfiguration"
	})
}
