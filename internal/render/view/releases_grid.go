package view

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// ReleaseTotal totals neighbouring releases that come to the same.
type ReleaseTotal struct {
	Releases []string      `json:"releases"`
	Counts   result.Counts `json:"counts"`
	Stranded int           `json:"stranded"`
	Failing  int           `json:"failing"`
}

// ReleaseTotals is empty unless the run was for several releases.
func ReleaseTotals(r *result.Report, views []*Package) []ReleaseTotal {
	if len(r.Settings.OpenShift) < 2 {
		return nil
	}
	each := lists.Map(r.Settings.OpenShift, func(name string) ReleaseTotal {
		total := ReleaseTotal{Releases: []string{name}}
		for _, v := range views {
			for _, entry := range lists.Filter(v.Parts(), func(entry *Package) bool { return slices.Contains(entry.OpenShift, name) }) {
				for _, e := range entry.Upgrades {
					total.Counts.Add(e.Verdict)
				}
				edges, stranded, defects := entry.Failures()
				total.Stranded, total.Failing = total.Stranded+distinctBundles(entry.Stranded), total.Failing+edges+stranded+defects
			}
		}
		return total
	})
	runs := lists.Runs(each, func(a, b ReleaseTotal) bool {
		return a.Counts == b.Counts && a.Stranded == b.Stranded && a.Failing == b.Failing
	})
	return lists.Map(runs, func(run []ReleaseTotal) ReleaseTotal {
		total := run[0]
		total.Releases = lists.Map(run, func(one ReleaseTotal) string { return one.Releases[0] })
		return total
	})
}

// ReleaseColumns groups the neighbouring OpenShift releases on which all the edges stand alike.
func (v *Package) ReleaseColumns(edges []*Edge) [][]string {
	return lists.Runs(ReleasesOfEntries(v.Parts()), func(a, b string) bool {
		return !slices.ContainsFunc(edges, func(e *Edge) bool {
			x, y := e.OnRelease(a), e.OnRelease(b)
			return x != y && (x == nil || y == nil || QualifiedVerdictOf(x) != QualifiedVerdictOf(y))
		})
	})
}

// PartingRules names the rules that stop an edge on some OpenShift releases and not on
// others. If none does, it names those that stop it at all.
func (v *Package) PartingRules(e *Edge) []string {
	verdicts := map[string][]result.Verdict{}
	for _, part := range e.Parts() {
		for _, f := range part.Meaning.Reasons {
			verdicts[f.ID] = append(verdicts[f.ID], part.Meaning.Counting.Verdict(f.Gates))
		}
	}
	parting := lists.Filter(e.Meaning.Reasons, func(f *result.Finding) bool {
		return len(verdicts[f.ID]) < len(e.Parts()) || len(lists.Distinct(verdicts[f.ID])) > 1
	})
	if len(parting) == 0 {
		parting = e.Why()
	}
	return v.RulesOf(parting)
}
