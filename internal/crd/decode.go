package crd

import (
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Decode reads one YAML or JSON document by the Kubernetes libraries alone. It
// is the plain path, with which every faster reader must agree.
func Decode(document []byte) (*CRD, error) {
	// This also makes defaults and enum values canonical, as a trip through
	// the API server does.
	data, err := yaml.YAMLToJSON(document)
	if err != nil {
		return nil, err
	}
	var meta metav1.TypeMeta
	if err := json.Unmarshal(data, &meta); err != nil {
		return nil, err
	}
	whole := &v1.CustomResourceDefinition{}
	origin := Origin{V1beta1: meta.APIVersion == v1beta1.SchemeGroupVersion.String(), Size: len(data)}
	switch {
	case origin.V1beta1:
		err = convertV1beta1(data, whole)
	case meta.APIVersion == v1.SchemeGroupVersion.String():
		err = json.Unmarshal(data, whole)
	default:
		err = fmt.Errorf("apiVersion %q is neither %s nor %s", meta.APIVersion, v1.SchemeGroupVersion, v1beta1.SchemeGroupVersion)
	}
	if err != nil {
		return nil, err
	}
	schemas := make([]*schema.Node, len(whole.Spec.Versions))
	for i, version := range whole.Spec.Versions {
		if version.Schema != nil {
			schemas[i] = schema.FromProps(version.Schema.OpenAPIV3Schema)
		}
	}
	return New(whole, schemas, origin), nil
}

func convertV1beta1(data []byte, out *v1.CustomResourceDefinition) error {
	var legacy v1beta1.CustomResourceDefinition
	if err := json.Unmarshal(data, &legacy); err != nil {
		return err
	}
	v1beta1.SetObjectDefaults_CustomResourceDefinition(&legacy)
	var internal apiextensions.CustomResourceDefinition
	if err := v1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&legacy, &internal, nil); err != nil {
		return err
	}
	return v1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(&internal, out, nil)
}
