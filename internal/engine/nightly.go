package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Succeed concludes a report that is meant to replace the last as the baseline, which is nil on the first night.
// It returns why the report must not, as a clause, or nothing if it may. A report that may not does not pass.
func Succeed(tonight, last *result.Report) (refusal string) {
	if last == nil { // it is kept with its gaps, since a saved report excuses nothing that it did not check
		failNothing(tonight)
	} else if lost := notCovered(tonight, last); len(lost) > 0 {
		file := tonight.Baseline.Source
		refusal = "it leaves out a part of what " + file + " holds: " + strings.Join(lost, "; ") +
			". If that is meant to last, delete " + file + ", and the next run is a first night"
		tonight.Problems = append(tonight.Problems, result.Problem{Kind: rule.NotCompared, Unchecked: true, New: true,
			Message: "this run leaves out a part of what " + file + " holds: " + strings.Join(lost, "; ")})
	}
	if !leavesUnchecked(tonight) {
		return ""
	}
	if tonight.Summary.Outcome == result.Pass {
		tonight.Summary.Outcome = result.Incomplete
	}
	if last == nil {
		return ""
	}
	return cmp.Or(refusal, "something could not be checked")
}

// failNothing is for the first night, when nothing is new.
func failNothing(r *result.Report) {
	for _, p := range r.Packages {
		for i := range p.Edges {
			p.Edges[i].Fails = false
		}
	}
	r.Summary.FirstNight, r.Summary.Failing, r.Summary.Outcome = true, 0, result.Pass
}

// leavesUnchecked looks past the outcome, in which a failure hides an upgrade that could not be checked.
func leavesUnchecked(r *result.Report) bool {
	return r.Summary.Outcome == result.Incomplete || len(GapWaivers(r)) > 0 || slices.ContainsFunc(r.Problems, isOpenGap)
}

func isOpenGap(p result.Problem) bool { return p.Unchecked && !p.Waived }

// GapWaivers lists the waivers, without their reasons, that would cover all that a report left unchecked.
func GapWaivers(r *result.Report) (waivers []result.Waiver) {
	seen := sets.New[[4]string]()
	add := func(w result.Waiver) {
		if key := [4]string{w.Package, w.From, w.To, w.Rule}; !seen.Has(key) {
			seen.Insert(key)
			waivers = append(waivers, w)
		}
	}
	for _, p := range r.Packages {
		unread := sets.New(lists.Map(lists.Filter(p.Bundles, func(b result.Bundle) bool { return b.Error != "" }), func(b result.Bundle) string { return b.Name })...)
		for _, e := range lists.Filter(p.Edges, func(e result.Edge) bool { return e.Unchecked() && !e.Waived }) {
			switch {
			case unread.Has(e.From):
				add(result.Waiver{Package: p.Name, From: e.From})
			case unread.Has(e.To):
				add(result.Waiver{Package: p.Name, To: e.To})
			default:
				add(result.Waiver{Package: p.Name, From: e.From, To: e.To})
			}
		}
		for _, gap := range lists.Filter(p.Problems, isOpenGap) {
			add(result.Waiver{Package: p.Name, To: gap.Bundle, Rule: gap.Kind})
		}
	}
	for _, gap := range lists.Filter(r.Problems, func(p result.Problem) bool { return isOpenGap(p) && rule.IsGap(p.Kind) }) {
		add(result.Waiver{Rule: gap.Kind})
	}
	return waivers
}

// filtersOut reports whether the filters of one run leave out something that those of another let in.
func filtersOut(one, other result.Settings) bool {
	narrower := func(one, other []string) bool {
		return len(one) > 0 && (len(other) == 0 || !sets.New(one...).HasAll(other...))
	}
	return narrower(one.Packages, other.Packages) || narrower(one.Channels, other.Channels) || narrower(one.Edges, other.Edges) || one.Chosen && !other.Chosen
}

// notCovered names the packages that the last report judged, on some release and under some OLM, and tonight's does not.
func notCovered(tonight, last *result.Report) (lost []string) {
	if filtersOut(tonight.Settings, last.Settings) {
		return []string{"what its filters exclude"}
	}
	// An earlier version of this program did not take the target from the catalog, so its choice binds no later run.
	anyTarget := last.Tool.Checks < rule.Revision && len(last.Settings.OpenShift) == 0
	now, then := coverageOf(tonight, anyTarget), coverageOf(last, anyTarget)
	for _, target := range slices.Sorted(maps.Keys(then)) {
		if missing := then[target].Difference(now[target]); missing.Len() > 0 {
			lost = append(lost, lists.Some(sets.List(missing))+target)
		}
	}
	return lost
}

// coverageOf gives the packages that a report has, by the words for each target.
func coverageOf(r *result.Report, anyTarget bool) map[string]sets.Set[string] {
	covered := map[string]sets.Set[string]{}
	for i := range r.Packages {
		p := &r.Packages[i]
		// One with no channel has left the catalog, unless it could not be read.
		if len(p.Channels) == 0 && !slices.ContainsFunc(p.Problems, func(p result.Problem) bool { return p.Unchecked }) {
			continue
		}
		places := lists.Map(p.OpenShift, func(name string) string { return " on OpenShift " + name })
		if p.Catalog != "" {
			places = []string{" in the catalog " + p.Catalog}
		} else if len(places) == 0 {
			places = []string{""}
		}
		for _, place := range places {
			for _, olm := range r.Platform(p).Lines() {
				target := place + " under OLM " + olm.Line()
				if anyTarget {
					target = ""
				}
				if covered[target] == nil {
					covered[target] = sets.New[string]()
				}
				covered[target].Insert(p.Name)
			}
		}
	}
	return covered
}
