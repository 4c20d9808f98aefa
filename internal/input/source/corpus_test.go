package source_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

// The search for a package's neighbours must find every one that reading all outlines does.
func TestCorpusSearchFindsWhatOutlinesShow(t *testing.T) {
	if os.Getenv("CORPUS") == "" {
		t.Skip("run make corpus")
	}
	opened, err := open(t, source.Access{}).Catalog(t.Context(), filepath.Join(os.Getenv("CORPUS"), "repository"))
	must(t, err)
	catalogs, err := opened.Catalogs(t.Context(), []string{"4.18"})
	must(t, err)
	c, packagesOf := catalogs[0], map[string]sets.Set[string]{}
	for _, p := range c.Outlines(t.Context(), c.Names()) {
		for _, b := range p.Bundles {
			for _, relation := range b.Relations {
				var named struct{ Group, PackageName string }
				if json.Unmarshal(relation.Value, &named) == nil && named.Group+named.PackageName != "" {
					packagesOf[named.Group+named.PackageName] = packagesOf[named.Group+named.PackageName].Union(sets.New(p.Name))
				}
			}
		}
	}
	if len(packagesOf) < 100 {
		t.Fatalf("the outlines have only %d names", len(packagesOf))
	}
	c.Mentioning(t.Context(), sets.List(sets.KeySet(packagesOf))) // one search, which is remembered
	for name, want := range packagesOf {
		if missed := sets.List(want.Difference(sets.New(c.Mentioning(t.Context(), []string{name})...))); len(missed) > 0 {
			t.Errorf("%s is not found in %q", name, missed)
		}
	}
}
