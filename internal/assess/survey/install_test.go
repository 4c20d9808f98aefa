package survey_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// written puts the releases in a catalog, and returns it with the options to audit it.
func written(t *testing.T, releases ...fixture.Release) (string, audit.Options) {
	catalog, bundles := fixture.Catalog{fixture.PackageName: releases}.Write(t, t.TempDir())
	return catalog, audit.Options{Access: audit.Access{BundleDirs: []string{bundles}, Offline: true, NoCache: true}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ownNamespace is a release that OLM v1 cannot install.
func ownNamespace(app string) fixture.Release {
	return fixture.Release{Modes: []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeOwnNamespace}, Selector: map[string]string{"app": app}}
}

func TestAHypotheticalEdgeCountsOnlyUnderClassicOLM(t *testing.T) {
	releases := []fixture.Release{ownNamespace("a"), ownNamespace("b")}
	for olm, want := range map[graph.OLM]struct {
		verdict result.Verdict
		next    string
	}{"v1": {result.Accepted, ""}, "v0": {result.Rejected, fixture.BundleName(1)}, "": {result.Rejected, fixture.BundleName(1)}} {
		p := fixture.Audit(t, releases, audit.Options{OLM: olm})
		e, next := p.Edges[0], p.Channels[0].Entries[0].Next
		if !e.Hypothetical || e.Gates.InstallV1 != result.Rejected || e.Verdict != want.verdict || next != want.next || p.Bundles[0].Obstacle == "" {
			t.Errorf("under %q: got %+v, next %q, from %+v", olm, e, next, p.Bundles[0])
		}
	}
}

func TestNothingSaysThatOLMv1TakesAHypotheticalEdge(t *testing.T) {
	catalog, options := written(t, ownNamespace("a"), ownNamespace("b"))
	says := func(what string, out *bytes.Buffer, err error, wanted ...string) {
		t.Helper()
		text := strings.Join(strings.Fields(out.String()), " ")
		for _, words := range append(wanted, "hypothetical") {
			if err != nil || !strings.Contains(text, words) {
				t.Errorf("%s lacks %q (%v):\n%s", what, words, err, out)
			}
		}
		for _, claim := range []string{"by itself", "[ok", "==>", "othing in the"} {
			if strings.Contains(text, claim) {
				t.Errorf("%s says %q:\n%s", what, claim, out)
			}
		}
		out.Reset()
	}
	var out bytes.Buffer
	options.OLM = graph.V1
	checked := must(audit.Check(t.Context(), catalog, options))
	for _, format := range []string{"table", "markdown"} {
		says(format, &out, report.Write(&out, checked, format, report.Style{}), "the one upgrade is hypothetical", "which rejects 1")
	}
	says("mermaid", &out, report.Write(&out, checked, "mermaid", report.Style{}))
	explained := must(audit.Explain(t.Context(), catalog, fixture.BundleName(0), fixture.BundleName(1), options))
	says("explain", &out, report.WriteEdge(&out, explained, report.Style{}), "AllNamespaces", "(does not count)")
	routes := must(audit.Path(t.Context(), catalog, fixture.BundleName(0), options))
	says("path", &out, report.WriteRoutes(&out, routes, report.Style{}), "AllNamespaces")
	if route := routes[0]; !route.Hypothetical || route.Steps[0].Chosen || route.Status != result.Direct {
		t.Errorf("got %+v", route)
	}
}

func TestANewDependencyStopsOLMv1(t *testing.T) {
	inCatalog := fixture.Release{Properties: []property.Property{property.MustBuildPackageRequired("gadgets", ">=1.0.0")}}
	for name, needy := range map[string]fixture.Release{
		"in the catalog alone": inCatalog,
		"in the CSV":           {CSV: json.RawMessage(`{"spec": {"customresourcedefinitions": {"required": [{"name": "gadgets.example.com", "kind": "Gadget", "version": "v1"}]}}}`)},
	} {
		p := fixture.Audit(t, []fixture.Release{{}, needy, needy}, audit.Options{OLM: graph.V1})
		if gains := p.Edges[0]; gains.Verdict != result.Rejected || gains.Gates.InstallV1 != result.Rejected || gains.Hypothetical {
			t.Errorf("%s: the edge that gains it is %+v", name, gains)
		}
		if keeps := p.Edges[1]; keeps.Verdict != result.Accepted || !keeps.Hypothetical {
			t.Errorf("%s: the edge that keeps it is %+v", name, keeps)
		}
	}
}

func TestOnlyTheCatalogEntrySaysWhatABundleDependsOn(t *testing.T) {
	needy := fixture.Release{Files: map[string]string{"metadata/dependencies.yaml": "dependencies: [{type: olm.package}]"}}
	for _, e := range fixture.Audit(t, []fixture.Release{{}, needy, needy}, audit.Options{OLM: graph.V1}).Edges {
		if e.Verdict != result.Accepted || e.Hypothetical {
			t.Errorf("got %+v", e)
		}
	}
}

func TestAdviceHeedsTheInstallGates(t *testing.T) {
	app := func(label string) fixture.Release { return fixture.Release{Selector: map[string]string{"app": label}} }
	renamed := app("b")
	renamed.Deployment = "manager"
	narrowed := ownNamespace("a")
	narrowed.CRD = json.RawMessage(`{"spec": {"scope": "Cluster"}}`)
	for name, test := range map[string]struct {
		releases []fixture.Release
		want     bool
	}{
		"a skip to the renamed Deployment": {[]fixture.Release{app("a"), app("b"), renamed}, true},
		"every skip changes the selector":  {[]fixture.Release{app("a"), app("b"), app("b")}, false},
		"no cluster is there":              {[]fixture.Release{ownNamespace("a"), narrowed, narrowed, ownNamespace("a")}, false},
	} {
		catalog, options := written(t, test.releases...)
		options.OLM = graph.V1
		route := must(audit.Path(t.Context(), catalog, fixture.BundleName(0), options))[0]
		if route.Status != result.NoRoute || (route.Suggestion != nil) != test.want {
			t.Errorf("%s: got %+v", name, route)
		}
	}
}

func bound(role string) fixture.Release {
	return fixture.Release{Objects: []json.RawMessage{json.RawMessage(`{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding",
		"metadata": {"name": "reader"}, "roleRef": {"kind": "Role", "name": "` + role + `"}}`)}}
}

func TestObjectHistory(t *testing.T) {
	inV2 := func(r fixture.Release) fixture.Release {
		r.Name = "v2"
		return r
	}
	for name, test := range map[string]struct {
		releases []fixture.Release
		want     result.Verdict // of the last edge
	}{
		"through two bundles that lack it":     {[]fixture.Release{bound("a"), {}, {}, bound("b")}, result.Conditional},
		"only the last that had it counts":     {[]fixture.Release{bound("a"), bound("b"), {}, bound("b")}, result.Accepted},
		"a skip carries it past that one":      {[]fixture.Release{bound("a"), bound("b"), {Skips: []int{0}}, bound("b")}, result.Conditional},
		"a refused upgrade carries it nowhere": {[]fixture.Release{bound("a"), inV2(fixture.Release{}), inV2(bound("b"))}, result.Accepted},
	} {
		catalog, options := written(t, test.releases...)
		options.OLM = "v0"
		edges := must(audit.Check(t.Context(), catalog, options)).Packages[0].Edges
		last := edges[len(edges)-1]
		alone := must(audit.Explain(t.Context(), catalog, last.From, last.To, options)).Packages[0].Edges[0]
		if last.Verdict != test.want || alone.Verdict != test.want {
			t.Errorf("%s: got %s, and %s when explained; want %s", name, last.Verdict, alone.Verdict, test.want)
		}
	}
}

func TestCopiesThatDifferOutsideTheirCRDs(t *testing.T) {
	service := json.RawMessage(`{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "metrics"}, "spec": {"ports": [{"port": 80}]}}`)
	for name, test := range map[string]struct {
		rival fixture.Release
		want  result.Verdict
		named bool
	}{
		"the same":             {fixture.Release{}, result.Accepted, false},
		"another Service":      {fixture.Release{Objects: []json.RawMessage{service}}, result.Accepted, true},
		"another selector":     {fixture.Release{Selector: map[string]string{"app": "b"}}, result.Unknown, true},
		"a dependency":         {fixture.Release{Files: map[string]string{"metadata/dependencies.yaml": "dependencies: [{type: olm.package}]"}}, result.Accepted, true},
		"another minimum only": {fixture.Release{CSV: json.RawMessage(`{"spec": {"minKubeVersion": "1.30.0"}}`)}, result.Unknown, true},
	} {
		catalog, options := written(t, fixture.Release{}, fixture.Release{})
		_, other := written(t, fixture.Release{}, test.rival)
		if err := os.Rename(filepath.Join(other.BundleDirs[0], fixture.PackageName, "2.0.0"), filepath.Join(options.BundleDirs[0], "copy")); err != nil {
			t.Fatal(err)
		}
		p := must(audit.Check(t.Context(), catalog, options)).Packages[0]
		named := slices.ContainsFunc(p.Problems, func(problem result.Problem) bool { return problem.Kind == "differing-copies" })
		if p.Edges[0].Verdict != test.want || named != test.named {
			t.Errorf("%s: got %+v and %+v", name, p.Edges[0], p.Problems)
		}
	}
}
