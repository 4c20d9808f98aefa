package page

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// htmlSheet is a package as the page shows it under one OLM, and on all its
// OpenShift releases or on those of one entry.
type htmlSheet struct {
	*view.Package
	// whole is the package on all its releases, each edge at its worst.
	whole *view.Package
	// report is the one for the sheet's OLM, and saved has the graph of each entry that the sheet takes in.
	report *result.Report
	saved  []*survey.Saved
	row    *htmlRow
	// plan is set for an operator of a cluster.
	plan *htmlPlan
}

// htmlLayOut gives the overview, whose rows the sheets have yet to fill, and the sheets of each package.
func htmlLayOut(r *result.Report) (overview htmlOverview, blocks [][]*htmlSheet) {
	if r.Cluster != nil {
		return htmlLayOutCluster(r)
	}
	saved := make([]*survey.Saved, len(r.Packages))
	for i := range r.Packages {
		saved[i] = survey.Reopen(&r.Packages[i])
	}
	for _, olm := range htmlSwitch(r) {
		under := reportUnder(r, olm, saved)
		views := view.Packages(under)
		if under == r {
			overview, blocks = htmlOverviewOf(r, views), make([][]*htmlSheet, len(views))
		}
		rows, rest := map[*view.Package]*htmlRow{}, saved
		var shown []*view.Package
		add := func(block int, v *view.Package, saved []*survey.Saved) {
			rows[v], shown = &htmlRow{Block: block, Sheet: len(blocks[block])}, append(shown, v)
			blocks[block] = append(blocks[block], &htmlSheet{Package: v, whole: views[block], report: under, saved: saved, row: rows[v]})
		}
		for block, v := range views {
			add(block, v, rest[:len(v.Parts())])
			for i, entry := range v.Entries {
				add(block, entry, rest[i:i+1])
			}
			rest = rest[len(v.Parts()):]
		}
		position := htmlPositionOf(under, views)
		position.Packages = lists.Map(inOrderOfNeed(under, shown), func(v *view.Package) *htmlRow { return rows[v] })
		position.Notice = switchNotice(r, olm, saved)
		overview.Positions[olm] = position
	}
	return overview, blocks
}

// inOrderOfNeed puts first the packages that a change bears on, if the run is about one.
func inOrderOfNeed(r *result.Report, views []*view.Package) []*view.Package {
	views = view.WorstPackagesFirst(views)
	if !triage.IsChange(r) {
		return views
	}
	changed := view.ChangedPackages(views)
	return slices.Concat(changed, lists.Filter(views, func(v *view.Package) bool { return !slices.Contains(changed, v) }))
}
