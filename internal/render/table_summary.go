package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
)

const shownRules = 12

// summary totals a catalog, and then gives each package a line.
func (t *terminal) summary(views []*packageView) {
	t.Gap()
	for _, line := range totalLines(t.r, views) {
		t.Item(2, screen.Plain, "%s", line)
	}
	t.unknown(views)
	if !t.detailed(views) {
		t.rules("Why upgrades fail (one upgrade can have several causes)", ruleTotals(views, reasonsOf))
		t.rules("Hazards", ruleTotals(views, hazardsOf))
		t.section(sharedTitle, sharedLines(views))
	}
	t.packageList(views)
}

// packageList takes the views worst first.
func (t *terminal) packageList(views []*packageView) {
	shown := views
	if len(views) > unfoldedPackages && !t.style.All {
		shown = lists.Filter(views, func(v *packageView) bool { return !v.quiet() })
		// A log can be searched, but on a terminal the totals would scroll away.
		if t.style.Width > 0 {
			shown, _ = firstOf(shown, unfoldedPackages)
		}
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{Title: "PACKAGE", Elastic: true},
		{Title: "STUCK", Right: true},
		{Title: "BREAKS", Right: true},
		{Title: "AT HEAD", Right: true, Spare: 4},
		{Title: "REJECTED", Right: true},
		{Title: "UNKNOWN", Right: true},
		{Title: "CONDITIONAL", Right: true, Spare: 7},
		{Title: "ACCEPTED", Right: true, Spare: 3},
		{Title: "HYPOTHETICAL", Right: true, Spare: 6},
		{Title: "HAZARDS", Right: true, Spare: 1},
		{Title: "REJECTED ON", Spare: 5},
		{Title: "MAIN CAUSE", Elastic: true, Spare: 2},
	}}
	for _, v := range shown {
		harm, counts := v.harm(), v.tally.real
		table.Add(textCell(v.Name+when(v.Deprecation != "", " (deprecated)")),
			countCell(harm.Stuck, screen.Red), countCell(harm.Breaks, screen.Red), countCell(harm.Mendable, screen.Red),
			countCell(counts.Rejected, screen.Red), countCell(counts.Unknown, screen.Magenta), countCell(counts.Conditional, screen.Yellow),
			screen.Cell{Text: number(counts.Accepted), Tone: screen.Green}, countCell(v.tally.hypothetical.Total, screen.Faint),
			countCell(len(lists.Filter(v.edges, (*edgeView).hasHazard)), screen.Plain), textCell(v.rejectedOn()), textCell(v.mainCause()))
	}
	t.Heading("Packages, worst first")
	t.Table(table)
	t.leftOut(2, len(views)-len(shown), unlistedWords(views[len(shown):]))
	if slices.ContainsFunc(shown, func(v *packageView) bool { return v.harm().Stuck+v.harm().Breaks+v.harm().Mendable > 0 }) {
		t.Say(2, screen.Faint, "%s", harmLegend)
	}
}

func (t *terminal) rules(title string, totals []ruleTotal) {
	if len(totals) == 0 {
		return
	}
	// A routine rule comes last, and takes the place of no other.
	routine := lists.Filter(totals, func(total ruleTotal) bool { return rule.IsRoutine(total.rule) })
	totals, rest := firstOf(totals[:len(totals)-len(routine)], t.style.limit(shownRules))
	totals = slices.Concat(totals, routine)
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{Title: "RULE"}, {Title: "UPGRADES", Right: true}, {Title: "PACKAGES", Right: true}, {Title: "MEANING", Spare: 1},
	}}
	for _, total := range totals {
		table.Add(textCell(total.rule), textCell(number(total.edges)), textCell(number(total.packages)), textCell(findRule(t.r, total.rule).Meaning))
	}
	t.Heading("%s", title)
	t.Table(table)
	t.leftOut(2, rest, counted(rest, "rarer rule"))
}
