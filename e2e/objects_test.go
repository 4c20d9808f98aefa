package e2e

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
)

// endpoint writes the custom resources of one API version.
type endpoint struct {
	resource          dynamic.ResourceInterface
	apiVersion, kind  string
	statusSubresource bool
}

// serve applies a CRD, and waits until requests for a version are judged by it.
func (c *cluster) serve(t testing.TB, manifest *v1.CustomResourceDefinition, version string) *endpoint {
	t.Helper()
	manifest = manifest.DeepCopy()
	spec := &manifest.Spec
	served := &spec.Versions[slices.IndexFunc(spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool { return v.Name == version })]
	// The server swaps its schemas and its columns together, so a column shows when it has.
	marker := fmt.Sprint("marker-", time.Now().UnixNano())
	served.AdditionalPrinterColumns = []v1.CustomResourceColumnDefinition{{Name: marker, Type: "string", JSONPath: ".kind"}}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(manifest)
	must(t, err)
	if err := c.apply(t, &unstructured.Unstructured{Object: content}); err != nil {
		t.Logf("the server refuses the CRD, so it goes straight into etcd: %.200v", err)
		c.plant(t, manifest)
	} else {
		c.backdate(t, manifest.Name)
	}
	eventually(t, "the CRD to be served", func() bool {
		var table metav1.Table
		data, err := c.rest.Get().AbsPath(path.Join("/apis", spec.Group, version, spec.Names.Plural)).
			SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").DoRaw(t.Context())
		return err == nil && json.Unmarshal(data, &table) == nil &&
			slices.ContainsFunc(table.ColumnDefinitions, func(column metav1.TableColumnDefinition) bool { return column.Name == marker })
	})
	var namespace string
	if spec.Scope == v1.NamespaceScoped {
		namespace = metav1.NamespaceDefault
	}
	resource := schema.GroupVersionResource{Group: spec.Group, Version: version, Resource: spec.Names.Plural}
	return &endpoint{
		resource: c.dynamic.Resource(resource).Namespace(namespace), apiVersion: resource.GroupVersion().String(), kind: spec.Names.Kind,
		statusSubresource: served.Subresources != nil && served.Subresources.Status != nil,
	}
}

// plant stores a CRD that today's server would not take, as a cluster that was
// upgraded from Kubernetes 1.21 may hold it. The server serves it all the same.
func (c *cluster) plant(t testing.TB, manifest *v1.CustomResourceDefinition) {
	t.Helper()
	v1.SetObjectDefaults_CustomResourceDefinition(manifest)
	manifest.UID, manifest.Status.AcceptedNames = uuid.NewUUID(), manifest.Spec.Names
	if live := c.live(t, manifest.Name); live != nil && canRead(manifest, live) {
		manifest.UID, manifest.Generation = live.UID, live.Generation+1
	} else {
		c.remove(t, manifest.Name)
	}
	for _, condition := range []v1.CustomResourceDefinitionConditionType{v1.NamesAccepted, v1.Established} {
		manifest.Status.Conditions = append(manifest.Status.Conditions,
			v1.CustomResourceDefinitionCondition{Type: condition, Status: v1.ConditionTrue, LastTransitionTime: metav1.Unix(1, 0)})
	}
	data, err := json.Marshal(manifest)
	must(t, err)
	key := path.Join(etcdPrefix, v1.GroupName, "customresourcedefinitions", manifest.Name)
	_, err = c.etcd.Server.Put(t.Context(), &etcdserverpb.PutRequest{Key: []byte(key), Value: data})
	must(t, err)
	c.planted++
}

// canRead reports whether objects stored under live could be read under next.
func canRead(next, live *v1.CustomResourceDefinition) bool {
	stored, _ := apihelpers.GetCRDStorageVersion(live) // it has one, as it is served
	return next.Spec.Scope == live.Spec.Scope && next.Spec.Names.Kind == live.Spec.Names.Kind &&
		slices.ContainsFunc(next.Spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool { return v.Name == stored })
}

// backdate spares us the two seconds for which the server holds every create
// of an object whose CRD is new.
func (c *cluster) backdate(t testing.TB, name string) {
	t.Helper()
	must(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live := c.live(t, name)
		for i := range live.Status.Conditions {
			live.Status.Conditions[i].LastTransitionTime = metav1.Unix(1, 0)
		}
		_, err := c.crds.UpdateStatus(t.Context(), live, metav1.UpdateOptions{})
		return err
	}))
}

// create writes an object anew, and returns it as stored, or the refusal.
func (e *endpoint) create(t testing.TB, sent *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	t.Helper()
	sent = e.addressed(sent)
	if err := e.resource.Delete(t.Context(), sent.GetName(), metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		must(t, err)
	}
	stored, err := e.resource.Create(t.Context(), sent, metav1.CreateOptions{})
	return e.finish(t, sent, stored, err)
}

// update edits the stored object of the same name.
func (e *endpoint) update(t testing.TB, sent *unstructured.Unstructured) error {
	t.Helper()
	sent = e.addressed(sent)
	stored, err := e.resource.Get(t.Context(), sent.GetName(), metav1.GetOptions{})
	must(t, err)
	sent.SetResourceVersion(stored.GetResourceVersion())
	stored, err = e.resource.Update(t.Context(), sent, metav1.UpdateOptions{})
	_, err = e.finish(t, sent, stored, err)
	return err
}

func (e *endpoint) addressed(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetAPIVersion(e.apiVersion)
	object.SetKind(e.kind)
	return object
}

// finish writes the status, where that takes a request of its own.
func (e *endpoint) finish(t testing.TB, sent, stored *unstructured.Unstructured, err error) (*unstructured.Unstructured, error) {
	t.Helper()
	if status, written := sent.Object["status"]; err == nil && written && e.statusSubresource {
		stored.Object["status"] = status
		stored, err = e.resource.UpdateStatus(t.Context(), stored, metav1.UpdateOptions{})
	}
	if !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		must(t, err)
	}
	return stored, err
}
