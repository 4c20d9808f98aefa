package render

import "github.com/catalog-audit/catalog-audit/internal/gate/release"

// htmlSheet is a package as the page shows it for some positions of its switch
// between OpenShift releases.
type htmlSheet struct {
	*packageView
	// whole is the package on all its releases, each edge at its worst.
	whole *packageView
}

// htmlSheets gives each package as a whole, and then its entries if it has several.
func htmlSheets(views []*packageView) (sheets []htmlSheet) {
	for _, v := range views {
		sheets = append(sheets, htmlSheet{v, v})
		for _, entry := range v.entries {
			sheets = append(sheets, htmlSheet{entry, v})
		}
	}
	return sheets
}

// htmlReleaseTotal is a line of the overview's table of releases.
type htmlReleaseTotal struct {
	releaseTotal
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
func htmlGridOf(v *packageView) *htmlGrid {
	grid := v.releaseGrid(v.edges, 0, Style{All: true})
	if len(grid.rows) == 0 {
		return nil
	}
	return &htmlGrid{
		Columns: mapped(grid.columns, func(releases []string) htmlColumn { return htmlColumn{release.Words(releases), releases} }),
		Rows: mapped(grid.rows, func(row edgeRow) htmlGridRow {
			e := row.edges[0]
			return htmlGridRow{e.From, e.To, mapped(grid.columns, func(releases []string) htmlCell { return htmlCellOf(e.onRelease(releases[0])) }), row.rules}
		}),
	}
}

func htmlCellOf(e *edgeView) htmlCell {
	switch {
	case e == nil:
		return htmlCell{}
	case e.Harmless:
		return htmlCell{"harmless", standingOf(e).words()}
	}
	return htmlCell{string(e.Verdict.Known()), standingOf(e).words()}
}
