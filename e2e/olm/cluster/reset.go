package cluster

import (
	"context"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

var definitions = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// shared lists what one test could leave in the way of the next. What makes
// objects comes before what it makes.
var shared = []schema.GroupVersionResource{
	v1alpha1.SchemeGroupVersion.WithResource("subscriptions"),
	v1alpha1.SchemeGroupVersion.WithResource("installplans"),
	v1alpha1.SchemeGroupVersion.WithResource("catalogsources"),
	v1alpha1.SchemeGroupVersion.WithResource("clusterserviceversions"),
	operatorsv1.SchemeGroupVersion.WithResource("operatorgroups"),
	admissionv1.SchemeGroupVersion.WithResource("validatingwebhookconfigurations"),
	admissionv1.SchemeGroupVersion.WithResource("mutatingwebhookconfigurations"),
	definitions,
	apiregistrationv1.SchemeGroupVersion.WithResource("apiservices"),
	rbacv1.SchemeGroupVersion.WithResource("clusterrolebindings"),
	rbacv1.SchemeGroupVersion.WithResource("clusterroles"),
	schedulingv1.SchemeGroupVersion.WithResource("priorityclasses"),
	corev1.SchemeGroupVersion.WithResource("services"), // for their addresses
}

func (c *Cluster) noteBuiltIn(ctx context.Context) error {
	c.builtIn = sets.New[types.UID]()
	for _, resource := range shared {
		list, err := c.metadata.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, item := range list.Items {
			c.builtIn.Insert(item.UID)
		}
	}
	return nil
}

// Reset removes every catalog, operator and CRD that was added since Start.
func (c *Cluster) Reset(ctx context.Context) error {
	if v1 := c.v1; v1 != nil {
		c.v1 = nil
		if err := v1.remove(ctx); err != nil {
			return err
		}
	}
	for _, resource := range shared {
		if err := until(ctx, "the removal of "+resource.Resource, func() (bool, error) { return c.removeAdded(ctx, resource) }); err != nil {
			return err
		}
	}
	c.stopCatalogs()
	// Namespaces go slowly, and no test meets another's, so nothing waits for them.
	for _, name := range c.namespaces {
		if err := c.Kube.CoreV1().Namespaces().Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	c.namespaces = nil
	return nil
}

func (c *Cluster) removeAdded(ctx context.Context, resource schema.GroupVersionResource) (gone bool, err error) {
	client := c.metadata.Resource(resource)
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	added := slices.DeleteFunc(list.Items, func(item metav1.PartialObjectMetadata) bool {
		// The server itself keeps an APIService for each group that it serves.
		return c.builtIn.Has(item.UID) || item.Labels["kube-aggregator.kubernetes.io/automanaged"] != ""
	})
	for _, item := range added {
		if item.DeletionTimestamp != nil {
			continue
		}
		if err := client.Namespace(item.Namespace).Delete(ctx, item.Name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
	}
	return len(added) == 0, nil
}
