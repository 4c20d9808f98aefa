package install_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// requireExactLimit sets the limit to what the CRDs really take, and to one byte less. An estimate that is too low passes both.
func requireExactLimit(t *testing.T, crds []*crd.CRD) {
	t.Helper()
	var texts [][]byte
	for _, def := range crds {
		texts = append(texts, def.Text().JSON())
	}
	b, exact := read(t, "{}"), install.ReleaseBytes(texts...)
	b.CRDs = crds
	var memory install.Memory
	for limit, want := range map[int]bool{exact: false, exact - 1: true} {
		found := memory.Checker(gate.Target{V1: gate.V1Release{MaxReleaseBytes: limit}}).Check(b.Installed(), b).Findings
		if got := slices.ContainsFunc(found, func(f result.Finding) bool { return f.Rule == string(rule.ReleaseTooLarge) }); got != want {
			t.Errorf("a release of %d bytes is too large for %d: %t", exact, limit, got)
		}
	}
}

func TestEstimatesOfAReleaseAreHigh(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, words := range []int{1, 50, 1 << 30} {
		var groups strings.Builder
		for group := range 4 {
			fmt.Fprintf(&groups, "g%d: {type: object, properties: {", group)
			for field := range 600 {
				fmt.Fprintf(&groups, `f%d: {type: string, description: 'a "<%x>" of %x'}, `, field, random.IntN(words), random.IntN(words))
			}
			groups.WriteString("}}, ")
		}
		file := manifest.NewParser().Parse([]byte(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.example.com},
			spec: {versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {` + groups.String() + `}}}}]}}`))
		if err := file.FirstError(); err != nil || len(file.Objects[0].CRD.Text().Pieces()) < 5 {
			t.Fatalf("the CRD is not in pieces: %v", err)
		}
		requireExactLimit(t, []*crd.CRD{file.Objects[0].CRD})
	}
}

func TestCorpusEstimatesOfAReleaseAreHigh(t *testing.T) {
	if os.Getenv("CORPUS") == "" {
		t.Skip("run make corpus")
	}
	packages, _ := filepath.Glob(filepath.Join(os.Getenv("CORPUS"), "bundles", "*"))
	if len(packages) == 0 {
		t.Fatal("found no package")
	}
	for _, dir := range packages {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			folders, _ := filepath.Glob(filepath.Join(dir, "*", "manifests"))
			last, err := bundle.NewReader().Read(os.DirFS(filepath.Dir(folders[len(folders)-1])))
			if err != nil {
				t.Fatal(err)
			}
			var crds []*crd.CRD
			size := 0
			for _, def := range last.CRDs {
				crds, size = append(crds, (*crd.CRD)(def)), size+(*crd.CRD)(def).Origin().Size
			}
			if size > 10_000 {
				requireExactLimit(t, crds)
			}
		})
	}
}

// Fields that are alike compress well side by side, but not with a large one between them.
func TestEstimatesOfAReleaseKeepFieldsApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var small, fields strings.Builder
	for range 500 {
		fmt.Fprintf(&small, "x%x", random.Uint64())
	}
	for i := range 8 {
		fmt.Fprintf(&fields, "f%da: {description: %s}, f%[1]db: {description: %[3]s}, ", i, &small, strings.Repeat("a", 40_000))
	}
	file := manifest.NewParser().Parse([]byte(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.example.com},
		spec: {versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {` + fields.String() + `}}}}]}}`))
	if err := file.FirstError(); err != nil {
		t.Fatal(err)
	}
	requireExactLimit(t, []*crd.CRD{file.Objects[0].CRD})
}
