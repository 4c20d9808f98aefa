package install

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// settings has the fields of a ConfigMap and of a Secret.
type settings struct {
	Type       corev1.SecretType `json:"type"`
	Immutable  bool              `json:"immutable"`
	Data       map[string]string `json:"data"`
	StringData map[string]string `json:"stringData"`
	BinaryData map[string]string `json:"binaryData"`
}

func (s *settings) entries() map[string]string {
	all := map[string]string{}
	for _, data := range []map[string]string{s.Data, s.StringData, s.BinaryData} {
		maps.Copy(all, data)
	}
	return all
}

// isScaffolding recognises what a project's generator leaves in a bundle: a sample, an empty ConfigMap,
// or one with a single file that is named like Kubebuilder's controller_manager_config.yaml.
func isScaffolding(o gate.Object, keys []string) bool {
	words := strings.Split(o.Name, "-")
	return slices.Contains(words, "sample") || slices.Contains(words, "example") ||
		o.Kind == "ConfigMap" && (len(keys) == 0 || len(keys) == 1 && strings.HasSuffix(keys[0], "_config.yaml"))
}

// hashedName matches what Kustomize's generators make. Such an object gets another name whenever its data changes.
var hashedName = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// holdsSettings reports whether users or the operator may keep something in a ConfigMap or Secret of the bundle.
// It leaves out what they cannot change, what Kubernetes fills in, what is named by its content, and scaffolding that no pod reads.
func (o *operator) holdsSettings(object gate.Object, s *settings) bool {
	return !s.Immutable && s.Type != corev1.SecretTypeServiceAccountToken && !hashedName.MatchString(object.Name) &&
		(!isScaffolding(object, slices.Collect(maps.Keys(s.entries()))) || o.reads(object))
}

func (c *Checker) droppedSettings(found *findings, was, is *operator) {
	for _, o := range was.objects {
		if o.Kind != "ConfigMap" && o.Kind != "Secret" || is.ships(o) || !c.deletes(o) {
			continue
		}
		if !is.reads(o) && !was.holdsSettings(o, gate.Decode[settings](o)) {
			continue
		}
		f := result.Finding{
			New: rule.Fact(nameOf(o)), Message: nameOf(o) + " is no longer in the bundle, so OLM deletes it with all that was put in it",
			Detail: []string{fmt.Sprintf("Whatever still reads it reports: %s %q not found", strings.ToLower(o.Kind), o.Name)},
		}
		if is.reads(o) {
			f.Detail = append(f.Detail, "The new pods still read it. Unless that is optional, they stop at FailedMount or CreateContainerConfigError.")
		}
		found.add(rule.SettingsDropped, f)
	}
}

// deletes reports whether an OLM of the target has created a namespaced object, and removes it once the bundle lacks it.
func (c *Checker) deletes(o gate.Object) bool {
	return c.target.IsClassic() && o.Only != gate.V1 || c.target.OLM != result.V0 && o.Only != gate.V0 && !o.Kept
}

// reads reports whether a pod mounts a ConfigMap or Secret, or takes variables from it.
func (o *operator) reads(object gate.Object) bool {
	named := map[string][]string{}
	note := func(kind, name string) { named[kind] = append(named[kind], name) }
	for _, p := range o.pods {
		for _, volume := range p.Spec.Volumes {
			note("ConfigMap", orZero(volume.ConfigMap).Name)
			note("Secret", orZero(volume.Secret).SecretName)
			for _, source := range orZero(volume.Projected).Sources {
				note("ConfigMap", orZero(source.ConfigMap).Name)
				note("Secret", orZero(source.Secret).Name)
			}
		}
		for _, container := range p.containers() {
			for _, source := range container.EnvFrom {
				note("ConfigMap", orZero(source.ConfigMapRef).Name)
				note("Secret", orZero(source.SecretRef).Name)
			}
			for _, variable := range container.Env {
				note("ConfigMap", orZero(orZero(variable.ValueFrom).ConfigMapKeyRef).Name)
				note("Secret", orZero(orZero(variable.ValueFrom).SecretKeyRef).Name)
			}
		}
	}
	return slices.Contains(named[object.Kind], object.Name)
}

func (c *Checker) resetSecrets(found *findings, was, is *operator) {
	for _, o := range is.objects {
		if o.Kind != "Secret" || !c.target.IsClassic() || o.Only == gate.V1 || !was.ships(o) {
			continue
		}
		s := gate.Decode[settings](o)
		if !slices.ContainsFunc(slices.Collect(maps.Values(s.entries())), func(value string) bool { return value != "" }) && is.holdsSettings(o, s) {
			found.add(rule.SecretReset, result.Finding{New: rule.Fact(o.Name), Message: "classic OLM writes the empty " + nameOf(o) + " over the live one"})
		}
	}
}
