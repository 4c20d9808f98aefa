package preflight_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/schemagen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The older engines cannot be linked beside the newest. So the walk that skips
// shared subtrees is set against one that flattens each schema whole, as they do.
func TestOlderEnginesAgreeWithAPlainWalk(t *testing.T) {
	for _, olm := range []string{"v1.0", "v1.3", "v1.4", "v1.5"} {
		t.Run(olm, func(t *testing.T) {
			targets, _, err := release.Targets(release.Choice{OLM: olm})
			if err != nil {
				t.Fatal(err)
			}
			checker, err := preflight.NewChecker(targets[0].Engine)
			if err != nil {
				t.Fatal(err)
			}
			plain, failing := plainWalk{targets[0].Engine, checker}, 0
			seeded.Check(t, func(t *rapid.T) {
				failing += plain.race(t, targets[0])
			})
			if failing == 0 {
				t.Error("no upgrade failed")
			}
		})
	}
}

type plainWalk struct {
	gate.Engine
	checker *preflight.Checker
}

// race requires failures at the same paths, and a change that accounts for them. It counts the paths.
func (w plainWalk) race(t *rapid.T, target gate.Target) (failing int) {
	old, next := schemagen.Upgrade(t)
	from, to := schemagen.Decode(t, old), schemagen.Decode(t, next)
	found := w.checker.Check(gate.Fresh(from), to)
	for _, was := range asRead(t, old).Spec.Versions {
		for _, is := range asRead(t, next).Spec.Versions {
			if is.Name != was.Name {
				continue
			}
			got := sets.New[string]()
			found.Same[is.Name].Each("^", func(path, _ string) { got.Insert(path) })
			if want := w.failingPaths(was.Schema.OpenAPIV3Schema, is.Schema.OpenAPIV3Schema); !got.Equal(want) {
				t.Fatalf("we fail %q, want %q\nold: %s\nnew: %s", sets.List(got), sets.List(want), schemagen.JSON(t, was), schemagen.JSON(t, is))
			}
			failing += got.Len()
		}
	}
	upgrade := crdgate.Upgrade{Old: new(gate.FreshInstall([]*crd.CRD{from}, nil)), New: []*crd.CRD{to}}
	judged, err := crdgate.Check(t.Context(), []crdgate.Upgrade{upgrade}, target, crdgate.Options{SkipProofs: true, Jobs: 1})
	if err != nil || judged[0].Err != nil {
		t.Fatal(err, judged)
	}
	other := slices.IndexFunc(judged[0].Findings, func(f *result.Finding) bool { return f.Rule == string(rule.PreflightOther) })
	if other >= 0 && explainable(from) && explainable(to) {
		t.Fatalf("no change accounts for %+v\nold: %s\nnew: %s", judged[0].Findings[other], schemagen.JSON(t, old.Spec), schemagen.JSON(t, next.Spec))
	}
	return failing
}

func (w plainWalk) failingPaths(old, next *v1.JSONSchemaProps) sets.Set[string] {
	before, after, failing := map[string]v1.JSONSchemaProps{}, map[string]v1.JSONSchemaProps{}, sets.New[string]()
	flatten(before, "^", old)
	flatten(after, "^", next)
	for path, was := range before {
		if is, kept := after[path]; !kept || w.fails(was, is) {
			failing.Insert(path)
		}
	}
	return failing
}

func (w plainWalk) fails(was, is v1.JSONSchemaProps) bool {
	was.Properties, is.Properties = nil, nil
	if !w.ItemsAttached {
		was.Items, is.Items = nil, nil
	}
	a, b := was.DeepCopy(), is.DeepCopy()
	for _, check := range w.checker.NodeChecks() {
		if strings.Join(check.Compare(a, b).Errors, "") != "" {
			return true
		}
	}
	return !equality.Semantic.DeepEqual(a, b) || w.Literal && !reflect.DeepEqual(a, b)
}

// flatten lets each schema replace what was at its path.
func flatten(into map[string]v1.JSONSchemaProps, path string, s *v1.JSONSchemaProps) {
	if s == nil {
		return
	}
	into[path] = *s
	if s.Items != nil {
		flatten(into, path+"[*]", s.Items.Schema)
		for i := range s.Items.JSONSchemas {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), &s.Items.JSONSchemas[i])
		}
	}
	for _, branch := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf) {
		flatten(into, path, &branch)
	}
	flatten(into, path, s.Not)
	for _, name := range sets.List(sets.KeySet(s.Properties)) {
		flatten(into, path+"."+name, new(s.Properties[name]))
	}
	if s.AdditionalProperties != nil {
		flatten(into, path+"[*]", s.AdditionalProperties.Schema)
	}
	for _, name := range sets.List(sets.KeySet(s.PatternProperties)) {
		flatten(into, path, new(s.PatternProperties[name]))
	}
	if s.AdditionalItems != nil {
		flatten(into, path, s.AdditionalItems.Schema)
	}
	for _, name := range sets.List(sets.KeySet(s.Definitions)) {
		flatten(into, path, new(s.Definitions[name]))
	}
	for _, name := range sets.List(sets.KeySet(s.Dependencies)) {
		flatten(into, path, s.Dependencies[name].Schema)
	}
}
