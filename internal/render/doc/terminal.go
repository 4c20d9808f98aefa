package doc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
)

const (
	// logWidth is that of a CI log. Longer lines of prose are hard to read, however wide the terminal.
	logWidth     = 120
	minimumWidth = 40
	gutter       = 2
	// A column is wrapped down to this width, or to its longest word.
	narrowestColumn = 16
	// Where room is short, a first cell with a longer word than this gets a line to itself.
	longestName = 28
)

var colours = map[Tone]string{Faint: "2", Bad: "31", Good: "32", Warning: "33", Unsure: "35", Action: "36"}

type terminal struct {
	strings.Builder
	width         int
	colour, isLog bool
	// gap asks for an empty line before the next one.
	gap bool
}

func newTerminal(width int, colour bool) *terminal {
	return &terminal{width: max(cmp.Or(max(width, 0), logWidth), minimumWidth), colour: colour, isLog: width <= 0}
}

// Terminal lays blocks out in so many columns, where zero stands for a CI log. It cuts nothing.
func Terminal(blocks []*Block, width int, colour bool) string {
	t := newTerminal(width, colour)
	t.blocks(0, Present(blocks...))
	return t.String()
}

// Fits reports whether a table within a section fits so many columns, with no cell wrapped.
func Fits(table *Block, width int) bool {
	rows, _ := table.parts()
	natural, _ := columnWidths(rows)
	return span(natural)+2 <= newTerminal(width, false).width
}

func (t *terminal) blocks(indent int, blocks []*Block) {
	for _, b := range blocks {
		switch b.Kind {
		case KindGroup, KindRow:
			t.blocks(indent, b.Blocks)
		case KindSection, KindFold:
			t.gap = true
			t.heading(indent, b)
			t.blocks(indent+len(say.If(b.Kind == KindSection, "  ")), b.Blocks)
			t.gap = len(b.Blocks) > 0
		case KindText:
			t.paragraph(indent, "", colours[b.Tone], plaintext.Prose(b.Text))
			t.blocks(indent+2, b.Blocks)
		case KindItem, KindValue:
			label, text := cmp.Or(plaintext.Line(b.Label), "-")+" ", plaintext.Prose(b.Text)
			if b.Kind == KindValue {
				text = plaintext.Line(b.Text)
			}
			t.paragraph(indent, label, colours[b.Tone], text)
			t.blocks(indent+width(label), b.Blocks)
		case KindCode:
			t.code(indent, b)
		case KindTable:
			rows, note := b.parts()
			t.table(indent, rows)
			t.blocks(indent, note)
		}
	}
}

func (t *terminal) heading(indent int, b *Block) {
	bold := say.Join(";", "1", colours[b.Tone])
	// On a screen it is people who read the line.
	if b.whole && t.isLog {
		t.line(indent, t.paint(bold, plaintext.Prose(b.Text)))
		return
	}
	t.paragraph(indent, say.If(b.Kind == KindFold, "== "), bold, plaintext.Prose(b.Text))
}

// paragraph wraps text beside its label.
func (t *terminal) paragraph(indent int, label, colour, text string) {
	room := max(min(t.width, logWidth)-indent-width(label), minimumWidth/2)
	for _, line := range wrap(text, room) {
		t.line(indent, label+t.paint(colour, plaintext.LogLine(line)))
		label = strings.Repeat(" ", width(label))
	}
}

// code sets YAML, a patch or a script with a here-document at the margin, as those fail if they are pasted with an indent.
func (t *terminal) code(indent int, b *Block) {
	apart := b.Label == "yaml" || b.Label == "diff" || strings.Contains(b.Text, "<<")
	if apart {
		indent, t.gap = 0, true
	}
	for line := range strings.Lines(b.Text) {
		t.line(indent, t.paint(colours[Action], plaintext.LogLine(plaintext.Line(strings.TrimSuffix(line, "\n")))))
	}
	t.gap = apart
}

func (t *terminal) paint(colour, text string) string {
	if !t.colour || colour == "" || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func (t *terminal) line(indent int, text string) {
	if t.gap && t.Len() > 0 {
		t.WriteByte('\n')
	}
	t.gap = false
	t.WriteString(strings.Repeat(" ", indent) + plaintext.LogLine(text) + "\n")
}

// table wraps the widest columns until the table fits. If it cannot fit, each row becomes an item of a list.
func (t *terminal) table(indent int, rows [][]Cell) {
	widths, least := columnWidths(rows)
	if len(rows) > 0 && indent+span(least) > t.width {
		t.blocks(indent, lists.Map(rows[1:], func(row []Cell) *Block {
			var facts []string
			for i, cell := range row[1:] {
				facts = append(facts, say.If(cell.Text != "", strings.ToLower(rows[0][i+1].Text)+" "+cell.Text))
			}
			return newBlock(KindItem, "", say.Join(": ", row[0].Text, say.Join("; ", facts...)), nil)
		}))
		return
	}
	for indent+span(widths) > t.width {
		slack := slices.Clone(widths)
		for i := range slack {
			slack[i] -= least[i]
		}
		widths[slices.Index(slack, slices.Max(slack))]--
	}
	for i, row := range rows {
		if i == 0 {
			row = lists.Map(row, func(title Cell) Cell { return Cell{Text: title.Text, Tone: Faint} })
		}
		t.row(indent, row, rows[0], widths)
	}
}

func (t *terminal) row(indent int, row, titles []Cell, widths []int) {
	if name := plaintext.Prose(row[0].Text); slices.Max(lists.Map(wrap(name, widths[0]), width)) > widths[0] {
		t.line(indent, t.paint(colours[row[0].Tone], name))
		row = append([]Cell{{}}, row[1:]...)
	}
	lines := []string{""}
	for i, cell := range row {
		start := span(widths[:i]) + gutter
		for n, text := range wrap(plaintext.Prose(cell.Text), widths[i]) {
			if n == len(lines) {
				lines = append(lines, "")
			}
			pad := start - width(lines[n])
			if titles[i].Right {
				pad += widths[i] - width(text)
			}
			lines[n] += say.If(text != "", strings.Repeat(" ", max(pad, 0))+t.paint(colours[cell.Tone], plaintext.LogLine(text)))
		}
	}
	for _, line := range lines {
		t.line(indent, line)
	}
}

// columnWidths gives the width of each column with no cell wrapped, and with all wrapped as far as they go.
func columnWidths(rows [][]Cell) (natural, least []int) {
	for _, row := range rows {
		if natural == nil {
			natural, least = make([]int, len(row)), make([]int, len(row))
		}
		for i, cell := range row {
			text := plaintext.Prose(cell.Text)
			natural[i] = max(natural[i], width(text))
			least[i] = max(least[i], slices.Max(lists.Map(wrap(text, narrowestColumn), width)))
		}
		least[0] = min(least[0], longestName)
	}
	return natural, least
}

func span(widths []int) int {
	total := -gutter
	for _, w := range widths {
		total += w + gutter
	}
	return total
}

// wrap breaks text at spaces. A word that is too long stays whole, so that a
// field path or an image can be searched for and copied.
func wrap(text string, room int) []string {
	var lines []string
	start, end, used := 0, -1, -1
	for word := range strings.SplitSeq(text, " ") {
		size := width(word)
		if used > 0 && used+1+size > room {
			lines = append(lines, text[start:end])
			start, used = end+1, -1
		}
		end += 1 + len(word)
		used += 1 + size
	}
	return append(lines, text[start:])
}

// width counts the columns that text takes. Colours take none.
func width(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' }) {
		return twwidth.Width(text)
	}
	return len(text)
}
