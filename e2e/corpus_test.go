package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var (
	sampleSize = flag.Int("witnesses", 500, "how many of the corpus's witnesses to try")
	sampleSeed = flag.Uint64("seed", 1, "the seed that picks them")
)

// exhibit is a finding with a witness, and the edge that the witness was made for.
type exhibit struct {
	pkg string
	*result.Finding
	edge *result.Edge
}

func TestCorpusWitnesses(t *testing.T) {
	audited, bundles := fixture.AuditCorpus(t, result.V1)
	all := exhibits(audited)
	rand.New(rand.NewPCG(*sampleSeed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })

	if len(all) < *sampleSize {
		t.Fatalf("the corpus has only %d witnesses", len(all))
	}
	// In package order, so that each package is read once and then let go.
	sample := all[:*sampleSize]
	slices.SortStableFunc(sample, func(a, b exhibit) int { return strings.Compare(a.pkg, b.pkg) })
	t.Logf("trying %d of %d witnesses", len(sample), len(all))
	servers := runtime.GOMAXPROCS(0)
	for server := range servers {
		t.Run(fmt.Sprint("server ", server), func(t *testing.T) {
			c, shelf := newCluster(t), newShelf(t, bundles)
			outcomes, planted := map[result.WitnessOutcome]int{}, 0
			for i := server; i < len(sample); i += servers {
				e := sample[i]
				c.planted = 0
				t.Run(e.pkg+"/"+e.ID, func(t *testing.T) {
					t.Logf("%s to %s: %s in %s %s %s", e.edge.From, e.edge.To, e.Rule, e.CRD, e.Version, e.Path)
					defer c.remove(t, e.CRD)
					c.try(t, e.Witness, shelf.crd(t, e.pkg, e.edge.From, e.CRD), shelf.crd(t, e.pkg, e.edge.To, e.CRD))
				})
				outcomes[e.Witness.Outcome]++
				planted += min(c.planted, 1)
			}
			t.Logf("tried %v; %d needed a CRD put straight into etcd", outcomes, planted)
		})
	}
}

func exhibits(audited *result.Report) []exhibit {
	var all []exhibit
	for _, p := range audited.Packages {
		first := map[string]*result.Edge{}
		for i := range slices.Backward(p.Edges) {
			for _, id := range p.Edges[i].Findings {
				first[id] = &p.Edges[i]
			}
		}
		for i, finding := range p.Findings {
			if finding.Witness != nil {
				all = append(all, exhibit{p.Name, &p.Findings[i], first[finding.ID]})
			}
		}
	}
	return all
}

// shelf holds the bundles of one package at a time.
type shelf struct {
	folders []manifest.Folder
	pkg     string
	bundles map[string]*bundle.Bundle
}

func newShelf(t *testing.T, root string) *shelf {
	t.Helper()
	folders, err := manifest.Find(t.Context(), disk.Now, root)
	must(t, err)
	return &shelf{folders: folders}
}

func (s *shelf) crd(t *testing.T, pkg, bundleName, crdName string) *v1.CustomResourceDefinition {
	t.Helper()
	if s.pkg != pkg {
		s.pkg, s.bundles = pkg, map[string]*bundle.Bundle{}
		reader := bundle.NewReader()
		for _, folder := range s.folders {
			if folder.Package != pkg {
				continue
			}
			// A bundle that cannot be read has no witnesses.
			if b, err := reader.Read(os.DirFS(folder.Path)); err == nil {
				s.bundles[b.Name] = b
			}
		}
	}
	for _, c := range s.bundles[bundleName].CRDs {
		if c.Name() == crdName {
			return withoutDescriptions((*crd.CRD)(c).Manifest())
		}
	}
	return nil
}

// withoutDescriptions spares the server most of a CRD's bytes. No object is judged by them.
func withoutDescriptions(manifest *v1.CustomResourceDefinition) *v1.CustomResourceDefinition {
	var strip func(*v1.JSONSchemaProps)
	strip = func(s *v1.JSONSchemaProps) {
		if s == nil {
			return
		}
		s.Description = ""
		for name, property := range s.Properties {
			strip(&property)
			s.Properties[name] = property
		}
		if s.Items != nil {
			strip(s.Items.Schema)
		}
		if s.AdditionalProperties != nil {
			strip(s.AdditionalProperties.Schema)
		}
	}
	manifest = manifest.DeepCopy()
	for _, version := range manifest.Spec.Versions {
		if version.Schema != nil {
			strip(version.Schema.OpenAPIV3Schema)
		}
	}
	return manifest
}
