package bundle_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

func TestReadsTheFactsOfABundle(t *testing.T) {
	requireSame(t, mustRead(t, cleanWith(files{"manifests/service.yaml": service})), &bundle.Bundle{Facts: bundle.Facts{
		Name: "widgets.v1.1.0", Package: "widgets", Version: "1.1.0",
		CRDs:     []*crdcheck.CRD{(*crdcheck.CRD)(must(crd.Decode([]byte(widgets))))},
		Channels: []string{"stable", "fast"}, Skips: []string{"widgets.v1.0.1"}, Replaces: "widgets.v1.0.0", SkipRange: "<1.1.0",
		MinKubeVersion: "1.25.0", Examples: []byte("[]"),
	}})
}

// spelling is another way to save any manifest. quirk is part of the message
// that it earns a CRD or a CSV, if OLM would read it otherwise.
type spelling struct {
	name  string
	spell func(string) string
	quirk string
}

func spellings() []spelling {
	around := func(before, after string) func(string) string {
		return func(text string) string { return before + text + after }
	}
	indented := func(text string) string {
		var out bytes.Buffer
		must(0, json.Indent(&out, []byte(asJSON(text)), "", "\t"))
		return out.String()
	}
	const late, encoded = "first YAML document", "as it is encoded"
	return []spelling{
		{"CRLF", asCRLF, ""},
		{"no final line feed", strings.TrimSpace, ""},
		{"BOM", around(bom, ""), ""},
		{"BOM and separator", around(bom+"---\n", ""), ""},
		{"UTF-16 from PowerShell", func(s string) string { return asUTF16(asCRLF(s), unicode.LittleEndian) }, encoded},
		{"UTF-16 big-endian", func(s string) string { return asUTF16(s, unicode.BigEndian) }, ""},
		{"comments", func(s string) string {
			return "# above\n" + strings.Replace(s, ":\n", ": # beside\n# within\n", 1) + "# below"
		}, ""},
		{"separators", around("--- # first\n", "---\n"), ""},
		{"end marker", around("", "...\n"), ""},
		{"another document after", around("", "---\n"+service), ""},
		{"another document before", around(service+"---\n", ""), late},
		{"empty documents before", around("---\n---\n\n---\n", ""), late},
		{"ended empty document before", around("---\n...\n---\n", ""), late},
		{"licence before a separator", around("# Licence\n---\n", ""), late},
		{"List", func(s string) string { return asList(service, s) }, "inside a List"},
		{"List in JSON", func(s string) string { return asJSON(asList(s)) }, "inside a List"},
		{"JSON", asJSON, ""},
		{"JSON with tabs and CRLF", func(s string) string { return asCRLF(indented(s)) }, ""},
		{"JSON with a BOM", func(s string) string { return bom + indented(s) }, ""},
		{"JSON stream", func(s string) string { return asJSON(service) + asJSON(s) }, late},
		{"JSON after a separator", func(s string) string { return "---\n" + indented(s) }, ""},
		{"JSON, then YAML", func(s string) string { return asJSON(s) + "\n---\n" + service }, ""},
		{"JSON stream, then YAML", func(s string) string { return asJSON(s) + asJSON(service) + "\n---\n" + service }, encoded},
		{"flow style", func(s string) string { return strings.Replace(indented(s), `"kind"`, "kind", 1) }, ""},
	}
}

func TestEverySpellingGivesTheCleanResult(t *testing.T) {
	want := mustRead(t, cleanWith(nil))
	for _, s := range spellings() {
		for name, text := range (files{crdFile: widgets, csvFile: csv}) {
			t.Run(s.name+"/"+name, func(t *testing.T) {
				got := mustRead(t, cleanWith(files{name: s.spell(text)}))
				requireQuirk(t, got, name, s.quirk)
				if s.quirk == "as it is encoded" {
					requireObstacles(t, got, "it holds a file that OLM cannot decode")
					got.Obstacles = nil
				}
				got.Quirks = nil
				requireSame(t, got, want)
			})
		}
	}
}

// requireQuirk requires exactly one quirk, or none for an empty message.
func requireQuirk(t *testing.T, b *bundle.Bundle, file, message string) {
	t.Helper()
	if message == "" && len(b.Quirks) == 0 {
		return
	}
	if message == "" || len(b.Quirks) != 1 || b.Quirks[0].File != file || !strings.Contains(b.Quirks[0].Message, message) {
		t.Fatalf("got the quirks %q, want %q", b.Quirks, message)
	}
}

func TestHarmlessChangesGiveTheCleanResult(t *testing.T) {
	const twins = "left:\n            type: string\n          right:\n            type: string\n"
	want := mustRead(t, cleanWith(nil))
	for name, changes := range map[string]files{
		"anchor":              {crdFile: replace(widgets, twins, "left: &text {type: string}\n          right: *text\n")},
		"merge key":           {crdFile: replace(widgets, twins, "left: &text {type: string}\n          right:\n            <<: *text\n")},
		"any file name":       {crdFile: "", csvFile: "", "manifests/.a b": widgets, "manifests/x.crd.TXT": csv},
		"file of comments":    {"manifests/.gitkeep": "# nothing\n"},
		"files elsewhere":     {"README.md": "[", "tests/scorecard/config.yaml": gadgets()},
		"broken metadata":     {"metadata/notes.yaml": "a: [", "metadata/old/x.yaml": "a: 1"},
		"annotations, UTF-16": {annotationsFile: asUTF16(asCRLF(annotations), unicode.LittleEndian)},
		"annotations, JSON":   {annotationsFile: asJSON(annotations)},
		"malformed Service":   {"manifests/service.yaml": service + "spec: {ports: many}\n"},
	} {
		t.Run(name, func(t *testing.T) { requireSame(t, mustRead(t, cleanWith(changes)), want) })
	}
}

func TestLayoutsThatOLMReadsOtherwise(t *testing.T) {
	for _, test := range []struct {
		changes     files
		file, quirk string
		crds        int
		obstacle    string
	}{
		{files{"manifests/more/gadgets.yaml": gadgets()}, "manifests/more", "subfolder", 2, "its manifests folder holds a subfolder"},
		{files{"manifests/z.yaml": widgets}, "manifests/z.yaml", "defined more than once", 1, "it defines a CRD twice"},
		{files{"manifests/z.yaml": csv}, "manifests/z.yaml", "more than one CSV", 1, ""},
		{files{"manifests/values.yaml": "replicas: 1\n"}, "manifests/values.yaml", "states no kind", 1, "it holds a file that OLM cannot decode"},
		{files{"metadata/gadgets.yaml": gadgets()}, "metadata/gadgets.yaml", "in the metadata folder", 1, ""},
	} {
		t.Run(test.quirk, func(t *testing.T) {
			b := mustRead(t, cleanWith(test.changes))
			requireQuirk(t, b, test.file, test.quirk)
			requireObstacles(t, b, test.obstacle)
			if len(b.CRDs) != test.crds {
				t.Errorf("got %d CRDs, want %d", len(b.CRDs), test.crds)
			}
		})
	}
}

func TestTheLastDefinitionCounts(t *testing.T) {
	changed := files{crdFile: replace(widgets, "Namespaced", "Cluster"), csvFile: replace(csv, "version: 1.1.0", "version: 2.0.0")}
	got := mustRead(t, cleanWith(files{"manifests/y.yaml": changed[crdFile], "manifests/z.yaml": changed[csvFile]}))
	got.Quirks, got.Obstacles = nil, nil
	requireSame(t, got, mustRead(t, cleanWith(changed)))
}

func TestTypedListLendsItsKind(t *testing.T) {
	bare := replace(widgets, "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n", "")
	list := replace(asList(bare), "v1\nkind: List", "apiextensions.k8s.io/v1\nkind: CustomResourceDefinitionList")
	got := mustRead(t, cleanWith(files{crdFile: list}))
	got.Quirks = nil
	requireSame(t, got, mustRead(t, cleanWith(nil)))
}

func TestFlatFolder(t *testing.T) {
	got, err := bundle.NewReader().Read(fileSystem(files{"a.yaml": csv, "b.yaml": widgets, "old/c.yaml": gadgets(), "README.md": "["}.bytes()))
	if err != nil {
		t.Fatal(err)
	}
	want := mustRead(t, cleanWith(nil))
	want.Package, want.Channels = "", nil
	requireSame(t, got, want)
}

func TestV1beta1IsConvertedAndMarked(t *testing.T) {
	const legacy = `apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  version: v1alpha1
  validation:
    openAPIV3Schema:
      properties:
        spec: {type: object}
`
	c := (*crd.CRD)(mustRead(t, cleanWith(files{crdFile: legacy})).CRDs[0])
	if !c.Origin().V1beta1 || c.Storage() != "v1alpha1" || c.Versions()[0].Schema.Property("spec") == nil || !c.Head().Spec.PreserveUnknownFields {
		t.Errorf("got %+v from %+v", c.Manifest(), c.Origin())
	}
}

func TestCSVWebhookIsSetOnItsCRDAlone(t *testing.T) {
	reader := bundle.NewReader()
	converting := func(csv string) (names []string) {
		b := must(reader.Read(fileSystem(cleanWith(files{csvFile: csv, "manifests/gadgets.yaml": gadgets()}).bytes())))
		for _, c := range b.CRDs {
			if c := (*crd.CRD)(c); c.CSVWebhook() && c.Head().Spec.Conversion.Strategy == "Webhook" {
				names = append(names, c.Name())
			}
		}
		return names
	}
	if got := converting(withWebhooks(conversion)); !slices.Equal(got, []string{"widgets.example.com"}) {
		t.Errorf("got %q", got)
	}
	// The reader now holds the same CRD file from the bundle above.
	if got := converting(withWebhooks(replace(conversion, "ConversionWebhook", "ValidatingAdmissionWebhook"))); got != nil {
		t.Errorf("an admission webhook converts %q", got)
	}
}

func TestInlineObjects(t *testing.T) {
	readInline := func(objects ...string) (*bundle.Bundle, error) {
		var data [][]byte
		for _, object := range objects {
			data = append(data, []byte(object))
		}
		return bundle.NewReader().ReadObjects(data)
	}
	want := mustRead(t, cleanWith(nil))
	want.Package, want.Channels = "", nil
	requireSame(t, must(readInline(asJSON(service), asJSON(widgets), asJSON(csv))), want)
	requireSame(t, must(readInline(csv, widgets)), want)

	for cause, objects := range map[string][]string{
		"holds no ClusterServiceVersion":                              {widgets},
		`inline object 1: the CSV owns the CRD "widgets.example.com"`: {csv, gadgets()},
		"inline object 3: line 1":                                     {csv, widgets, `{"kind": `},
		"more files than the limit":                                   make([]string, 10_001),
	} {
		_, err := readInline(objects...)
		requireError(t, err, cause)
	}
}

func TestOneReaderServesManyGoroutines(t *testing.T) {
	reader, all := bundle.NewReader(), spellings()
	got, want := make([]*bundle.Bundle, len(all)), make([]*bundle.Bundle, len(all))
	var group sync.WaitGroup
	for i, s := range all {
		f := cleanWith(files{crdFile: s.spell(widgets)})
		want[i] = mustRead(t, f)
		group.Go(func() { got[i], _ = reader.Read(fileSystem(f.bytes())) })
	}
	group.Wait()
	for i := range all {
		requireSame(t, got[i], want[i])
	}
}

func TestMalformedCSVFieldsAreAnObstacleAndNoError(t *testing.T) {
	want := mustRead(t, cleanWith(nil))
	want.Obstacles = []string{string(rule.ObstacleMalformedCSV)}
	for _, malformed := range []string{
		replace(csv, "    alm-examples", "    certified: false\n    alm-examples"),
		csv + "      specDescriptors: 3\n", csv + "  icon: none\n", csv + "  keywords: 7\n", csv + "status: []\n",
	} {
		got := mustRead(t, cleanWith(files{csvFile: malformed}))
		requireSame(t, got, want)
		if !slices.ContainsFunc(got.Content.Refusals, func(r install.Refusal) bool { return r.Kind == install.Undecodable }) {
			t.Errorf("classic OLM's refusals are %+v for\n%s", got.Content.Refusals, malformed)
		}
	}
}
