package e2e

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestFixtureVerdicts(t *testing.T) {
	c := newCluster(t)
	for _, upgrade := range fixture.Cases(t) {
		t.Run(upgrade.Title(), func(t *testing.T) {
			if upgrade.NeedsV1beta1() {
				t.Skip("this server no longer has apiextensions v1beta1")
			}
			if upgrade.FailsBelow != "" && upgrade.Gates.APIServer != "" {
				upgrade.KubeVersion = upgrade.FailsBelow // as this server is newer, and must agree that it passes there
			}
			audited := upgrade.Audit(t)
			if replayed := c.replay(t, upgrade.Releases(), audited); len(replayed) != len(audited.Edges) {
				t.Errorf("replayed %d of %d edges", len(replayed), len(audited.Edges))
			}
		})
	}
}

// api is a release that lists the given versions and stores the first.
func api(names ...string) fixture.Release {
	var release fixture.Release
	for i, name := range names {
		release.Versions = append(release.Versions, fixture.Version{Name: name, Storage: i == 0})
	}
	return release
}

func skipping(release fixture.Release, skips ...int) fixture.Release {
	release.Skips = skips
	return release
}

func TestStoredVersionHistory(t *testing.T) {
	const accepted, conditional, rejected = result.Accepted, result.Conditional, result.Rejected
	c := newCluster(t)
	for name, catalog := range map[string]struct {
		releases []fixture.Release
		want     []result.Verdict // by target, then source
	}{
		"a version stays listed for good": {
			[]fixture.Release{api("v1"), api("v2", "v1"), api("v2", "v1"), api("v2")},
			[]result.Verdict{accepted, accepted, conditional},
		},
		"a refused upgrade carries nothing": {
			[]fixture.Release{api("v1"), api("v2"), api("v2", "v1"), api("v2")},
			[]result.Verdict{rejected, accepted, accepted},
		},
		"a skip carries it around a refused upgrade": {
			[]fixture.Release{api("v1"), api("v2"), skipping(api("v2", "v1"), 0), api("v2")},
			[]result.Verdict{rejected, accepted, accepted, conditional},
		},
		"one stored version bars the way for another": {
			[]fixture.Release{api("v1"), api("v2", "v1"), api("v3", "v1", "v2"), api("v3", "v1"), api("v3")},
			[]result.Verdict{accepted, accepted, conditional, accepted},
		},
		"deleting the CRD clears the list": {
			[]fixture.Release{api("v1"), {NoCRD: true}, api("v2", "v1"), api("v2")},
			[]result.Verdict{accepted, accepted, accepted},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := c.replay(t, catalog.releases, auditVerdicts(t, catalog.releases)); !slices.Equal(got, catalog.want) {
				t.Errorf("the server's verdicts are %v, want %v", got, catalog.want)
			}
		})
	}
}

func TestRandomCatalogs(t *testing.T) {
	catalogs := rapid.Custom(func(t *rapid.T) []fixture.Release {
		releases := make([]fixture.Release, 5)
		for i := range releases {
			names := rapid.Permutation([]string{"v1", "v2", "v3"}).Draw(t, "versions")
			names = names[:rapid.IntRange(1, 2).Draw(t, "listed")]
			// Most releases keep what the last one stored, or few paths would be long.
			if i > 0 && rapid.IntRange(0, 7).Draw(t, "keep") != 5 {
				if stored := releases[i-1].Versions[0].Name; !slices.Contains(names, stored) {
					names = append(names, stored)
				}
			}
			releases[i] = api(names...)
			switch rapid.IntRange(0, 15).Draw(t, "twist") {
			case 8:
				releases[i].NoCRD = true
			case 9:
				releases[i].CRD = []byte(`{"spec": {"scope": "Cluster"}}`)
			}
			if i > 1 {
				releases[i].Skips = rapid.SliceOfNDistinct(rapid.IntRange(0, i-2), 0, 1, rapid.ID).Draw(t, "skips")
			}
		}
		return releases
	})
	replayRandom(t, catalogs, 10, result.Accepted, result.Conditional, result.Rejected)
}

func TestRandomSchemaEdits(t *testing.T) {
	catalogs := rapid.Custom(func(t *rapid.T) []fixture.Release {
		schema := schemagen.Schema(t)
		return []fixture.Release{fixture.WithSchema(schema), fixture.WithSchema(schemagen.Mutate(t, schema))}
	})
	replayRandom(t, catalogs, 60, result.Accepted, result.Rejected)
}

// replayRandom also requires that the catalogs give each of the verdicts.
func replayRandom(t *testing.T, catalogs *rapid.Generator[[]fixture.Release], seeds int, verdicts ...result.Verdict) {
	c := newCluster(t)
	seen := map[result.Verdict]int{}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			releases := catalogs.Example(seed)
			for _, verdict := range c.replay(t, releases, auditVerdicts(t, releases)) {
				seen[verdict]++
			}
		})
	}
	t.Log("edges replayed:", seen)
	for _, verdict := range verdicts {
		if seen[verdict] == 0 {
			t.Errorf("no edge is %s", verdict)
		}
	}
}

func auditVerdicts(t *testing.T, releases []fixture.Release) *result.Package {
	t.Helper()
	return fixture.Audit(t, releases, audit.Options{OLM: result.V1, SkipProofs: true}) // the replay decodes CRDs as OLM v1 does
}

// replay takes every path through a catalog on the server, from a fresh install
// of every release. It requires the audit's verdicts to be the server's, and
// returns those. An edge from a release that cannot be installed has none.
func (c *cluster) replay(t *testing.T, releases []fixture.Release, audited *result.Package) []result.Verdict {
	t.Helper()
	r := replayer{c, t, map[string]*unstructured.Unstructured{}, audited.Edges, map[result.Hop]result.Verdict{}}
	for i, release := range releases {
		r.manifests[fixture.BundleName(i)] = applied(t, release)
	}
	for i := range releases {
		r.extend([]string{fixture.BundleName(i)})
	}
	var verdicts []result.Verdict
	for _, edge := range audited.Edges {
		verdict, taken := r.verdicts[result.Hop{From: edge.From, To: edge.To}]
		if !taken {
			continue
		}
		verdicts = append(verdicts, verdict)
		if edge.Gates.APIServer != verdict {
			t.Errorf("%s to %s is %s on the server, and %s in the audit", edge.From, edge.To, verdict, edge.Gates.APIServer)
		}
	}
	return verdicts
}

// applied is a release's CRD as OLM sends it, or nil if it has none.
func applied(t *testing.T, release fixture.Release) *unstructured.Unstructured {
	t.Helper()
	if release.NoCRD {
		return nil
	}
	manifest := &unstructured.Unstructured{}
	must(t, manifest.UnmarshalJSON(release.CRDManifest(t)))
	if wired := release.CSVConversion(t); wired != nil {
		conversion, err := runtime.DefaultUnstructuredConverter.ToUnstructured(wired)
		must(t, err)
		must(t, unstructured.SetNestedMap(manifest.Object, conversion, "spec", "conversion"))
	}
	return manifest
}

type replayer struct {
	*cluster
	t         *testing.T
	manifests map[string]*unstructured.Unstructured
	edges     []result.Edge
	verdicts  map[result.Hop]result.Verdict
}

// extend tries each edge that leaves the end of a path.
func (r replayer) extend(path []string) {
	for _, edge := range r.edges {
		if edge.From != path[len(path)-1] {
			continue
		}
		r.remove(r.t, fixture.CRDName)
		for _, name := range path {
			if err := r.moveTo(name); err != nil {
				r.t.Logf("%s cannot be installed: %v", name, err)
				return
			}
		}
		verdict := result.Conditional
		if err := r.moveTo(edge.To); err == nil {
			verdict = result.Accepted
			r.extend(append(slices.Clip(path), edge.To))
		} else if r.t.Logf("%v to %s: %.300v", path, edge.To, err); len(path) == 1 {
			verdict = result.Rejected
		}
		hop := result.Hop{From: edge.From, To: edge.To}
		r.verdicts[hop] = result.Worst(r.verdicts[hop], verdict)
	}
}

// moveTo deletes the CRD if the release lacks it, as OLM v1 does.
func (r replayer) moveTo(release string) error {
	if r.manifests[release] == nil {
		r.remove(r.t, fixture.CRDName)
		return nil
	}
	return r.apply(r.t, r.manifests[release])
}
