package screen

import (
	"bufio"
	"strings"
	"testing"
)

func drawn(width int, write func(*Screen)) string {
	var out strings.Builder
	w := bufio.NewWriter(&out)
	write(New(w, width, false, false))
	w.Flush()
	return out.String()
}

func TestParagraphsWrapAndKeepLongWordsWhole(t *testing.T) {
	long := strings.Repeat("x", 45)
	got := drawn(40, func(s *Screen) {
		s.Gap()
		s.Item(2, Plain, "one %s ::two", long)
		s.Gap()
		s.Gap()
		s.Field(0, "Old:", Plain, `"a  b"`)
		s.Gap()
	})
	if want := "  one\n    " + long + "\n    \\::two\n\nOld: \"a  b\"\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyATerminalCutsATable(t *testing.T) {
	table := &Table{Columns: []Column{{Title: "NAME", Elastic: true}, {Title: "EMPTY"}, {Title: "N", Right: true}, {Title: "WHY", Spare: 1}}}
	long := strings.Repeat("x", 40)
	table.Add(Cell{Text: long}, Cell{}, Cell{Text: "10"}, Cell{Text: "because"})
	table.Add(Cell{Text: "日本"}, Cell{}, Cell{Text: "2"}, Cell{})
	pad := strings.Repeat(" ", 32)
	for width, want := range map[int]string{
		40: "NAME" + pad + "   N\n" + long[:33] + "...  10\n日本" + pad + "   2\n",
		0:  "NAME" + pad + "       N  WHY\n" + long + "  10  because\n日本" + pad + "       2\n",
	} {
		if got := drawn(width, func(s *Screen) { s.Table(table) }); got != want {
			t.Errorf("width %d: got\n%s\nwant\n%s", width, got, want)
		}
	}
}

func TestSpareColumnsGoInTheirOrder(t *testing.T) {
	table := &Table{Columns: []Column{{Title: "A", Spare: 1}, {Title: "B"}, {Title: "C", Spare: 2}}}
	wide := Cell{Text: strings.Repeat("x", 20)}
	table.Add(wide, wide, wide)
	for width, want := range map[int]string{64: "A B C", 63: "B C", 41: "B"} {
		titles, _, _ := strings.Cut(drawn(width, func(s *Screen) { s.Table(table) }), "\n")
		if got := strings.Join(strings.Fields(titles), " "); got != want {
			t.Errorf("width %d: got %s, want %s", width, got, want)
		}
	}
}
