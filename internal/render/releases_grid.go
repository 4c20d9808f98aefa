package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// releaseTotal totals neighbouring releases that come to the same.
type releaseTotal struct {
	Releases []string      `json:"releases"`
	Counts   result.Counts `json:"counts"`
	Stranded int           `json:"stranded"`
	Failing  int           `json:"failing"`
}

// releaseTotals is empty unless the run was for several releases.
func releaseTotals(r *result.Report, views []*packageView) []releaseTotal {
	if len(r.Settings.OpenShift) < 2 {
		return nil
	}
	each := lists.Map(r.Settings.OpenShift, func(name string) releaseTotal {
		total := releaseTotal{Releases: []string{name}}
		for _, v := range views {
			for _, entry := range lists.Filter(v.parts(), func(entry *packageView) bool { return slices.Contains(entry.OpenShift, name) }) {
				for _, e := range entry.edges {
					total.Counts.Add(e.Verdict)
				}
				edges, stranded, defects := entry.Failures()
				total.Stranded, total.Failing = total.Stranded+distinctBundles(entry.Stranded), total.Failing+edges+stranded+defects
			}
		}
		return total
	})
	runs := runsOf(each, func(a, b releaseTotal) bool {
		return a.Counts == b.Counts && a.Stranded == b.Stranded && a.Failing == b.Failing
	})
	return lists.Map(runs, func(run []releaseTotal) releaseTotal {
		total := run[0]
		total.Releases = lists.Map(run, func(one releaseTotal) string { return one.Releases[0] })
		return total
	})
}

// releaseGrid sets the edges that vary against the releases.
type releaseGrid struct {
	// columns groups the neighbouring releases on which all those edges stand alike.
	columns [][]string
	rows    []edgeRow
	rest    result.Counts
}

func (v *packageView) releaseGrid(edges []*edgeView, limit int, style Style) releaseGrid {
	edges = lists.Filter(edges, (*edgeView).varies)
	var grid releaseGrid
	grid.rows, grid.rest = keepRows(v.edgeRows(edges, style), style.limit(limit))
	grid.columns = runsOf(releasesOfEntries(v.parts()), func(a, b string) bool {
		return !slices.ContainsFunc(edges, func(e *edgeView) bool {
			x, y := e.onRelease(a), e.onRelease(b)
			return x != y && (x == nil || y == nil || standingOf(x) != standingOf(y))
		})
	})
	for i := range grid.rows {
		grid.rows[i].rules = v.partingRules(grid.rows[i])
	}
	return grid
}

// partingRules names the rules that stop a row's edges on some releases and not on
// others. If none does, it names those that stop them at all.
func (v *packageView) partingRules(row edgeRow) []string {
	var parting []*result.Finding
	for _, e := range row.edges {
		verdicts := map[string][]result.Verdict{}
		for _, part := range e.parts() {
			for _, f := range part.meaning.Reasons {
				verdicts[f.ID] = append(verdicts[f.ID], part.meaning.Counting.Verdict(f.Gates))
			}
		}
		parting = append(parting, lists.Filter(e.meaning.Reasons, func(f *result.Finding) bool {
			return len(verdicts[f.ID]) < len(e.parts()) || len(slices.Compact(slices.Clone(verdicts[f.ID]))) > 1
		})...)
	}
	if len(parting) == 0 {
		return row.rules
	}
	return v.rulesOf(parting)
}
