package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admission "k8s.io/api/admissionregistration/v1"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// webhooks finds the webhook definitions that classic OLM or the API server
// refuses. What OLM v1 refuses is reported as rule.CannotInstall.
func webhooks(found *findings, b *Bundle) {
	seen := map[string]bool{}
	for _, webhook := range b.Spec.WebhookDefinitions {
		// The fact is hashed into the finding's ID, so it must not be reworded.
		refuse := func(fact, message, reported string) {
			found.add(rule.WebhookInvalid, stopsV0(webhook.GenerateName+": "+fact, fmt.Sprintf("webhook %q %s", webhook.GenerateName, message), reported))
		}
		if seen[webhook.GenerateName] {
			refuse("repeated", "shares its generateName with another", "InvalidWebhookDescription: CSV contains repeated WebhookDescription name")
		}
		seen[webhook.GenerateName] = true
		if !b.hasDeployment(webhook.DeploymentName) {
			refuse("deployment", fmt.Sprintf("names the Deployment %q, which the CSV does not have", webhook.DeploymentName), "NeedsReinstall: calculated deployment install is bad")
		}
		for _, match := range webhook.Rules {
			if covered := forbiddenInV0(match); covered != "" {
				refuse(covered, "has a rule for "+covered, "InvalidWebhookDescription: webhook rules cannot include "+covered)
			}
		}
		if webhook.Type == v1alpha1.ConversionWebhook {
			conversionWebhook(b, webhook, refuse)
		} else {
			admissionWebhook(found, webhook)
		}
	}
}

func conversionWebhook(b *Bundle, webhook v1alpha1.WebhookDescription, refuse func(fact, message, reported string)) {
	if slices.ContainsFunc(b.Spec.InstallModes, func(m v1alpha1.InstallMode) bool {
		return m.Supported != (m.Type == v1alpha1.InstallModeTypeAllNamespaces)
	}) {
		refuse("modes", "is a conversion webhook, but AllNamespaces is not the CSV's only install mode", "CSVs with conversion webhooks must support only AllNamespaces")
	}
	if len(webhook.ConversionCRDs) == 0 {
		refuse("empty", "is a conversion webhook, but lists no CRD", "conversion webhook must have at least one CRD specified")
	}
	for _, name := range webhook.ConversionCRDs {
		if !slices.ContainsFunc(b.Spec.CustomResourceDefinitions.Owned, func(owned v1alpha1.CRDDescription) bool { return owned.Name == name }) {
			refuse(name, "converts "+name+", which the CSV does not own", "does not own CRD, or: unable to get CRD ... specified in Conversion Webhook")
		}
	}
}

// forbiddenInV0 names, in classic OLM's words, what a rule must not cover and does.
func forbiddenInV0(match admission.RuleWithOperations) string {
	guarded := func(resource string) bool {
		return resource == "*" || resource == "MutatingWebhookConfiguration" || resource == "ValidatingWebhookConfiguration"
	}
	switch {
	case slices.Contains(match.APIGroups, "*"):
		return "all groups"
	case slices.Contains(match.APIGroups, v1alpha1.GroupName):
		return "the OLM group"
	case slices.Contains(match.APIGroups, admission.GroupName) && slices.ContainsFunc(match.Resources, guarded):
		return "MutatingWebhookConfiguration or ValidatingWebhookConfiguration resources"
	}
	return ""
}

func conversionServices(found *findings, b *Bundle) {
	for _, def := range b.CRDs {
		conversion := def.Unwired().Head().Spec.Conversion
		if !def.ManifestWebhook() || len(def.Versions()) < 2 || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
			continue
		}
		if service := conversion.Webhook.ClientConfig.Service; service != nil && !b.hasService(service.Name) {
			message := fmt.Sprintf("the CRD converts through the Service %s, which the bundle does not ship", service.Name)
			if def.CSVWebhook() {
				message += ", until classic OLM has set the CSV's webhook; OLM v1 sets that from the start"
			}
			found.add(rule.ServiceMissing, result.Finding{
				CRD: def.Name(), New: rule.Fact(service.Name), Message: message,
				Detail: []string{fmt.Sprintf("The API server reports: conversion webhook for ... failed ... service %q not found", service.Name)},
			})
		}
	}
}

// hasService counts those that OLM creates for webhooks.
func (b *Bundle) hasService(name string) bool {
	return slices.ContainsFunc(b.Objects, func(o gate.Object) bool { return o.Kind == "Service" && o.Name == name }) ||
		slices.ContainsFunc(b.Spec.WebhookDefinitions, func(w v1alpha1.WebhookDescription) bool {
			return strings.ReplaceAll(w.DeploymentName, ".", "-")+"-service" == name
		})
}
