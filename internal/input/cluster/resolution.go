package cluster

import (
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// This file has what classic OLM's resolver reads of a cluster, beside its Subscriptions.

const (
	propertiesAnnotation = "operatorframework.io/properties"
	excludeGlobal        = "olm.operatorframework.io/exclude-global-namespace-resolution"
)

// findGlobalCatalogs tells each operator which namespace has the global catalogs. OLM gets that namespace by
// a flag, which the audit does not read. But only global catalogs work for a Subscription in another
// namespace, so it takes the namespace that most such working Subscriptions name.
func (s *State) findGlobalCatalogs(groups []operatorsv1.OperatorGroup) {
	global, votes := "olm", map[string]int{}
	if s.OpenShift != "" || slices.ContainsFunc(s.Catalogs, func(c Catalog) bool { return c.Namespace == "openshift-marketplace" }) {
		global = "openshift-marketplace"
	}
	for _, o := range s.Operators {
		if named := o.Catalog.Namespace; named != "" && named != o.Namespace {
			if votes[named]++; !o.Unresolved && o.Bundle != "" {
				votes[named] += len(s.Operators)
			}
		}
	}
	for _, o := range s.Operators {
		if votes[o.Catalog.Namespace] > votes[global] {
			global = o.Catalog.Namespace
		}
	}
	for _, o := range s.Operators {
		if !slices.ContainsFunc(groups, func(g operatorsv1.OperatorGroup) bool {
			return g.Namespace == o.Namespace && g.Annotations[excludeGlobal] == "true"
		}) {
			o.Global = global
		}
	}
}

// VisibleTo reports whether classic OLM looks in the catalog when it resolves an operator's namespace.
func (n CatalogName) VisibleTo(o *Operator) bool {
	return n.Namespace != "" && (n.Namespace == o.Namespace || n.Namespace == o.Global)
}

// Implied lists the APIs that the CSV owns and requires, if OLM goes by those because it has not recorded the bundle's properties there.
func (o *Operator) Implied() (implied []property.Property) {
	if o.CSV == nil || o.CSV.Annotations[propertiesAnnotation] != "" {
		return nil
	}
	crds, services := o.CSV.Spec.CustomResourceDefinitions, o.CSV.Spec.APIServiceDefinitions
	group := func(crd string) string { return crd[strings.Index(crd, ".")+1:] }
	for _, d := range crds.Owned {
		implied = append(implied, property.MustBuildGVK(group(d.Name), d.Version, d.Kind))
	}
	for _, d := range services.Owned {
		implied = append(implied, property.MustBuildGVK(d.Group, d.Version, d.Kind))
	}
	for _, d := range crds.Required {
		implied = append(implied, property.MustBuildGVKRequired(group(d.Name), d.Version, d.Kind))
	}
	for _, d := range services.Required {
		implied = append(implied, property.MustBuildGVKRequired(d.Group, d.Version, d.Kind))
	}
	return implied
}
