package page

import (
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
)

// htmlReleaseTotal is a line of the overview's table of releases.
type htmlReleaseTotal struct {
	view.ReleaseTotal
	Title string `json:"title"`
}

// htmlGrid is a package's table of upgrades against releases, as the audit judged them.
type htmlGrid struct {
	Columns []htmlColumn  `json:"columns"`
	Rows    []htmlGridRow `json:"rows"`
}

type htmlColumn struct {
	Title    string   `json:"title"`
	Releases []string `json:"releases"`
}

type htmlGridRow struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Cells has an empty one where the upgrade is not offered.
	Cells []htmlCell `json:"cells"`
	Rules []string   `json:"rules,omitempty"`
}

type htmlCell struct {
	// Look is a verdict, or "harmless".
	Look  string `json:"look,omitempty"`
	Words string `json:"words,omitempty"`
}

// htmlGridOf is nil if every edge stands alike on all releases.
func htmlGridOf(v *view.Package) *htmlGrid {
	edges := lists.Filter(v.Upgrades, (*view.Edge).Varies)
	if len(edges) == 0 {
		return nil
	}
	columns := v.ReleaseColumns(edges)
	return &htmlGrid{
		Columns: lists.Map(columns, func(releases []string) htmlColumn { return htmlColumn{release.Words(releases), releases} }),
		Rows: lists.Map(edges, func(e *view.Edge) htmlGridRow {
			return htmlGridRow{e.From, e.To, lists.Map(columns, func(releases []string) htmlCell { return htmlCellOf(e.OnRelease(releases[0])) }), v.PartingRules(e)}
		}),
	}
}

func htmlCellOf(e *view.Edge) htmlCell {
	if e == nil {
		return htmlCell{}
	}
	return htmlCell{htmlLook(e.Verdict.Known(), e.Harmless), view.StandingOf(e).Words()}
}
