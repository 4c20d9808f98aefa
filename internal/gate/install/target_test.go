package install_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// read takes a fixture.Release in YAML.
func read(t *testing.T, text string) *install.Bundle {
	t.Helper()
	var release fixture.Release
	if err := yaml.UnmarshalStrict([]byte(text), &release); err != nil {
		t.Fatal(err)
	}
	_, bundles := fixture.Catalog{fixture.PackageName: {release}}.Write(t, t.TempDir())
	b, err := bundle.NewReader().Read(os.DirFS(filepath.Join(bundles, fixture.PackageName, "1.0.0")))
	if err != nil {
		t.Fatal(err)
	}
	return &install.Bundle{CRDs: []*crd.CRD{(*crd.CRD)(b.CRDs[0])}, MinKubeVersion: b.MinKubeVersion, Content: b.Content}
}

func kube(t *testing.T, text string) gate.Target {
	t.Helper()
	version, err := kubeversion.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return gate.Target{Kube: version}
}

func TestCheck(t *testing.T) {
	const (
		ok, maybe, no = result.Accepted, result.Conditional, result.Rejected

		budget  = `{objects: [{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}]}`
		monitor = `{objects: [{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: a}}]}`
		alerts  = `{objects: [{apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule, metadata: {name: a}}]}`
		pods    = `{objects: [{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: a}}]}`
		plugin  = `{objects: [{apiVersion: console.openshift.io/v1, kind: ConsolePlugin, metadata: {name: a}}]}`
		sketch  = `{files: {manifests/csv.json: '{kind: ClusterServiceVersion, metadata: {name: a}, spec: {` +
			`installModes: [{type: AllNamespaces, supported: true}], install: {spec: {deployments: [{name: a}]}}}}'}}`
	)
	openShift := gate.Target{APIGroups: []string{"console.openshift.io", "monitoring.coreos.com"}}
	olderOpenShift := gate.Target{APIGroups: openShift.APIGroups, V0: gate.V0Release{UnsupportedKinds: []string{"ConsolePlugin"}}}
	lacking := func(kind string) gate.Target {
		return gate.Target{APIGroups: openShift.APIGroups, V1: gate.V1Release{UnsupportedKinds: []string{kind}}}
	}
	templates := gate.Target{V1: gate.V1Release{Templates: true}}
	oneNamespace := gate.Target{V1: gate.V1Release{WatchesOneNamespace: true}}
	for name, test := range map[string]struct {
		target    gate.Target
		old, next string
		v0, v1    result.Verdict
	}{
		"an API before its removal":            {kube(t, "1.24"), `{}`, budget, ok, ok},
		"a removed API in the old release":     {kube(t, "1.25"), budget, `{}`, ok, no},
		"a group that the old side uses":       {gate.Target{}, alerts, monitor, ok, ok},
		"a group that the target has":          {openShift, `{}`, monitor, ok, ok},
		"a PodMonitor":                         {openShift, `{}`, pods, no, ok},
		"a ConsolePlugin":                      {openShift, `{}`, plugin, ok, ok},
		"a ConsolePlugin, too early":           {olderOpenShift, `{}`, plugin, no, ok},
		"a webhook, too early":                 {gate.Target{V1: gate.V1Release{NoWebhooks: true}}, `{}`, `{csvWebhook: true}`, ok, no},
		"a PodMonitor, too early":              {lacking("PodMonitor"), `{}`, pods, no, no},
		"a kind that is not the one lacking":   {lacking("PodMonitor"), `{}`, plugin, ok, ok},
		"braces in a ConfigMap":                {templates, `{}`, `{objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: "{{ $a }}"}}]}`, ok, no},
		"braces in a CRD":                      {templates, `{}`, `{fields: {a: {type: string, description: "{{ .Spec.A }}"}}}`, ok, no},
		"braces in an annotation of the CSV":   {templates, `{}`, `{csv: {metadata: {annotations: {a: "{{a}}"}}}}`, ok, no},
		"braces that Helm never gets":          {templates, `{}`, `{csv: {spec: {description: "{{a}}"}}}`, ok, ok},
		"braces that Helm fills in":            {templates, `{}`, `{csv: {metadata: {annotations: {a: "{{.A}}"}}}}`, ok, ok},
		"braces, where they are text":          {gate.Target{}, `{}`, `{csv: {metadata: {annotations: {a: "{{a}}"}}}}`, ok, ok},
		"a release for one Secret":             {gate.Target{V1: gate.V1Release{MaxReleaseBytes: 1 << 20}}, `{}`, `{ballast: [700000]}`, ok, no},
		"a release that fits one Secret":       {gate.Target{V1: gate.V1Release{MaxReleaseBytes: 1 << 20}}, `{}`, `{ballast: [500000]}`, ok, ok},
		"one namespace, where v1 has it":       {oneNamespace, `{modes: [OwnNamespace]}`, `{modes: [OwnNamespace]}`, ok, ok},
		"a mode dropped, where v1 has it":      {oneNamespace, `{modes: [AllNamespaces, OwnNamespace]}`, `{modes: [OwnNamespace]}`, maybe, maybe},
		"a minimum that every cluster meets":   {gate.Target{}, `{}`, `{csv: {spec: {minKubeVersion: 1.19.0}}}`, ok, ok},
		"a minimum that the given cluster has": {kube(t, "1.30"), `{}`, `{csv: {spec: {minKubeVersion: 1.30.0}}}`, ok, ok},
		"a new fault in the CSV":               {gate.Target{}, `{}`, sketch, no, no},
		"a fault that both CSVs have":          {gate.Target{}, sketch, sketch, ok, ok},
		"a kind in a second document": {
			gate.Target{}, `{}`, `{files: {manifests/a: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n{apiVersion: batch/v1, kind: CronJob}"}}`, ok, no,
		},
		"a kind among the metadata":   {gate.Target{}, `{}`, `{files: {metadata/a: "{apiVersion: batch/v1, kind: CronJob}"}}`, no, ok},
		"a List":                      {gate.Target{}, `{}`, `{files: {manifests/a: "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]}"}}`, no, ok},
		"an unknown install strategy": {gate.Target{}, `{}`, `{csv: {spec: {install: {strategy: helm}}}}`, no, ok},
		"an API service with no Deployment": {
			gate.Target{}, `{}`, `{csv: {spec: {apiservicedefinitions: {owned: [{name: a, group: b, version: v1, kind: C, deploymentName: d}]}}}}`, no, no,
		},
		"the same Secret, spelled otherwise": {
			gate.Target{}, `{objects: [{apiVersion: v1, kind: Secret, metadata: {name: a}, immutable: true, data: {a: b25l}}]}`,
			`{objects: [{apiVersion: v1, kind: Secret, metadata: {name: a}, immutable: true, stringData: {a: one}}]}`, ok, ok,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := install.NewChecker(test.target).Check(read(t, test.old).Installed(), read(t, test.next))
			if got.Gates.InstallV0 != test.v0 || got.Gates.InstallV1 != test.v1 {
				text, _ := json.Marshal(got)
				t.Errorf("want %s and %s, got %s", test.v0, test.v1, text)
			}
		})
	}
}

func TestAKnownInstallModeSettlesTheVerdict(t *testing.T) {
	old, next := read(t, `{modes: [AllNamespaces, OwnNamespace]}`).Installed(), read(t, `{}`)
	for mode, want := range map[v1alpha1.InstallModeType]result.Verdict{
		v1alpha1.InstallModeTypeAllNamespaces: result.Accepted, v1alpha1.InstallModeTypeOwnNamespace: result.Rejected,
	} {
		old.Modes = []v1alpha1.InstallModeType{mode}
		if got := install.NewChecker(gate.Target{}).Check(old, next).Gates.InstallV0; got != want {
			t.Errorf("in %s: got %s, want %s", mode, got, want)
		}
	}
}

func TestACSVInALaterDocumentStopsClassicOLM(t *testing.T) {
	late := read(t, `{files: {manifests/csv.json: "# a comment\n---\n{kind: ClusterServiceVersion, spec: {}}"}}`)
	got := install.NewChecker(gate.Target{}).Check(late.Installed(), late)
	if !slices.ContainsFunc(got.Findings, func(f result.Finding) bool { return string(f.New) == `"late"` }) || got.Gates.InstallV0 != result.Rejected {
		t.Errorf("got %+v", got)
	}
}
