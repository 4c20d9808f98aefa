// Package gate holds what every gate is given beside the new bundle: the
// platform to judge for, and what the cluster holds before the upgrade.
package gate

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Target is the platform on which an upgrade takes place. The zero value is
// the newest OLM v1, on a current Kubernetes.
type Target struct {
	result.Platform
	Kube kubeversion.Version
}

// IsClassic reports whether classic OLM is the one that applies CRDs.
func (t Target) IsClassic() bool { return t.OLM == "v0" }

// Reading is a CRD as the target's OLM decodes its manifest.
func (t Target) Reading(c *crd.CRD) *crd.CRD {
	if t.IsClassic() {
		return c.Classic()
	}
	return c
}

// Installation is the old side of an upgrade.
type Installation struct {
	CRDs []*InstalledCRD
	// Examples is a JSON list of custom resources that users are likely to have.
	Examples []byte
}

// InstalledCRD is a CRD as a cluster holds it.
type InstalledCRD struct {
	*crd.CRD
	// Stored is its status.storedVersions.
	Stored []string
}

// Fresh is a CRD just after it was created.
func Fresh(c *crd.CRD) *InstalledCRD {
	installed := &InstalledCRD{CRD: c}
	if storage := c.Storage(); storage != "" {
		installed.Stored = []string{storage}
	}
	return installed
}

// FreshInstall is a cluster on which a bundle was just installed.
func FreshInstall(crds []*crd.CRD, examples []byte) Installation {
	installation := Installation{Examples: examples}
	for _, c := range crds {
		installation.CRDs = append(installation.CRDs, Fresh(c))
	}
	return installation
}

// Classic is the CRD as it would be had classic OLM applied it. It is c itself if that makes no difference.
func (c *InstalledCRD) Classic() *InstalledCRD {
	switch classic := c.CRD.Classic(); {
	case classic == c.CRD:
		return c
	case classic.Storage() != c.Storage():
		return Fresh(classic)
	default:
		return &InstalledCRD{classic, c.Stored}
	}
}

// Dropped lists the stored versions that next does not have.
func (c *InstalledCRD) Dropped(next *crd.CRD) []string {
	return slices.DeleteFunc(slices.Clone(c.Stored), func(version string) bool { return next.Version(version) != nil })
}
