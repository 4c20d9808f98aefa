package admit_test

import (
	"os"
	"path/filepath"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/proofgen"
)

// One bundle of each package gives real schemas, and its examples real objects.
func TestCorpusSlicesAgreeWithWholeSchemas(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	folders, err := manifest.Find(t.Context(), disk.Now, filepath.Join(root, "bundles"))
	if err != nil {
		t.Fatal(err)
	}
	written, accepted := 0, 0
	for i, folder := range folders {
		if i+1 < len(folders) && folders[i+1].Package == folder.Package {
			continue
		}
		b, err := bundle.NewReader().Read(os.DirFS(folder.Path))
		if err != nil {
			t.Fatal(err)
		}
		var cache admit.Cache
		for _, c := range b.CRDs {
			def := (*crd.CRD)(c)
			version := def.Storage()
			if cache.Endpoint(def, version) == nil {
				continue
			}
			def = proofgen.With(def, withoutSubresources)
			if plainserver.Accepts(def) {
				objects := append(examplesFor(def, b.Examples), proofgen.Objects(def, version, 1, 10)...)
				written, accepted = written+len(objects), accepted+agree(t, &cache, def, version, objects)
			}
		}
	}
	if t.Logf("%d objects, of which %d were accepted", written, accepted); accepted == 0 {
		t.Error("nothing was compared")
	}
}

func withoutSubresources(spec *v1.CustomResourceDefinitionSpec) {
	for i := range spec.Versions {
		spec.Versions[i].Subresources = nil
	}
}

func examplesFor(def *crd.CRD, annotation []byte) (objects []admit.Object) {
	var list []any
	_ = json.Unmarshal(annotation, &list) // some are malformed
	for _, item := range list {
		if object, _ := item.(admit.Object); object["kind"] == def.Head().Spec.Names.Kind {
			object["metadata"] = admit.Object{"name": admit.PlainName}
			objects = append(objects, object)
		}
	}
	return objects
}
