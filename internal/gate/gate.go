// Package gate holds what every gate is given beside the new bundle: the
// platform to judge for, and what the cluster holds before the upgrade.
package gate

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Target is the platform on which an upgrade takes place. The zero value is
// the newest OLM v1, on a current Kubernetes with nothing added.
type Target struct {
	result.Platform
	// OpenShift names the release, such as "4.18", if the platform is one.
	OpenShift string
	Kube      kubeversion.Version
	// APIGroups lists the groups that every such cluster serves beside Kubernetes' own.
	APIGroups []string
	V0        V0Release
	V1        V1Release
	Engine    Engine
	// Images asks the registries about an image, once for each reference. It is nil unless the user enables that.
	Images func(reference string) Image
}

// Image is a registry's answer about an image.
type Image struct {
	// Architectures lists those that it has for Linux. It is empty if they are not known.
	Architectures []string
	// Gone means that the registry says that it lacks the image, and Malformed that the reference can name none.
	Gone, Malformed bool
	// Err says why there is no answer.
	Err error
}

// V0Release says how a release of classic OLM differs from the newest.
type V0Release struct {
	// UnsupportedKinds lists the kinds that it does not take yet, such as ConsolePlugin.
	UnsupportedKinds []string
	// OneSchema means that it validates objects only if all versions of the new CRD have
	// the same schema. It then does so for every version served before, webhook or not.
	OneSchema bool
}

// V1Release says how a release of OLM v1 differs from the newest.
type V1Release struct {
	// UsesAccount means that it installs as the service account that a ClusterExtension names, and not with rights of its own.
	UsesAccount bool
	// NoOperatorNamespace means that it does not give pods the annotation olm.operatorNamespace.
	NoOperatorNamespace bool
	// NoWebhooks means that it refuses a bundle that defines one.
	NoWebhooks bool
	// WatchesOneNamespace means that it also has the SingleNamespace and OwnNamespace install modes.
	WatchesOneNamespace bool
	// UnsupportedKinds lists the kinds that it does not take yet, such as PodMonitor.
	UnsupportedKinds []string
	// Templates means that it hands each manifest to Helm as a template.
	Templates bool
	// NoTieBreak means that build metadata does not order the bundles of one version.
	NoTieBreak bool
	// NoModeMessage is what it reports of a bundle that lacks the AllNamespaces install mode, if that differs.
	NoModeMessage string
	// MaxReleaseBytes is the largest compressed Helm release that it can store, if that is lower.
	MaxReleaseBytes int
}

// IsClassic reports whether the API server is given CRDs as classic OLM reads them.
func (t Target) IsClassic() bool { return t.Line() == result.V0 }

// Reading is a CRD as the target's OLM decodes its manifest.
func (t Target) Reading(c *crd.CRD) *crd.CRD {
	if t.IsClassic() {
		return c.Classic()
	}
	return c
}

// Installation is what a cluster holds of an operator before the upgrade.
type Installation struct {
	CRDs []*InstalledCRD
	// Examples is a JSON list of custom resources that users are likely to have.
	Examples []byte

	// Objects are the others that the bundle created, its Deployments among them.
	Objects []Object
	// Spec is the installed CSV's, or nil if that is not known.
	Spec *v1alpha1.ClusterServiceVersionSpec
	// Leftovers are objects that earlier bundles may have left behind. Whether a
	// cluster has them depends on the upgrades that it took.
	Leftovers []Leftover
	// Modes lists the install modes that may be in use.
	Modes []v1alpha1.InstallModeType
	// NativeAPIs are known to be served, as the installed CSV needs them.
	NativeAPIs []metav1.GroupVersionKind
	// ServedAPIs lists all that the cluster serves, as in "apps/v1". It is nil if that is not known.
	ServedAPIs []string
	// Name, Version and MinKubeVersion are the installed CSV's.
	Name, Version, MinKubeVersion string
	// Rendered is a digest of the manifests that OLM v1 makes of the bundle.
	Rendered string
	// Faults holds the IDs of the findings that show that no cluster can have created this bundle's CSV or Deployments.
	Faults []string
	// OnlyCRDs means that Objects, Spec, Leftovers, Modes, NativeAPIs, Rendered and Faults are not known.
	OnlyCRDs bool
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

// FreshInstall is a cluster on which CRDs were just installed.
func FreshInstall(crds []*crd.CRD, examples []byte) Installation {
	installation := Installation{Examples: examples, OnlyCRDs: true}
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

// Unreleased ends the version that is made up for an operator's work tree, as in 1.2.1-next, if its CSV names no higher one.
const Unreleased = "next"
