package promises

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// marker stands for a credential.
const marker = "zq7marker"

// tightenings has a field's old schema, its new one, a value in which each @ is a marked string, and what the report must say.
const tightenings = `
- [{type: string}, {type: string, maxLength: 3}, '@', may not be more than 3]
- [{type: string}, {type: string, minLength: 900}, '@', should be at least 900 chars long]
- [{type: string}, {type: string, pattern: ^x$}, '@', should match '^x$']
- [{type: string}, {type: string, format: uuid}, '@', must be of type uuid]
- [{type: string}, {type: string, enum: [x]}, '@', must be one of]
- [{type: string}, {type: integer}, '@', must be of type integer]
- [{type: string}, {type: string, oneOf: [{pattern: ^x}, {pattern: ^y}]}, '@', must fit the new schema]
- [{type: string, enum: [x]}, {type: string, enum: [y]}, '@', must be one of]
- [{type: string}, {type: string, x-kubernetes-validations: [{rule: self == 'x', messageExpression: "'spec.a in body should be ' + self"}]}, '@', must meet the rule]
- [{type: string}, {type: string, x-kubernetes-validations: [{rule: int(self) > 0}]}, '@', must meet the rule]
- [{type: array, items: {type: string}}, {type: array, maxItems: 1, items: {type: string}}, ['@', '@'], must have at most 1 item]
- [{type: array, items: {type: string}}, {type: array, x-kubernetes-list-type: set, items: {type: string}}, ['@', '@'], must not repeat]
- [{type: object, additionalProperties: {type: string}}, {type: object, additionalProperties: {type: string, pattern: ^x$}}, {'@': '@'}, 'spec.a{}']
- [{type: object, additionalProperties: {type: string}}, {type: object, properties: {b: {type: string}}}, {'@': '@'}, the value is lost]
- [{type: object, x-kubernetes-preserve-unknown-fields: true}, {type: object}, {'@': {'@': '@'}}, the value is lost]
- - {type: object, additionalProperties: {type: object, properties: {b: {type: string}, c: {type: string}}}}
  - {type: object, additionalProperties: {type: object, required: [b], properties: {b: {type: string}}}}
  - {'@': {c: '@'}}
  - spec.a{}.b
`

// freeText is laid over the objects of each kind. It fills the fields that do not name something.
const freeText = `
'': {metadata: {labels: {'@': '@'}, annotations: {'@': '@'}}}
Subscription:
  spec: {config: {env: [{name: '@', value: '@'}]}}
  status: {conditions: [{type: ResolutionFailed, status: 'True', reason: '@', message: '@'}]}
ClusterServiceVersion:
  spec: {description: '@', displayName: '@'}
  status: {phase: Failed, reason: '@', message: '@', conditions: [{phase: Failed, reason: '@', message: '@'}]}
ClusterExtension:
  status: {conditions: [{type: Progressing, status: 'False', reason: '@', message: '@'}]}
`

// overlaid patches a dump's objects by their kind. The patch for "" is for all.
func (t *trial) overlaid(dump []byte, patches string) []byte {
	var byKind map[string]json.RawMessage
	t.must(yaml.Unmarshal([]byte(patches), &byKind))
	var all unstructured.UnstructuredList
	t.must(all.UnmarshalJSON(dump))
	for i := range all.Items {
		data, err := all.Items[i].MarshalJSON()
		for _, kind := range words("", all.Items[i].GetKind()) {
			if err == nil && byKind[kind] != nil {
				data, err = jsonpatch.MergePatch(data, byKind[kind])
			}
		}
		t.must(err)
		t.must(all.Items[i].UnmarshalJSON(data))
	}
	dump, err := all.MarshalJSON()
	t.must(err)
	return dump
}

// marked also spells the marker as the server's own messages are spelt.
func (t *trial) marked(text string) string {
	return strings.ReplaceAll(text, "@", pick(t, marker, "postgres://app:"+marker+"@db.x[0]", marker+" in body should be "+marker, marker+" in body must be of type "+marker))
}

func TestNoFormatQuotesAStringOfAnObject(test *testing.T) {
	var cases [][4]json.RawMessage
	if err := yaml.Unmarshal([]byte(tightenings), &cases); err != nil {
		test.Fatal(err)
	}
	eachSeed(test, 3, func(t *trial) {
		for _, c := range cases {
			var old, next v1.JSONSchemaProps
			var says string
			t.must(json.Unmarshal(c[0], &old))
			t.must(json.Unmarshal(c[1], &next))
			t.must(json.Unmarshal(c[3], &says))
			release := func(s v1.JSONSchemaProps) fixture.Release {
				return fixture.Release{Version: fixture.Version{Fields: map[string]v1.JSONSchemaProps{"a": s}}}
			}
			in := installation{Packages: fixture.Catalog{fixture.PackageName: {release(old), release(next)}, "gadgets": {{}, {}}}}
			in.Operators = []fixture.Operator{{}, {OLM: result.V1, Package: "gadgets"}}
			in.Objects = []json.RawMessage{
				fmt.Appendf(nil, `{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"namespace": "shop", "name": "w", "generateName": %q}, "spec": {"a": %s}}`, marker, t.marked(string(c[2]))),
				[]byte(t.marked(`{"apiVersion": "operators.coreos.com/v2", "kind": "OperatorCondition", "metadata": {"namespace": "operators", "name": "widgets.v1.0.0"},
					"spec": {"conditions": [{"type": "Upgradeable", "status": "False", "reason": "@", "message": "@"}]}}`)),
			}
			dump, command := t.prepare(in)
			if all := t.everyFormat(append(command, "--from", t.write(t.overlaid(dump, t.marked(freeText))))); strings.Contains(all, marker) || !strings.Contains(all, says) {
				_, table, _ := strings.Cut(all, "The cluster:")
				t.Errorf("%s to %s is told with the marker, or without %q:\n%.3000s", c[0], c[1], says, table)
			}
		}
	})
}

// everyFormat joins what a failing command writes in each format, and to standard error.
func (t *trial) everyFormat(command []string) string {
	var files []string
	for _, format := range report.Formats() {
		files = append(files, t.newPath())
		command = append(command, "-o", format.Name+"="+files[len(files)-1])
	}
	code, stdout, stderr := t.exec(append(command, "--all")...)
	if code != 1 {
		t.Fatalf("exit code %d: %s", code, stderr)
	}
	all := stdout + stderr
	for _, file := range files {
		text, err := os.ReadFile(file)
		t.must(err)
		all += string(text)
	}
	return all
}

func TestAnErrorAboutADumpQuotesNoString(test *testing.T) {
	t := newTrial(test, 0)
	dump, command := t.prepare(t.installation("packages: {widgets: [{}, {}]}"))
	const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: "
	for _, text := range words(
		widget+"{@: 1, @: 2}", widget+"*@", widget+"!!int @", widget+"{[@]: 1}", widget+"'@", `{"spec": {"@": {"@": 1, "@": 2}}}`,
		"apiVersion: example.com/v1\nKind: Widget\nmetadata: {name: w}\nspec: @",
		"apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata: {name: s}\nstatus: {lastUpdated: @}",
	) {
		code, stdout, stderr := t.exec(append(command, "--from", t.write(dump), "--from", t.write([]byte(strings.ReplaceAll(text, "@", marker))))...)
		if code < 2 || strings.Contains(stdout+stderr, marker) {
			t.Errorf("%q exits with %d:\n%s%s", text, code, stdout, stderr)
		}
	}
}

func TestASavedDumpIsPrivateAndHoldsNoEnvValue(test *testing.T) {
	t := newTrial(test, 0)
	dump, command := t.prepare(t.installation(`
packages: {widgets: [{}, {}], gadgets: [{}, {}]}
operators: [{}, {olm: v1, package: gadgets}]
objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: w}}]`))
	dump = t.overlaid(dump, strings.ReplaceAll(`
'': {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '@'}, managedFields: [{manager: '@'}]}}
Subscription:
  spec: {config: {env: &env [{name: PROXY, value: '@'}]}}
  status: {conditions: [{type: InstallPlanFailed, status: 'True', message: 'updated validation is too restrictive: Invalid value: "@"'}]}
ClusterServiceVersion:
  spec: {install: {spec: {deployments: [{name: operator, spec: {selector: {}, template: {spec: {containers: [{env: *env}], initContainers: [{env: *env}]}}}}]}}}
ClusterExtension: {spec: {config: {inline: {deploymentConfig: {env: *env}}}}}`, "@", marker))
	saved := t.write([]byte("older, and readable by all"))
	_, live, _ := t.exec(append(command, "--kubeconfig", t.serve(dump).kubeconfig, "--save", saved, "-o", "json")...)
	text, err := os.ReadFile(saved)
	t.must(err)
	info, err := os.Stat(saved)
	t.must(err)
	// Only the CSV's two variables keep a checksum, of 16 bits.
	bare, summed := strings.Count(string(text), `{"name":"PROXY"}`), regexp.MustCompile(`\{"name":"PROXY","value":"crc-[0-9a-f]{4}"}`).FindAll(text, -1)
	if info.Mode().Perm() != 0o600 || strings.Contains(string(text), marker) || bare != 2 || len(summed) != 2 {
		t.Errorf("it has the mode %v, and holds:\n%s", info.Mode(), text)
	}
	_, again, _ := t.exec(slices.Concat(command, words("--from", saved, "-o", "json"))...)
	if diff := cmp.Diff(withoutKubeconfig(live), again); diff != "" || !strings.Contains(live, "InstallPlanFailed: updated validation is too restrictive") {
		t.Errorf("(-live +saved):\n%s\n%s", diff, live)
	}
}

// withoutKubeconfig makes a live audit's report comparable with that of a dump, whose commands cannot name a cluster.
func withoutKubeconfig(report string) string {
	return regexp.MustCompile(` '--kubeconfig=.*?\.json'`).ReplaceAllString(report, "")
}
