package crdcheck

import (
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// CRD is a CustomResourceDefinition, ready to be compared. It is immutable.
type CRD crd.CRD

// Parse reads one YAML or JSON document that holds an apiextensions v1 or
// v1beta1 CRD. Package bundle reads whole bundles, and much faster.
func Parse(document []byte) (*CRD, error) {
	parsed, err := crd.Decode(document)
	return (*CRD)(parsed), err
}

// Name is the CRD's metadata.name.
func (c *CRD) Name() string { return c.unwrap().Name() }

// Manifest returns a copy of the CRD as OLM applies it, in apiextensions v1.
func (c *CRD) Manifest() *v1.CustomResourceDefinition { return c.unwrap().Manifest().DeepCopy() }

func (c *CRD) unwrap() *crd.CRD { return (*crd.CRD)(c) }
