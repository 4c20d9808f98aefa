package audit_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func releasesOf(t *testing.T, briefs ...string) []fixture.Release {
	t.Helper()
	releases := make([]fixture.Release, len(briefs))
	for i, brief := range briefs {
		if err := yaml.UnmarshalStrict([]byte("{"+brief+"}"), &releases[i]); err != nil {
			t.Fatal(err)
		}
	}
	return releases
}

// lastEdge audits releases, and gives the edge into the last with its meaning.
func lastEdge(t *testing.T, options audit.Options, briefs ...string) (result.Edge, result.Meaning) {
	t.Helper()
	p := fixture.Audit(t, releasesOf(t, briefs...), options)
	e := p.Edges[len(p.Edges)-1]
	return e, result.Platform{OLM: string(options.OLM)}.Interpreter(p.Findings).Meaning(&e)
}

func TestEachOLMReadsKeysItsOwnWay(t *testing.T) {
	manifest := func(version, field string) string {
		return `manifest: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [{name: v1, served: true, storage: true, ` + version + `
  schema: {openAPIV3Schema: {type: object, properties: {spec: ` + field + `}}}}]}}`
	}
	const text = "{type: string}"
	for name, test := range map[string]struct {
		next   string
		v1, v0 result.Verdict
	}{
		"a printer column":       {manifest("additionalPrinterColumns: [{name: A, type: string, JSONPath: .spec}],", text), result.Rejected, result.Accepted},
		"a constraint":           {manifest("", "{type: string, maxlength: 3}"), result.Accepted, result.Conditional},
		"what the server denies": {manifest("", "{type: string, Default: 1}"), result.Accepted, result.Rejected},
		"no key of a CRD":        {manifest("", "{type: string, longest: 3}"), result.Accepted, result.Accepted},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[graph.OLM]result.Verdict{graph.V1: test.v1, graph.V0: test.v0}
			for olm, other := range map[graph.OLM]graph.OLM{graph.V1: graph.V0, graph.V0: graph.V1} {
				e, meaning := lastEdge(t, audit.Options{OLM: olm}, manifest("", text), test.next)
				if e.Verdict != want[olm] || (len(meaning.Reasons) > 0) != e.Verdict.Stops() {
					t.Errorf("under %s: got %s for %d reasons, want %s", olm, e.Verdict, len(meaning.Reasons), want[olm])
				}
				own := map[graph.OLM]result.Verdict{graph.V1: e.Gates.InstallV1, graph.V0: e.Gates.OLMv0}
				if seen := result.Worst(e.Gates.APIServer, own[other]); want[other].WorseThan(seen) {
					t.Errorf("an audit for %s shows %s for %s, want %s", olm, seen, other, want[other])
				}
			}
		})
	}
}

func TestHistoryThatStartsOutsideTheCatalog(t *testing.T) {
	const (
		both    = "versions: [{name: v1, storage: true}, {name: v1alpha1, unserved: true}]"
		outside = ", replaces: widgets.v0.9.0"
		one     = "name: v1"
	)
	for name, test := range map[string]struct {
		releases []string
		want     string
	}{
		"at the source":           {[]string{both + outside, one}, "through widgets.v0.9.0 may list it as stored: that bundle is not in the catalog"},
		"further back":            {[]string{both + outside, both, one}, "through widgets.v0.9.0 may"},
		"the history is complete": {[]string{both, one}, ""},
		"the version came later":  {[]string{one + outside, both, one}, ""},
		"the catalog stored it":   {[]string{"versions: [{name: v1}, {name: v1alpha1, storage: true}]" + outside, both, one}, "through widgets.v1.0.0 still"},
	} {
		for _, olm := range []graph.OLM{graph.V1, graph.V0} {
			e, meaning := lastEdge(t, audit.Options{OLM: olm}, test.releases...)
			switch {
			case test.want == "" && e.Verdict == result.Accepted && len(e.Findings) == 0:
			case test.want != "" && e.Verdict == result.Conditional && len(meaning.Reasons) == 1 && strings.Contains(meaning.Reasons[0].Message, test.want):
			default:
				t.Errorf("%s, under %s: got %s with %+v, want %q", name, olm, e.Verdict, meaning.Findings, test.want)
			}
		}
	}
}

func TestClassicIsConditionalOnlyIfAnObjectCouldFail(t *testing.T) {
	field := func(schema string) string { return "fields: {f: " + schema + "}" }
	object := func(keywords string) string {
		return field("{type: object, properties: {a: {type: string}}, " + keywords + "}")
	}
	for name, test := range map[string]struct {
		old, next string
		want      result.Verdict
	}{
		"a union gains a member": {object("required: [a]"),
			field("{type: object, properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}]}"), result.Accepted},
		"an entry becomes a field": {field("{type: object, additionalProperties: {type: string}}"), object(""), result.Accepted},
		"a field becomes an entry": {object(""), field("{type: object, additionalProperties: {type: string}}"), result.Accepted},
		"and may not fit":          {object(""), field("{type: object, additionalProperties: {type: string, minLength: 1}}"), result.Conditional},
		"or be no object":          {object(""), field("{type: object, additionalProperties: {type: object}}"), result.Conditional},
		"a rule required it":       {object(`x-kubernetes-validations: [{rule: "has(self.a)"}]`), object("required: [a]"), result.Accepted},
		"no list was valid": {field("{type: array, enum: [a], items: {type: string}}"),
			field("{type: array, items: {type: string, enum: [a]}}"), result.Accepted},
		"only a default saves it": {object(""), field("{type: object, properties: {a: {type: string, default: x}}, required: [a]}"), result.Conditional},
	} {
		for _, skip := range []bool{false, true} {
			e, meaning := lastEdge(t, audit.Options{OLM: graph.V0, SkipProofs: skip}, test.old, test.next)
			if e.Verdict != test.want || slices.ContainsFunc(meaning.Reasons, func(f *result.Finding) bool { return f.Impact == result.Harmless }) {
				t.Errorf("%s, skipping proofs %v: got %s for %+v, want %s", name, skip, e.Verdict, meaning.Reasons, test.want)
			}
		}
	}
}

func TestNoDefaultIsPromisedUnderClassic(t *testing.T) {
	for _, old := range []string{"", "fields: {size: {type: integer}}"} {
		for olm, want := range map[graph.OLM]bool{graph.V0: true, graph.V1: false} {
			_, meaning := lastEdge(t, audit.Options{OLM: olm}, old, "required: [size], fields: {size: {type: integer, default: 1}}")
			var said string
			for _, f := range meaning.Findings {
				said += strings.Join(f.Detail, " ")
			}
			promised := strings.Contains(said, "get the default") || strings.Contains(said, "is filled in")
			if strings.Contains(said, "The default does not help") != want || promised == want {
				t.Errorf("from {%s} under %s: %s", old, olm, said)
			}
		}
	}
}

func TestLikely(t *testing.T) {
	example := func(version, spec string) string {
		return `, csv: {metadata: {annotations: {alm-examples: '[{"apiVersion": "example.com/` + version + `", "kind": "Widget", "metadata": {"name": "e"}, "spec": ` + spec + `}]'}}}`
	}
	const (
		mode     = "fields: {mode: {type: string, enum: [a, b]}}"
		narrowed = "fields: {mode: {type: string, enum: [a]}}"
		required = mode + ", required: [mode]"
		twoKinds = "versions: [{name: v1, storage: true, fields: {size: {type: string}}}, {name: v2, fields: {size: {type: integer}}}]"
		every    = "every existing Widget fails"
		own      = `the old bundle's own example "e" fails`
	)
	for name, test := range map[string]struct{ old, next, want string }{
		"a new required field":      {mode, "required: [size], fields: {size: {type: integer}}", every},
		"even with a default":       {mode, "required: [size], fields: {size: {type: integer, default: 1}}", every},
		"in an optional object":     {"fields: {tls: {type: object}}", "fields: {tls: {type: object, required: [key], properties: {key: {type: string}}}}", ""},
		"a required field's type":   {required, "required: [mode], fields: {mode: {type: integer}}", every},
		"an optional field's type":  {mode, "fields: {mode: {type: integer}}", ""},
		"an example's value":        {mode + example("v1", `{"mode": "b"}`), narrowed, own},
		"a value it does not use":   {mode + example("v1", `{"mode": "a"}`), narrowed, ""},
		"an example never valid":    {mode + example("v1", `{"mode": "c"}`), narrowed, ""},
		"an old default":            {"fields: {mode: {type: string, default: b}}" + example("v1", `{}`), narrowed, own},
		"an example lacks a field":  {mode + example("v1", `{}`), required, own},
		"an example has the field":  {mode + example("v1", `{"mode": "a"}`), required, ""},
		"no examples":               {mode, required, "every Widget that sets only what was required fails, and the old bundle has no examples"},
		"a rule, which v0 ignores":  {mode + example("v1", `{"mode": "a"}`), `fields: {mode: {type: string, enum: [a], x-kubernetes-validations: [{rule: "false"}]}}`, ""},
		"listed as another version": {twoKinds + example("v1", `{"size": "big"}`), twoKinds, own},
		"never stored": {"versions: [{name: v1, storage: true}, {name: v2, " + required + "}]",
			"versions: [{name: v1, storage: true}, {name: v2, " + required + "}]", every},
	} {
		for _, skip := range []bool{false, true} {
			e, meaning := lastEdge(t, audit.Options{OLM: graph.V0, FailOn: result.FailOnLikely, SkipProofs: skip}, test.old, test.next)
			var got string
			for _, f := range meaning.Failing(result.FailOnLikely) {
				got += f.Likely
			}
			if want := test.want != ""; e.Verdict != result.Conditional || e.Likely != want || e.Fails != want || got != test.want {
				t.Errorf("%s, skipping proofs %v: got %s, likely %v, fails %v, %q, want %q", name, skip, e.Verdict, e.Likely, e.Fails, got, test.want)
			}
		}
	}
}

func TestLikelyFollowsEachSourcesOwnExamples(t *testing.T) {
	const mode = "fields: {mode: {type: string, enum: [a, b]}}"
	using := func(value string) string {
		return mode + `, csv: {metadata: {annotations: {alm-examples: '[{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "e"}, "spec": {"mode": "` + value + `"}}]'}}}`
	}
	releases := releasesOf(t, using("a"), using("b"), "skips: [0], fields: {mode: {type: string, enum: [a]}}")
	for olm, want := range map[graph.OLM][]bool{graph.V0: {false, false, true}, graph.V1: {false, false, false}} {
		var got []bool
		for _, e := range fixture.Audit(t, releases, audit.Options{OLM: olm}).Edges {
			got = append(got, e.Likely)
		}
		if !slices.Equal(got, want) {
			t.Errorf("under %s: got %v, want %v", olm, got, want)
		}
	}
}

// routesFromFirst finds the routes in a catalog of releases, after replacing or adding files in it.
func routesFromFirst(t *testing.T, olm graph.OLM, files map[string]string, briefs ...string) (routes []result.Route, text string) {
	t.Helper()
	catalog, bundles := fixture.Catalog{fixture.PackageName: releasesOf(t, briefs...)}.Write(t, t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(catalog, fixture.PackageName, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options := audit.Options{OLM: olm}
	options.BundleDirs, options.Offline, options.NoCache = []string{bundles}, true, true
	routes, err := audit.Path(t.Context(), catalog, fixture.BundleName(0), options)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := report.WriteRoutes(&out, routes, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return routes, strings.Join(strings.Fields(out.String()), " ")
}

func TestPathOfAnExtensionThatNamesNoChannel(t *testing.T) {
	const size = "fields: {size: {type: integer}}"
	channels := map[string]string{"channel.json": `
{"schema": "olm.channel", "package": "widgets", "name": "stable", "entries": [{"name": "widgets.v1.0.0"}, {"name": "widgets.v2.0.0", "replaces": "widgets.v1.0.0"}]}
{"schema": "olm.channel", "package": "widgets", "name": "fast", "entries": [{"name": "widgets.v3.0.0", "skipRange": "<3.0.0"}]}`}
	for _, test := range []struct {
		olm        graph.OLM
		files      map[string]string
		last, says string
		want       []string
	}{
		{graph.V1, channels, "", "From widgets.v1.0.0 that is widgets.v3.0.0, which is rejected.", []string{"widgets.v3.0.0 rejected"}},
		{graph.V1, channels, size, "and so goes to widgets.v3.0.0 in 1 step.", []string{"widgets.v3.0.0 accepted"}},
		{graph.V0, channels, "", "", nil},
		{graph.V1, nil, size, "", nil},
	} {
		routes, text := routesFromFirst(t, test.olm, test.files, size, size, test.last)
		var got []string
		for _, step := range routes[0].WithoutChannel {
			got = append(got, step.To+" "+string(step.Verdict))
		}
		if diff := cmp.Diff(test.want, got); diff != "" || routes[0].Status != result.Direct {
			t.Errorf("under %s the route is %s, and with no channel:\n%s", test.olm, routes[0].Status, diff)
		}
		if !strings.Contains(text, test.says) || strings.Contains(text, "no channel") != (test.says != "") {
			t.Errorf("want %q in: %s", test.says, text)
		}
	}
}

func TestNoChannelLeadsIntoAnotherChannelsDeadEnd(t *testing.T) {
	const size = "fields: {size: {type: integer}}"
	channels := map[string]string{"channel.json": `
{"schema": "olm.channel", "package": "widgets", "name": "stable", "entries": [{"name": "widgets.v1.0.0"}, {"name": "widgets.v2.0.0", "replaces": "widgets.v1.0.0"}]}
{"schema": "olm.channel", "package": "widgets", "name": "fast", "entries": [{"name": "widgets.v1.0.0"}, {"name": "widgets.v3.0.0", "replaces": "widgets.v1.0.0"}]}`}
	for last, want := range map[string]string{size: "choices in channel fast.", "": "choices in channel fast, which do not reach its head."} {
		if _, text := routesFromFirst(t, graph.V1, channels, size, size, last); !strings.Contains(text, want) {
			t.Errorf("want %q in: %s", want, text)
		}
	}
}

func TestPathToAHigherRelease(t *testing.T) {
	rebuilt := map[string]string{"widgets.v2.0.0.json": `{"schema": "olm.bundle", "package": "widgets", "name": "widgets.v2.0.0", "image": "registry.invalid/widgets:2",
"properties": [{"type": "olm.package", "value": {"packageName": "widgets", "version": "1.0.0", "release": "2"}}]}`}
	for olm, want := range map[graph.OLM]result.RouteStatus{graph.V1: result.Pinned, graph.V0: result.Direct} {
		routes, text := routesFromFirst(t, olm, rebuilt, "", "")
		if routes[0].Status != want || strings.Contains(text, "OLM v1 ignores that field") != (olm == graph.V1) {
			t.Errorf("under %s: got %s, want %s: %s", olm, routes[0].Status, want, text)
		}
	}
}
