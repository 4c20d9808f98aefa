package doc

import (
	"regexp"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
)

// Markdown writes blocks for GitHub.
func Markdown(blocks []*Block) string {
	var text strings.Builder
	inList := false
	for _, b := range ungrouped(blocks) {
		isItem := b.Kind == KindItem || b.Kind == KindValue
		text.WriteString(say.If(text.Len() > 0 && (!isItem || !inList), "\n") + b.markdown())
		inList = isItem
	}
	return text.String()
}

// ungrouped puts the contents of each group in its place, so that a list can run through several groups.
func ungrouped(blocks []*Block) (flat []*Block) {
	for _, b := range Present(blocks...) {
		if b.Kind == KindGroup {
			flat = append(flat, ungrouped(b.Blocks)...)
		} else {
			flat = append(flat, b)
		}
	}
	return flat
}

func (b *Block) markdown() string {
	if b.Kind == KindTable {
		return b.markdownTable()
	}
	text, inner := plaintext.Markdown(b.Text), Markdown(b.Blocks)
	switch b.Kind {
	case KindSection:
		return say.Join("\n", "**"+text+"**\n", inner)
	case KindFold:
		return "<details><summary>" + plaintext.HTML(b.Text) + "</summary>\n\n" + inner + "\n</details>\n"
	case KindText:
		return say.Join("\n", text+"\n", inner)
	case KindItem, KindValue:
		return b.markdownItem(text, inner)
	case KindCode:
		return plaintext.CodeBlock(b.Label, b.Text) + "\n"
	default:
		return inner
	}
}

var numbered = regexp.MustCompile(`^\d+\.$`)

func (b *Block) markdownItem(text, inner string) string {
	bullet, label := "- ", strings.TrimSpace(b.Label)
	if numbered.MatchString(label) {
		bullet, label = label+" ", ""
	}
	if b.Kind == KindValue {
		text = plaintext.Code(b.Text)
	}
	item := bullet + say.If(label != "", "**"+plaintext.Markdown(label)+"** ") + text + "\n" + say.If(inner != "" && inner[0] != '-', "\n")
	for line := range strings.Lines(inner) {
		item += say.If(line != "\n", strings.Repeat(" ", len(bullet))) + line
	}
	return item
}

func (b *Block) markdownTable() string {
	rows, note := b.parts()
	var text strings.Builder
	for i, row := range rows {
		text.WriteString("| " + strings.Join(lists.Map(row, func(cell Cell) string {
			// Parsers disagree on when a backslash keeps a bar from ending the cell, so the bar is spelled out.
			words := plaintext.Markdown(strings.ReplaceAll(cell.Text, "|", `\u007c`))
			return say.If(cell.File != "", "[") + words + say.If(cell.File != "", "]("+cell.File+")")
		}), " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Join(lists.Map(row, func(title Cell) string { return "|---" + say.If(title.Right, ":") }), "") + "|\n")
		}
	}
	return say.Join("\n", text.String(), Markdown(note))
}
