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
// is the reference with which every faster reader must agree.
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
	origin, err := OriginOf(meta.APIVersion, len(data))
	if err != nil {
		return nil, fmt.Errorf("apiVersion %w", err)
	}
	exact, err := decodeWith(json.Unmarshal, data, origin)
	if err != nil {
		return nil, err
	}
	return exact.WithClassic(data), nil
}

type decoder func(data []byte, into any) error

func decodeWith(unmarshal decoder, data []byte, origin Origin) (*CRD, error) {
	whole, err := unmarshal.asV1(data, origin)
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

// OriginOf describes a manifest of that many bytes of JSON. It refuses an apiVersion that no CRD has.
func OriginOf(apiVersion string, size int) (Origin, error) {
	origin := Origin{V1beta1: apiVersion == v1beta1.SchemeGroupVersion.String(), Size: size}
	if !origin.V1beta1 && apiVersion != v1.SchemeGroupVersion.String() {
		return origin, fmt.Errorf("%q is neither %s nor %s", apiVersion, v1.SchemeGroupVersion, v1beta1.SchemeGroupVersion)
	}
	return origin, nil
}

// DecodeAsV1 decodes a CRD's JSON. It defaults and converts a v1beta1 CRD as the API server did.
func DecodeAsV1(data []byte, origin Origin) (*v1.CustomResourceDefinition, error) {
	return decoder(json.Unmarshal).asV1(data, origin)
}

func (unmarshal decoder) asV1(data []byte, origin Origin) (*v1.CustomResourceDefinition, error) {
	out := &v1.CustomResourceDefinition{}
	if !origin.V1beta1 {
		return out, unmarshal(data, out)
	}
	var legacy v1beta1.CustomResourceDefinition
	if err := unmarshal(data, &legacy); err != nil {
		return nil, err
	}
	v1beta1.SetObjectDefaults_CustomResourceDefinition(&legacy)
	var internal apiextensions.CustomResourceDefinition
	if err := v1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&legacy, &internal, nil); err != nil {
		return nil, err
	}
	return out, v1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(&internal, out, nil)
}
