package dependencies_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, text string) (c fixture.Catalog) {
	t.Helper()
	must(t, yaml.UnmarshalStrict([]byte(text), &c))
	return c
}

func with(kind, value string) string {
	return "{properties: [{type: " + kind + ", value: " + value + "}]}"
}

func needs(pkg, versions string) string {
	return with("olm.package.required", "{packageName: "+pkg+", versionRange: '"+versions+"'}")
}

func needsKind(kind string) string {
	return with("olm.gvk.required", "{group: example.com, version: v1, kind: "+kind+"}")
}

// reasons names the rules that stop the last edge under classic OLM.
func reasons(p *result.Package) (rules []string) {
	for _, f := range (result.Platform{OLM: "v0"}).Interpreter(p.Findings).Meaning(&p.Edges[len(p.Edges)-1]).Reasons {
		rules = append(rules, f.Rule)
	}
	return rules
}

func TestTwinsPassUnderClassicOLM(t *testing.T) {
	for _, c := range fixture.DependencyCases(t) {
		if got := reasons(c.Passing().Audit(t)); len(got) > 0 {
			t.Errorf("%s: got %v", c.Title(), got)
		}
	}
}

func TestWhatHoldsAnUpgradeBack(t *testing.T) {
	const unmet, invalid, dropped, taken = "dependency-unmet", "dependency-invalid", "dependency-dropped", "crd-taken-over"
	gadget := "{gvk: {group: example.com, version: v1, kind: Gadget}}"
	constrained := func(value string) string {
		return "{gadgets: [{}], widgets: [{}, " + with("olm.constraint", value) + "]}"
	}
	for name, test := range map[string]struct{ catalog, want string }{
		"an API that nothing provides":   {"widgets: [{}, " + needsKind("Gadget") + "]", unmet},
		"an API of its own":              {"widgets: [{}, " + needsKind("Widget") + "]", ""},
		"one that the source needed too": {"widgets: [" + needsKind("Gadget") + ", " + needsKind("Gadget") + "]", ""},
		"another version of itself":      {"widgets: [{}, " + needs("widgets", "1.0.0") + "]", unmet},
		"a provider that lacks its own":  {"{widgets: [{}, " + needsKind("Gadget") + "], gadgets: [" + needsKind("Lever") + "]}", unmet},
		"a provider that needs it back":  {"{widgets: [{}, " + needsKind("Gadget") + "], gadgets: [" + needsKind("Widget") + "]}", ""},
		"providers that need each other": {"{widgets: [{}, " + needsKind("Gadget") + "], gadgets: [" + needsKind("Lever") + "], levers: [" + needsKind("Gadget") + "]}", ""},
		"a provider with the same API":   {"{widgets: [{}, " + needsKind("Gadget") + "], gadgets: [{alsoOwns: [widgets]}]}", unmet},
		"a range that would panic":       {"widgets: [{}, " + needs("gadgets", ">2.0.0 || || <1.0.0") + "]", invalid},

		"all of a constraint":    {constrained("{all: {constraints: [" + gadget + ", {package: {packageName: gadgets, versionRange: 1.0.0}}]}}"), ""},
		"only half of one":       {constrained("{all: {constraints: [" + gadget + ", {not: {constraints: [" + gadget + "]}}]}}"), unmet},
		"any of one":             {constrained("{any: {constraints: [" + gadget + ", {package: {packageName: levers, versionRange: 1.0.0}}]}}"), ""},
		"a CEL rule":             {constrained("{not: {constraints: [{cel: {rule: 'true'}}]}}"), unmet},
		"a CEL rule that is met": {constrained(`{cel: {rule: 'properties.exists(p, p.type == "olm.gvk" && p.value.kind == "Gadget")'}}`), ""},
		"one that is no CEL":     {constrained("{cel: {rule: 'properties.'}}"), invalid},
		"two that each take another bundle": {"{gadgets: [{}, {}], widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 1.0.0}}, " +
			"{type: olm.package.required, value: {packageName: gadgets, versionRange: 2.0.0}}]}]}", unmet},
		"a constraint with typos": {constrained("{pakage: {}}"), invalid},

		"a dependent that stays":         {"{widgets: [{}, {}], gadgets: [" + needs("widgets", "1.0.0") + "]}", dropped},
		"a dependent that moves along":   {"{widgets: [{}, {}], gadgets: [" + needs("widgets", "1.0.0") + ", " + needs("widgets", "2.0.0") + "]}", ""},
		"a dependent that lets go":       {"{widgets: [{}, {}], gadgets: [" + needs("widgets", "1.0.0") + ", {}]}", ""},
		"a dependent that would leap":    {"{widgets: [{}, {}], gadgets: [" + needs("widgets", "1.0.0") + ", " + needs("widgets", "3.0.0") + "]}", dropped},
		"an API that is dropped":         {"{widgets: [{alsoOwns: [levers]}, {}], gadgets: [" + needsKind("Lever") + "]}", dropped},
		"one that another package takes": {"{widgets: [{alsoOwns: [levers]}, {}], gadgets: [" + needsKind("Lever") + "], levers: [{}]}", ""},

		"a kind of another package":           {"{widgets: [{}, {alsoOwns: [gadgets]}], gadgets: [{}]}", taken},
		"one that it has given up":            {"{widgets: [{}, {alsoOwns: [levers]}], gadgets: [{alsoOwns: [levers]}, {}]}", ""},
		"one of a package with the same kind": {"{widgets: [{}, {alsoOwns: [gadgets]}], gadgets: [{alsoOwns: [widgets]}]}", ""},
	} {
		got := reasons(parse(t, test.catalog).Audit(t, audit.Options{OLM: graph.V0}))
		if test.want == "" && len(got) > 0 || test.want != "" && !slices.Equal(slices.Compact(got), []string{test.want}) {
			t.Errorf("%s: got %v, want %q", name, got, test.want)
		}
	}
}

func TestClassicOLMTriesTheNextSuccessor(t *testing.T) {
	head := "{skipRange: '<3.0.0', properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 1.0.0}}]}"
	for catalog, want := range map[string]int{"{widgets: [{}, {}, " + head + "]}": 1, "{widgets: [{}, {}, " + head + "], gadgets: [{}]}": 2} {
		if got := parse(t, catalog).Audit(t, audit.Options{OLM: graph.V0}).Channels[0].Entries[0].Next; got != fixture.BundleName(want) {
			t.Errorf("%s: OLM goes to %s, want %s", catalog, got, fixture.BundleName(want))
		}
	}
}

// The edit is to another package in each of these, so that only a look across packages finds it.
func TestAChangeToTheProviderIsSeen(t *testing.T) {
	widgets := "widgets: [{}, " + needs("gadgets", "2.0.0") + "]"
	before, bundles := parse(t, "{"+widgets+", gadgets: [{}, {}]}").Write(t, t.TempDir())
	after, _ := parse(t, "{"+widgets+", gadgets: [{}]}").Write(t, t.TempDir())
	for name, test := range map[string]struct {
		bundles []string
		want    result.Outcome
	}{"read": {[]string{bundles}, result.Fail}, "unread": {nil, result.Incomplete}} {
		report, err := audit.Check(t.Context(), after, audit.Options{
			Access: audit.Access{Offline: true, NoCache: true, BundleDirs: test.bundles},
			OLM:    graph.V0, FailOn: result.FailOnConditional, Packages: []string{"widgets"}, Baseline: before,
		})
		must(t, err)
		if report.Summary.Outcome != test.want {
			t.Errorf("%s: got %+v, want %s", name, report.Summary, test.want)
		}
	}
}

func TestACachedResultFollowsTheProvider(t *testing.T) {
	widgets := "widgets: [{}, " + needs("gadgets", "2.0.0") + "]"
	provided, bundles := parse(t, "{"+widgets+", gadgets: [{}, {}]}").Write(t, t.TempDir())
	cache := t.TempDir()
	check := func() []string {
		report, err := audit.Check(t.Context(), provided, audit.Options{
			Access: audit.Access{Offline: true, CacheDir: cache, BundleDirs: []string{bundles}}, OLM: graph.V0, Packages: []string{"widgets"},
		})
		must(t, err)
		return reasons(&report.Packages[0])
	}
	if got := check(); len(got) > 0 {
		t.Fatalf("with the provider: got %v", got)
	}
	must(t, os.RemoveAll(filepath.Join(provided, "gadgets")))
	if got := check(); !slices.Equal(got, []string{"dependency-unmet"}) {
		t.Errorf("without it: got %v", got)
	}
}

// A candidate has no catalog entry, so its requirements come from its files.
func TestACandidateBringsItsRequirements(t *testing.T) {
	for versions, want := range map[string][]string{"1.0.0": nil, "2.0.0": {"dependency-unmet"}} {
		release := fixture.Release{Files: map[string]string{
			"metadata/dependencies.yaml": "dependencies: [{type: olm.package, value: {packageName: gadgets, version: " + versions + "}}]",
		}}
		folder := t.TempDir()
		must(t, os.CopyFS(folder, release.BundleFiles(t, 1)))
		got := reasons(parse(t, "{widgets: [{}], gadgets: [{}]}").Audit(t, audit.Options{
			OLM: graph.V0, Candidates: []audit.Candidate{{Source: folder, Channels: []string{fixture.Channel}}},
		}))
		if !slices.Equal(got, want) {
			t.Errorf("gadgets at %s: got %v, want %v", versions, got, want)
		}
	}
}
