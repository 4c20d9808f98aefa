// Package drift finds what was edited by hand in an installed CSV, and is lost when OLM replaces that CSV with the next bundle's.
package drift

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
)

// Spec is that of a CSV.
type Spec = v1alpha1.ClusterServiceVersionSpec

// Setting is a part of a CSV that an admin edits as a whole.
type Setting struct {
	// Deployment is empty for the CSV's permissions and webhooks, and Container for a field of the Deployment or of its pod.
	Deployment, Container string
	Field                 string
	// Item names the variable or the webhook, in a field that lists those.
	Item string
}

// Permissions is the Field for rules that were added to the CSV's permissions or clusterPermissions.
const Permissions = "permissions"

func (s Setting) String() string {
	text := s.Field
	if s.Item != "" {
		text += " " + s.Item
	}
	if s.Container != "" {
		return text + " of container " + s.Deployment + "/" + s.Container
	}
	if s.Deployment != "" {
		return text + " of Deployment " + s.Deployment
	}
	return text
}

// Configurable reports whether a Subscription's spec.config has a field of the same name, which OLM applies to every CSV.
func (s Setting) Configurable() bool {
	return slices.Contains([]string{"affinity", "annotations", "env", "envFrom", "nodeSelector", "resources", "tolerations", "volumeMounts", "volumes"}, s.Field)
}

// Undone lists the settings in which a live CSV differs from the bundle's, and which neither the next bundle nor the Subscription keeps.
// next and config may be nil.
func Undone(shipped, live, next *Spec, config *v1alpha1.SubscriptionConfig) (undone []Setting) {
	next = cmp.Or(next, shipped)
	was, is, willBe := settingsOf(shipped), settingsOf(live), settingsOf(next)
	all := maps.Clone(was)
	maps.Copy(all, is)
	for s := range all {
		if s.edited(was[s], is[s]) && s.edited(willBe[s], is[s]) && !s.overridden(config) {
			undone = append(undone, s)
		}
	}
	if kept := rights.Hold(slices.Concat(rulesOf(shipped), rulesOf(next))); slices.ContainsFunc(rulesOf(live), func(r rights.Rule) bool { return len(kept.Lacks(r)) > 0 }) {
		undone = append(undone, Setting{Field: Permissions})
	}
	slices.SortFunc(undone, func(a, b Setting) int { return cmp.Compare(a.String(), b.String()) })
	return undone
}

// edited takes a value that the live CSV lacks for an edit only in fields that every cluster knows. An older one prunes newer fields.
func (s Setting) edited(shipped, live values) bool {
	for path, value := range live {
		if shipped[path] != value {
			return true
		}
	}
	if s.Item != "" { // a dump of an earlier release has no variable's value
		return len(live) == 0 && len(shipped) > 0
	}
	return len(live) < len(shipped) &&
		slices.Contains([]string{"args", "command", "envFrom", "livenessProbe", "nodeSelector", "readinessProbe", "resources", "tolerations", "volumeMounts"}, s.Field)
}

// overridden reports a setting for which OLM takes the Subscription's value in place of the CSV's.
func (s Setting) overridden(config *v1alpha1.SubscriptionConfig) bool {
	if config == nil {
		return false
	}
	for _, variable := range config.Env {
		if s.Field == "env" && s.Item == variable.Name {
			return true
		}
	}
	return s.Field == "resources" && config.Resources != nil || s.Field == "nodeSelector" && config.NodeSelector != nil || s.Field == "affinity" && config.Affinity != nil
}

func rulesOf(spec *Spec) (rules []rights.Rule) {
	add := func(permissions []v1alpha1.StrategyDeploymentPermissions, namespace string) {
		for _, p := range permissions {
			for _, r := range p.Rules {
				rules = append(rules, rights.Rule{Namespace: namespace, PolicyRule: r})
			}
		}
	}
	add(spec.InstallStrategy.StrategySpec.ClusterPermissions, "")
	add(spec.InstallStrategy.StrategySpec.Permissions, "own")
	return rules
}
