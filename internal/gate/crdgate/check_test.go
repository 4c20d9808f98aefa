package crdgate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const accepted, conditional, rejected = result.Accepted, result.Conditional, result.Rejected

// version is a served API version whose .spec has the given keywords. The version v1 is the one that is stored.
func version(name, spec string, more ...string) string {
	return fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s}}}}, %s}`,
		name, name == "v1", spec, strings.Join(more, ", "))
}

func lamps(t *testing.T, versions ...string) *crd.CRD {
	t.Helper()
	c, err := crd.Decode([]byte(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lamps.example.com}
spec: {group: example.com, scope: Cluster, names: {plural: lamps, kind: Lamp}, versions: [` + strings.Join(versions, ", ") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func upgrade(old, next *crd.CRD, examples string) crdgate.Upgrade {
	return crdgate.Upgrade{Old: new(gate.FreshInstall([]*crd.CRD{old}, []byte(examples))), New: []*crd.CRD{next}}
}

func under(olm string) gate.Target { return gate.Target{Platform: result.Platform{OLM: olm}} }

func check(t *testing.T, target gate.Target, upgrades ...crdgate.Upgrade) []crdgate.Result {
	t.Helper()
	results, err := crdgate.Check(t.Context(), upgrades, target, crdgate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func rulesOf(r crdgate.Result) (rules []string) {
	for _, f := range r.Findings {
		rules = append(rules, f.Rule)
	}
	return rules
}

const (
	anyColor = `properties: {color: {type: string}}`
	onlyRed  = `properties: {color: {type: string, enum: [red]}}`
)

func TestEachGateJudgesAChangeInItsOwnWay(t *testing.T) {
	for _, test := range []struct {
		spec, rule string
		want       result.Gates
	}{
		{`properties: {color: {type: string}, watts: {type: integer}}`, "", result.Gates{Preflight: accepted, APIServer: accepted, OLMv0: accepted}},
		{`properties: {watts: {type: integer}}`, "field-removed", result.Gates{Preflight: rejected, APIServer: accepted, OLMv0: accepted}},
		{onlyRed, "enum-added", result.Gates{Preflight: rejected, APIServer: accepted, OLMv0: conditional}},
		{`properties: {color: {type: string}, watts: {type: array}}`, "crd-invalid", result.Gates{Preflight: accepted, APIServer: rejected, OLMv0: accepted}},
	} {
		got := check(t, under(result.Both), upgrade(lamps(t, version("v1", anyColor)), lamps(t, version("v1", test.spec)), ""))[0]
		if got.Err != nil || got.Gates != test.want || test.rule != "" && !slices.Contains(rulesOf(got), test.rule) || test.rule == "" && len(got.Findings) > 0 {
			t.Errorf("%s: got %+v, %v, %v; want %+v by %q", test.spec, got.Gates, rulesOf(got), got.Err, test.want, test.rule)
		}
	}
}

func TestAVersionIsLostOnlyWhereTheClusterHasStoredIt(t *testing.T) {
	old, next := lamps(t, version("v1alpha1", anyColor), version("v1", anyColor)), lamps(t, version("v1", anyColor))
	aged := upgrade(old, next, "")
	aged.Old.CRDs[0].Stored = []string{"v1alpha1", "v1"}
	got := check(t, under(result.Both), upgrade(old, next, ""), aged)
	if want := (result.Gates{Preflight: accepted, APIServer: accepted, OLMv0: accepted}); got[0].Gates != want || !slices.Equal(rulesOf(got[0]), []string{"served-version-removed"}) {
		t.Errorf("a fresh install gets %+v by %v", got[0].Gates, rulesOf(got[0]))
	}
	if want := (result.Gates{Preflight: rejected, APIServer: rejected, OLMv0: rejected}); got[1].Gates != want || !slices.Equal(rulesOf(got[1]), []string{"stored-version-removed"}) {
		t.Errorf("a cluster that has stored it gets %+v by %v", got[1].Gates, rulesOf(got[1]))
	}
}

// Classic OLM reads JSONPath as jsonPath. OLM v1 drops it, and the API server then misses it.
func TestAMiscasedKeyStopsOnlyTheOLMThatDropsIt(t *testing.T) {
	column := `additionalPrinterColumns: [{name: Color, type: string, JSONPath: .spec.color}]`
	miscased := upgrade(lamps(t, version("v1", anyColor)), lamps(t, version("v1", anyColor, column)), "")
	for olm, want := range map[string]result.Verdict{result.V0: accepted, result.V1: rejected, result.Both: rejected} {
		if got := check(t, under(olm), miscased)[0].Gates; under(olm).Counting().Verdict(got) != want {
			t.Errorf("under %s: got %+v, want %s", olm, got, want)
		}
	}
}

func TestWhatIsLikelyFollowsEachUpgradesExamples(t *testing.T) {
	old, next := lamps(t, version("v1", anyColor)), lamps(t, version("v1", onlyRed))
	example := func(color string) string {
		return `[{"apiVersion": "example.com/v1", "kind": "Lamp", "metadata": {"name": "desk"}, "spec": {"color": "` + color + `"}}]`
	}
	required := lamps(t, version("v1", `required: [watts], properties: {color: {type: string}, watts: {type: integer}}`))
	results := check(t, under(result.V0), upgrade(old, next, example("blue")), upgrade(old, next, example("red")), upgrade(old, next, ""), upgrade(old, required, example("red")))
	for i, want := range []string{`the old bundle's own example "desk" fails`, "", "", "every existing Lamp fails"} {
		var got string
		for _, o := range results[i].Overrides {
			got += o.Likely
		}
		if got != want || results[i].Gates.OLMv0 != conditional {
			t.Errorf("upgrade %d is %s, and likely as %q; want conditional, and %q", i, results[i].Gates.OLMv0, got, want)
		}
	}
}

// Up to OpenShift 4.14, classic OLM validates objects only if all versions have the same schema.
func TestAnOldClassicOLMValidatesOnlyOneSchema(t *testing.T) {
	old, next := lamps(t, version("v1", anyColor)), lamps(t, version("v1", onlyRed), version("v2", anyColor))
	for name, want := range map[string]result.Verdict{"4.14": accepted, "4.15": conditional} {
		targets, _, err := release.Targets(release.Choice{OLM: result.V0, OpenShift: []string{name}})
		if err != nil {
			t.Fatal(err)
		}
		_, validated := crdgate.ValidatedByClassic(targets[0], old, next)["v1"]
		if got := check(t, targets[0], upgrade(old, next, ""))[0].Gates.OLMv0; got != want || validated != (want == conditional) {
			t.Errorf("on %s: got %s, and validated: %t; want %s", name, got, validated, want)
		}
	}
}

func TestAMemoryChangesNoAnswer(t *testing.T) {
	targets, _, err := release.Targets(release.Choice{OLM: result.Both, OpenShift: []string{"4.13", "4.14", "4.16", "4.18", "4.20", "4.21", "4.22"}})
	if err != nil {
		t.Fatal(err)
	}
	seeded.Check(t, func(t *rapid.T) {
		old, next := schemagen.Upgrade(t)
		upgrades, memory := []crdgate.Upgrade{upgrade(schemagen.Decode(t, old), schemagen.Decode(t, next), "")}, crdgate.NewMemory(nil)
		for _, target := range append(targets, under(result.V1)) {
			alone, errAlone := crdgate.Check(t.Context(), upgrades, target, crdgate.Options{Jobs: 1})
			shared, errShared := crdgate.Check(t.Context(), upgrades, target, crdgate.Options{Memory: memory})
			if errAlone != nil || errShared != nil {
				t.Fatal(errAlone, errShared)
			}
			if diff := cmp.Diff(alone, shared); diff != "" {
				t.Fatalf("under OLM %s on OpenShift %q (-alone +shared):\n%s", target.OLM, target.OpenShift, diff)
			}
		}
	})
}

// OpenShift 4.19 to 4.21 treat CRDs alike but for their Kubernetes, and only the last compiles isSemver.
func TestAMemoryTellsVersionsOfKubernetesApart(t *testing.T) {
	targets, _, err := release.Targets(release.Choice{OLM: result.Both, OpenShift: []string{"4.19", "4.20", "4.21"}})
	if err != nil {
		t.Fatal(err)
	}
	next := lamps(t, version("v1", `properties: {color: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: isSemver(self)}]}}`))
	upgrades, options := []crdgate.Upgrade{upgrade(lamps(t, version("v1", anyColor)), next, "")}, crdgate.Options{Memory: crdgate.NewMemory(nil)}
	for i, want := range []result.Verdict{rejected, rejected, accepted} {
		results, err := crdgate.Check(t.Context(), upgrades, targets[i], options)
		if err != nil {
			t.Fatal(err)
		}
		if got := results[0].Gates.APIServer; got != want {
			t.Errorf("on %s: got %s, want %s", targets[i].OpenShift, got, want)
		}
	}
}
