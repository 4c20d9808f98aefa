package schemagen

import (
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
)

type (
	definition = v1.CustomResourceDefinition
	apiVersion = v1.CustomResourceDefinitionVersion
)

// versionName draws from names whose Kubernetes order is not their alphabetical one.
func versionName(t *rapid.T) string { return pick(t, "v1", "v2alpha1", "v1beta1") }

// Upgrade draws a CRD of up to three versions, and an edit of it that may touch
// schemas, versions, scope and conversion. The API server may refuse either.
func Upgrade(t *rapid.T) (old, next *v1.CustomResourceDefinition) {
	base := Schema(t)
	schemas := map[string]*props{}
	for range rapid.IntRange(1, 3).Draw(t, "versions") {
		schemas[versionName(t)] = pick(t, Mutate, Mutate, requireAll, unchanged)(t, base)
	}
	old = Manifest(schemas)
	for range rapid.IntRange(0, 1).Draw(t, "settings") {
		pick(t, toggleWebhook, toggleServed, moveStorage)(t, old)
	}
	next = old.DeepCopy()
	for range rapid.IntRange(1, 2).Draw(t, "changes") {
		pick(t, editSchema, editSchema, editSchema, editSchema, editHead)(t, next)
	}
	return old, next
}

// FieldUpgrade draws a CRD with one small field, and a single edit of that field,
// so that no other change hides its effect.
func FieldUpgrade(t *rapid.T) (old, next *v1.CustomResourceDefinition) {
	field := node(t, pick(t, 0, 0, 1))
	edit := pick(t, append(edits(), editValueKeywords, editValueKeywords, editBounds)...)
	manifest := func() *definition {
		return Manifest(map[string]*props{"v1": {Type: "object", Properties: map[string]props{"spec": *field.DeepCopy()}}})
	}
	if sometimes(t) {
		edit(t, &field)
	}
	old = manifest()
	edit(t, &field)
	return old, manifest()
}

func unchanged(_ *rapid.T, s *props) *props { return s.DeepCopy() }

// requireAll sets versions apart in the way that crdify words at random.
func requireAll(_ *rapid.T, s *props) *props {
	s = s.DeepCopy()
	spec := s.Properties["spec"]
	spec.Required = []string{"a", "b", "c"}
	s.Properties["spec"] = spec
	return s
}

func someVersion(t *rapid.T, d *definition) *apiVersion {
	return &d.Spec.Versions[rapid.IntRange(0, len(d.Spec.Versions)-1).Draw(t, "version")]
}

func editSchema(t *rapid.T, d *definition) {
	validation := someVersion(t, d).Schema
	validation.OpenAPIV3Schema = Mutate(t, validation.OpenAPIV3Schema)
}

func editHead(t *rapid.T, d *definition) {
	pick(t, addOrRemoveVersion, toggleWebhook, toggleServed, moveStorage, toggleScope)(t, d)
}

func addOrRemoveVersion(t *rapid.T, d *definition) {
	versions, name := &d.Spec.Versions, versionName(t)
	i := slices.IndexFunc(*versions, func(v apiVersion) bool { return v.Name == name })
	if i < 0 {
		*versions = append(*versions, apiVersion{Name: name, Served: true, Schema: someVersion(t, d).Schema.DeepCopy()})
	} else if len(*versions) > 1 {
		*versions = slices.Delete(*versions, i, i+1)
		moveStorage(t, d)
	}
}

func toggleServed(t *rapid.T, d *definition) {
	version := someVersion(t, d)
	version.Served = !version.Served
}

func moveStorage(t *rapid.T, d *definition) {
	for i := range d.Spec.Versions {
		d.Spec.Versions[i].Storage = false
	}
	someVersion(t, d).Storage = true
}

func toggleScope(t *rapid.T, d *definition) {
	d.Spec.Scope = pick(t, v1.ClusterScoped, v1.NamespaceScoped)
}

func toggleWebhook(_ *rapid.T, d *definition) {
	if d.Spec.Conversion != nil {
		d.Spec.Conversion = nil
		return
	}
	d.Spec.Conversion = WebhookConversion()
}

// WebhookConversion points at a service that does not exist.
func WebhookConversion() *v1.CustomResourceConversion {
	return &v1.CustomResourceConversion{Strategy: v1.WebhookConverter, Webhook: &v1.WebhookConversion{
		ConversionReviewVersions: []string{"v1"},
		ClientConfig:             &v1.WebhookClientConfig{Service: &v1.ServiceReference{Namespace: "widgets", Name: "convert"}},
	}}
}
