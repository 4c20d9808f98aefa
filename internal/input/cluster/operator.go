package cluster

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Operator is one installation of a package.
type Operator struct {
	Package string
	// OLM is result.V0 or result.V1.
	OLM string
	// Name is that of its Subscription or ClusterExtension. It is empty for a CSV that has neither.
	Name, Namespace string
	// Bundle is the one that really runs. It is empty before the first install.
	Bundle, Version string
	// Pending is the bundle to which OLM has begun an upgrade, or for which it awaits approval.
	Pending string
	// Stuck says why OLM gets no further, if it does not.
	Stuck string
	// Channels is empty if it follows them all.
	Channels []string
	// Watched lists the namespaces that it serves, with "" for all. It is nil if that was not seen.
	Watched []string
	// CRDs names those that it owns.
	CRDs []string

	// The rest is for classic OLM.

	// CSV is nil if it was not seen.
	CSV        *v1alpha1.ClusterServiceVersion
	Properties []property.Property
	// Group names its OperatorGroup, and Plan the latest InstallPlan.
	Group, Plan string
	// Catalog is the CatalogSource that its Subscription names.
	Catalog CatalogName
	// Config is what its Subscription lays over the Deployments of each CSV. It may be nil.
	Config *v1alpha1.SubscriptionConfig
	// Global is the namespace of the global catalogs. It is empty if its OperatorGroup shuts those out.
	Global string
	// NotUpgradeable says why its OperatorCondition bars an upgrade, if it does.
	NotUpgradeable string
	// Manual means that upgrades wait for approval.
	Manual bool
	// PlanFailed means that the latest InstallPlan has failed, which OLM never tries again.
	PlanFailed bool
	// Unresolved means that OLM cannot resolve its Subscription, and so none in the namespace.
	Unresolved bool
	// Astray means that the Subscription does not name the CSV of its package that runs.
	// Named is the one that it names as installed, which is gone. It is empty if it names none.
	Astray bool
	Named  string
	// Strays names further CSVs of the package in the namespace, which belong to no Subscription.
	Strays []string

	// The rest is for OLM v1.

	// Range limits the versions that it takes.
	Range string
	// SelfCertified means that it takes them whatever the catalog's edges.
	SelfCertified, PreflightOff bool
	// HalfApplied means that an upgrade has failed on one of its objects. Helm applies the others all the same, and takes none back.
	HalfApplied bool
	// Account is nil if it names none.
	Account *Account
	// Selector picks its ClusterCatalogs.
	Selector labels.Selector
}

// Key tells it from another installation of the package, from run to run.
func (o *Operator) Key() string { return o.Namespace + "/" + cmp.Or(o.Name, o.Bundle) }

// SharesPlans reports whether classic OLM resolves two operators together.
func (o *Operator) SharesPlans(other *Operator) bool {
	return o.OLM == result.V0 && other.OLM == result.V0 && o.Namespace == other.Namespace
}

// Overlaps reports whether two operators are known to serve a namespace in common.
func (o *Operator) Overlaps(other *Operator) bool {
	return slices.ContainsFunc(o.Watched, func(a string) bool {
		return slices.ContainsFunc(other.Watched, func(b string) bool { return a == b || a == "" || b == "" })
	})
}

// CatalogName has no namespace for a ClusterCatalog.
type CatalogName struct{ Namespace, Name string }

func (n CatalogName) String() string {
	if n.Namespace == "" {
		return "ClusterCatalog " + n.Name
	}
	return "CatalogSource " + n.Namespace + "/" + n.Name
}

// Catalog is a CatalogSource or a ClusterCatalog.
type Catalog struct {
	CatalogName
	// Image is empty for a CatalogSource that names an address or a ConfigMap.
	Image string
	// Tagged is Image before the cluster resolved it to a digest.
	Tagged      string
	Unavailable bool
	Priority    int
	Labels      labels.Set
}

// Serves reports whether an operator takes its upgrades from the catalog.
func (c Catalog) Serves(o *Operator) bool {
	if o.Selector != nil {
		return c.Namespace == "" && !c.Unavailable && o.Selector.Matches(c.Labels)
	}
	return c.CatalogName == o.Catalog
}
