// Package cluster reads what a cluster has installed, from its API server or
// from a dump. It only gets and lists, and never asks for a Secret.
package cluster

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Source is a cluster, or a dump of one. It is safe for concurrent use.
type Source interface {
	// List calls each for every object of a kind, in all namespaces, and keeps none.
	// It succeeds only if the list is whole, so that no call means that there are none.
	List(ctx context.Context, kind Kind, each func(*unstructured.Unstructured) error) error
	Server(ctx context.Context) (Server, error)
	Close()
}

// Kind is a kind of object, as one API version serves it.
type Kind struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Name    string `json:"kind"`
	Plural  string `json:"plural"`
}

// String is the name that kubectl takes.
func (k Kind) String() string { return k.Plural + "." + k.Group }

func (k Kind) gvk() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: k.Group, Version: k.Version, Kind: k.Name}
}

// ofOLM reports a kind that tells what is installed, as opposed to an operator's custom resources.
func (k Kind) ofOLM() bool {
	return k.Group == subscriptions.Group || k.Group == clusterExtensions.Group
}

// Server is what the API server says of itself. Most dumps do not tell.
type Server struct {
	Version string `json:"version,omitempty"`
	// APIs lists what it serves, as in "apps/v1".
	APIs []string `json:"apis,omitempty"`
}

// lacks reports whether the server is known not to have an API group.
func (s Server) lacks(group string) bool {
	return len(s.APIs) > 0 && !slices.ContainsFunc(s.APIs, func(api string) bool { return strings.HasPrefix(api, group+"/") })
}

var (
	subscriptions      = Kind{"operators.coreos.com", "v1alpha1", "Subscription", "subscriptions"}
	csvs               = Kind{"operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions"}
	catalogSources     = Kind{"operators.coreos.com", "v1alpha1", "CatalogSource", "catalogsources"}
	operatorGroups     = Kind{"operators.coreos.com", "v1", "OperatorGroup", "operatorgroups"}
	operatorConditions = Kind{"operators.coreos.com", "v2", "OperatorCondition", "operatorconditions"}
	clusterExtensions  = Kind{"olm.operatorframework.io", "v1", "ClusterExtension", "clusterextensions"}
	clusterCatalogs    = Kind{"olm.operatorframework.io", "v1", "ClusterCatalog", "clustercatalogs"}
	clusterVersions    = Kind{"config.openshift.io", "v1", "ClusterVersion", "clusterversions"}
	crds               = Kind{"apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions"}
)
