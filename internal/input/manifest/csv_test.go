package manifest_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/lib/version"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// plainSpec decodes the whole of a CSV's spec, without its free text, with Kubernetes' decoder.
func plainSpec(csv manifest.Object) (spec v1alpha1.ClusterServiceVersionSpec, err error) {
	var cut struct {
		Spec v1alpha1.ClusterServiceVersionSpec `json:"spec"`
	}
	err = json.Unmarshal(manifest.UsedOfCSV(csv.Value).JSON(), &cut)
	spec = cut.Spec
	spec.Version, spec.Replaces, spec.Skips, spec.MinKubeVersion = version.OperatorVersion{}, "", nil, ""
	spec.Icon, spec.Links, spec.Maintainers, spec.Keywords, spec.Provider, spec.Maturity = nil, nil, nil, nil, v1alpha1.AppLink{}, ""
	return spec, err
}

// compareCSV checks the picked fields against a decode of the whole document into
// OLM's own type. It returns false if that type cannot hold the document.
func compareCSV(t interface{ Fatalf(string, ...any) }, label string, data []byte, got manifest.Object) bool {
	var whole v1alpha1.ClusterServiceVersion
	if json.Unmarshal(data, &whole) != nil {
		return false
	}
	if got.Err != nil {
		t.Fatalf("%s: OLM decodes the CSV, but we find it malformed: %v", label, got.Err)
	}
	csv := got.CSV
	picked := fmt.Sprintf("%q", []any{csv.Name, csv.Replaces, csv.Skips, csv.MinKubeVersion, csv.SkipRange, csv.Examples})
	want := fmt.Sprintf("%q", []any{
		whole.Name, whole.Spec.Replaces, whole.Spec.Skips, whole.Spec.MinKubeVersion, whole.Annotations["olm.skipRange"], whole.Annotations["alm-examples"],
	})
	if picked != want || csv.Version != "" && csv.Version != whole.Spec.Version.String() {
		t.Fatalf("%s:\n got %s %s\nwant %s %s", label, csv.Version, picked, whole.Spec.Version, want)
	}
	if spec, err := plainSpec(got); err != nil || !reflect.DeepEqual(csv.Spec, spec) {
		t.Fatalf("%s:\n got %+v\nwant %+v, %v", label, csv.Spec, spec, err)
	}
	return true
}

func specFields() []string {
	return []string{
		"version: 1.2.3-rc.1+b", "replaces: a.v1", "replaces: null", "Replaces: b", "skips: [a, null, b]", "minKubeVersion: 1.25.0",
		"customresourcedefinitions: {owned: [{name: a, kind: A}, null, {Name: b}], required: [{version: v1}]}", "customresourcedefinitions: {owned: null}",
		"apiservicedefinitions: {owned: [{group: g}], required: [{name: a}, {}]}", "installModes: [{type: AllNamespaces, supported: true}, {type: x}]",
		"install: {strategy: deployment, spec: {deployments: [{name: d, spec: {replicas: 1}}], permissions: []}}", "install: {spec: null}",
		"webhookdefinitions: [{type: ConversionWebhook, generateName: w, deploymentName: d, conversionCRDs: [a, b], containerPort: 1}]",
		"webhookdefinitions: [{type: MutatingAdmissionWebhook, rules: [{apiGroups: ['*'], resources: [r], operations: [CREATE]}]}, {}]",
		"install: {spec: {deployments: [{spec: {selector: {matchLabels: {value: a}}, template: {spec: {volumes: [{name: v, configMap: {name: c}}], " +
			"containers: [{image: i, env: [{name: e, value: v}], ports: [{containerPort: 1}], resources: {limits: {cpu: 1}}, securityContext: {runAsUser: 0}}]}}}}]}}",
		"description: text", "icon: [{base64data: x}]", "unknown: [1]", "icon: 1", "installModes: {}",
	}
}

func csvWith(fields string) []byte {
	return []byte("kind: ClusterServiceVersion\nmetadata: {name: a.v2, annotations: {olm.skipRange: <2, alm-examples: '[]', b: c}}\nspec: {" + fields + "}\n")
}

func csvAgrees(t interface{ Fatalf(string, ...any) }, document []byte) bool {
	file := manifest.NewParser().Parse(document)
	if file.Err != nil || len(file.Objects) != 1 || file.Objects[0].CSV == nil || file.Objects[0].Value.Get("spec").IsNull() {
		return false
	}
	data, err := yaml.YAMLToJSON(document)
	return err == nil && !file.Objects[0].Late && !file.Objects[0].Listed && compareCSV(t, string(document), data, file.Objects[0])
}

func TestPickedCSVAgreesWithTheWhole(t *testing.T) {
	compared := 0
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			if csvAgrees(t, csvWith(strings.Join(rapid.SliceOfN(rapid.SampledFrom(specFields()), 0, 8).Draw(t, "fields"), ", "))) {
				compared++
			}
		}
	})
	if compared < 500 {
		t.Errorf("only %d CSVs were compared", compared)
	}
}

func FuzzCSV(f *testing.F) {
	for _, field := range specFields() {
		f.Add(csvWith(field))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		csvAgrees(t, append(document[:len(document):len(document)], '\n'))
	})
}
