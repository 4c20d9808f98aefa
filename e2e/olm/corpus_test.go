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
	sampleOLM  = flag.String("olm", result.Both, "the OLM to replay them on: v0, v1, or both with a sample each")
)

func TestCorpusEdges(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	corpus := loadCatalog(t, filepath.Join(root, "catalog"), filepath.Join(root, "bundles"))
	for _, line := range (result.Platform{OLM: *sampleOLM}).Lines() {
		t.Run(line.OLM, func(t *testing.T) {
			s := sample{corpus, map[string]*result.Report{}, line.OLM, &tally{counts: map[string]int{}}}
			for _, olm := range releasesOf[s.olm] {
				s.reports[olm] = ask[*result.Report](t, "check", corpus.dir, "--bundles", corpus.bundles, "--olm", olm, "--kube-version", serverVersion(t))
			}
			t.Cleanup(func() { t.Logf("under OLM %s:%s", s.olm, s.tally) })
			s.replayAll(t)
		})
	}
}

// releasesOf lists the audits that each OLM is compared with. The sample is drawn from the first.
var releasesOf = map[string][]string{result.V0: {result.V0}, result.V1: {withWebhooks, runningV1}}

// sample is the edges of the corpus that one OLM replays.
type sample struct {
	corpus  catalog
	reports map[string]*result.Report // by the release of OLM
	olm     string
	tally   *tally
}

func (s sample) replayAll(t *testing.T) {
	release := releasesOf[s.olm][0]
	groups := groupEdges(s.reports[release], release)
	for group, places := range share(groups, *sampleSize) {
		for place := range places {
			t.Run(fmt.Sprintf("%s %d", group, place+1), func(t *testing.T) {
				t.Parallel()
				// An edge that cannot be tried gives way to another of its group.
				for i := place; i < len(groups[group]); i += places {
					if s.replay(t, groups[group][i]) {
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
func groupEdges(report *result.Report, olm string) map[string][]pick {
	groups := map[string][]pick{}
	for i := range report.Packages {
		p, lowest := newAudited(olm, &report.Packages[i]), map[string]pick{}
		for j := range p.Edges {
			edge := &p.Edges[j]
			group, lot := groupOf(withAllRights(p.Meaning(edge))), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, *sampleSeed, edge.From, edge.To)))
			if held, found := lowest[group]; !edge.Unchecked() && (olm == result.V0 || !edge.Hypothetical) && (!found || lot < held.lot) {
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

// replay reports whether the upgrade was tried.
func (s sample) replay(t *testing.T, p pick) (tried bool) {
	t.Run(p.edge.From+" to "+p.edge.To, func(t *testing.T) {
		defer func() { tried = !t.Skipped() }()
		audit := func(olm string) *audited {
			packages := s.reports[olm].Packages
			return newAudited(olm, &packages[slices.IndexFunc(packages, func(other result.Package) bool { return other.Name == p.pkg.Name })])
		}
		u := upgrade{catalog: s.corpus, from: p.edge.From, to: p.edge.To, optional: true, tally: s.tally}
		for _, f := range newAudited(s.olm, p.pkg).Meaning(p.edge).Reasons {
			u.addClusterOf(t, f, p.pkg)
		}
		var seen result.Verdict
		switch {
		case s.olm == result.V1:
			seen = u.compareV1(t, lease(t), audit)
		case slices.ContainsFunc([]string{u.from, u.to}, func(name string) bool { return len(u.manifests(name).CSV.Spec.APIServiceDefinitions.Owned) > 0 }):
			seen = u.untried(t, "an API service needs a running pod")
		default:
			u.catalog = s.corpus.withProviders(t, u.allBundles())
			seen = u.compareOLM(t, lease(t), audit(result.V0))
		}
		switch {
		case seen == "":
			t.SkipNow()
		case t.Failed():
			s.tally.note(t, "disagreed", seen)
		default:
			s.tally.note(t, "agreed, "+string(seen), u.from+" to "+u.to)
		}
	})
	return tried
}
