package text

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// legend records which marks were used.
type legend []string

// mark spells an edge in a few characters, and records them.
func (l *legend) mark(e *view.Edge, chosen bool) screen.Cell {
	text, tone := "?", verdictTone(e.Verdict)
	switch {
	case e.Verdict == result.Rejected && e.Harmless:
		text, tone = "Xh", screen.Cyan
	case e.Verdict == result.Rejected:
		text = "X"
	case e.Verdict == result.Conditional && e.Likely:
		text = "CL"
	case e.Verdict == result.Conditional:
		text = "C"
	case e.Verdict == result.Accepted:
		text = "ok"
	}
	hypothetical, hazard, waived := say.If(e.NoCluster, "~"), say.If(e.HasHazard(), "!"), say.If(e.Waived, "w")+say.If(e.Warned != "", "W")
	varies := say.If(e.Where != "", "*")
	l.use(text, hypothetical, hazard, waived, varies, say.If(chosen, "[ ]"))
	text += hypothetical + hazard + waived + varies
	if chosen {
		return screen.Cell{Text: "[" + text + "]", Tone: tone}
	}
	return screen.Cell{Text: " " + text, Tone: tone}
}

// markIfOffered takes nil for an edge that is not.
func (l *legend) markIfOffered(e *view.Edge) screen.Cell {
	if e == nil {
		l.use("-")
		return screen.Cell{Text: " -", Tone: screen.Faint}
	}
	return l.mark(e, false)
}

func (l *legend) use(marks ...string) {
	for _, mark := range marks {
		if !slices.Contains(*l, mark) {
			*l = append(*l, mark)
		}
	}
}

func (t *terminal) legend(used legend) {
	var entries []string
	for _, entry := range [][2]string{
		{"X", "rejected"}, {"Xh", "rejected, but only for harmless changes"}, {"?", "could not be checked"},
		{"CL", "conditional, and likely to fail " + view.WhereUsed}, {"C", "conditional: fails on some clusters"},
		{"ok", "accepted"}, {"!", "hazard that no gate stops"},
		{"~", "hypothetical"}, {"w", "waived"}, {"W", "only a warning"}, {"*", "on some releases only"}, {"-", "not offered"}, {"[ ]", "OLM's own choice"},
	} {
		if slices.Contains(used, entry[0]) {
			entries = append(entries, entry[0]+" "+entry[1])
		}
	}
	t.Gap()
	t.Flow(2, screen.Faint, entries)
}

// matrix draws a channel's edges as a grid if that fits, and otherwise lists them.
func (t *terminal) matrix(v *view.Package, c channelView, marks *legend) {
	const widestGrid, shortGrid = 40, 12
	sources, targets := v.InVersionOrder(view.SourcesOf(c.edges)), v.InVersionOrder(view.TargetsOf(c.edges))
	// A tall, thin grid takes many lines to say what a folded list says in a few.
	if len(targets) <= widestGrid && (t.style.All || len(sources) <= max(shortGrid, 2*len(targets))) {
		gridMarks := slices.Clone(*marks)
		if grid := grid(v, c, sources, targets, &gridMarks); t.Fits(grid) {
			*marks = gridMarks
			t.Table(grid)
			return
		}
	}
	t.edgeList(v, c.edges, c.Name, marks)
}

func grid(v *view.Package, c channelView, sources, targets []string, marks *legend) *screen.Table {
	byHop := map[result.Hop]*view.Edge{}
	for _, e := range c.edges {
		byHop[result.Hop{From: e.From, To: e.To}] = e
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{{Title: `from \ to`}}}
	for _, to := range targets {
		table.Columns = append(table.Columns, screen.Column{Title: v.Label(to)})
	}
	for _, from := range sources {
		row := append(make([]screen.Cell, 0, 1+len(targets)), textCell(v.Label(from)))
		for _, to := range targets {
			var cell screen.Cell
			if e := byHop[result.Hop{From: from, To: to}]; e != nil {
				cell = marks.mark(e, v.IsChosen(e, c.Name))
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table
}

// listLayout says how much of each row is spelled out.
type listLayout struct {
	verdict bool
	rules   int
	// stacked puts the rules on a line of their own.
	stacked bool
}

// edgeList draws the fullest layout that fits.
func (t *terminal) edgeList(v *view.Package, edges []*view.Edge, channel string, marks *legend) {
	rows, rest := view.KeepRows(v.EdgeRows(edges, t.style), t.style.Limit(t.room.Rows))
	layouts := []listLayout{{verdict: true, rules: 3}, {verdict: true, rules: 1}, {rules: 1}, {rules: 2, stacked: true}, {rules: 1, stacked: true}}
	if t.style.All {
		layouts = []listLayout{{verdict: true}}
	}
	var table *screen.Table
	for _, layout := range layouts {
		table = list(v, rows, layout, channel, marks)
		if t.Fits(table) {
			break
		}
	}
	t.Table(table)
	t.leftOut(2, rest.Total, say.Count(rest.Total, "other upgrade")+" ("+view.ByVerdict(rest)+")")
}

func list(v *view.Package, rows []view.EdgeRow, layout listLayout, channel string, marks *legend) *screen.Table {
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{}, {Title: "FROM -> TO", Elastic: true}, {Title: "COUNT", Right: true}, {Title: "VERDICT"}, {Title: "WHY"},
	}}
	var blank screen.Cell
	for _, row := range rows {
		chosen := !slices.ContainsFunc(row.Edges, func(e *view.Edge) bool { return !v.IsChosen(e, channel) })
		mark, why := marks.mark(row.Edges[0], chosen), row.RuleWords(layout.rules)
		table.Add(mark, textCell(v.RowWords(row)), textCell(say.If(len(row.Edges) > 1, say.Number(len(row.Edges)))),
			screen.Cell{Text: say.If(layout.verdict, row.Look.Verdict), Tone: mark.Tone}, textCell(say.If(!layout.stacked, why)))
		if layout.stacked && why != "" {
			table.Add(blank, screen.Cell{Text: "  " + why, Tone: screen.Faint}, blank, blank, blank)
		}
	}
	return table
}
