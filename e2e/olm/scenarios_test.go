package olm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// scenario is the last upgrade of widgets, where a fixture cannot describe the clusters that take it.
type scenario struct {
	Name     string          `json:"name"`
	Packages fixture.Catalog `json:"packages"`
	// Pruned names bundles that clusters ran, and that the audited catalog lacks.
	Pruned []string `json:"pruned"`
	// These are as in upgrade.
	Neighbours []string                     `json:"neighbours"`
	Elsewhere  fixture.Catalog              `json:"elsewhere"`
	Resources  []*unstructured.Unstructured `json:"resources"`
	// Rule must be among the reasons under classic OLM, if it is given.
	Rule string `json:"rule"`
	// An OLM is tried if its verdict is given. V1 is that of the release that runs here.
	Classic result.Verdict `json:"classic"`
	V1      result.Verdict `json:"v1"`
	Likely  bool           `json:"likely"`
}

func scenarios(t *testing.T) (all []scenario) {
	t.Helper()
	files, err := filepath.Glob("testdata/scenarios/*.yaml")
	must(t, err)
	for _, file := range files {
		for _, s := range readCases[scenario](t, file) {
			s.Name = strings.TrimSuffix(filepath.Base(file), ".yaml") + "/" + s.Name
			all = append(all, s)
		}
	}
	return all
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios(t) {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			on, u := lease(t), lastUpgrade(writeCatalog(t, s.Packages), len(s.Packages[fixture.PackageName]))
			u.dir, u.resources = u.without(s.Pruned...).saved(t).dir, s.Resources
			if s.Neighbours != nil {
				u.neighbours = [][]string{s.Neighbours}
			}
			if s.Elsewhere != nil {
				u.elsewhere = new(writeCatalog(t, s.Elsewhere))
			}
			if s.Classic != "" {
				t.Run(result.V0, func(t *testing.T) { s.requireOfClassic(t, on, u) })
			}
			if s.V1 != "" {
				t.Run(result.V1, func(t *testing.T) {
					if seen := u.compareV1(t, on, u.auditor(t, on)); seen != s.V1 {
						t.Errorf("it is %s under OLM v1, and the scenario says %s", seen, s.V1)
					}
				})
			}
		})
	}
}

func (s scenario) requireOfClassic(t *testing.T, on *cluster.Cluster, u upgrade) {
	classic := u.audit(t, on, result.V0)
	meaning := classic.Meaning(classic.edge(t, u.from, u.to))
	if meaning.Likely != s.Likely {
		t.Errorf("likely is %t in the audit", meaning.Likely)
	}
	if s.Rule != "" && !hasRule(meaning.Reasons, s.Rule) {
		t.Errorf("%s is no reason in the audit", s.Rule)
	}
	if seen := u.compareOLM(t, on, classic); seen != s.Classic {
		t.Errorf("it is %s under classic OLM, and the scenario says %s", seen, s.Classic)
	}
}

func readCases[T any](t *testing.T, file string) (cases []T) {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	must(t, yaml.UnmarshalStrict(data, &cases))
	return cases
}
