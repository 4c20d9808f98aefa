package install

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const cannotInstall = "OLM v1 cannot install the bundle: "

// obstacles reports why the target's OLM v1 does not take the bundle.
func (c *Checker) obstacles(found *findings, b *Bundle) {
	release := c.target.V1
	add := func(cause rule.Cause, message, reported string) {
		found.add(rule.CannotInstall, result.Finding{
			New: rule.Fact(cause), Gates: under(gate.V1, result.Rejected), Message: cannotInstall + cmp.Or(message, cause.Message()),
			Detail: reports(gate.V1, "", cmp.Or(reported, reportedObstacles[cause])),
		})
	}
	for _, cause := range b.Obstacles {
		switch {
		case cause == rule.ObstacleNoPackage:
			add(cause, b.NoPackage, "")
		case cause != rule.ObstacleInstallModes:
			add(cause, "", "")
		case len(c.modesOfV1(SupportedModes(b.Spec))) == 0:
			add(cause, "", release.NoModeMessage)
		}
	}
	if release.NoWebhooks && len(b.Spec.WebhookDefinitions) > 0 {
		add(rule.ObstacleWebhooks, "", "")
	}
	for _, o := range b.Objects {
		if o.Only != gate.V0 && slices.Contains(release.UnsupportedKinds, o.Kind) {
			add(rule.ObstacleLaterKind, rule.ObstacleLaterKind.Message()+": "+nameOf(o), "")
		}
	}
	if !release.Templates {
		return
	}
	if object := c.badTemplate(b); object != "" {
		add(rule.ObstacleTemplate, rule.ObstacleTemplate.Message()+": "+object, "")
	}
}

// reportedObstacles quotes operator-controller.
var reportedObstacles = map[rule.Cause]string{
	rule.ObstacleDependencies:      "has a dependency declared via property ... which is currently not supported",
	rule.ObstacleAPIServices:       "apiServiceDefintions are not supported",
	rule.ObstacleInstallModes:      "unsupported bundle: bundle does not support AllNamespaces install mode",
	rule.ObstacleWebhooks:          "webhookDefinitions are not supported",
	rule.ObstacleConversionModes:   "conversion webhooks are only supported for bundles that only support AllNamespaces install mode",
	rule.ObstacleConversionUnowned: "conversion webhook ... references custom resource definition ... not owned bundle",
	rule.ObstacleConversionTwice:   "conversion webhooks ... reference same custom resource definition",
	rule.ObstacleWebhookRule:       "contains forbidden rule: admission webhook rules cannot reference",
	rule.ObstacleWebhookName:       "duplicate webhook, or: webhook of type ... has invalid name",
	rule.ObstacleWebhookDeployment: "references non-existent deployment",
	rule.ObstacleDeploymentName:    "duplicate strategy deployment spec, or: invalid cluster service version strategy deployment name",
	rule.ObstacleMalformedCSV:      "error parsing objects in",
	rule.ObstacleCRDTwice:          "bundle contains duplicate custom resource definition",
	rule.ObstacleKind:              "unsupported resource",
	rule.ObstacleLaterKind:         "bundle contains unsupported resource",
	rule.ObstacleTemplate:          "parse error at, or: nil pointer evaluating",
	rule.ObstacleUndecodable:       "error parsing",
	rule.ObstacleSubfolder:         `subdirectories are not allowed within the "manifests" directory`,
	rule.ObstacleNoPackage:         "package name is empty, or: open metadata/annotations.yaml",
}
