package install

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/lifecycle"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// typedInV0 reports a kind that classic OLM decodes into a Go type of its own
// choice, whatever the manifest's apiVersion says.
func typedInV0(kind string) bool {
	switch kind {
	case "ConfigMap", "Secret", "Service", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Subscription":
		return true
	}
	return false
}

func (c *Checker) supportedInV0(kind string) bool {
	switch kind {
	case "NetworkPolicy", "PodDisruptionBudget", "PriorityClass", "VerticalPodAutoscaler", "ServiceMonitor", "PrometheusRule",
		"ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin", "ConsoleQuickStart", "ConsoleYAMLSample":
		return !slices.Contains(c.target.V0.UnsupportedKinds, kind)
	}
	return typedInV0(kind)
}

// kinds finds the objects whose kind classic OLM does not support. Under OLM v1 such a kind is reported as rule.CannotInstall.
func (c *Checker) kinds(found *findings, b *Bundle) {
	for _, o := range b.Objects {
		if o.Only != gate.V1 && !o.FromCSV && !c.supportedInV0(o.Kind) {
			found.add(rule.UnsupportedKind, stopsV0(nameOf(o), "classic OLM does not support the kind of "+nameOf(o), "the InstallPlan contains invalid data"))
		}
	}
}

// need is an API that must be served for a bundle to install.
type need struct {
	api schema.GroupVersionKind
	// by is an object's name, or empty for an entry of nativeAPIs.
	by   string
	olms gate.OLMs
}

func (c *Checker) needs(b *Bundle) []need {
	needs := c.needsOf(b.Objects)
	for _, api := range b.Spec.NativeAPIs {
		needs = append(needs, need{api: schema.GroupVersionKind(api), olms: gate.V0})
	}
	return needs
}

func (c *Checker) needsOf(objects []gate.Object) []need {
	var needs []need
	for _, o := range objects {
		olms, applies := o.Only, !o.FromCSV
		if applies && (typedInV0(o.Kind) || !c.supportedInV0(o.Kind)) {
			olms, applies = common(o.Only, gate.V1)
		}
		if applies {
			needs = append(needs, need{schema.FromAPIVersionAndKind(o.APIVersion, o.Kind), nameOf(o), olms})
		}
	}
	return needs
}

func (n need) finding(v result.Verdict, why string) result.Finding {
	api := n.api.GroupVersion().String()
	if n.by == "" {
		return result.Finding{
			New: rule.Fact("nativeAPIs: " + api + " " + n.api.Kind), Gates: under(n.olms, v),
			Message: fmt.Sprintf("the CSV's nativeAPIs list %s in %s, %s", n.api.Kind, api, why),
			Detail:  reports(n.olms, "RequirementsNotMet ... Native API does not exist", ""),
		}
	}
	message := fmt.Sprintf("%s is in %s, %s", n.by, api, why)
	if api == "" {
		message = n.by + " states no apiVersion"
	}
	return result.Finding{
		New: rule.Fact(n.by + ": " + api), Gates: under(n.olms, v), Message: message,
		Detail: reports(n.olms, "api-server resource not found installing ... not found on the cluster", "resource mapping not found ... no matches for kind"),
	}
}

func (c *Checker) removedAPIs(found *findings, b *Bundle) {
	for _, n := range c.needs(b) {
		if state, why := lifecycle.Of(n.api, c.target.Kube); state == lifecycle.Removed || state == lifecycle.Absent {
			found.add(rule.APINotServed, n.finding(result.Rejected, why))
		}
	}
}

// removedBeneath finds the installed bundle's objects whose API the cluster no longer serves, as after an
// upgrade of Kubernetes. Helm fails on those, since it reads the Helm release that it replaces.
func (c *Checker) removedBeneath(found *findings, old gate.Installation) {
	for _, n := range c.needsOf(old.Objects) {
		if state, why := lifecycle.Of(n.api, c.target.Kube); state == lifecycle.Removed && n.olms != gate.V0 {
			api := n.api.GroupVersion().String()
			found.add(rule.APINotServed, result.Finding{
				Old: rule.Fact(n.by + ": " + api), Gates: under(gate.V1, result.Rejected),
				Message: fmt.Sprintf("the old bundle's %s is in %s, %s", n.by, api, why),
				Detail:  reports(gate.V1, "", "unable to build kubernetes objects from current release manifest"),
			})
		}
	}
}

// optionalAPIs finds what only some clusters serve.
func (c *Checker) optionalAPIs(found *findings, old gate.Installation, next *Bundle) {
	for _, n := range c.needs(next) {
		state, why := lifecycle.Of(n.api, c.target.Kube)
		if state != lifecycle.Optional || c.serves(old, n.api.GroupVersion()) {
			continue
		}
		applies, verdict := true, result.Conditional
		// A package that the bundle requires may bring the API.
		if old.ServedAPIs != nil && !slices.Contains(next.Obstacles, rule.ObstacleDependencies) {
			verdict, why = result.Rejected, "which the cluster does not serve"
		}
		if bringsGroup(next, n.api.Group) {
			// Classic OLM installs CRDs and dependencies first. Helm looks every kind up before it applies any.
			n.olms, applies = common(n.olms, gate.V1)
		}
		if applies {
			found.add(rule.APIOptional, n.finding(verdict, why))
		}
	}
}

// serves goes by the cluster's own list of APIs, and by the CRDs of earlier upgrades. With no list, an API group counts
// as served if the old bundle uses any kind of it, as the kinds of a group are installed together.
func (c *Checker) serves(old gate.Installation, api schema.GroupVersion) bool {
	if old.ServedAPIs == nil {
		return slices.Contains(c.target.APIGroups, api.Group) || usesGroup(old, api.Group)
	}
	return slices.Contains(old.ServedAPIs, api.String()) || slices.ContainsFunc(old.CRDs, func(def *gate.InstalledCRD) bool {
		return def.Head().Spec.Group == api.Group && def.Version(api.Version) != nil
	})
}

func usesGroup(old gate.Installation, group string) bool {
	for _, api := range old.NativeAPIs {
		if api.Group == group {
			return true
		}
	}
	return slices.ContainsFunc(old.Objects, func(o gate.Object) bool { return strings.HasPrefix(o.APIVersion, group+"/") }) ||
		slices.ContainsFunc(old.CRDs, func(def *gate.InstalledCRD) bool { return def.Head().Spec.Group == group })
}

func bringsGroup(b *Bundle, group string) bool {
	var names []string
	for _, def := range b.CRDs {
		names = append(names, def.Name())
	}
	for _, required := range b.Spec.CustomResourceDefinitions.Required {
		names = append(names, required.Name)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		_, of, _ := strings.Cut(name, ".")
		return of == group
	})
}
