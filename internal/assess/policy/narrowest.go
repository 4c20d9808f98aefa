package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Narrowest lists waivers for what fails in a report, each with the WaiverFile of its package. It offers the
// narrowest first, so the caller checks again with them, and asks for more while something fails.
func Narrowest(r *result.Report, reason string) (all []result.Waiver) {
	for _, entries := range lists.Group(r.Packages, func(p result.Package) string { return p.Name }) {
		if WhyNoWaiver(r, entries) != "" {
			continue
		}
		waivers := forFindings(r, entries, func(_ *result.Package, e *result.Edge) bool { return e.Fails })
		if len(waivers) == 0 {
			waivers = forFindings(r, entries, func(p *result.Package, e *result.Edge) bool {
				return slices.ContainsFunc(p.Stranded, func(s result.Stranded) bool { return s.Fails && s.BlockedBy == e.Hop() })
			})
		}
		if len(waivers) == 0 {
			waivers = forDeadEnds(entries)
		}
		for _, w := range waivers {
			w.Package, w.File, w.Reason = entries[0].Name, entries[0].WaiverFile, reason
			all = append(all, w)
		}
	}
	return all
}

// WhyNoWaiver says in a clause why nothing is to be waived in the entries of a package, if that is so.
// In the check of a change, a defect that the baseline had too does not count.
func WhyNoWaiver(r *result.Report, entries []result.Package) string {
	has := func(is func(result.Problem) bool) bool {
		return slices.ContainsFunc(entries, func(p result.Package) bool { return slices.ContainsFunc(p.Problems, is) })
	}
	switch {
	case has(func(p result.Problem) bool { return rule.IsFatal(p.Kind) && (p.New || !triage.IsChange(r)) }):
		return "opm or classic OLM would refuse this catalog all the same"
	case has(func(p result.Problem) bool { return p.Kind == rule.Unjudged && !p.Waived }):
		return "a part of the change was not judged, and may alter what fails"
	}
	return ""
}

// forFindings has a waiver for each finding that counts against some edges, or one for all sources where that covers nothing else.
func forFindings(r *result.Report, entries []result.Package, wanted func(*result.Package, *result.Edge) bool) (waivers []result.Waiver) {
	needed, present := map[result.Waiver]sets.Set[string]{}, map[result.Waiver]sets.Set[string]{}
	var order []result.Waiver
	for i := range entries {
		p := &entries[i]
		interpreter := r.Platform(p).Interpreter(p.Findings)
		for j := range p.Edges {
			e := &p.Edges[j]
			for _, id := range e.Findings {
				key := result.Waiver{To: e.To, Finding: id}
				present[key] = sets.New(e.From).Union(present[key])
			}
			if !wanted(p, e) {
				continue
			}
			for _, f := range Unwaived(r, e, interpreter.Meaning(e)) {
				key := result.Waiver{To: e.To, Finding: f.ID}
				if needed[key] == nil {
					order = append(order, key)
				}
				needed[key] = sets.New(e.From).Union(needed[key])
			}
		}
	}
	for _, key := range order {
		if needed[key].Len() > 1 && needed[key].Equal(present[key]) && listsAllInto(r, entries, key.To) {
			waivers = append(waivers, key)
			continue
		}
		for _, key.From = range sets.List(needed[key]) {
			waivers = append(waivers, key)
		}
	}
	return waivers
}

// Unwaived lists the findings that count against an edge of a report, and that no waiver covers.
// If some of those are new since the baseline, it lists only them.
func Unwaived(r *result.Report, e *result.Edge, meaning result.Meaning) []*result.Finding {
	left := lists.Filter(meaning.Failing(r.Settings.FailOn), func(f *result.Finding) bool {
		return !slices.ContainsFunc(e.Waivers, func(i int) bool {
			return (&waiver{Waiver: r.Waivers[i], path: compileGlob(r.Waivers[i].Path)}).fitsFinding(f)
		})
	})
	if fresh := lists.Filter(left, func(f *result.Finding) bool { return slices.Contains(e.NewFindings, f.ID) }); len(fresh) > 0 {
		return fresh
	}
	return left
}

// listsAllInto reports whether a report is sure to have judged every edge into a bundle.
func listsAllInto(r *result.Report, entries []result.Package, bundle string) bool {
	if s := r.Settings; len(s.Channels)+len(s.Edges) > 0 || s.Chosen {
		return false
	}
	return !slices.ContainsFunc(entries, func(p result.Package) bool {
		return slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return e.To == bundle && e.Unchecked() }) ||
			triage.IsChange(r) && slices.ContainsFunc(p.Bundles, func(b result.Bundle) bool { return b.Name == bundle && !b.New && !b.Candidate })
	})
}

// forDeadEnds waives the stranded bundles that have no edge in their way.
func forDeadEnds(entries []result.Package) []result.Waiver {
	stranded := sets.New[string]()
	for _, p := range entries {
		for _, s := range lists.Filter(p.Stranded, func(s result.Stranded) bool { return s.Fails && s.BlockedBy == result.Hop{} }) {
			stranded.Insert(s.Bundle)
		}
	}
	return lists.Map(sets.List(stranded), func(bundle string) result.Waiver { return result.Waiver{From: bundle, Rule: rule.Stranded} })
}
