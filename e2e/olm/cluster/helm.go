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

// Helm installs a bundle's objects, but for its CSV and CRDs, in the ways of those releases of OLM v1 that do
// not run here. It stores the release as 1.9 does. With asTemplates, each object is a template, as up to 1.2.
// It returns a Refusal if Helm fails.
func (c *Cluster) Helm(ctx context.Context, bundle *Bundle, asTemplates bool) error {
	packed := &chart.Chart{Metadata: &chart.Metadata{}}
	for i, object := range bundle.Others {
		data, err := json.Marshal(object)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("object-%03d.json", i)
		if !asTemplates {
			packed.Files = append(packed.Files, &chart.File{Name: name, Data: data})
			data = fmt.Appendf(nil, "{{.Files.Get %q}}", name)
		}
		packed.Templates = append(packed.Templates, &chart.File{Name: name, Data: data})
	}
	namespace, err := c.emptyNamespace(ctx)
	if err != nil {
		return err
	}
	flags := genericclioptions.NewConfigFlags(false).WithWrapConfigFn(func(*rest.Config) *rest.Config {
		config := rest.CopyConfig(c.Config)
		config.Timeout = patience // Discovery has a shorter one by default, which would pass for a refusal.
		return config
	})
	flags.KubeConfig, flags.Namespace, flags.CacheDir = &c.Kubeconfig, &namespace, new(c.path(namespace))
	install := action.NewInstall(&action.Configuration{
		RESTClientGetter: flags,
		KubeClient:       kube.New(flags),
		Releases:         helmstorage.Init(storage.NewChunkedSecrets(c.Kube.CoreV1().Secrets(namespace), "test", releaseStorage)),
		Log:              func(string, ...any) {},
	})
	// Helm leaves OpenAPI validation to a server that offers it, and finding that out takes most of the time.
	install.ReleaseName, install.Namespace, install.DisableOpenAPIValidation = namespace, namespace, true
	if _, err := install.RunWithContext(ctx, packed, nil); err != nil {
		return refusal("Helm: %v", err)
	}
	return nil
}
