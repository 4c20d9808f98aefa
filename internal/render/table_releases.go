package render

import (
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
)

// releaseTotals gives each group of OpenShift releases a line, unless there is only one.
func (t *terminal) releaseTotals(views []*packageView) {
	totals := releaseTotals(t.r, views)
	if len(totals) < 2 {
		return
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{Title: "OPENSHIFT"},
		{Title: "REJECTED", Right: true},
		{Title: "UNKNOWN", Right: true},
		{Title: "CONDITIONAL", Right: true},
		{Title: "ACCEPTED", Right: true},
		{Title: "STRANDED", Right: true, Spare: 1},
		{Title: "FAILS THE RUN", Right: true},
	}}
	for _, total := range totals {
		c := total.Counts
		table.Add(textCell(release.Words(total.Releases)), countCell(c.Rejected, screen.Red), countCell(c.Unknown, screen.Magenta),
			countCell(c.Conditional, screen.Yellow), screen.Cell{Text: number(c.Accepted), Tone: screen.Green},
			countCell(total.Stranded, screen.Plain), countCell(total.Failing, screen.Red))
	}
	t.Gap()
	t.Table(table)
}

// releaseGrid draws those of the edges that fare differently from release to release.
func (t *terminal) releaseGrid(v *packageView, edges []*edgeView, marks *legend) {
	grid := v.releaseGrid(edges, min(shownRows, t.room.rows), t.style)
	if len(grid.rows) == 0 {
		return
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{{Title: "FROM -> TO", Elastic: true}, {Title: "COUNT", Right: true}}}
	for _, releases := range grid.columns {
		table.Columns = append(table.Columns, screen.Column{Title: release.Words(releases)})
	}
	table.Columns = append(table.Columns, screen.Column{Title: "WHY", Elastic: true, Spare: 1})
	for _, row := range grid.rows {
		cells := []screen.Cell{textCell(v.rowWords(row)), textCell(when(len(row.edges) > 1, number(len(row.edges))))}
		for _, releases := range grid.columns {
			cells = append(cells, marks.markIfOffered(row.edges[0].onRelease(releases[0])))
		}
		table.Add(append(cells, textCell(row.ruleWords(t.style.limit(2))))...)
	}
	t.Heading("Upgrades that depend on the OpenShift release")
	t.Table(table)
	t.leftOut(2, grid.rest.Total, counted(grid.rest.Total, "other upgrade"))
}
