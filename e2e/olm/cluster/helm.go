package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/operator-framework/helm-operator-plugins/pkg/storage"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/kube"
	helmstorage "helm.sh/helm/v3/pkg/storage"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
)

// releaseStorage is how OLM v1 keeps a release in Secrets, from 1.9.
var releaseStorage = storage.ChunkedSecretsConfig{ChunkSize: 1016 << 10, MaxReadChunks: 11, MaxWriteChunks: 11}

// Release is a Helm release, which stands in for a ClusterExtension. Helm and its
// storage are the ones that OLM v1 uses. OLM v1's own checks do not run.
type Release struct {
	cluster   *Cluster
	namespace string
	helm      *action.Configuration
	installed bool
}

// NewRelease makes a namespace, and a release in it that holds nothing yet.
func (c *Cluster) NewRelease(ctx context.Context) (*Release, error) {
	namespace, err := c.emptyNamespace(ctx)
	if err != nil {
		return nil, err
	}
	flags := genericclioptions.NewConfigFlags(false).WithWrapConfigFn(func(*rest.Config) *rest.Config {
		config := rest.CopyConfig(c.Config)
		config.Timeout = patience // Discovery has a shorter one by default, which would pass for a refusal.
		return config
	})
	flags.KubeConfig, flags.Namespace, flags.CacheDir = &c.Kubeconfig, &namespace, new(c.path(namespace))
	return &Release{cluster: c, namespace: namespace, helm: &action.Configuration{
		RESTClientGetter: flags,
		KubeClient:       kube.New(flags),
		Releases:         helmstorage.Init(storage.NewChunkedSecrets(c.Kube.CoreV1().Secrets(namespace), "test", releaseStorage)),
		Log:              func(string, ...any) {},
	}}, nil
}

// Apply installs the bundle in a folder, or upgrades to it. It returns a Refusal
// if the bundle cannot be decoded, or if Helm fails.
func (r *Release) Apply(ctx context.Context, folder string) error {
	bundle, err := ReadBundle(folder)
	if err != nil {
		return refusal("reading the bundle: %v", err)
	}
	packed, err := bundle.chart(r.namespace)
	if err != nil {
		return err
	}
	// Helm leaves OpenAPI validation to a server that offers it, and finding that out takes most of the time.
	if r.installed {
		upgrade := action.NewUpgrade(r.helm)
		upgrade.Namespace, upgrade.DisableOpenAPIValidation = r.namespace, true
		_, err = upgrade.RunWithContext(ctx, r.namespace, packed, nil)
	} else {
		install := action.NewInstall(r.helm)
		install.ReleaseName, install.Namespace, install.DisableOpenAPIValidation = r.namespace, r.namespace, true
		_, err = install.RunWithContext(ctx, packed, nil)
	}
	if err != nil {
		return refusal("Helm: %v", err)
	}
	r.installed = true
	// Until then the server lets a CRD's scope and kind change.
	for _, crd := range bundle.CRDs {
		if err := r.cluster.awaitEstablished(ctx, crd.Name); err != nil {
			return err
		}
	}
	return nil
}

// chart has the shape of OLM v1's, which decides the size of a release: each
// object is a file, and a template prints it.
func (b *Bundle) chart(namespace string) (*chart.Chart, error) {
	packed := &chart.Chart{Metadata: &chart.Metadata{Annotations: b.CSV.Annotations}}
	for i, object := range b.objects(namespace) {
		data, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("object-%03d.json", i)
		packed.Files = append(packed.Files, &chart.File{Name: name, Data: data})
		packed.Templates = append(packed.Templates, &chart.File{Name: name, Data: fmt.Appendf(nil, "{{.Files.Get %q}}", name)})
	}
	return packed, nil
}
