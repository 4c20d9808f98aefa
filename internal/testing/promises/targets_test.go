package promises

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func entryOn(r *result.Report, release string) (entry result.Package) {
	for _, p := range r.Packages {
		if slices.Contains(p.OpenShift, release) {
			entry, entry.OpenShift = p, nil
		}
	}
	return entry
}

// Releases that are judged together share their work, which must change no answer.
func TestSeveralReleasesSayWhatEachSaysAlone(t *testing.T) {
	releases, entries := []string{"4.14", "4.17", "4.18", "4.19", "4.21", "4.22"}, map[int]int{}
	eachSeed(t, 20, func(t *trial) {
		base := t.generate()
		proposed := t.change(base)
		args := slices.Concat([]string{"check", t.save(proposed)}, pick(t, nil, []string{"--baseline", t.save(base)}), pick(t, nil, []string{"--olm", "v0"}))
		together := t.report(append(args, "--openshift", strings.Join(releases, ","))...)
		entries[len(together.Packages)]++
		outcome := result.Pass
		for _, release := range releases {
			alone := t.report(append(args, "--openshift", release)...)
			if diff := cmp.Diff(entryOn(alone, release), entryOn(together, release), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%q on %s (-alone +together):\n%s", args, release, diff)
			}
			if outcome != result.Fail && alone.Summary.Outcome != result.Pass {
				outcome = alone.Summary.Outcome
			}
		}
		if together.Summary.Outcome != outcome {
			t.Errorf("%q: the outcome is %s, but the worst of the releases is %s", args, together.Summary.Outcome, outcome)
		}
	})
	if entries[1]+entries[2] == 0 || len(entries) < 2 {
		t.Errorf("want releases folded in several ways, got these numbers of entries: %v", entries)
	}
}

func TestBothIsTheWorseOfTheTwoOLMs(t *testing.T) {
	parted := 0
	eachSeed(t, 25, func(t *trial) {
		catalog := t.save(t.generate())
		under := func(olm string) *result.Package { return &t.report("check", catalog, "--olm", olm).Packages[0] }
		both, v0, v1 := under("both"), under("v0"), under("v1")
		for i, e := range both.Edges {
			want := v0.Edges[i].Verdict
			if !e.Hypothetical {
				want = result.Worst(want, v1.Edges[i].Verdict)
			}
			if e.Verdict != want {
				t.Errorf("%v is %s, want %s", e.Hop(), e.Verdict, want)
			}
		}
		for olm, alone := range map[string]*result.Package{"v0": v0, "v1": v1} {
			var got []result.Stranded
			for _, s := range both.Stranded {
				if s.OLM == "" || s.OLM == olm {
					parted += len(s.OLM)
					s.OLM = ""
					got = append(got, s)
				}
			}
			want := slices.DeleteFunc(alone.Stranded, func(s result.Stranded) bool {
				return olm == "v1" && slices.ContainsFunc(alone.Bundles, func(b result.Bundle) bool { return b.Name == s.Bundle && b.Obstacle != "" })
			})
			inOrder := cmpopts.SortSlices(func(a, b result.Stranded) bool { return a.Channel+a.Bundle < b.Channel+b.Bundle })
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), inOrder); diff != "" {
				t.Errorf("stranded under %s (-alone +both):\n%s", olm, diff)
			}
		}
	})
	if parted == 0 {
		t.Error("no trial strands a bundle under one OLM only")
	}
}

// Counting the other OLM as well must never excuse what fails under one alone.
func TestBothFailsAnEdgeWhereverOneOLMDoes(t *testing.T) {
	likelyAndHypothetical := 0
	eachSeed(t, 25, func(t *trial) {
		base := t.generate()
		for _, i := range base.indexes() { // these two seldom meet by chance
			listed := base.bundles[i]
			listed.required, listed.modes = t.IntN(2), t.IntN(2)
			base.bundles[i] = listed
		}
		args := pick(t, []string{"check", t.save(base)}, []string{"check", t.save(t.change(base)), "--baseline", t.save(base)})
		likelyAndHypothetical += t.hops(slices.Concat(args, []string{"--olm", "v0"}), func(e result.Edge) bool { return e.Likely && e.Hypothetical }).Len()
		for _, level := range []string{"rejected", "likely", "conditional", "hazard", "breaking"} {
			failing := func(olm string) sets.Set[result.Hop] {
				return t.hops(slices.Concat(args, []string{"--olm", olm, "--fail-on", level}), func(e result.Edge) bool { return e.Fails && (olm != "v1" || !e.Hypothetical) })
			}
			if excused := failing("v0").Union(failing("v1")).Difference(failing("both")); excused.Len() > 0 {
				t.Errorf("%q --fail-on %s: these fail under one OLM, but not under both: %v", args, level, excused.UnsortedList())
			}
		}
	})
	if likelyAndHypothetical == 0 {
		t.Error("no trial has a likely edge whose source OLM v1 cannot install")
	}
}

// hops runs a command, and picks edges from its report.
func (t *trial) hops(args []string, wanted func(result.Edge) bool) sets.Set[result.Hop] {
	hops := sets.New[result.Hop]()
	for _, p := range t.report(args...).Packages {
		for _, e := range p.Edges {
			if wanted(e) {
				hops.Insert(e.Hop())
			}
		}
	}
	return hops
}
