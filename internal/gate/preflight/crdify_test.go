package preflight_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestAgreesWithCrdify(t *testing.T) {
	r := newRace(t)
	seen := map[result.Verdict]int{}
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			old, next := schemagen.Upgrade(t)
			seen[r.run(t, old, next)]++
		}
	})
	t.Log(seen)
	if len(seen) < 3 {
		t.Errorf("want upgrades of every verdict, got %v", seen)
	}
}

func FuzzAgreesWithCrdify(f *testing.F) {
	r := newRace(f)
	for seed := range 8 {
		choices := make([]byte, 4096)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(choices) // it never fails
		f.Add(choices)
	}
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) {
		old, next := schemagen.Upgrade(t)
		r.run(t, old, next)
	}))
}

// race sets our preflight against crdify's plain runner. The checker is kept,
// so that a wrong answer from its memory shows too.
type race struct {
	checker *preflight.Checker
	runner  *runner.Runner
}

func newRace(t testing.TB) race {
	t.Helper()
	checker, err := preflight.NewChecker(gate.Engine{})
	if err != nil {
		t.Fatal(err)
	}
	// OLM v1's configuration, written out again so that a mistake in Config shows.
	plain, err := runner.New(&config.Config{
		Conversion: "Ignore", UnhandledEnforcement: "Error",
		Validations: []config.ValidationConfig{
			{Name: "enum", Enforcement: "Error", Configuration: map[string]any{"additionPolicy": "Allow"}},
			{Name: "description", Enforcement: "None"},
		},
	}, runner.DefaultRegistry())
	if err != nil {
		t.Fatal(err)
	}
	return race{checker, plain}
}

// run requires the same failures at the same paths, and the verdict that follows.
func (r race) run(t *rapid.T, old, next *v1.CustomResourceDefinition) result.Verdict {
	from, to := schemagen.Decode(t, old), schemagen.Decode(t, next)
	fail := func(format string, args ...any) {
		t.Fatalf("%s\nold: %s\nnew: %s", fmt.Sprintf(format, args...), schemagen.JSON(t, old.Spec), schemagen.JSON(t, next.Spec))
	}
	live, applied := asRead(t, old), asRead(t, next)
	v1.SetObjectDefaults_CustomResourceDefinition(live) // this fills in storedVersions
	always, byChance := ourFailures(r.checker.Check(gate.Fresh(from), to))
	// Each failure by chance must show sooner or later, and no other may come or go.
	unseen := byChance.Clone()
	for runs := 0; runs == 0 || unseen.Len() > 0; runs++ {
		plain := r.plainFailures(live, applied)
		if !plain.Difference(byChance).Equal(always) || runs == 1000 {
			fail("crdify fails %q\nwe fail %q\nand by chance %q", sets.List(plain), sets.List(always), sets.List(byChance))
		}
		unseen = unseen.Difference(plain)
	}

	want := result.Accepted
	if always.Len() > 0 {
		want = result.Rejected
	} else if byChance.Len() > 0 {
		want = result.Conditional
	}
	judged := judge(t, from, to)
	if judged.Gates.Preflight != want {
		fail("the verdict is %s, want %s for %q: %v", judged.Gates.Preflight, want, sets.List(always), judged.Err)
	}
	unexplained := slices.ContainsFunc(judged.Findings, func(f *result.Finding) bool { return f.Rule == string(rule.PreflightOther) })
	if unexplained && explainable(from) && explainable(to) {
		fail("no change accounts for %q", sets.List(always))
	}
	return want
}

// explainable leaves out the CRDs for which the catch-all rule exists.
func explainable(c *crd.CRD) bool {
	return plainserver.Accepts(c) && !slices.ContainsFunc(c.Versions(), func(v crd.Version) bool { return preflight.HasAmbiguousPath(v.Schema) })
}

func judge(t *rapid.T, old, next *crd.CRD) crdcheck.Result {
	upgrade := crdcheck.Upgrade{Old: []*crdcheck.CRD{(*crdcheck.CRD)(old)}, New: []*crdcheck.CRD{(*crdcheck.CRD)(next)}}
	results, err := crdcheck.Check(t.Context(), []crdcheck.Upgrade{upgrade}, crdcheck.Options{SkipProofs: true, Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

// ourFailures writes each as "version path check", or as the check alone if it is CRD-wide.
func ourFailures(result preflight.Result) (always, byChance sets.Set[string]) {
	always, byChance = sets.New[string](), sets.New[string]()
	add := func(to sets.Set[string], version string, failures *preflight.Failures) {
		failures.Each("^", func(path, check string) { to.Insert(version + " " + path + " " + check) })
	}
	for _, failed := range result.CRDWide {
		always.Insert(failed.Name)
	}
	for version, failures := range result.Same {
		add(always, version, failures)
	}
	for _, pair := range result.Served {
		add(always, pair.Lower+" -> "+pair.Higher, pair.Failures)
		add(byChance, pair.Lower+" -> "+pair.Higher, pair.ByChance)
	}
	return always, byChance
}

// asRead takes a CRD through JSON, which turns empty lists into absent ones.
func asRead(t *rapid.T, manifest *v1.CustomResourceDefinition) (read *v1.CustomResourceDefinition) {
	if err := json.Unmarshal(schemagen.JSON(t, manifest), &read); err != nil {
		t.Fatal(err)
	}
	return read
}

func (r race) plainFailures(live, next *v1.CustomResourceDefinition) sets.Set[string] {
	results, failed := r.runner.Run(live, next), sets.New[string]()
	for _, check := range results.CRDValidation {
		for _, message := range check.Errors {
			if field, removed := strings.CutPrefix(message, "removed field : "); removed {
				failed.Insert(strings.Replace(field, ".", " ", 1) + " " + check.Name)
			} else {
				failed.Insert(check.Name)
			}
		}
	}
	for _, version := range slices.Concat(results.SameVersionValidation, results.ServedVersionValidation) {
		for _, property := range version.PropertyComparisons {
			for _, check := range property.ComparisonResults {
				if len(check.Errors) > 0 {
					failed.Insert(version.Version + " " + property.Property + " " + check.Name)
				}
			}
		}
	}
	return failed
}

func TestMissingSchemaFailsExactlyWhereCrdifyCrashes(t *testing.T) {
	r := newRace(t)
	crashes := map[bool]int{}
	seeded.Check(t, func(t *rapid.T) {
		old, next := schemagen.Upgrade(t)
		versions := rapid.SampledFrom([]*v1.CustomResourceDefinition{old, next}).Draw(t, "side").Spec.Versions
		versions[rapid.IntRange(0, len(versions)-1).Draw(t, "version")].Schema = nil
		// Versions that only one side has are the telling ones.
		if rapid.Bool().Draw(t, "rename") {
			next.Spec.Versions[0].Name = "v3"
		}
		crashed := r.crashes(old, next)
		crashes[crashed]++
		if got := r.checker.Check(gate.Fresh(schemagen.Decode(t, old)), schemagen.Decode(t, next)).Schemaless; (got != "") != crashed {
			t.Fatalf("crdify crashes: %v, but we name %q\nold: %s\nnew: %s", crashed, got, schemagen.JSON(t, old.Spec), schemagen.JSON(t, next.Spec))
		}
	})
	if len(crashes) < 2 {
		t.Errorf("want upgrades that crash and others, got %v", crashes)
	}
}

func (r race) crashes(old, next *v1.CustomResourceDefinition) (crashed bool) {
	defer func() { crashed = recover() != nil }()
	r.runner.Run(old, next)
	return false
}
