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
