// Package crd holds a CustomResourceDefinition in the form that the gates
// compare: defaulted, without status, in apiextensions v1, its schemas hashed.
package crd

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// CRD is immutable. Its fields are unexported so that crdcheck.CRD, which is
// defined as this type, stays opaque outside the module.
type CRD struct {
	head     *v1.CustomResourceDefinition
	versions []Version
	origin   Origin
	text     Text // may be nil

	unwired *CRD // as in the manifest, if a CSV's webhook has changed it

	classic      *CRD // as classic OLM reads the manifest, if that differs
	classicError string

	digest, headDigest schema.Digest
	manifestWebhook    bool
}

// Version is one API version of a CRD.
type Version struct {
	Name            string
	Served, Storage bool
	Schema          *schema.Node // nil when the version has none
}

// Origin describes the manifest that a CRD was read from.
type Origin struct {
	V1beta1 bool
	Size    int // of the manifest as compact JSON, in bytes
}

// New takes ownership of head, a v1 CRD whose openAPIV3Schema fields are
// ignored in favour of schemas, which holds one entry, or nil, per version.
func New(head *v1.CustomResourceDefinition, schemas []*schema.Node, origin Origin) *CRD {
	head.TypeMeta = metav1.TypeMeta{APIVersion: v1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}
	// The rest of the metadata is the server's to set.
	head.ObjectMeta = metav1.ObjectMeta{Name: head.Name, Labels: head.Labels, Annotations: head.Annotations, Finalizers: head.Finalizers}
	v1.SetObjectDefaults_CustomResourceDefinition(head)
	head.Status = v1.CustomResourceDefinitionStatus{}

	c := &CRD{head: head, origin: origin, manifestWebhook: head.Spec.Conversion.Strategy == v1.WebhookConverter}
	for i := range head.Spec.Versions {
		version := &head.Spec.Versions[i]
		if version.Schema != nil || schemas[i] != nil {
			version.Schema = &v1.CustomResourceValidation{}
		}
		c.versions = append(c.versions, Version{version.Name, version.Served, version.Storage, schemas[i]})
	}
	c.computeDigest()
	return c
}

// WithCSVWebhook returns the CRD as OLM applies it when the CSV defines a
// conversion webhook for it, with these review versions or else v1. No gate
// reads the service's real address.
func (c *CRD) WithCSVWebhook(reviewVersions ...string) *CRD {
	if len(reviewVersions) == 0 {
		reviewVersions = []string{"v1"}
	}
	wired, head := *c, *c.head
	head.Spec.Conversion = &v1.CustomResourceConversion{Strategy: v1.WebhookConverter, Webhook: &v1.WebhookConversion{
		ConversionReviewVersions: reviewVersions,
		ClientConfig: &v1.WebhookClientConfig{
			Service: &v1.ServiceReference{Namespace: "operator", Name: "webhook", Port: new(int32(443))},
		},
	}}
	wired.head, wired.unwired = &head, c.Unwired()
	if c.classic != nil {
		wired.classic = c.classic.WithCSVWebhook(reviewVersions...)
	}
	wired.computeDigest()
	return &wired
}

func (c *CRD) computeDigest() {
	buf, _ := c.head.Marshal() // the generated encoder has no failing path
	buf, _ = binary.Append(buf, binary.BigEndian, []bool{c.origin.V1beta1, c.manifestWebhook})
	if c.unwired != nil {
		buf = append(buf, c.unwired.headDigest[:]...)
	}
	c.headDigest = sha256.Sum256(buf)
	buf = append(buf[:0], c.headDigest[:]...)
	for _, version := range c.versions {
		hash, empties := schema.HashOf(version.Schema), schema.EmptiesOf(version.Schema)
		buf = append(append(buf, hash[:]...), empties[:]...)
	}
	if c.classic != nil {
		buf = append(buf, c.classic.digest[:]...)
	}
	buf = append(buf, c.classicError...)
	c.digest = sha256.Sum256(binary.AppendUvarint(buf, uint64(c.origin.Size)))
}

// Digest is equal for two CRDs only when nothing can tell them apart.
func (c *CRD) Digest() schema.Digest { return c.digest }

// HeadDigest is like Digest, but blind to the schemas, the size and the classic reading.
func (c *CRD) HeadDigest() schema.Digest { return c.headDigest }

// Name is metadata.name.
func (c *CRD) Name() string { return c.head.Name }

// Named finds a CRD, or a value that embeds one. It gives the zero value if there is none.
func Named[C interface{ Name() string }](crds []C, name string) (none C) {
	for _, c := range crds {
		if c.Name() == name {
			return c
		}
	}
	return none
}

// Head is the CRD with every openAPIV3Schema left out. Do not modify it.
func (c *CRD) Head() *v1.CustomResourceDefinition { return c.head }

// Origin describes the manifest.
func (c *CRD) Origin() Origin { return c.origin }

// Versions is parallel to Head().Spec.Versions.
func (c *CRD) Versions() []Version { return c.versions }

// Version returns the named version, or nil.
func (c *CRD) Version(name string) *Version {
	if i := slices.IndexFunc(c.versions, func(v Version) bool { return v.Name == name }); i >= 0 {
		return &c.versions[i]
	}
	return nil
}

// Storage names the storage version, or is empty when there is none.
func (c *CRD) Storage() string {
	if i := slices.IndexFunc(c.versions, func(v Version) bool { return v.Storage }); i >= 0 {
		return c.versions[i].Name
	}
	return ""
}

// KeepAnnotation saves a CRD from deletion when it leaves the bundle, if it is "keep".
const KeepAnnotation = "helm.sh/resource-policy"

// Kept reports whether OLM v1 leaves the CRD in place when a bundle drops it.
func (c *CRD) Kept() bool { return c.head.Annotations[KeepAnnotation] == "keep" }

// ManifestWebhook reports whether the manifest itself asks for webhook conversion.
func (c *CRD) ManifestWebhook() bool { return c.manifestWebhook }

// CSVWebhook reports whether the CSV defines a conversion webhook for the CRD.
func (c *CRD) CSVWebhook() bool { return c.unwired != nil }

// Unwired is the CRD without the CSV's webhook.
func (c *CRD) Unwired() *CRD { return cmp.Or(c.unwired, c) }

// Converts reports whether the applied CRD converts between versions by webhook.
func (c *CRD) Converts() bool { return c.manifestWebhook || c.CSVWebhook() }

// Manifest rebuilds the whole CRD, at a cost that follows its size.
func (c *CRD) Manifest() *v1.CustomResourceDefinition {
	whole := c.head.DeepCopy()
	for i, version := range c.versions {
		if version.Schema != nil {
			whole.Spec.Versions[i].Schema.OpenAPIV3Schema = version.Schema.Props()
		}
	}
	return whole
}
