package text

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (c *comment) releaseTotals(views []*view.Package) string {
	totals := view.ReleaseTotals(c.r, views)
	if len(totals) < 2 {
		return ""
	}
	table := view.MarkdownRow("OpenShift", "Rejected", "Unknown", "Conditional", "Accepted", "Stranded", "Fails the run") + "|---|--:|--:|--:|--:|--:|--:|\n"
	for _, total := range totals {
		n := total.Counts
		table += view.MarkdownRow(c.text(release.Words(total.Releases)), say.Number(n.Rejected), say.Number(n.Unknown), say.Number(n.Conditional), say.Number(n.Accepted),
			say.Number(total.Stranded), say.Number(total.Failing))
	}
	return table + "\n"
}

func (c *comment) releaseGrid(v *view.Package, edges []*view.Edge) string {
	grid := v.ReleaseGrid(edges, min(view.ShownRows, c.room.Rows), c.style)
	if len(grid.Rows) == 0 {
		return ""
	}
	titles := lists.Map(grid.Columns, func(releases []string) string { return c.text(release.Words(releases)) })
	table := "**Upgrades that depend on the OpenShift release**\n\n" + view.MarkdownRow(slices.Concat([]string{"Upgrades", "Count"}, titles, []string{"Why"})...) +
		"|---|--:|" + strings.Repeat("---|", len(titles)+1) + "\n"
	for _, row := range grid.Rows {
		verdicts := lists.Map(grid.Columns, func(releases []string) string {
			e := row.Edges[0].OnRelease(releases[0])
			if e == nil {
				return "not offered"
			}
			bold := say.If(e.Verdict == result.Rejected || e.Likely, "**")
			return bold + c.text(view.StandingOf(e).Words()) + bold
		})
		table += view.MarkdownRow(slices.Concat([]string{c.cell(v.RowWords(row)), say.Number(len(row.Edges))}, verdicts, []string{c.cell(row.RuleWords(c.style.Limit(2)))})...)
	}
	return table + say.If(grid.Rest.Total > 0, "\nNot listed: "+say.Count(grid.Rest.Total, "other upgrade")+".\n") + "\n"
}
