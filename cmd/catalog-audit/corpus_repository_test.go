package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The CSV of this bundle names one edge at most, and its release-config.yaml has a skipRange.
func TestCorpusNightlyIsJudgedOnItsReleaseConfig(t *testing.T) {
	needCorpus(t)
	const pkg, version = "sailoperator", "1.31.0-nightly-2026-08-22"
	corpus, root := filepath.Join(os.Getenv("CORPUS"), "repository"), t.TempDir()
	catalogs, _ := filepath.Glob(filepath.Join(corpus, "catalogs", "*", pkg))
	for _, dir := range append(catalogs, filepath.Join(corpus, "operators", pkg)) {
		within, _ := filepath.Rel(corpus, dir)
		fixture.Link(t, dir, filepath.Join(root, within))
	}
	// verdicts has a line for each release and edge into the bundle.
	verdicts := func(r *result.Report) sets.Set[string] {
		lines := sets.New[string]()
		for _, p := range r.Packages {
			for _, e := range slices.DeleteFunc(p.Edges, func(e result.Edge) bool { return e.To != pkg+".v"+version }) {
				for _, release := range p.OpenShift {
					lines.Insert(release + " " + e.From + " " + string(e.Verdict))
				}
			}
		}
		return lines
	}
	published := verdicts(checkCorpus(t, 1, root, "--prove=false"))
	if published.Len() < 6*20 {
		t.Fatalf("the published catalogs have only %d such edges", published.Len())
	}

	fixture.ProposeAgain(t, root, pkg, version)
	for _, flag := range []string{"--since=main", "--candidate=" + filepath.Join(root, "operators", pkg, version)} {
		if got := verdicts(checkCorpus(t, 1, root, "--prove=false", flag)); !got.Equal(published) {
			t.Errorf("%s\nmissing: %q\nunexpected: %q", flag, sets.List(published.Difference(got)), sets.List(got.Difference(published)))
		}
	}
	t.Logf("compared %d edges, counting each release", published.Len())
}
