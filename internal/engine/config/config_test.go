package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const sample = `version: 1
defaults:
  kube-version: 1.20
  package: [widgets, gadgets]
enable: [frozen-schema-changed]
preflightOff: [gadgets]
waivers:
  - &first
    finding: 012345678e01
    reason: no
    expires: 2030-01-31
  - <<: *first
    path: .spec.ports[].**
`

func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	return Load(filepath.Join(writeFiles(t, map[string]string{"config.yaml": text}), "config.yaml"), []string{"kube-version", "package"})
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestValuesStayAsWrittenHoweverTheFileIsSaved(t *testing.T) {
	waiver := result.Waiver{Finding: "012345678e01", Reason: "no", Expires: "2030-01-31"}
	narrower := waiver
	narrower.Path = ".spec.ports[].**"
	want := &File{
		Defaults: []Default{{Flag: "kube-version", Values: []string{"1.20"}}, {Flag: "package", Values: []string{"widgets", "gadgets"}}},
		Enable:   []string{"frozen-schema-changed"}, PreflightOff: []string{"gadgets"}, Waivers: []result.Waiver{waiver, narrower},
	}
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"plain": sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "BOM": "\ufeff" + sample, "UTF-16": string(wide),
		"empty documents": "---\n# A comment.\n---\n" + sample + "---\n",
	} {
		got, err := load(t, text)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Default{}, "Line")); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "config.yaml: the file is empty",
		"waivers: []":                      "config.yaml:1: there is no version",
		"version: 2\nfuture: 1":            "config.yaml:1: version is \"2\"",
		"vrsion: 1":                        "config.yaml:1: unknown key \"vrsion\"; did you mean version?",
		"version: 1\nwavers:\n- a":         "config.yaml:2: unknown key \"wavers\"; did you mean waivers?",
		"version: 1\nversion: 1":           "already defined at line 1",
		"version: 1\n---\nenable: []":      "config.yaml:3: a second document",
		"version: 1\nenable: a: b":         "line 2",
		"version: 1\nenable: [frozen]":     "config.yaml:2: there is no opt-in rule \"frozen\"; did you mean frozen-schema-changed?",
		"- version: 1":                     "config.yaml:1: expected keys and values",
		"version: 1\ndefaults:\n  pkg: a":  "config.yaml:3: unknown key \"pkg\"",
		"version: 1\nwaivers:\n  crd: a":   "config.yaml:3: waivers must be a list",
		"version: 1\nwaivers:\n- crd: a":   "config.yaml:3: a waiver needs a reason",
		"version: 1\nwaivers:\n- to:\n":    "config.yaml:3: to is empty",
		"version: 1\nwaivers:\n- to: []":   "config.yaml:3: to takes one value",
		"version: 1\npreflightOff: {a: b}": "config.yaml:2: preflightOff takes a value or a list",

		"version: 1\n" + strings.Repeat("a: b\n", 1000):                "line 1: this mapping has more keys than the limit of 1000",
		"version: 1\nwaivers:\n- {reason: a}":                          "config.yaml:3: a waiver needs at least one of",
		"version: 1\nwaivers:\n- {reason: a, rule: field-remove}":      "did you mean field-removed",
		"version: 1\nwaivers:\n- {reason: a, path: spec.a}":            "a path starts with a dot",
		"version: 1\nwaivers:\n- {reason: a, to: b, expires: 1/2/203}": "write a date such as",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func clusterExtension(pkg, enforcement string) string {
	return "{kind: ClusterExtension, spec: {source: {catalog: {packageName: " + pkg + "}}, " +
		"install: {preflight: {crdUpgradeSafety: {enforcement: " + enforcement + "}}}}}\n"
}

func TestPreflightIsOffOnlyIfEveryExtensionSaysSo(t *testing.T) {
	got, err := PreflightOff(disk.Now, []string{writeFiles(t, map[string]string{
		"a.yaml":        "kind: Namespace\n---\n" + clusterExtension("off", "None") + "---\n" + clusterExtension("mixed", "None"),
		"deep/b.yml":    "kind: List\nitems:\n- " + clusterExtension("listed", "None") + "- " + clusterExtension("strict", "Strict"),
		"deep/c.yaml":   clusterExtension("mixed", `""`),
		"large.yaml":    "kind: List\nitems: &all\n- {items: *all}\n- " + clusterExtension("off", "None") + "- kind: ConfigMap\n  data:\n" + strings.Repeat("    a: b\n", 1001),
		"template.yaml": "{{ not: yaml }}: [",
		"README.md":     "A ClusterExtension: is: here.",
		".git/d.yaml":   clusterExtension("hidden", "None"),
	})})
	if diff := cmp.Diff([]string{"listed", "off"}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestBadExtensionsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"kind: Namespace":                    "holds no ClusterExtension",
		"kind: ClusterExtension":             "x.yaml:1: this ClusterExtension has no spec.source.catalog.packageName",
		"kind: ClusterExtension\nspec: [":    "x.yaml: yaml: line 2",
		"kind: ClusterExtension\nspec: [a]":  "line 2",
		"\n" + clusterExtension("a", "none"): "x.yaml:2: crdUpgradeSafety.enforcement is \"none\"",
	} {
		_, err := PreflightOff(disk.Now, []string{filepath.Join(writeFiles(t, map[string]string{"x.yaml": text}), "x.yaml")})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
