package crdcheck

import "github.com/catalog-audit/catalog-audit/internal/crd"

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

// WithConversionWebhook returns the CRD as OLM applies it when the CSV defines a
// conversion webhook for it. Package bundle does this itself.
func (c *CRD) WithConversionWebhook() *CRD { return (*CRD)(c.unwrap().WithCSVWebhook()) }

func (c *CRD) unwrap() *crd.CRD { return (*crd.CRD)(c) }
