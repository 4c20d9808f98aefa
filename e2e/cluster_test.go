package e2e

import (
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	client "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
)

// patience bounds every wait for the server.
const patience = time.Minute

// cluster drives a server. Its methods return the server's refusal of a
// request, and fail the test on any other trouble.
type cluster struct {
	crds    client.CustomResourceDefinitionInterface
	rest    rest.Interface
	dynamic dynamic.Interface
	etcd    *embed.Etcd
	planted int // CRDs written straight into etcd
}

// newCluster gives a test a server of its own, and so lets it run beside others.
func newCluster(t *testing.T) *cluster {
	t.Helper()
	t.Parallel()
	etcd := startEtcd(t)
	config := startServer(t, etcd)
	typed := client.NewForConfigOrDie(config)
	eventually(t, "the server to be ready", func() bool { return typed.RESTClient().Get().AbsPath("/healthz").Do(t.Context()).Error() == nil })
	return &cluster{typed.CustomResourceDefinitions(), typed.RESTClient(), dynamic.NewForConfigOrDie(config), etcd, 0}
}

// apply creates a CRD or replaces it, as OLM does, through the API version
// that the manifest names.
func (c *cluster) apply(t testing.TB, manifest *unstructured.Unstructured) error {
	t.Helper()
	manifest = manifest.DeepCopy()
	endpoint := c.dynamic.Resource(manifest.GroupVersionKind().GroupVersion().WithResource("customresourcedefinitions"))
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		if live := c.live(t, manifest.GetName()); live == nil {
			_, err = endpoint.Create(t.Context(), manifest, metav1.CreateOptions{})
		} else {
			manifest.SetResourceVersion(live.ResourceVersion)
			_, err = endpoint.Update(t.Context(), manifest, metav1.UpdateOptions{})
		}
		return err
	})
	if err != nil {
		if !apierrors.IsInvalid(err) && !apierrors.IsNotFound(err) && !apierrors.IsRequestEntityTooLargeError(err) && !tooLargeToStore(err) {
			t.Fatalf("applying %s: %v", manifest.GetName(), err)
		}
		return err
	}
	// Scope and kind may change until then.
	eventually(t, "the CRD to be established", func() bool {
		return apihelpers.IsCRDConditionTrue(c.live(t, manifest.GetName()), v1.Established)
	})
	return nil
}

// live returns nil if there is no such CRD.
func (c *cluster) live(t testing.TB, name string) *v1.CustomResourceDefinition {
	t.Helper()
	live, err := c.crds.Get(t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	must(t, err)
	return live
}

// remove deletes a CRD with its objects, if it is there.
func (c *cluster) remove(t testing.TB, name string) {
	t.Helper()
	if err := c.crds.Delete(t.Context(), name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		must(t, err)
	}
	eventually(t, "the CRD to go", func() bool { return c.live(t, name) == nil })
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	// Asking is costly when a CRD is large, so the pauses grow.
	for start := time.Now(); !done(); time.Sleep(2*time.Millisecond + time.Since(start)/4) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// tooLargeToStore recognises the errors of etcd and of its client, which the server passes on untyped.
func tooLargeToStore(err error) bool {
	return strings.Contains(err.Error(), "request is too large") || strings.Contains(err.Error(), "message larger than max")
}
