package impact

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/proofgen"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func isHarmless(c Case) bool {
	_, ok := Harmless(c)
	return ok
}

func cases(old, next *crd.CRD) (all []Case) {
	const version = proofgen.Version
	for _, change := range schemadiff.Diff(old.Version(version).Schema, next.Version(version).Schema) {
		all = append(all, Case{old, next, version, version, change})
	}
	return all
}

// trial is what came of trying objects on upgrades that were called harmless.
type trial struct {
	valid          int
	counterexample string
}

func tryToRefute(t *rapid.T, harmless func(Case) bool) (result trial) {
	old := proofgen.CRD(t)
	// Most harmless edits just loosen. Those that take some reasoning get half the trials.
	plainWillDo := rapid.Bool().Draw(t, "plain will do")
	allHarmless := func(next *crd.CRD) bool {
		all := cases(old, next)
		return (plainWillDo || slices.ContainsFunc(all, takesReasoning)) && !slices.ContainsFunc(all, func(c Case) bool { return !harmless(c) })
	}
	before, err := plainserver.New(old, proofgen.Version)
	if err != nil {
		t.Fatal(err)
	}
	objects := slices.DeleteFunc(proofgen.Objects(old, proofgen.Version, rapid.Uint64().Draw(t, "objects"), 80), func(object map[string]any) bool {
		_, refusals := before.Write(object, nil)
		return len(refusals) > 0 || !reflect.DeepEqual(before.Prune(object), object)
	})
	result.valid = len(objects)
	next := old
	for range min(len(objects), 8) {
		// Edits add up at times, since harmless changes must be harmless together.
		next = proofgen.Mutate(t, rapid.SampledFrom([]*crd.CRD{old, next}).Draw(t, "base"), allHarmless)
		after, err := plainserver.New(next, proofgen.Version)
		if err != nil {
			t.Fatal(err)
		}
		if harm := firstHarm(before, after, objects); harm != "" {
			result.counterexample = harm + describe(old, next)
			break
		}
	}
	return result
}

func takesReasoning(c Case) bool {
	j, _ := analyze(c)
	return c.Change.New != nil && c.Change.Kind != schemadiff.BoundLoosened && j.onlyValidates() || c.Change.Kind == schemadiff.FieldRemoved
}

// firstHarm creates each object, and updates its predecessor in the list to it.
func firstHarm(before, after *plainserver.Server, objects []map[string]any) string {
	var previous map[string]any
	for _, object := range objects {
		want, _ := before.Write(object, nil)
		if got, refusals := after.Write(object, nil); len(refusals) > 0 || !reflect.DeepEqual(got, want) {
			return fmt.Sprintf("%s is stored as %s, with refusals %q", text(object), text(got), refusals)
		}
		if _, refusals := after.Write(object, previous); len(refusals) > 0 && !slices.ContainsFunc(refusals, isCrash) {
			if _, already := before.Write(object, previous); len(already) == 0 {
				return fmt.Sprintf("%s cannot become %s: %q", text(previous), text(object), refusals)
			}
		}
		previous = want
	}
	return ""
}

// isCrash matches a bug of the server: CEL panics on a list whose map key is a list.
func isCrash(refusal string) bool { return strings.Contains(refusal, "hash of unhashable type") }

func describe(old, next *crd.CRD) string {
	s := fmt.Sprintf("\nold: %s\nnew: %s", text(old.Manifest().Spec), text(next.Version(proofgen.Version).Schema.Props()))
	for _, c := range cases(old, next) {
		reason, _ := Harmless(c)
		s += fmt.Sprintf("\n%s at %s, %s to %s: %s", c.Change.Kind, c.Change.Path, c.Change.Old, c.Change.New, reason)
	}
	return s
}

func text(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func TestHarmlessHasNoCounterexample(t *testing.T) {
	valid := 0
	seeded.Check(t, func(t *rapid.T) {
		result := tryToRefute(t, isHarmless)
		valid += result.valid
		if result.counterexample != "" {
			t.Fatal(result.counterexample)
		}
	})
	if valid < 1000 {
		t.Errorf("only %d objects were valid, too few to show anything", valid)
	}
}

func TestUnsoundJudgesAreRefuted(t *testing.T) {
	for _, kind := range []schemadiff.Kind{schemadiff.BoundTightened, schemadiff.FieldRemoved, schemadiff.DefaultAdded, schemadiff.RuleAdded} {
		trials := rapid.Custom(func(t *rapid.T) trial {
			return tryToRefute(t, func(c Case) bool { return c.Change.Kind == kind })
		})
		refuted := false
		for seed := 0; seed < 200 && !refuted; seed++ {
			refuted = trials.Example(seed).counterexample != ""
		}
		if !refuted {
			t.Errorf("calling every %s harmless went unnoticed", kind)
		}
	}
}
