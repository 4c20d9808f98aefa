package manifest_test

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/operator-framework/api/crds"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	k8sjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plainRefusals names the fields of a whole CSV that its CRD refuses, by the API server's code alone.
var plainRefusals = sync.OnceValue(func() func(*v1alpha1.ClusterServiceVersion) sets.Set[string] {
	var props apiextensions.JSONSchemaProps
	sure(0, v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crds.ClusterServiceVersion().Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
	shape := sure(structural.NewStructural(&props))
	validator, _, err := validation.NewSchemaValidator(&props)
	sure(0, err)
	return func(csv *v1alpha1.ClusterServiceVersion) sets.Set[string] {
		var object map[string]any
		sure(0, k8sjson.Unmarshal(sure(json.Marshal(csv)), &object))
		delete(object, "status") // which the server drops from a new object
		defaulting.PruneNonNullableNullsWithoutDefaults(object, shape)
		defaulting.Default(object, shape)
		fields := sets.New[string]()
		for _, fault := range append(validation.ValidateCustomResource(nil, object, validator), listtype.ValidateListSetsAndMaps(nil, shape, object)...) {
			fields.Insert(fault.Field)
		}
		return fields
	}
})

// compareAdmission reports whether the CSV is refused.
func compareAdmission(t interface{ Fatalf(string, ...any) }, parser *manifest.Parser, data []byte, csv *manifest.CSV) bool {
	admission := parser.Admit(csv)
	var whole v1alpha1.ClusterServiceVersion
	fails := json.Unmarshal(data, &whole) != nil
	if fails != slices.ContainsFunc(admission.Refusals, func(r install.Refusal) bool { return r.Kind == install.Undecodable }) ||
		admission.Malformed != (fails && k8sjson.Unmarshal(data, &v1alpha1.ClusterServiceVersion{}) != nil) {
		t.Fatalf("%s: decoding fails: %v, but got %+v", csv.Name, fails, admission)
	}
	if fails {
		return true
	}
	got := sets.New[string]()
	for _, refusal := range admission.Refusals {
		if strings.HasPrefix(refusal.Field, "spec") {
			got.Insert(refusal.Field)
		}
	}
	if want := plainRefusals()(&whole); !got.Equal(want) {
		t.Fatalf("%s: got %q, want %q for %.2000s", csv.Name, sets.List(got), sets.List(want), data)
	}
	return got.Len() > 0
}

func admissionFields() []string {
	const deployment = "{name: d, spec: {selector: {}, template: {spec: {containers: [{name: c, image: i, env: [{name: a, value: b}], ports: [%s]}]}}}}"
	return append(specFields(),
		"install: {spec: {deployments: ["+strings.Replace(deployment, "%s", "{containerPort: 1}", 1)+"]}}",
		"install: {spec: {deployments: ["+strings.Replace(deployment, "%s", "{containerPort: 1}, {containerPort: 1}", 1)+"]}}",
		"install: {spec: {deployments: [], permissions: [{serviceAccountName: a}], clusterPermissions: [{rules: [{verbs: [get]}, {}]}]}}",
		"Install: {spec: {deployments: [], Permissions: [{}]}}", "install: {spec: {deployments: [], permissions: 1}}", "install: 1",
		"webhookdefinitions: [{type: Other, containerPort: 70000, sideEffects: None, admissionReviewVersions: []}]",
		"Keywords: 1", "version: one", "description: 1", "relatedImages: [{name: a, image: b}]",
	)
}

func admissionAgrees(t interface{ Fatalf(string, ...any) }, parser *manifest.Parser, document []byte) (compared, refused bool) {
	file := parser.Parse(document)
	data, err := yaml.YAMLToJSON(document)
	if err != nil || file.FirstError() != nil || len(file.Objects) != 1 || file.Objects[0].CSV == nil || file.Objects[0].Late || file.Objects[0].Listed {
		return false, false
	}
	return true, compareAdmission(t, parser, data, file.Objects[0].CSV)
}

func TestAdmittingAgreesWithThePlainPath(t *testing.T) {
	parser, outcomes := manifest.NewParser(), map[bool]int{}
	keyOf := func(field string) string { return strings.ToLower(strings.Split(field, ":")[0]) }
	seeded.Check(t, func(t *rapid.T) {
		for range 5 {
			fields := rapid.SliceOfNDistinct(rapid.SampledFrom(admissionFields()), 0, 5, keyOf).Draw(t, "fields")
			if compared, refused := admissionAgrees(t, parser, csvWith(strings.Join(fields, ", "))); compared {
				outcomes[refused]++
			}
		}
	})
	if outcomes[true] < 100 || outcomes[false] < 5 {
		t.Errorf("too few were compared: %v", outcomes)
	}
}

func FuzzAdmit(f *testing.F) {
	for _, field := range admissionFields() {
		f.Add(field)
	}
	f.Fuzz(func(t *testing.T, field string) {
		// Keys that differ only in case overwrite each other in a whole CSV, so one field is tried at a time.
		if document := csvWith(field); !strings.ContainsAny(field, "\n\r") && manifest.NewParser().Parse(document).FirstError() == nil {
			var csv struct{ Spec map[string]any }
			if yaml.Unmarshal(document, &csv) == nil && len(csv.Spec) == 1 {
				admissionAgrees(t, manifest.NewParser(), document)
			}
		}
	})
}
