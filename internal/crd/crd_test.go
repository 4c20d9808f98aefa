package crd_test

import (
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

const widgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com, resourceVersion: "7"}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - {name: v1, served: true, storage: false}
    - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {title: one, default: {b: 1.0, a: 2}}}}
status: {storedVersions: [v0]}
`

func decode(t *testing.T, document string, replacements ...string) *crd.CRD {
	t.Helper()
	c, err := crd.Decode([]byte(strings.NewReplacer(replacements...).Replace(document)))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDecodeGivesTheCRDAsAClusterHoldsIt(t *testing.T) {
	c := decode(t, widgets)
	whole := c.Manifest()
	if whole.Spec.Names.Singular != "widget" || whole.Spec.Conversion.Strategy != v1.NoneConverter {
		t.Errorf("not defaulted: %+v", whole.Spec)
	}
	if whole.ResourceVersion != "" || len(whole.Status.StoredVersions) > 0 {
		t.Errorf("kept what only the server sets: %q, %v", whole.ResourceVersion, whole.Status.StoredVersions)
	}
	if got := string(whole.Spec.Versions[1].Schema.OpenAPIV3Schema.Default.Raw); got != `{"a":2,"b":1}` {
		t.Errorf("the default %s is not canonical", got)
	}
	if c.Storage() != "v2" || c.Version("v1").Schema != nil || c.Version("v3") != nil {
		t.Errorf("versions are %+v", c.Versions())
	}
	if c.Head().Spec.Versions[1].Schema.OpenAPIV3Schema != nil {
		t.Error("Manifest wrote a schema into the head")
	}
}

func TestDecodeConvertsV1beta1(t *testing.T) {
	c := decode(t, `
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  version: v1alpha1
  names: {plural: widgets, kind: Widget}
  validation: {openAPIV3Schema: {type: object}}
`)
	if spec := c.Head().Spec; !c.Origin().V1beta1 || !spec.PreserveUnknownFields || spec.Scope != v1.NamespaceScoped {
		t.Errorf("lacks v1beta1's defaults: %+v, %+v", c.Origin(), spec)
	}
	if c.Storage() != "v1alpha1" || c.Version("v1alpha1").Schema.Type() != "object" {
		t.Errorf("versions are %+v", c.Versions())
	}
}

func TestDecodeRefusesOtherDocuments(t *testing.T) {
	for document, want := range map[string]string{
		"":                                `apiVersion ""`,
		"apiVersion: v1\nkind: ConfigMap": `apiVersion "v1"`,
		"a: [":                            "yaml:",
		"- a list":                        "cannot unmarshal array",
		strings.Replace(widgets, "served: true", "served: often", 1): "spec.versions.served",
	} {
		if _, err := crd.Decode([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error with %q", document, err, want)
		}
	}
}

func TestCSVWebhookLeavesTheOriginalAlone(t *testing.T) {
	plain := decode(t, widgets)
	wired := plain.WithCSVWebhook()
	if !wired.Converts() || wired.ManifestWebhook() || wired.Head().Spec.Conversion.Strategy != v1.WebhookConverter {
		t.Errorf("the wired CRD converts by %+v", wired.Head().Spec.Conversion)
	}
	if plain.Converts() || plain.Head().Spec.Conversion.Strategy != v1.NoneConverter {
		t.Errorf("the original converts by %+v", plain.Head().Spec.Conversion)
	}
}

// Each edit keeps the manifest's size, which the digest covers too.
func TestDigestsTellCRDsApart(t *testing.T) {
	base, otherSchema := decode(t, widgets), decode(t, widgets, "title: one", "title: two")
	if decode(t, widgets, "[v0]", "[v9]").Digest() != base.Digest() {
		t.Error("the digest depends on the status")
	}
	if otherSchema.HeadDigest() != base.HeadDigest() {
		t.Error("the head's digest depends on a schema")
	}
	seen := map[schema.Digest]string{}
	for name, c := range map[string]*crd.CRD{
		"the original":    base,
		"another schema":  otherSchema,
		"another kind":    decode(t, widgets, "Widget", "Gadget"),
		"another storage": decode(t, widgets, "storage: false", "storage: true", "storage: true", "storage: false"),
		"a CSV's webhook": base.WithCSVWebhook(),
	} {
		if twin, taken := seen[c.Digest()]; taken {
			t.Errorf("%s and %s have one digest", name, twin)
		}
		seen[c.Digest()] = name
	}
}
