package doc

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
)

// The two ends of the ranks. Between them, a block of a lower rank gets its room first.
const (
	// Essential is shown whatever the budget of lines, and is dropped only if a comment could not hold it.
	Essential = 0
	// Extra is shown only to those who ask for everything.
	Extra = math.MaxInt
)

// GitHub takes a comment of 65,536 characters. This many bytes leave room for what a pipeline adds.
const commentBytes = 64000

// Document is a whole report.
type Document struct {
	Blocks []*Block
	// Lines is the budget, in lines of a CI log. Zero means that there is none.
	Lines int
	// All keeps every block, whatever the budget.
	All bool
}

// Spare lets a budget drop the block, which is then counted as one such noun.
func (b *Block) Spare(rank int, noun string) *Block {
	if b != nil {
		b.rank, b.noun = rank, noun
	}
	return b
}

const section = "section"

// SpareSection lets a budget drop a section, which is then listed by that name at the end of the document.
func (b *Block) SpareSection(rank int, name string) *Block { return b.Spare(rank, section).Named(name) }

// Named gives the block a name for the line that counts what was dropped.
func (b *Block) Named(name string) *Block {
	if b != nil {
		b.name = name
	}
	return b
}

// List ranks blocks one after another, starting at rank. Those beyond the limit are Extra.
func List(rank, limit int, noun string, blocks ...*Block) []*Block {
	blocks = Present(blocks...)
	for i, b := range blocks {
		if b.Spare(rank+i, noun); i >= limit {
			b.rank = Extra
		}
	}
	return blocks
}

// spare is a block that can be dropped, with the blocks that it lies in.
type spare struct {
	*Block
	parents []*Block
	list    list
}

// list identifies the blocks that lie side by side, and are counted together.
type list struct {
	first **Block
	noun  string
}

func spares(blocks, parents []*Block) (all []spare) {
	for _, b := range blocks {
		if b.noun != "" {
			all = append(all, spare{b, parents, list{&blocks[0], b.noun}})
		}
		if len(b.Blocks) > 0 {
			all = append(all, spares(b.Blocks, append(slices.Clip(parents), b))...)
		}
	}
	return all
}

// Pruned gives the blocks that fit the budget, with a line that counts those which do not.
// Markdown gets all that a terminal gets. As long as a comment can hold them, it also gets the folds and the code
// that the budget dropped: a fold takes one line there, and a reviewer has no command at hand that prints a patch.
func (d Document) Pruned(markdown bool) []*Block {
	all := spares(Present(d.Blocks...), nil)
	setDropped(all, !d.All)
	slices.SortStableFunc(all, func(a, b spare) int { return cmp.Compare(a.rank, b.rank) })
	fitsComment := func() bool { return !markdown || len(Markdown(kept(d.Blocks))) <= commentBytes }
	takeBack(lists.Filter(all, func(s spare) bool { return s.rank == Essential }), fitsComment)
	takeBack(lists.Filter(all, func(s spare) bool { return s.rank != Essential && s.rank != Extra }), func() bool {
		return (d.Lines == 0 || strings.Count(Terminal(kept(d.Blocks), 0, false), "\n") <= d.Lines) && fitsComment()
	})
	if markdown {
		takeBack(lists.Filter(all, func(s spare) bool { return s.Kind == KindFold || s.Kind == KindCode }), fitsComment)
	}
	return kept(d.Blocks)
}

// takeBack keeps, in order, each dropped block that fits. A list ends at its first block that does not, so that no list has gaps.
// A block inside a dropped one takes no room, so it is kept, and comes back with that one.
func takeBack(ranked []spare, fits func() bool) {
	// Each try lays the document out, so blocks are tried in halves, and the room counts as full after this many have not fitted.
	const mostMisses = 60
	ended := map[list]bool{}
	var try func(some []spare)
	try = func(some []spare) {
		some = lists.Filter(some, func(s spare) bool { return s.dropped && !ended[s.list] })
		if len(some) == 0 || len(ended) >= mostMisses {
			return
		}
		setDropped(some, false)
		if !slices.ContainsFunc(some, spare.shows) || fits() {
			return
		}
		setDropped(some, true)
		if len(some) == 1 {
			ended[some[0].list] = true
			return
		}
		try(some[:len(some)/2])
		try(some[len(some)/2:])
	}
	try(ranked)
}

func setDropped(some []spare, dropped bool) {
	for _, s := range some {
		s.dropped = dropped
	}
}

func (s spare) shows() bool { return !slices.ContainsFunc(s.parents, isDropped) }

func isDropped(b *Block) bool { return b != nil && b.dropped }

// isEmptied reports whether a block is dropped, or only holds blocks that are.
func (b *Block) isEmptied() bool {
	holds := b.Kind == KindSection || b.Kind == KindGroup || b.Kind == KindTable
	return b.dropped || holds && !slices.ContainsFunc(b.Blocks, func(inner *Block) bool { return !inner.isEmptied() })
}

// kept copies the blocks that are not dropped, and names the sections that are in one line before the last block.
func kept(blocks []*Block) []*Block {
	var sections []string
	shown := keptIn(blocks, &sections)
	if len(sections) == 0 {
		return shown
	}
	return slices.Insert(shown, max(len(shown)-1, 0), Text(notShown(lists.Distinct(sections), 2)).In(Faint))
}

// keptIn counts the dropped blocks in one line, where the last of them stood. A section with nothing left in it is dropped too.
func keptIn(blocks []*Block, sections *[]string) (shown []*Block) {
	var dropped []*Block
	at := 0
	for _, b := range Present(blocks...) {
		switch {
		case b.Kind == KindSection && b.noun == section && b.isEmptied():
			*sections = append(*sections, b.name)
		case b.dropped:
			dropped, at = append(dropped, b), len(shown)
		default:
			copied := *b
			copied.Blocks = keptIn(b.Blocks, sections)
			shown = append(shown, &copied)
		}
	}
	if len(dropped) == 0 {
		return shown
	}
	return slices.Insert(shown, at, Text(notShown(lists.Map(lists.Group(dropped, func(b *Block) string { return b.noun }), func(same []*Block) string {
		names := say.NonEmpty(lists.Distinct(lists.Map(same, func(b *Block) string { return b.name }))...)
		return say.Count(len(same), same[0].noun) + say.If(len(names) > 0, " ("+say.List(names, 3)+")")
	}), len(dropped))).In(Faint))
}

func notShown(what []string, n int) string {
	return "Not shown: " + say.List(what, 0) + ". --all shows " + say.Agree(n, "it.", "them.")
}

// parts gives a table's titles and rows without its empty columns, and the line that counts its dropped rows.
func (b *Block) parts() (rows [][]Cell, note []*Block) {
	rows = [][]Cell{b.Cells}
	for _, row := range b.Blocks {
		if row.Kind == KindRow {
			rows = append(rows, row.Cells)
		} else {
			note = append(note, row)
		}
	}
	return withoutEmptyColumns(rows), note
}

// withoutEmptyColumns takes the titles as the first row.
func withoutEmptyColumns(rows [][]Cell) [][]Cell {
	filled := make([][]Cell, len(rows))
	for column := range rows[0] {
		if slices.ContainsFunc(rows[1:], func(row []Cell) bool { return row[column].Text != "" }) {
			for i, row := range rows {
				filled[i] = append(filled[i], row[column])
			}
		}
	}
	return lists.Filter(filled, func(row []Cell) bool { return row != nil })
}
