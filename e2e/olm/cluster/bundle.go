package cluster

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
)

// Bundle is a bundle's manifests, decoded as OLM v1 does it.
type Bundle struct {
	CSV    v1alpha1.ClusterServiceVersion
	CRDs   []*apiextensionsv1.CustomResourceDefinition
	Others []*unstructured.Unstructured
}

// ReadBundle reads a bundle's folder. Beside an error it returns what it could decode.
func ReadBundle(folder string) (*Bundle, error) {
	b, manifests := &Bundle{}, filepath.Join(folder, "manifests")
	files, err := os.ReadDir(manifests)
	for _, file := range files {
		err = errors.Join(err, b.read(filepath.Join(manifests, file.Name())))
	}
	return b, err
}

func (b *Bundle) read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return resource.NewLocalBuilder().Unstructured().Flatten().Stream(bytes.NewReader(data), path).Do().Visit(func(info *resource.Info, err error) error {
		if err != nil {
			return err
		}
		object := info.Object.(*unstructured.Unstructured)
		switch object.GetKind() {
		case v1alpha1.ClusterServiceVersionKind:
			return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &b.CSV)
		case "CustomResourceDefinition":
			crd := &apiextensionsv1.CustomResourceDefinition{}
			b.CRDs = append(b.CRDs, crd)
			return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd)
		}
		b.Others = append(b.Others, object)
		return nil
	})
}

// objects stands in for OLM v1's renderer. It leaves out the RBAC, Services and
// certificates that the renderer derives from the CSV.
func (b *Bundle) objects(namespace string) []runtime.Object {
	var all []runtime.Object
	for _, crd := range b.CRDs {
		all = append(all, b.withConversion(crd, namespace))
	}
	for _, object := range b.Others {
		// Helm then puts it in the release's namespace, if its kind has one.
		object.SetNamespace("")
		all = append(all, object)
	}
	for _, spec := range b.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: spec.Name, Labels: spec.Label}, Spec: spec.Spec}
		deployment.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("Deployment"))
		annotations := map[string]string{}
		maps.Copy(annotations, b.CSV.Annotations)
		maps.Copy(annotations, spec.Spec.Template.Annotations)
		deployment.Spec.Template.Annotations = annotations
		all = append(all, deployment)
	}
	for _, webhook := range b.CSV.Spec.WebhookDefinitions {
		all = append(all, admission(webhook, namespace)...)
	}
	return all
}

func (b *Bundle) withConversion(crd *apiextensionsv1.CustomResourceDefinition, namespace string) *apiextensionsv1.CustomResourceDefinition {
	for _, webhook := range b.CSV.Spec.WebhookDefinitions {
		if webhook.Type != v1alpha1.ConversionWebhook || !slices.Contains(webhook.ConversionCRDs, crd.Name) {
			continue
		}
		service := &apiextensionsv1.ServiceReference{Namespace: namespace, Name: webhook.DomainName() + "-service", Path: webhook.WebhookPath, Port: &webhook.ContainerPort}
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter, Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig: &apiextensionsv1.WebhookClientConfig{Service: service}, ConversionReviewVersions: webhook.AdmissionReviewVersions,
		}}
	}
	return crd
}

// admission returns the configuration of an admission webhook, and nothing for another.
func admission(webhook v1alpha1.WebhookDescription, namespace string) []runtime.Object {
	webhook.GenerateName = strings.TrimSuffix(webhook.GenerateName, "-")
	kind := func(name string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: name}
	}
	name := metav1.ObjectMeta{Name: webhook.GenerateName}
	switch webhook.Type {
	case v1alpha1.ValidatingAdmissionWebhook:
		return []runtime.Object{&admissionv1.ValidatingWebhookConfiguration{
			TypeMeta: kind("ValidatingWebhookConfiguration"), ObjectMeta: name,
			Webhooks: []admissionv1.ValidatingWebhook{webhook.GetValidatingWebhook(namespace, nil, nil)},
		}}
	case v1alpha1.MutatingAdmissionWebhook:
		return []runtime.Object{&admissionv1.MutatingWebhookConfiguration{
			TypeMeta: kind("MutatingWebhookConfiguration"), ObjectMeta: name,
			Webhooks: []admissionv1.MutatingWebhook{webhook.GetMutatingWebhook(namespace, nil, nil)},
		}}
	}
	return nil
}
