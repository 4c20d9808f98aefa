package fold

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Count adds a package's entries to a report, and to its totals.
func Count(report *result.Report, entries []*result.Package) {
	summary, p := &report.Summary, Worst(entries)
	summary.Packages++
	summary.Bundles += len(p.Bundles)
	for _, b := range p.Bundles {
		if b.Error == "" {
			summary.BundlesRead++
		}
		if b.Candidate {
			report.Settings.Candidates = append(report.Settings.Candidates, b.Name)
		}
	}
	for i := range p.Edges {
		summary.Edges.Add(p.Edges[i].Verdict)
		if p.Edges[i].Likely {
			summary.Likely++
		}
	}
	edges, stranded, defects := p.Failures()
	summary.Failing += edges + stranded + defects
	edges, stranded = p.Warnings()
	summary.Warned += edges + stranded
	for _, entry := range entries {
		report.Packages = append(report.Packages, *entry)
	}
}

// Names lists a report's packages, each once.
func Names(r *result.Report) []string {
	var names []string
	for _, entries := range ByName(r.Packages) {
		names = append(names, entries[0].Name)
	}
	return names
}

// Narrow is the part of a report that is about some packages, with totals and an outcome of its own.
func Narrow(whole *result.Report, names ...string) (*result.Report, error) {
	known := Names(whole)
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if whole.Summary.UnchangedPackages > 0 {
			return nil, fmt.Errorf("the report has no package %q: it leaves out those that are as in the baseline%s", name, suggest.Hint(name, known))
		}
		return nil, fmt.Errorf("the report has no package %q%s", name, suggest.Hint(name, known))
	}
	part := *whole
	part.Summary, part.Packages = result.Summary{HiddenChanges: whole.Summary.HiddenChanges}, []result.Package{}
	part.Settings.Packages, part.Settings.Candidates = sets.List(sets.New(names...)), nil
	part.Settings.Inputs.Candidates = slices.DeleteFunc(slices.Clone(whole.Settings.Inputs.Candidates), func(c result.CandidateInput) bool {
		return !slices.Contains(names, c.Package)
	})
	part.Installed = slices.DeleteFunc(slices.Clone(whole.Installed), func(o result.Installed) bool { return !slices.Contains(names, o.Package) })
	part.Plan = PlanFor(whole.Plan, part.Installed)
	part.Edits = slices.DeleteFunc(slices.Clone(whole.Edits), func(e result.Edit) bool { return !slices.Contains(names, e.Package) })
	part.Unmended = slices.DeleteFunc(slices.Clone(whole.Unmended), func(u result.Unmended) bool { return !slices.Contains(names, u.Package) })
	used := sets.New[string]()
	for _, entries := range ByName(whole.Packages) {
		if slices.Contains(names, entries[0].Name) {
			Count(&part, entries)
		}
	}
	for i := range part.Packages {
		for j := range part.Packages[i].Findings {
			used.Insert(part.Packages[i].Findings[j].Rule)
		}
	}
	part.Rules = slices.DeleteFunc(slices.Clone(whole.Rules), func(r result.Rule) bool { return !used.Has(r.ID) })
	part.Summary.Outcome = outcomeOf(&part, whole)
	narrowWaivers(&part)
	return &part, nil
}

// outcomeOf passes a part only if nothing in it can be what made the whole incomplete.
// A report does not say which unchecked edges its baseline excused.
func outcomeOf(part, whole *result.Report) result.Outcome {
	switch {
	case part.Summary.Failing > 0:
		return result.Fail
	case whole.Summary.Outcome == result.Pass:
		return result.Pass
	case hasGap(part), whole.Summary.Outcome != result.Fail && !hasGap(whole):
		return result.Incomplete
	}
	return result.Pass
}

func hasGap(r *result.Report) bool {
	open := func(p result.Problem) bool { return p.Unchecked && !p.Waived }
	return r.Cluster != nil && r.Cluster.Partial || slices.ContainsFunc(r.Problems, open) || slices.ContainsFunc(r.Packages, func(p result.Package) bool {
		return slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return e.Unchecked() && !e.Waived }) ||
			slices.ContainsFunc(p.Problems, open)
	})
}

// narrowWaivers keeps those that name one of the packages, or apply to one of their edges.
func narrowWaivers(part *result.Report) {
	all := part.Waivers
	part.Waivers = nil
	index := map[int]int{}
	keep := func(i int) int {
		if _, kept := index[i]; !kept {
			index[i], part.Waivers = len(part.Waivers), append(part.Waivers, all[i])
		}
		return index[i]
	}
	for i, w := range all {
		if slices.Contains(part.Settings.Packages, w.Package) {
			keep(i)
		}
	}
	for i := range part.Packages {
		p := &part.Packages[i]
		p.Edges = slices.Clone(p.Edges)
		for j := range p.Edges {
			e := &p.Edges[j]
			e.Waivers = slices.Clone(e.Waivers)
			for k, old := range e.Waivers {
				e.Waivers[k] = keep(old)
			}
		}
	}
}
