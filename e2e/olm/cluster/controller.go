package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

// The resources of OLM v1.
var (
	Extensions      = schema.GroupVersionResource{Group: "olm.operatorframework.io", Version: "v1", Resource: "clusterextensions"}
	clusterCatalogs = Extensions.GroupVersion().WithResource("clustercatalogs")
)

const controllerAccount = "operator-controller-controller-manager"

// V1Options say how to run OLM v1.
type V1Options struct {
	// Program is the path of operator-controller. Its release's manifest lies beside it, with .yaml appended.
	Program string
	// Webhooks switches on the support for webhooks that later releases have by default.
	Webhooks bool
}

// V1 is OLM v1 on a cluster, until that is Reset. This package stands in for catalogd, which listens on every interface.
type V1 struct {
	cluster   *Cluster
	options   V1Options
	tb        testing.TB
	namespace string
	images    *registry.Registry
	served    sync.Map // the text of catalogs by digest
	catalogd  *httptest.Server
	// running ends when the controller does, and its cause says why. It is nil while the controller is not started.
	running context.Context
	kill    func()
}

// InstallV1 creates OLM v1's CRDs and account, and starts a registry for its bundles. It does not start the controller.
func (c *Cluster) InstallV1(tb testing.TB, options V1Options) (*V1, error) {
	ctx := tb.Context()
	namespace, err := c.emptyNamespace(ctx)
	if err != nil {
		return nil, err
	}
	v := &V1{cluster: c, options: options, tb: tb, namespace: namespace, images: registry.Start(tb, registry.Options{TLS: true})}
	v.catalogd = httptest.NewTLSServer(http.HandlerFunc(v.serveCatalog))
	tb.Cleanup(v.catalogd.Close)
	if err := v.applyManifest(ctx); err != nil {
		return nil, err
	}
	c.v1 = v
	return v, v.writeCredentials(ctx)
}

// applyManifest takes from the release what the controller needs, for a namespace of this test's own.
func (v *V1) applyManifest(ctx context.Context) error {
	text, err := os.ReadFile(v.options.Program + ".yaml")
	if err != nil {
		return fmt.Errorf("%w (make controller builds it)", err)
	}
	var release Bundle
	if err := release.decode([]byte(strings.ReplaceAll(string(text), "olmv1-system", v.namespace)), v.options.Program+".yaml"); err != nil {
		return err
	}
	for _, object := range release.Others {
		isAccount := object.GetKind() == "ServiceAccount" && object.GetName() == controllerAccount
		if !isAccount && !strings.HasPrefix(object.GetName(), "operator-controller-manager-role") {
			continue
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		if _, err := v.cluster.Dynamic.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, object, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	for _, crd := range release.CRDs {
		if err := v.cluster.AddCRD(ctx, crd); err != nil {
			return err
		}
	}
	return nil
}

// path names a file of the controller's.
func (v *V1) path(name string) string { return filepath.Join(v.cluster.path(v.namespace), name) }

func (v *V1) writeCredentials(ctx context.Context) error {
	request := &authenticationv1.TokenRequest{}
	granted, err := v.cluster.Kube.CoreV1().ServiceAccounts(v.namespace).CreateToken(ctx, controllerAccount, request, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	kubeconfig, err := clientcmd.LoadFromFile(v.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	kubeconfig.AuthInfos = map[string]*clientcmdapi.AuthInfo{kubeconfig.Contexts[kubeconfig.CurrentContext].AuthInfo: {Token: granted.Status.Token}}
	return errors.Join(
		os.MkdirAll(v.path("home"), 0o700),
		os.MkdirAll(v.path("catalogd"), 0o700),
		os.WriteFile(v.path("catalogd/ca.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: v.catalogd.Certificate().Raw}), 0o600),
		os.WriteFile(v.path("token"), []byte(granted.Status.Token), 0o600),
		clientcmd.WriteToFile(*kubeconfig, v.path("kubeconfig")),
	)
}

// asPod runs a command in a mount namespace of its own, with a token where a pod has it. The
// home folder, which holds the controller's read-only cache, goes with the namespace.
const asPod = `set -e
mount -t tmpfs tmpfs "$HOME"
mount -t tmpfs tmpfs /var/run
mkdir -p /var/run/secrets/kubernetes.io/serviceaccount
cp "$TOKEN" /var/run/secrets/kubernetes.io/serviceaccount/token
exec "$@"`

// Start starts the controller, unless it runs. It listens on no port.
func (v *V1) Start() error {
	if v.running != nil {
		return nil
	}
	home := v.path("home")
	wanted, kill := context.WithCancel(context.Background())
	running, exited := context.WithCancelCause(context.Background())
	err := v.cluster.runAs(wanted, exited, "operator-controller", "unshare", "--mount", "--map-root-user",
		"env", "TOKEN="+v.path("token"), "KUBECONFIG="+v.path("kubeconfig"), "HOME="+home, "TMPDIR="+home, "XDG_DATA_HOME="+home,
		"_CONTAINERS_ROOTLESS_UID=1", // For root, the image library would keep a cache in a system folder.
		"sh", "-c", asPod, "sh", v.options.Program,
		// The controller empties its cache folder, and the default is a system folder.
		"--cache-path", filepath.Join(home, "cache"),
		"--health-probe-bind-address", "0", "--system-namespace", v.namespace,
		"--catalogd-cas-dir", v.path("catalogd"), "--pull-cas-dir", v.images.CertDir,
		"--feature-gates", fmt.Sprint("WebhookProviderOpenshiftServiceCA=", v.options.Webhooks))
	if err != nil {
		kill()
		exited(err)
		return err
	}
	v.running, v.kill = running, kill
	return nil
}

// Stop ends the controller, so that an upgrade can be on offer without being tried.
func (v *V1) Stop() {
	if v.running != nil {
		v.kill()
		<-v.running.Done()
		v.running = nil
	}
}

// remove stops the controller, and takes the finalizers off its extensions, so that their CRD can go.
func (v *V1) remove(ctx context.Context) error {
	v.Stop()
	client := v.cluster.metadata.Resource(Extensions)
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range list.Items {
		if _, err := client.Patch(ctx, item.Name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// Serve offers a catalog through a ClusterCatalog of the given name, in place of any earlier
// one of that name. Every bundle's image is replaced by one in the registry on loopback.
func (v *V1) Serve(ctx context.Context, name string, catalog Catalog) error {
	catalog.Bundles = slices.Clone(catalog.Bundles)
	for i, bundle := range catalog.Bundles {
		catalog.Bundles[i].Image = v.images.PushBundle("bundle:latest", registry.ReadDir(v.tb, catalog.Folders[bundle.Name]))
	}
	var text strings.Builder
	if err := declcfg.WriteJSON(catalog.DeclarativeConfig, &text); err != nil {
		return err
	}
	// The controller reads a catalog again only if its digest has changed.
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(text.String())))
	v.served.Store(digest, text.String())
	var object unstructured.Unstructured
	err := object.UnmarshalJSON(fmt.Appendf(nil, `{
		"apiVersion": %[1]q, "kind": "ClusterCatalog",
		"metadata": {"name": %[2]q, "labels": {"olm.operatorframework.io/metadata.name": %[2]q}},
		"spec": {"source": {"type": "Image", "image": {"ref": "registry.invalid/%[2]s:latest"}}},
		"status": {
			"urls": {"base": "%[3]s/%[4]s"},
			"resolvedSource": {"type": "Image", "image": {"ref": "registry.invalid/%[2]s@sha256:%[4]s"}},
			"conditions": [{"type": "Serving", "status": "True", "reason": "Available", "message": "", "lastTransitionTime": "2000-01-01T00:00:00Z"}]
		}
	}`, Extensions.GroupVersion(), name, v.catalogd.URL, digest))
	if err != nil {
		return err
	}
	client, options := v.cluster.Dynamic.Resource(clusterCatalogs), metav1.ApplyOptions{FieldManager: "test"}
	if _, err := client.Apply(ctx, name, &object, options); err != nil {
		return err
	}
	_, err = client.ApplyStatus(ctx, name, &object, options)
	return err
}

func (v *V1) serveCatalog(w http.ResponseWriter, r *http.Request) {
	text, found := v.served.Load(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/"), "/api/v1/all"))
	if !found {
		http.NotFound(w, r)
		return
	}
	_, _ = io.WriteString(w, text.(string)) // The controller reports a download that breaks off.
}
