package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

var widgets = Kind{"example.com", "v1", "Widget", "widgets"}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func namesIn(t *testing.T, source Source, kind Kind) (names []string, err error) {
	t.Helper()
	err = source.List(t.Context(), kind, func(o *unstructured.Unstructured) error {
		names = append(names, o.GetName())
		return nil
	})
	return names, err
}

func openText(t *testing.T, text string) (Source, error) {
	t.Helper()
	source, err := OpenDump(t.Context(), []string{"-"}, strings.NewReader(text), func(warning string) { t.Error(warning) })
	if err == nil {
		t.Cleanup(source.Close)
	}
	return source, err
}

const kubectlList = `apiVersion: v1
items:
- apiVersion: example.com/v1
  kind: Widget
  metadata:
    name: a
- apiVersion: example.com/v1
  kind: Widget
  metadata:
    name: b
kind: List
`

const yamlWidget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: "

func widget(name string) string {
	return fmt.Sprintf(`{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"namespace": "shop", "name": %q}}`, name)
}

func TestSpellingsGiveTheSameObjects(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(kubectlList)
	must(t, err)
	for name, text := range map[string]string{
		"kubectl":        kubectlList,
		"CRLF":           strings.ReplaceAll(kubectlList, "\n", "\r\n"),
		"BOM":            "\ufeff" + kubectlList,
		"PowerShell":     wide,
		"indented items": strings.NewReplacer("\n- ", "\n  - ", "\n  ", "\n    ").Replace(kubectlList),
		"twice":          kubectlList + "---\n" + kubectlList,
		"flow style":     "kind: List\nitems: [" + widget("a") + ", " + widget("b") + "]",
		"JSON":           `{"items": [` + widget("a") + ", " + widget("b") + `], "kind": "List"}`,
		"appended Lists": strings.Replace(kubectlList, "name: b", "name: a", 1) + kubectlList,
		"appended":       yamlWidget + "{name: a}\n" + yamlWidget + "{name: b}\n",
		"JSON array":     "[" + widget("a") + ", " + widget("b") + "]",
		"merge keys":     yamlWidget + "{name: a}\n" + yamlWidget + "{<<: {name: a}, name: b}\n",
		"JSON lines":     widget("a") + "\n" + widget("b"),
		"documents":      "# two\n---\n" + widget("a") + "\n--- # next\n" + widget("b") + "\n---\n",
	} {
		t.Run(name, func(t *testing.T) {
			source, err := openText(t, text)
			must(t, err)
			if names, err := namesIn(t, source, widgets); err != nil || !slices.Equal(names, []string{"a", "b"}) {
				t.Errorf("got %v, %v", names, err)
			}
			if _, err := namesIn(t, source, subscriptions); !errors.Is(err, ErrNotInDump) {
				t.Errorf("of a kind that it lacks: %v", err)
			}
		})
	}
}

func TestBrokenDumpsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.TrimSuffix(kubectlList, "kind: List\n"):                                 "cut short",
		`{"items": [` + widget("a"):                                                     "EOF",
		strings.Replace(kubectlList, "name: b", "name: [", 1):                           "line 7",
		"apiVersion: catalog-audit/v1\nkind: DumpStart\n":                               "cut short",
		"kind: Widget\n" + strings.Repeat(yamlWidget+"{name: a}\n", 2):                  "--- between",
		"---\n" + widget("a") + "\n" + widget("b"):                                      "--- between",
		yamlWidget + "{name: a}\n...\nkind: Widget\n":                                   "--- between",
		"kind: Widget\nmetadata: {name: a}\n":                                           "no apiVersion",
		kubectlList + "metadata: {continue: more}\n":                                    "one page",
		"apiVersion: example.com/v1\nitems:\n- metadata: {name: a}\nkind: WidgetList\n": "have no kind",
		"apiVersion: catalog-audit/v2\nkind: DumpStart\n":                               "newer",
	} {
		if _, err := openText(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "standard input") {
			t.Errorf("%q gives %v, want the file and %q", text, err, want)
		}
	}
}

func TestAFolderMayHoldOtherFiles(t *testing.T) {
	dir, warnings := t.TempDir(), 0
	for name, text := range map[string]string{"widgets.yaml": kubectlList, "template.yaml": "a: {{ .b }\n", "pod.log": "{"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	source, err := OpenDump(t.Context(), []string{dir}, nil, func(string) { warnings++ })
	must(t, err)
	defer source.Close()
	if names, err := namesIn(t, source, widgets); err != nil || len(names) != 2 || warnings != 1 {
		t.Errorf("got %v, %v and %d warnings", names, err, warnings)
	}
}

// Users keep such files, so this text must never change.
func TestTheFirstSavedFormatIsRead(t *testing.T) {
	source, err := openText(t, `---
{"kind":"DumpStart","apiVersion":"catalog-audit/v1","server":{"version":"v1.34.3","apis":["v1"]}}
---
{"kind":"Listed","apiVersion":"catalog-audit/v1","listed":{"group":"example.com","version":"v1","kind":"Widget","plural":"widgets"}}
---
{"kind":"Listed","apiVersion":"catalog-audit/v1","listed":{"group":"operators.coreos.com","version":"v1","kind":"OperatorGroup","plural":"operatorgroups"},"error":"listing them is forbidden"}
---
{"kind":"DumpEnd","apiVersion":"catalog-audit/v1"}
`)
	must(t, err)
	if server, err := source.Server(t.Context()); err != nil || server.Version != "v1.34.3" {
		t.Errorf("got %+v, %v", server, err)
	}
	if names, err := namesIn(t, source, widgets); err != nil || names != nil {
		t.Errorf("an empty list gives %v, %v", names, err)
	}
	if _, err := namesIn(t, source, operatorGroups); err == nil || !strings.Contains(err.Error(), "forbidden") {
		t.Errorf("a forbidden list gives %v", err)
	}
}

type list struct {
	Items []json.RawMessage `json:"items"`
	Kind  string            `json:"kind"`
}

func splitItems(t rapid.TB, text []byte) (items []json.RawMessage) {
	must(t, split(bytes.NewReader(text), func(data []byte, item bool) error {
		if item {
			items = append(items, bytes.Clone(data))
		}
		return nil
	}))
	return items
}

// BenchmarkSplit shows in MB-held why a List is not given to the library whole.
func BenchmarkSplit(b *testing.B) {
	text := []byte("items:\n" + strings.Repeat("- kind: Widget\n  metadata:\n    name: a\n  spec:\n    size: 1\n    ports: [80, 443]\n", 100_000))
	for name, read := range map[string]func() error{
		"split":   func() error { return split(bytes.NewReader(text), func([]byte, bool) error { return nil }) },
		"library": func() error { _, err := yaml.YAMLToJSON(text); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				debug.FreeOSMemory()
				must(b, read())
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapSys-memory.HeapReleased)/1e6, "MB-held")
			}
		})
	}
}

func TestSplitAgreesWithTheLibrary(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"- a", "items:", "---", "\n", "\n\n", " ", "#", "kind: List", "'", strings.Repeat("long ", 20)})),
		func(parts []string) string { return strings.Join(parts, "") })
	item := rapid.MapOf(rapid.SampledFrom([]string{"items", "kind", "spec"}), rapid.OneOf(text.AsAny(), rapid.SliceOf(text).AsAny()))
	seeded.Check(t, func(t *rapid.T) {
		made := list{Kind: "List"}
		for _, o := range rapid.SliceOf(item).Draw(t, "items") {
			data, err := json.Marshal(o)
			must(t, err)
			made.Items = append(made.Items, data)
		}
		data, err := yaml.Marshal(made)
		must(t, err)
		var whole list
		must(t, yaml.Unmarshal(data, &whole))
		if diff := cmp.Diff(whole.Items, splitItems(t, data)); diff != "" {
			t.Fatalf("%s\n(-library +split):\n%s", data, diff)
		}
	})
}
