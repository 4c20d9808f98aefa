package olm

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var (
	sampleSize = flag.Int("edges", 100, "how many of the corpus's edges to replay")
	sampleSeed = flag.Int("seed", 1, "the seed that picks them")
)

func TestCorpusEdges(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	corpus := loadCatalog(t, filepath.Join(root, "catalog"), filepath.Join(root, "bundles"))
	groups := groupEdges(ask[*result.Report](t, "check", corpus.dir, "--bundles", corpus.bundles, "--olm", "v0", "--kube-version", serverVersion(t)))
	for group, places := range share(groups, *sampleSize) {
		for place := range places {
			t.Run(fmt.Sprintf("%s %d", group, place+1), func(t *testing.T) {
				t.Parallel()
				// An edge whose source cannot be installed gives way to another of its group.
				for i := place; i < len(groups[group]); i += places {
					if groups[group][i].replay(t, corpus) {
						return
					}
				}
				t.Skip("no edge is left in the group")
			})
		}
	}
}

// pick is an edge of the corpus, with a number drawn from its names and the seed.
type pick struct {
	pkg  *result.Package
	edge *result.Edge
	lot  string
}

// groupEdges groups by verdict and cause. A group has one edge of a package at most, and is in the order of the lots.
func groupEdges(report *result.Report) map[string][]pick {
	groups := map[string][]pick{}
	for i := range report.Packages {
		p, lowest := newAudited("v0", &report.Packages[i]), map[string]pick{}
		for j := range p.Edges {
			edge := &p.Edges[j]
			group, lot := groupOf(p.Meaning(edge)), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, *sampleSeed, edge.From, edge.To)))
			if held, found := lowest[group]; !edge.Unchecked() && (!found || lot < held.lot) {
				lowest[group] = pick{p.Package, edge, lot}
			}
		}
		for group, p := range lowest {
			groups[group] = append(groups[group], p)
		}
	}
	for _, picks := range groups {
		slices.SortFunc(picks, func(a, b pick) int { return cmp.Compare(a.lot, b.lot) })
	}
	return groups
}

func groupOf(m result.Meaning) string {
	causes := sets.New[string]()
	for _, f := range m.Reasons {
		switch {
		case m.Counting.Verdict(f.Gates) != m.Verdict:
		case f.Path != "" && f.Gates.InstallV0 == "" && f.Gates.APIServer == "":
			causes.Insert("schema")
		default:
			causes.Insert(f.Rule)
		}
	}
	switch {
	case causes.Len() > 1:
		return string(m.Verdict) + " several"
	case causes.Len() == 1:
		return string(m.Verdict) + " " + causes.UnsortedList()[0]
	case len(m.Findings) > 0:
		return string(m.Verdict) + " with findings"
	}
	return string(m.Verdict)
}

// share deals places to the groups in turn. Accepted edges get three a turn, as a wrong one does most harm.
func share(groups map[string][]pick, total int) map[string]int {
	places := map[string]int{}
	for turns := total; turns > 0; turns-- {
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			dealt := 1
			if strings.HasPrefix(group, string(result.Accepted)) {
				dealt = 3
			}
			dealt = min(dealt, total, len(groups[group])-places[group])
			places[group] += dealt
			total -= dealt
		}
	}
	return places
}

// replay reports whether the upgrade could start.
func (p pick) replay(t *testing.T, corpus catalog) (started bool) {
	t.Run(p.edge.From+" to "+p.edge.To, func(t *testing.T) {
		defer func() { started = !t.Skipped() }()
		classic := newAudited("v0", p.pkg)
		u := upgrade{catalog: corpus, from: p.edge.From, to: p.edge.To, optional: true}
		for _, name := range []string{u.from, u.to} {
			if len(u.manifests(name).CSV.Spec.APIServiceDefinitions.Owned) > 0 {
				t.Skip("an API service needs a running pod")
			}
		}
		for _, f := range classic.Meaning(p.edge).Reasons {
			u.addClusterOf(t, f, p.pkg)
		}
		u.catalog = corpus.withProviders(t, slices.Concat(slices.Concat(u.histories...), slices.Concat(u.neighbours...), []string{u.from, u.to}))
		on := lease(t)
		t.Logf("classic OLM: %s", u.compareOLM(t, on, classic))
		if verdict := u.compareHelm(t, on, corpus.auditPackage(t, on, "v1", p.pkg.Name)); verdict != "" {
			t.Logf("Helm: %s", verdict)
		}
	})
	return started
}
