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

// Edit is a setting that was edited.
type Edit struct {
	Setting
	// Configurable means that the same value in the Subscription's spec.config, in the field of the same name, would keep it.
	Configurable bool
}

// Undone lists the settings in which a live CSV differs from the bundle's, and which neither the next bundle nor the Subscription keeps.
// next and config may be nil.
func Undone(shipped, live, next *Spec, config *v1alpha1.SubscriptionConfig) (undone []Edit) {
	next = cmp.Or(next, shipped)
	was, is, willBe := settingsOf(configured(shipped, config)), settingsOf(configured(live, config)), configured(next, config)
	all, upgraded := maps.Clone(was), settingsOf(willBe)
	maps.Copy(all, is)
	for s := range all {
		if s.lost(was[s], is[s], upgraded[s]) {
			tried := settingsOf(configured(willBe, configLike(live, s)))
			undone = append(undone, Edit{s, !s.lost(was[s], is[s], tried[s])})
		}
	}
	if kept := rights.Hold(slices.Concat(rulesOf(shipped), rulesOf(next))); slices.ContainsFunc(rulesOf(live), func(r rights.Rule) bool { return len(kept.Lacks(r)) > 0 }) {
		undone = append(undone, Edit{Setting: Setting{Field: Permissions}})
	}
	slices.SortFunc(undone, func(a, b Edit) int { return cmp.Compare(a.String(), b.String()) })
	return undone
}

// lost reports whether the next CSV lacks a value that an admin put in, or brings back one that an admin took out. The second
// counts only in fields that every cluster knows, since an older cluster prunes newer fields by itself.
func (s Setting) lost(shipped, live, next values) bool {
	for path, value := range live {
		if shipped[path] != value && next[path] != value {
			return true
		}
	}
	if s.Item != "" { // a dump from an earlier version of catalog-audit has no value for any variable
		return len(live) == 0 && len(shipped) > 0 && len(next) > 0
	}
	return slices.Contains([]string{"args", "command", "envFrom", "livenessProbe", "nodeSelector", "readinessProbe", "resources", "tolerations", "volumeMounts"}, s.Field) &&
		slices.ContainsFunc(slices.Collect(maps.Keys(shipped)), func(path string) bool { return live[path] == "" && next[path] != "" })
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
