package cluster

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// AddCRD creates a CRD, and waits until it is established.
func (c *Cluster) AddCRD(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	if _, err := c.CRDs.Create(ctx, crd.DeepCopy(), metav1.CreateOptions{}); err != nil {
		return err
	}
	return c.awaitEstablished(ctx, crd.Name)
}

func (c *Cluster) awaitEstablished(ctx context.Context, name string) error {
	return until(ctx, "the CRD "+name, func() (bool, error) {
		live, err := c.CRDs.Get(ctx, name, metav1.GetOptions{})
		return err == nil && apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established), err
	})
}

// MarkStored lists a version among a CRD's stored ones, as an earlier bundle that stored it would have.
func (c *Cluster) MarkStored(ctx context.Context, crd, version string) error {
	patch := fmt.Appendf(nil, `[{"op": "add", "path": "/status/storedVersions/0", "value": %q}]`, version)
	_, err := c.CRDs.Patch(ctx, crd, types.JSONPatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// Store creates a custom resource with its status, under another name if its own is taken.
// It returns a Refusal if no CRD from OLM serves its version, or if the server refuses it.
func (n *Namespace) Store(ctx context.Context, object *unstructured.Unstructured) error {
	crds, err := n.cluster.CRDs.List(ctx, metav1.ListOptions{LabelSelector: "olm.managed=true"})
	if err != nil {
		return err
	}
	gvk := object.GroupVersionKind()
	index := slices.IndexFunc(crds.Items, func(crd apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == gvk.Group && crd.Spec.Names.Kind == gvk.Kind && apihelpers.HasServedCRDVersion(&crd, gvk.Version)
	})
	if index < 0 {
		return refusal("no CRD serves %s", gvk)
	}
	crd, namespace := &crds.Items[index], ""
	if crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
		namespace = n.Name
	}
	client := n.cluster.Dynamic.Resource(gvk.GroupVersion().WithResource(crd.Spec.Names.Plural)).Namespace(namespace)
	object = object.DeepCopy()
	object.SetNamespace(namespace)
	object.SetFinalizers(nil) // No operator runs that would remove them.
	stored, err := client.Create(ctx, object, metav1.CreateOptions{})
	for copies := 2; apierrors.IsAlreadyExists(err); copies++ {
		object.SetName(fmt.Sprint("copy-", copies))
		stored, err = client.Create(ctx, object, metav1.CreateOptions{})
	}
	subresources, _ := apihelpers.GetSubresourcesForVersion(crd, gvk.Version) // It has the version.
	if status := object.Object["status"]; err == nil && status != nil && subresources != nil && subresources.Status != nil {
		stored.Object["status"] = status
		_, err = client.UpdateStatus(ctx, stored, metav1.UpdateOptions{})
	}
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		return refusal("%v", err)
	}
	return err
}
