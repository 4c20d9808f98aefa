package bundle

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admission "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// The reasons why OLM v1 cannot install a bundle.
const (
	obstacleDependencies      = "it declares dependencies"
	obstacleAPIServices       = "it owns API services"
	obstacleInstallModes      = "it does not support the AllNamespaces install mode"
	obstacleConversionModes   = "it has a conversion webhook and supports an install mode besides AllNamespaces"
	obstacleConversionUnowned = "a conversion webhook names a CRD that it does not own"
	obstacleConversionTwice   = "conversion webhooks name one CRD twice"
	obstacleWebhookRule       = "an admission webhook covers a forbidden API group or resource"
	obstacleWebhookName       = "a webhook name is invalid or used twice"
	obstacleWebhookDeployment = "a webhook names a deployment that it does not have"
	obstacleDeploymentName    = "a deployment name is invalid or used twice"
	obstacleMalformedCSV      = "a field of its CSV has the wrong type"
	obstacleCRDTwice          = "it defines a CRD twice"
	obstacleKind              = "it holds an object of an unsupported kind"
	obstacleUndecodable       = "it holds a file that OLM cannot decode"
	obstacleSubfolder         = "its manifests folder holds a subfolder"
	obstacleNoPackage         = "metadata/annotations.yaml is missing or names no package"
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
func csvObstacles(csv *manifest.CSV) []string {
	var found []string
	note := func(phrase string, applies bool) {
		if applies {
			found = append(found, phrase)
		}
	}
	modes := sets.New[v1alpha1.InstallModeType]()
	for _, mode := range csv.Spec.InstallModes {
		if mode.Supported {
			modes.Insert(mode.Type)
		}
	}
	note(obstacleInstallModes, !modes.Has(v1alpha1.InstallModeTypeAllNamespaces))
	otherModes := modes.Delete(v1alpha1.InstallModeTypeAllNamespaces).Len() > 0
	note(obstacleDependencies, csv.Requires)
	note(obstacleAPIServices, len(csv.Spec.APIServiceDefinitions.Owned) > 0)
	note(obstacleMalformedCSV, csv.Malformed)

	converted := csv.Converted()
	note(obstacleConversionUnowned, !sets.New(csv.Owned()...).HasAll(converted...))
	note(obstacleConversionTwice, sets.New(converted...).Len() < len(converted))

	deployments := sets.New[string]()
	for _, deployment := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		note(obstacleDeploymentName, deployments.Has(deployment.Name) || !isName(deployment.Name))
		deployments.Insert(deployment.Name)
	}
	webhooks := sets.New[[2]string]()
	for _, webhook := range csv.Spec.WebhookDefinitions {
		id, converts := [2]string{string(webhook.Type), webhook.GenerateName}, webhook.Type == v1alpha1.ConversionWebhook
		note(obstacleWebhookName, webhooks.Has(id) || !isName(webhook.GenerateName))
		note(obstacleWebhookDeployment, !deployments.Has(webhook.DeploymentName))
		note(obstacleConversionModes, converts && otherModes)
		note(obstacleWebhookRule, !converts && slices.ContainsFunc(webhook.Rules, isForbidden))
		webhooks.Insert(id)
	}
	return found
}

func isName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }

// isForbidden reports a rule that could stop OLM from removing the webhook again.
func isForbidden(rule admission.RuleWithOperations) bool {
	if slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, "olm.operatorframework.io") {
		return true
	}
	return slices.Contains(rule.APIGroups, admission.GroupName) && slices.ContainsFunc(rule.Resources, func(resource string) bool {
		singular := strings.TrimSuffix(strings.ToLower(resource), "s")
		return resource == "*" || singular == "mutatingwebhookconfiguration" || singular == "validatingwebhookconfiguration"
	})
}
