package text

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// matrix draws a channel's edges as a grid if that fits and is easy to read, and otherwise lists them.
func (b builder) matrix(v *view.Package, c channel) *doc.Block {
	const widestGrid, shortGrid, longestLegend = 40, 12, 8
	sources, targets := v.InVersionOrder(view.SourcesOf(c.edges)), v.InVersionOrder(view.TargetsOf(c.edges))
	// A tall, thin grid takes many lines to say what a folded list says in a few.
	if len(c.edges) > 1 && len(targets) <= widestGrid && (b.style.All || len(sources) <= max(shortGrid, 2*len(targets))) {
		var marks legend
		if grid := marks.grid(v, c, sources, targets); doc.Fits(grid, b.style.Width) && len(marks) <= min(longestLegend, 2+len(c.edges)/2) {
			return doc.Group(append([]*doc.Block{grid}, marks.blocks()...)...)
		}
	}
	return b.edgeList(v, c.edges, c.Name)
}

// legend holds the marks of a grid, each with the verdict that it stands for.
type legend []struct{ letter, mark, words string }

// mark gives an edge's verdict as a letter. A verdict that has more to it, such as a waiver, also gets a number.
func (l *legend) mark(e *view.Edge) string {
	letter := map[result.Verdict]string{result.Rejected: "X", result.Conditional: "C", result.Accepted: "ok", result.Unknown: "?"}[e.Verdict.Known()]
	words, numbered := view.VerdictByRelease(e), 0
	for _, entry := range *l {
		if entry.words == words {
			return entry.mark
		}
		if entry.letter == letter && entry.mark != letter {
			numbered++
		}
	}
	mark := letter + say.If(words != string(e.Verdict), say.Number(numbered+1))
	*l = append(*l, struct{ letter, mark, words string }{letter, mark, words})
	return mark
}

func (l legend) blocks() []*doc.Block {
	meanings := map[string]string{"C": "conditional: fails on some clusters", "?": "could not be checked"}
	var blocks []*doc.Block
	for _, entry := range l {
		blocks = append(blocks, doc.Field(fmt.Sprintf("%-4s", entry.mark), cmp.Or(meanings[entry.mark], entry.words)).In(doc.Faint))
	}
	slices.SortFunc(blocks, func(a, b *doc.Block) int { return cmp.Compare(a.Label, b.Label) })
	return append(blocks, doc.Field("[ ] ", "the upgrade that OLM picks").In(doc.Faint))
}

func (l *legend) grid(v *view.Package, c channel, sources, targets []string) *doc.Block {
	rows := lists.Map(sources, func(from string) *doc.Block {
		return doc.Row(append([]doc.Cell{cell(v.Label(from))}, make([]doc.Cell, len(targets))...)...)
	})
	for _, e := range c.edges {
		mark := l.mark(e)
		if v.IsChosen(e, c.Name) {
			mark = "[" + mark + "]"
		}
		rows[slices.Index(sources, e.From)].Cells[1+slices.Index(targets, e.To)] = doc.Cell{Text: mark, Tone: verdictTone(e.Verdict)}
	}
	return doc.Table(append(titles("from / to"), lists.Map(targets, func(to string) doc.Cell { return cell(v.Label(to)) })...), rows...)
}

// edgeList gives the edges that fare alike one row. The worst come first, and of equals those nearest the head.
func (b builder) edgeList(v *view.Package, edges []*view.Edge, channel string) *doc.Block {
	picked := func(some []*view.Edge) bool {
		return !slices.ContainsFunc(some, func(e *view.Edge) bool { return !v.IsChosen(e, channel) })
	}
	rows := b.fold(v, edges)
	slices.Reverse(rows)
	slices.SortStableFunc(rows, func(x, y *edgeRow) int {
		return cmp.Or(view.CompareEdges(x.edges[0], y.edges[0]), sorting.TrueFirst(x.edges[0].NeedsAttention(), y.edges[0].NeedsAttention()))
	})
	return doc.Table(titles("FROM", "TO", "COUNT#", "VERDICT", "WHY"), doc.List(rankTable-1, shownRows, "row", lists.Map(rows, func(row *edgeRow) *doc.Block {
		e, rules := row.edges[len(row.edges)-1], v.RulesOf(slices.Concat(lists.Map(row.edges, (*view.Edge).Why)...))
		return doc.Row(cell(v.BundleWords(view.SourcesOf(row.edges), b.style)), cell(v.BundleWords(view.TargetsOf(row.edges), b.style)+say.If(picked(row.edges) && !picked(edges), " (OLM's pick)")),
			cell(say.If(len(row.edges) > 1, say.Number(len(row.edges)))), doc.Cell{Text: row.look.verdict, Tone: verdictTone(e.Verdict)},
			cell(say.List(rules, b.style.Limit(2)))).To(doc.Link{Package: v.Name, Hop: e.Hop()})
	})...)...)
}

// edgeRow is one row of a list of edges. Every edge of that list between its sources and its targets belongs to it, or fares the same.
type edgeRow struct {
	edges            []*view.Edge
	look             look
	sources, targets interval
}

// look is what the edges of a row have in common.
type look struct {
	verdict string
	fails   bool
}

// interval is a run of bundles in version order.
type interval struct{ first, last int }

func (a interval) overlaps(b interval) bool { return a.first <= b.last && b.first <= a.last }

func (a interval) with(b interval) interval {
	return interval{min(a.first, b.first), max(a.last, b.last)}
}

func (row *edgeRow) take(other *edgeRow) {
	row.edges = append(row.edges, other.edges...)
	row.sources, row.targets = row.sources.with(other.sources), row.targets.with(other.targets)
}

// fold joins the edges that fare alike: first the neighbouring sources of each target, and then, in a long list, the targets.
func (b builder) fold(v *view.Package, edges []*view.Edge) (rows []*edgeRow) {
	var runs []*edgeRow
	for _, e := range edges {
		from, to := v.Position[e.From], v.Position[e.To]
		one := &edgeRow{[]*view.Edge{e}, look{view.VerdictByRelease(e), e.Fails}, interval{from, from}, interval{to, to}}
		if last := len(runs) - 1; last >= 0 && !b.style.All && runs[last].targets == one.targets && runs[last].look == one.look {
			runs[last].take(one)
		} else {
			runs = append(runs, one)
		}
	}
	if b.style.All || len(runs) <= view.ShownItems {
		return runs
	}
	// Only a row that took in a run of the previous target can grow.
	var previous, current []*edgeRow
	for i, run := range runs {
		if i > 0 && run.targets != runs[i-1].targets {
			previous, current = current, nil
		}
		if at := slices.IndexFunc(previous, func(row *edgeRow) bool { return row.canTake(run, runs) }); at >= 0 {
			previous[at].take(run)
			current = append(current, previous[at])
		} else {
			row := *run
			rows, current = append(rows, &row), append(current, &row)
		}
	}
	return rows
}

// canTake reports whether run fares as the row does, and no edge that fares otherwise would then seem to be part of the row.
func (row *edgeRow) canTake(run *edgeRow, all []*edgeRow) bool {
	sources, targets := row.sources.with(run.sources), row.targets.with(run.targets)
	return row.look == run.look && !slices.ContainsFunc(all, func(other *edgeRow) bool {
		return other.targets.overlaps(targets) && other.sources.overlaps(sources) && other.look != row.look
	})
}
