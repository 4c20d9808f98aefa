package bench

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

type manifest = v1.CustomResourceDefinition

// plainLoop is the audit that one would write first: the YAML library, crdify's
// runner and the API server's validation on whole CRDs, a package per CPU. It
// parses each distinct file and judges each distinct pair once. It knows only
// apiextensions v1, and returns how many pairs failed.
func plainLoop(b *testing.B, w workload) int64 {
	opened, err := catalog.Open(b.Context(), os.DirFS(w.catalog()))
	must(b, err)
	var failed atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, name := range opened.Names() {
		group.Go(func() error {
			p, err := opened.Package(name)
			if err != nil {
				return err
			}
			return plainPackage(w, p, &failed)
		})
	}
	must(b, group.Wait())
	return failed.Load()
}

func plainPackage(w workload, p *catalog.Package, failed *atomic.Int64) error {
	crdify, err := runner.New(preflight.Config(gate.Engine{}), runner.DefaultRegistry())
	if err != nil {
		return err
	}
	parsed, held := map[[sha256.Size]byte][]*manifest{}, map[string][]*manifest{}
	for _, listed := range p.Bundles {
		paths, _ := filepath.Glob(filepath.Join(w.folderOf(p.Name, listed.Image), "manifests", "*"))
		for _, path := range paths {
			data, _ := os.ReadFile(path) // a subfolder holds nothing for us
			sum := sha256.Sum256(data)
			if _, seen := parsed[sum]; !seen {
				parsed[sum] = plainParse(data)
			}
			held[listed.Name] = append(held[listed.Name], parsed[sum]...)
		}
	}
	judged := map[[2]*manifest]bool{}
	for _, edge := range p.Graph().Edges() {
		for _, next := range held[edge.To] {
			i := slices.IndexFunc(held[edge.From], func(old *manifest) bool { return old.Name == next.Name })
			if i < 0 || judged[[2]*manifest{held[edge.From][i], next}] {
				continue
			}
			old := held[edge.From][i]
			judged[[2]*manifest{old, next}] = true
			if refused := serverRefuses(old, next); crdify.Run(old, next).HasFailures() || refused {
				failed.Add(1)
			}
		}
	}
	return nil
}

func plainParse(data []byte) (crds []*manifest) {
	lacksSchema := func(v v1.CustomResourceDefinitionVersion) bool { return v.Schema == nil }
	for documents := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))); ; {
		document, err := documents.Read()
		if err != nil {
			return crds
		}
		crd := &manifest{}
		if yaml.Unmarshal(document, crd) == nil && crd.APIVersion == v1.SchemeGroupVersion.String() && !slices.ContainsFunc(crd.Spec.Versions, lacksSchema) {
			crd.ResourceVersion, crd.Status = "1", v1.CustomResourceDefinitionStatus{}
			v1.SetObjectDefaults_CustomResourceDefinition(crd)
			crds = append(crds, crd)
		}
	}
}

func serverRefuses(old, next *manifest) bool {
	var was, is apiextensions.CustomResourceDefinition
	convert := v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition
	return convert(old, &was, nil) != nil || convert(next, &is, nil) != nil ||
		len(validation.ValidateCustomResourceDefinitionUpdate(context.Background(), &is, &was)) > 0
}
