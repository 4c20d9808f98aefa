package report

import (
	"github.com/catalog-audit/catalog-audit/internal/screen"
)

const shownRules = 12

// summary gives each package a line, and totals the catalog.
func (t *terminal) summary(views []*packageView) {
	shown := views
	if len(views) > unfoldedPackages && !t.style.All {
		shown = filtered(views, func(v *packageView) bool { return !v.quiet() })
	}
	table := &screen.Table{Ruled: true, Columns: []screen.Column{
		{Title: "PACKAGE", Elastic: true},
		{Title: "REJECTED", Right: true},
		{Title: "UNKNOWN", Right: true},
		{Title: "CONDITIONAL", Right: true},
		{Title: "ACCEPTED", Right: true},
		{Title: "STRANDED", Right: true},
		{Title: "HAZARDS", Right: true, Spare: true},
		{Title: "MAIN CAUSE", Elastic: true, Spare: true},
	}}
	for _, v := range shown {
		table.Add(textCell(v.Name), countCell(v.counts.Rejected, screen.Red), countCell(v.counts.Unknown, screen.Magenta),
			countCell(v.counts.Conditional, screen.Yellow), screen.Cell{Text: number(v.counts.Accepted), Tone: screen.Green},
			countCell(v.strandedBundles(), screen.Plain), countCell(len(filtered(v.edges, (*edgeView).hasHazard)), screen.Plain),
			textCell(v.mainCause()))
	}
	t.Gap()
	t.Table(table)
	folded := len(views) - len(shown)
	t.leftOut(0, folded, counted(folded, "package")+" in which every upgrade is accepted")
	t.totals(views)
	if !t.detailed(views) {
		t.rules("REJECTED OR CONDITIONAL FOR", ruleTotals(views, reasonsOf))
		t.rules("HAZARD", ruleTotals(views, hazardsOf))
	}
}

// mainCause names the rule behind most of a package's trouble.
func (v *packageView) mainCause() string {
	self := []*packageView{v}
	if totals := ruleTotals(self, reasonsOf); len(totals) > 0 {
		return totals[0].rule
	}
	if v.counts.Unknown > 0 {
		return "not checked"
	}
	if totals := ruleTotals(self, hazardsOf); len(totals) > 0 {
		return totals[0].rule
	}
	if len(v.Problems) > 0 {
		return v.Problems[0].Kind
	}
	return ""
}

func (t *terminal) totals(views []*packageView) {
	t.Heading("Totals")
	for _, line := range totalLines(t.r, views) {
		t.Item(2, screen.Plain, "%s", line)
	}
}

// totalLines totals a catalog in sentences.
func totalLines(r *Report, views []*packageView) []string {
	var harmless, hazards, stranded, strandedIn, detours int
	for _, v := range views {
		harmless += len(filtered(v.edges, func(e *edgeView) bool { return e.Harmless }))
		hazards += len(filtered(v.edges, (*edgeView).hasHazard))
		stranded += v.strandedBundles()
		strandedIn += min(len(v.Stranded), 1)
		detours += len(v.inVersionOrder(mapped(v.Detours, func(d Detour) string { return d.Bundle })))
	}
	return filtered([]string{
		r.Summary.Edges.words() + ".",
		when(harmless > 0, counted(harmless, "upgrade")+agree(harmless, " is", " are")+" rejected only for changes that are proven harmless."),
		when(hazards > 0, counted(hazards, "upgrade")+agree(hazards, " has", " have")+" a hazard: harm that follows even if every gate passes."),
		when(stranded > 0, counted(stranded, "bundle")+" in "+counted(strandedIn, "package")+agree(stranded, " is", " are")+" stranded, with no route to a channel's head."),
		when(detours > 0, counted(detours, "bundle")+agree(detours, " reaches", " reach")+" a head only by a detour from OLM's own choice."),
	}, func(line string) bool { return line != "" })
}

func (t *terminal) rules(title string, totals []ruleTotal) {
	totals, rest := firstOf(totals, t.style.limit(shownRules))
	table := &screen.Table{Ruled: true, Columns: []screen.Column{
		{Title: title}, {Title: "UPGRADES", Right: true}, {Title: "PACKAGES", Right: true}, {Title: "MEANING"},
	}}
	for _, total := range totals {
		table.Add(textCell(total.rule), textCell(number(total.edges)), textCell(number(total.packages)), textCell(findRule(t.r, total.rule).Meaning))
	}
	if !t.Fits(table) {
		// Half a sentence explains nothing, and the rules command has the whole.
		table.Columns = table.Columns[:3]
	}
	t.Gap()
	t.Table(table)
	t.leftOut(0, rest, counted(rest, "rarer rule"))
}
