package doc_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// Each entry begins and ends with its number, which shows whether it was cut.
func TestABudgetDropsWholeEntriesAndCountsThem(t *testing.T) {
	seeded.Check(t, func(rt *rapid.T) {
		d, total := doc.Document{Lines: rapid.IntRange(12, 40).Draw(rt, "lines"), All: rapid.Bool().Draw(rt, "all")}, 0
		for range rapid.IntRange(1, 3).Draw(rt, "sections") {
			var entries []*doc.Block
			for range rapid.IntRange(1, 12).Draw(rt, "entries") {
				total++
				entries = append(entries, doc.Item(fmt.Sprintf("begin%d %send%[1]d.", total, strings.Repeat("word ", rapid.IntRange(0, 80).Draw(rt, "words")))))
			}
			d.Blocks = append(d.Blocks, doc.Section("Heading", doc.List(rapid.IntRange(1, 9).Draw(rt, "rank"), 8, "cause", entries...)...))
		}
		terminal := doc.Terminal(d.Pruned(false), 0, false)
		for _, text := range []string{terminal, doc.Markdown(d.Pruned(true))} {
			shown, counted := strings.Count(text, "begin"), 0
			for _, found := range regexp.MustCompile(`Not shown: (\d+) cause`).FindAllStringSubmatch(text, -1) {
				n, _ := strconv.Atoi(found[1])
				counted += n
			}
			if shown+counted != total || strings.Count(text, "end") != shown || d.All && counted > 0 || !d.All && strings.Count(terminal, "\n") > d.Lines {
				rt.Fatalf("%d entries in %d lines give:\n%s", total, d.Lines, text)
			}
		}
	})
}

func TestAnEmptiedSectionIsNamedAtTheEnd(t *testing.T) {
	d := doc.Document{Blocks: []*doc.Block{doc.Section("Notes", doc.Item("A note.").Spare(doc.Extra, "note")).SpareSection(doc.Essential, "the notes"), doc.Heading("PASS")}}
	if got, want := doc.Terminal(d.Pruned(false), 0, false), "Not shown: the notes. --all shows them.\n\nPASS\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATableFitsAnyWidthAndKeepsEveryCell(t *testing.T) {
	word := rapid.StringMatching(`[a-z]{1,24}`)
	seeded.Check(t, func(rt *rapid.T) {
		columns, width := rapid.IntRange(1, 8).Draw(rt, "columns"), rapid.IntRange(40, 160).Draw(rt, "width")
		var rows []*doc.Block
		var words []string
		for range rapid.IntRange(1, 4).Draw(rt, "rows") {
			cells := make([]doc.Cell, columns)
			for i := range cells {
				drawn := rapid.SliceOfN(word, 1, 6).Draw(rt, "words")
				cells[i].Text, words = strings.Join(drawn, " "), append(words, drawn...)
			}
			rows = append(rows, doc.Row(cells...))
		}
		text := doc.Terminal([]*doc.Block{doc.Table(make([]doc.Cell, columns), rows...)}, width, false)
		if wide := regexp.MustCompile(fmt.Sprintf(".{%d}", width+1)).FindString(text); wide != "" {
			rt.Fatalf("wider than %d:\n%s", width, text)
		}
		for _, w := range words {
			if !strings.Contains(text, w) {
				rt.Fatalf("%q is lost:\n%s", w, text)
			}
		}
	})
}
