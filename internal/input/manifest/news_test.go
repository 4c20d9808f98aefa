package manifest_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

const fullSpec = `
displayName: Widgets
version: 1.0.0
installModes: [{type: AllNamespaces, supported: true}]
customresourcedefinitions: {owned: [{name: a, version: v1, kind: A, specDescriptors: [{path: size}]}]}
webhookdefinitions: [{type: ValidatingAdmissionWebhook, generateName: a, containerPort: 443, sideEffects: None, admissionReviewVersions: [v1]}]
install:
  strategy: deployment
  spec:
    permissions: [{serviceAccountName: a, rules: [{verbs: [get], resources: [pods]}]}]
    deployments:
    - name: d
      spec:
        replicas: 1
        selector: {matchLabels: {app: a}}
        template:
          metadata: {labels: {app: a}}
          spec:
            nodeSelector: {a: b}
            containers:
            - {name: c, image: i, env: [{name: a, value: b}], ports: [{containerPort: 1, name: p}], resources: {limits: {cpu: 1}}}
`

// editValue drops, repeats or replaces something within a decoded document.
func editValue(t *rapid.T, value any) any {
	action := rapid.IntRange(0, 11).Draw(t, "action")
	switch value := value.(type) {
	case map[string]any:
		if len(value) > 0 && action < 11 {
			key := rapid.SampledFrom(slices.Sorted(maps.Keys(value))).Draw(t, "key")
			if value["install"] != nil && action%2 == 0 {
				key = "install"
			}
			if value[key] = editValue(t, value[key]); action == 10 {
				delete(value, key)
			}
			return value
		}
	case []any:
		if len(value) > 0 && action < 11 {
			if action > 6 {
				value = append(value, runtime.DeepCopyJSONValue(value[0]))
			}
			if action < 9 {
				value[len(value)-1] = editValue(t, value[len(value)-1])
			}
			return value
		}
	}
	return rapid.SampledFrom([]any{"b", "c", "2.0.0", "", 2.0, 1e10, nil, []any{}, map[string]any{}}).Draw(t, "value")
}

// A line of bundles in block style, whose values the parser shares.
func TestAdmittingWhatIsNewAgreesWithTheWhole(t *testing.T) {
	outcomes := map[bool]int{}
	seeded.Check(t, func(t *rapid.T) {
		parser := manifest.NewParser()
		var spec any
		sure(0, yaml.Unmarshal([]byte(fullSpec), &spec))
		for range 10 {
			edited := editValue(t, runtime.DeepCopyJSONValue(spec))
			compared, refused := admissionAgrees(t, parser, sure(yaml.Marshal(map[string]any{"kind": manifest.KindCSV, "metadata": map[string]any{"name": "a"}, "spec": edited})))
			if compared && !refused {
				spec = edited
			}
			if compared {
				outcomes[refused]++
			}
		}
	})
	if outcomes[true] < 100 || outcomes[false] < 100 {
		t.Errorf("too few were compared: %v", outcomes)
	}
}

func TestWhatWasAdmittedInOnePlaceMayBeRefusedInAnother(t *testing.T) {
	const (
		head      = "kind: ClusterServiceVersion\nmetadata: {name: a}\nspec:\n"
		install   = "  install: {strategy: deployment, spec: {deployments: []}}\n"
		container = "  install: {strategy: deployment, spec: {deployments: [{name: d, spec: {selector: {}, template: {spec: {containers: [{name: c, resources: {limits: {memory: %s}}}]}}}}]}}\n"
		env       = "  install: {strategy: deployment, spec: {deployments: [{name: d, spec: {selector: {}, template: {spec: {containers: [{name: c, env: [%s]}]}}}}]}}\n"
		webhook   = install + `  webhookdefinitions:
  - type: ConversionWebhook
    sideEffects: None
    generateName: a
    admissionReviewVersions: [v1]
    containerPort: 70000
`
	)
	for name, specs := range map[string][2]string{
		"a value that a miscased key hid": {webhook + "    containerport: 443\n", webhook},
		"a version":                       {install + "  version: 1.0.0\n", install + "  version: two\n"},
		"a quantity":                      {fmt.Sprintf(container, "1Gi"), fmt.Sprintf(container, "much")},
		"a key of a list":                 {fmt.Sprintf(env, "{name: a}, {name: b}"), fmt.Sprintf(env, "{name: a}, {name: b}, {name: a}")},
		"a miscased key of a list":        {fmt.Sprintf(env, "{name: a}, {name: b}"), fmt.Sprintf(env, "{name: a}, {Name: a}")},
		"one schema for two Go types": {
			install + "  nativeAPIs:\n  - group: a\n    kind: A\n    version: one\n", "  " + install + "    version: one\n",
		},
	} {
		parser := manifest.NewParser()
		for i, spec := range specs {
			if got := parser.Admit(parser.Parse([]byte(head + spec)).Objects[0].CSV).Refusals; (len(got) > 0) != (i == 1) {
				t.Errorf("%s: got %v for\n%s", name, got, spec)
			}
		}
	}
}
