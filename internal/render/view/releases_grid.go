package view

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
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

// releaseGrid sets the edges that vary against the releases.
type releaseGrid struct {
	// Columns groups the neighbouring releases on which all those edges stand alike.
	Columns [][]string
	Rows    []EdgeRow
	Rest    result.Counts
}

func (v *Package) ReleaseGrid(edges []*Edge, limit int, style render.Style) releaseGrid {
	edges = lists.Filter(edges, (*Edge).varies)
	var grid releaseGrid
	grid.Rows, grid.Rest = KeepRows(v.EdgeRows(edges, style), style.Limit(limit))
	grid.Columns = lists.Runs(ReleasesOfEntries(v.Parts()), func(a, b string) bool {
		return !slices.ContainsFunc(edges, func(e *Edge) bool {
			x, y := e.OnRelease(a), e.OnRelease(b)
			return x != y && (x == nil || y == nil || StandingOf(x) != StandingOf(y))
		})
	})
	for i := range grid.Rows {
		grid.Rows[i].Rules = v.partingRules(grid.Rows[i])
	}
	return grid
}

// partingRules names the rules that stop a row's edges on some releases and not on
// others. If none does, it names those that stop them at all.
func (v *Package) partingRules(row EdgeRow) []string {
	var parting []*result.Finding
	for _, e := range row.Edges {
		verdicts := map[string][]result.Verdict{}
		for _, part := range e.Parts() {
			for _, f := range part.Meaning.Reasons {
				verdicts[f.ID] = append(verdicts[f.ID], part.Meaning.Counting.Verdict(f.Gates))
			}
		}
		parting = append(parting, lists.Filter(e.Meaning.Reasons, func(f *result.Finding) bool {
			return len(verdicts[f.ID]) < len(e.Parts()) || len(slices.Compact(slices.Clone(verdicts[f.ID]))) > 1
		})...)
	}
	if len(parting) == 0 {
		return row.Rules
	}
	return v.RulesOf(parting)
}
