package text

import (
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
)

// releaseTotals gives each group of OpenShift releases a line, unless there is only one.
func (t *terminal) releaseTotals(views []*view.Package) {
	totals := view.ReleaseTotals(t.r, views)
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
			countCell(c.Conditional, screen.Yellow), screen.Cell{Text: say.Number(c.Accepted), Tone: screen.Green},
			countCell(total.Stranded, screen.Plain), countCell(total.Failing, screen.Red))
	}
	t.Gap()
	t.Table(table)
}

// releaseGrid draws those of the edges that fare differently from release to release.
func (t *terminal) releaseGrid(v *view.Package, edges []*view.Edge, marks *legend) {
	grid := v.ReleaseGrid(edges, min(view.ShownRows, t.room.Rows), t.style)
	if len(grid.Rows) == 0 {
		return
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{{Title: "FROM -> TO", Elastic: true}, {Title: "COUNT", Right: true}}}
	for _, releases := range grid.Columns {
		table.Columns = append(table.Columns, screen.Column{Title: release.Words(releases)})
	}
	table.Columns = append(table.Columns, screen.Column{Title: "WHY", Elastic: true, Spare: 1})
	for _, row := range grid.Rows {
		cells := []screen.Cell{textCell(v.RowWords(row)), textCell(say.If(len(row.Edges) > 1, say.Number(len(row.Edges))))}
		for _, releases := range grid.Columns {
			cells = append(cells, marks.markIfOffered(row.Edges[0].OnRelease(releases[0])))
		}
		table.Add(append(cells, textCell(row.RuleWords(t.style.Limit(2))))...)
	}
	t.Heading("Upgrades that depend on the OpenShift release")
	t.Table(table)
	t.leftOut(2, grid.Rest.Total, say.Count(grid.Rest.Total, "other upgrade"))
}
