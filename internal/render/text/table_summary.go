package text

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
)

const shownRules = 12

// summary totals a catalog, and then gives each package a line.
func (t *terminal) summary(views []*view.Package) {
	t.Gap()
	for _, line := range view.TotalLines(t.r, views) {
		t.Item(2, screen.Plain, "%s", line)
	}
	t.unknown(views)
	if !t.detailed(views) {
		t.rules("Why upgrades fail (one upgrade can have several causes)", view.RuleTotals(views, view.ReasonsOf))
		t.rules("Hazards", view.RuleTotals(views, view.HazardsOf))
		t.section(view.SharedTitle, view.SharedLines(views))
	}
	t.packageList(views)
}

// packageList takes the views worst first.
func (t *terminal) packageList(views []*view.Package) {
	shown := views
	if len(views) > view.UnfoldedPackages && !t.style.All {
		shown = lists.Filter(views, func(v *view.Package) bool { return !v.Quiet() })
		// A log can be searched, but on a terminal the totals would scroll away.
		if t.style.Width > 0 {
			shown, _ = lists.First(shown, view.UnfoldedPackages)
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
		harm, counts := v.Harm(), v.Tally.Real
		table.Add(textCell(v.Name+say.If(v.Deprecation != "", " (deprecated)")),
			countCell(harm.Stuck, screen.Red), countCell(harm.Breaks, screen.Red), countCell(harm.Mendable, screen.Red),
			countCell(counts.Rejected, screen.Red), countCell(counts.Unknown, screen.Magenta), countCell(counts.Conditional, screen.Yellow),
			screen.Cell{Text: say.Number(counts.Accepted), Tone: screen.Green}, countCell(v.Tally.Hypothetical.Total, screen.Faint),
			countCell(len(lists.Filter(v.Upgrades, (*view.Edge).HasHazard)), screen.Plain), textCell(v.RejectedOn()), textCell(v.MainCause()))
	}
	t.Heading("Packages, worst first")
	t.Table(table)
	t.leftOut(2, len(views)-len(shown), view.UnlistedWords(views[len(shown):]))
	if slices.ContainsFunc(shown, func(v *view.Package) bool { return v.Harm().Stuck+v.Harm().Breaks+v.Harm().Mendable > 0 }) {
		t.Say(2, screen.Faint, "%s", view.HarmLegend)
	}
}

func (t *terminal) rules(title string, totals []view.RuleTotal) {
	if len(totals) == 0 {
		return
	}
	// A routine rule comes last, and takes the place of no other.
	routine := lists.Filter(totals, func(total view.RuleTotal) bool { return rule.IsRoutine(total.Rule) })
	totals, rest := lists.First(totals[:len(totals)-len(routine)], t.style.Limit(shownRules))
	totals = slices.Concat(totals, routine)
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{Title: "RULE"}, {Title: "UPGRADES", Right: true}, {Title: "PACKAGES", Right: true}, {Title: "MEANING", Spare: 1},
	}}
	for _, total := range totals {
		table.Add(textCell(total.Rule), textCell(say.Number(total.Edges)), textCell(say.Number(total.Packages)), textCell(view.FindRule(t.r, total.Rule).Meaning))
	}
	t.Heading("%s", title)
	t.Table(table)
	t.leftOut(2, rest, say.Count(rest, "rarer rule"))
}
