package cluster

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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
	return b.decode(data, path)
}

func (b *Bundle) decode(data []byte, path string) error {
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
