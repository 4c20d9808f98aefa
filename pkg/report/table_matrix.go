package report

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/screen"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// legend records which marks were used.
type legend []string

// mark spells an edge in a few characters, and records them.
func (l *legend) mark(e *edgeView, chosen bool) screen.Cell {
	text, tone := "?", verdictTone(e.Verdict)
	switch {
	case e.Verdict == crdcheck.Rejected && e.Harmless:
		text, tone = "Xh", screen.Cyan
	case e.Verdict == crdcheck.Rejected:
		text = "X"
	case e.Verdict == crdcheck.Conditional:
		text = "C"
	case e.Verdict == crdcheck.Accepted:
		text = "ok"
	}
	hazard, waived := when(e.hasHazard(), "!"), when(e.Waived, "w")
	for _, used := range []string{text, hazard, waived, when(chosen, "[ ]")} {
		if !slices.Contains(*l, used) {
			*l = append(*l, used)
		}
	}
	if chosen {
		return screen.Cell{Text: "[" + text + hazard + waived + "]", Tone: tone}
	}
	return screen.Cell{Text: " " + text + hazard + waived, Tone: tone}
}

func (t *terminal) legend(used legend) {
	var entries []string
	for _, entry := range [][2]string{
		{"X", "rejected"}, {"Xh", "rejected, but only for harmless changes"}, {"?", "could not be checked"},
		{"C", "conditional: fails on some clusters"}, {"ok", "accepted"}, {"!", "hazard that no gate stops"},
		{"w", "waived"}, {"[ ]", "OLM's own choice"},
	} {
		if slices.Contains(used, entry[0]) {
			entries = append(entries, entry[0]+" "+entry[1])
		}
	}
	t.Gap()
	t.Flow(2, screen.Faint, entries)
}

// matrix draws a channel's edges as a grid if that fits, and otherwise lists them.
func (t *terminal) matrix(v *packageView, c channelView, marks *legend) {
	const widestGrid, shortGrid = 40, 12
	sources, targets := v.inVersionOrder(sourcesOf(c.edges)), v.inVersionOrder(targetsOf(c.edges))
	// A tall, thin grid takes many lines to say what a folded list says in a few.
	if len(targets) <= widestGrid && (t.style.All || len(sources) <= max(shortGrid, 2*len(targets))) {
		gridMarks := slices.Clone(*marks)
		if grid := v.grid(c, sources, targets, &gridMarks); t.Fits(grid) {
			*marks = gridMarks
			t.Table(grid)
			return
		}
	}
	t.edgeList(v, c.edges, c.Name, marks)
}

func (v *packageView) grid(c channelView, sources, targets []string, marks *legend) *screen.Table {
	byHop := map[Hop]*edgeView{}
	for _, e := range c.edges {
		byHop[Hop{e.From, e.To}] = e
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{{Title: `from \ to`}}}
	for _, to := range targets {
		table.Columns = append(table.Columns, screen.Column{Title: v.label(to)})
	}
	for _, from := range sources {
		row := append(make([]screen.Cell, 0, 1+len(targets)), textCell(v.label(from)))
		for _, to := range targets {
			var cell screen.Cell
			if e := byHop[Hop{from, to}]; e != nil {
				cell = marks.mark(e, v.isChosen(e, c.Name))
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table
}

func (t *terminal) edgeList(v *packageView, edges []*edgeView, channel string, marks *legend) {
	rows, rest := latestRows(v.edgeRows(edges, channel, t.style), t.style.limit(shownRows))
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{}, {Title: "FROM", Elastic: true}, {Title: "TO", Elastic: true}, {Title: "VERDICT", Spare: true}, {Title: "WHY", Elastic: true, Spare: true},
	}}
	for _, row := range rows {
		chosen := !slices.ContainsFunc(row.edges, func(e *edgeView) bool { return !v.isChosen(e, channel) })
		mark := marks.mark(row.sample, chosen)
		table.Add(mark, textCell(row.from), textCell(row.to), screen.Cell{Text: row.verdict, Tone: mark.Tone}, textCell(row.why))
	}
	t.Table(table)
	t.leftOut(2, rest.Total, counted(rest.Total, "other upgrade")+" ("+rest.byVerdict()+")")
}
