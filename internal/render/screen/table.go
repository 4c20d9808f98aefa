package screen

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
)

const (
	gutter = 2
	// A column cut to less than this says nothing.
	narrowestColumn = 18
)

// Column describes one column of a [Table].
type Column struct {
	Title string
	// Right aligns numbers.
	Right bool
	// Elastic lets a terminal cut the column's text to fit.
	Elastic bool
	// Spare, if above zero, lets a terminal drop the column. The lowest goes first.
	Spare int
}

// Cell is text in a tone.
type Cell struct {
	Text string
	Tone Tone
}

// Table is rows of cells, one for each column.
type Table struct {
	Indent  int
	Columns []Column
	Rows    [][]Cell
	// Ruled draws a line under the titles.
	Ruled bool
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) {
	for i := range cells {
		cells[i].Text = plaintext.Line(cells[i].Text)
	}
	t.Rows = append(t.Rows, cells)
}

// widths returns each column's natural width, which is zero when all its cells are empty.
func (t *Table) widths() []int {
	widths := make([]int, len(t.Columns))
	for i, column := range t.Columns {
		for _, row := range t.Rows {
			widths[i] = max(widths[i], width(row[i].Text))
		}
		if widths[i] > 0 {
			widths[i] = max(widths[i], width(plaintext.Line(column.Title)))
		}
	}
	return widths
}

func (s *Screen) excess(t *Table, widths []int) int {
	total := t.Indent - gutter
	for _, w := range widths {
		if w > 0 {
			total += w + gutter
		}
	}
	return total - s.width
}

// Fits reports whether the table fits with nothing cut or dropped.
func (s *Screen) Fits(t *Table) bool { return s.excess(t, t.widths()) <= 0 }

// fit takes room from the spare columns, and then from the other elastic ones.
func (s *Screen) fit(t *Table) []int {
	widths := t.widths()
	if !s.cut {
		return widths
	}
	order := make([]int, len(widths))
	for i := range order {
		order[i] = i
	}
	turn := func(i int) int { return cmp.Or(t.Columns[i].Spare, math.MaxInt) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turn(a), turn(b)) })
	for _, i := range order {
		switch column, over := t.Columns[i], s.excess(t, widths); {
		case over <= 0:
		case column.Elastic && widths[i]-over >= narrowestColumn:
			widths[i] -= over
		case column.Spare > 0:
			widths[i] = 0
		case column.Elastic:
			widths[i] = min(widths[i], narrowestColumn)
		}
	}
	return widths
}

// Table writes t, leaving out the columns that hold nothing.
func (s *Screen) Table(t *Table) {
	var (
		titles []string
		align  []tw.Align
		rows   = make([][]string, len(t.Rows))
		total  int
	)
	for i, room := range s.fit(t) {
		if room == 0 {
			continue
		}
		total += room + gutter
		titles = append(titles, s.paint(Faint, plaintext.Line(t.Columns[i].Title)))
		align = append(align, tw.AlignLeft)
		if t.Columns[i].Right {
			align[len(align)-1] = tw.AlignRight
		}
		for j, row := range t.Rows {
			rows[j] = append(rows[j], s.paint(row[i].Tone, clip(row[i].Text, room)))
		}
	}
	if total == 0 {
		return
	}
	text, err := draw(titles, align, rows)
	s.err = cmp.Or(s.err, err)
	margin, first := strings.Repeat(" ", t.Indent), true
	for line := range strings.Lines(text) {
		// tablewriter resets the colour after a cell's padding, which would keep that padding at the line's end.
		s.emit(margin + strings.TrimSuffix(strings.TrimRight(line, " \n"), "  "+reset))
		if first && t.Ruled {
			s.emit(margin + s.paint(Faint, strings.Repeat("-", total-gutter)))
		}
		first = false
	}
}

func draw(titles []string, align []tw.Align, rows [][]string) (string, error) {
	var out strings.Builder
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gutter), Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: align}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
	)
	// The titles go in as a row, since tablewriter would restyle a header.
	err := errors.Join(table.Append(titles), table.Bulk(rows), table.Render())
	return out.String(), err
}
