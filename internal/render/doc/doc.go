// Package doc is a report as a tree of blocks. A terminal, Markdown and the page show the same tree.
// Blocks hold plain text, and the back ends escape it, so callers may hand them anything from a catalog.
package doc

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Kind says how a block is shown.
type Kind string

// The kinds of block.
const (
	KindGroup   Kind = "group"
	KindSection Kind = "section"
	KindFold    Kind = "fold"
	KindText    Kind = "text"
	KindItem    Kind = "item"
	KindValue   Kind = "value"
	KindCode    Kind = "code"
	KindTable   Kind = "table"
	KindRow     Kind = "row"
)

// Tone colours a block or a cell. No meaning rests on it alone.
type Tone string

// The tones, besides the plain zero value.
const (
	Faint   Tone = "faint"
	Bad     Tone = "rejected"
	Good    Tone = "accepted"
	Warning Tone = "conditional"
	Unsure  Tone = "unknown"
	Action  Tone = "accent"
)

// Block is a part of a report, with the parts that belong to it. A nil Block is left out.
type Block struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text,omitempty"`
	// Label stands before an item or a value, as "Fix:" or "3." does. For code, it is the language.
	Label string `json:"label,omitempty"`
	Tone  Tone   `json:"tone,omitempty"`
	// Cells are those of a row, or the titles of a table.
	Cells  []Cell   `json:"cells,omitempty"`
	Blocks []*Block `json:"blocks,omitempty"`
	// Link is the upgrade or the route that the page opens for the block.
	Link *Link `json:"link,omitempty"`

	whole bool
	// These are set by Spare. A block with no noun is never dropped.
	rank       int
	noun, name string
	dropped    bool
}

// Link names an upgrade of a package. With a Channel, it names the route from the bundle From instead.
type Link struct {
	Package string `json:"package"`
	result.Hop
	Channel string `json:"channel,omitempty"`
}

// Cell is a place in a table.
type Cell struct {
	Text string `json:"text,omitempty"`
	Tone Tone   `json:"tone,omitempty"`
	// Right, on a title, aligns a column of numbers.
	Right bool `json:"right,omitempty"`
	// File makes the cell a link in Markdown. It must be a name that needs no escaping.
	File string `json:"-"`
}

func newBlock(kind Kind, label, text string, blocks []*Block) *Block {
	return &Block{Kind: kind, Label: label, Text: text, Blocks: Present(blocks...)}
}

// Present leaves out the nil blocks.
func Present(blocks ...*Block) []*Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *Block) bool { return b == nil })
}

func ifFilled(b *Block) *Block {
	if len(b.Blocks) == 0 {
		return nil
	}
	return b
}

func ifWorded(b *Block) *Block {
	if b.Text == "" {
		return nil
	}
	return b
}

// Group keeps blocks together, and shows nothing of its own.
func Group(blocks ...*Block) *Block { return ifFilled(newBlock(KindGroup, "", "", blocks)) }

// Section puts blocks under a heading. It is nil if there are none.
func Section(heading string, blocks ...*Block) *Block {
	return ifFilled(newBlock(KindSection, "", heading, blocks))
}

// Heading is a section that may have nothing in it.
func Heading(heading string) *Block { return newBlock(KindSection, "", heading, nil) }

// Fold holds sections, which Markdown hides under the summary until the reader opens them.
func Fold(summary string, blocks ...*Block) *Block { return newBlock(KindFold, "", summary, blocks) }

// Text is a paragraph. Like an item, a field, a value and code, it is nil if it has no text.
func Text(text string, blocks ...*Block) *Block {
	return ifWorded(newBlock(KindText, "", text, blocks))
}

// Item is an entry of a list.
func Item(text string, blocks ...*Block) *Block { return Field("", text, blocks...) }

// Field is an item with a label.
func Field(label, text string, blocks ...*Block) *Block {
	return ifWorded(newBlock(KindItem, label, text, blocks))
}

// Value is a field whose text is data, so that its spaces are kept.
func Value(label, text string) *Block { return ifWorded(newBlock(KindValue, label, text, nil)) }

// Code is lines that are never wrapped, so that they can be pasted.
func Code(language, lines string) *Block { return ifWorded(newBlock(KindCode, language, lines, nil)) }

// Table leaves out the columns that are empty in all rows. It is nil if there are no rows.
func Table(titles []Cell, rows ...*Block) *Block {
	table := newBlock(KindTable, "", "", rows)
	table.Cells = titles
	if filled, _ := table.parts(); len(filled) > 0 {
		table.Cells = filled[0]
		for i, row := range table.Blocks {
			row.Cells = filled[i+1]
		}
	}
	return ifFilled(table)
}

// Row has a cell for each title of its table.
func Row(cells ...Cell) *Block { return &Block{Kind: KindRow, Cells: cells} }

// In gives the block a tone.
func (b *Block) In(tone Tone) *Block {
	if b != nil {
		b.Tone = tone
	}
	return b
}

// Whole keeps a heading on one line of a log, where a script can find it.
func (b *Block) Whole() *Block {
	b.whole = true
	return b
}

// To gives the block a link.
func (b *Block) To(link Link) *Block {
	if b != nil {
		b.Link = &link
	}
	return b
}
