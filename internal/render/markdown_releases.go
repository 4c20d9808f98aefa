package render

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (c *comment) releaseTotals(views []*packageView) string {
	totals := releaseTotals(c.r, views)
	if len(totals) < 2 {
		return ""
	}
	table := markdownRow("OpenShift", "Rejected", "Unknown", "Conditional", "Accepted", "Stranded", "Fails the run") + "|---|--:|--:|--:|--:|--:|--:|\n"
	for _, total := range totals {
		n := total.Counts
		table += markdownRow(c.text(release.Words(total.Releases)), number(n.Rejected), number(n.Unknown), number(n.Conditional), number(n.Accepted),
			number(total.Stranded), number(total.Failing))
	}
	return table + "\n"
}

func (c *comment) releaseGrid(v *packageView, edges []*edgeView) string {
	grid := v.releaseGrid(edges, min(shownRows, c.room.rows), c.style)
	if len(grid.rows) == 0 {
		return ""
	}
	titles := lists.Map(grid.columns, func(releases []string) string { return c.text(release.Words(releases)) })
	table := "**Upgrades that depend on the OpenShift release**\n\n" + markdownRow(slices.Concat([]string{"Upgrades", "Count"}, titles, []string{"Why"})...) +
		"|---|--:|" + strings.Repeat("---|", len(titles)+1) + "\n"
	for _, row := range grid.rows {
		verdicts := lists.Map(grid.columns, func(releases []string) string {
			e := row.edges[0].onRelease(releases[0])
			if e == nil {
				return "not offered"
			}
			bold := when(e.Verdict == result.Rejected || e.Likely, "**")
			return bold + c.text(standingOf(e).words()) + bold
		})
		table += markdownRow(slices.Concat([]string{c.cell(v.rowWords(row)), number(len(row.edges))}, verdicts, []string{c.cell(row.ruleWords(c.style.limit(2)))})...)
	}
	return table + when(grid.rest.Total > 0, "\nNot listed: "+counted(grid.rest.Total, "other upgrade")+".\n") + "\n"
}
