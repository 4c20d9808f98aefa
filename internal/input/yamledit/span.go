package yamledit

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// start is the offset of a node's first byte. The parser counts columns in characters.
func (d *Document) start(node *yaml.Node) int {
	if node.Line < 1 || node.Line > len(d.lines) {
		return len(d.text)
	}
	offset := d.lines[node.Line-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(d.text[offset:])
		offset += size
	}
	return offset
}

var (
	doubleQuoted = regexp.MustCompile(`(?s)^"([^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'([^']|'')*'`)
	closing      = regexp.MustCompile(`^(\s|,|#[^\n]*)*[\]}]`)
)

// end is the offset after a node's last byte, which the parser does not tell.
func (d *Document) end(node *yaml.Node) int {
	start := d.start(node)
	rest := d.text[start:]
	switch {
	case node.Kind == yaml.AliasNode:
		return start + len("*") + len(node.Value)
	case isFlow(node) && len(node.Content) == 0:
		return start + 1 + len(closing.Find(rest[min(1, len(rest)):]))
	case len(node.Content) > 0:
		end := d.end(node.Content[len(node.Content)-1])
		if isFlow(node) {
			end += len(closing.Find(d.text[end:]))
		}
		return end
	case node.Style == yaml.DoubleQuotedStyle:
		return start + len(doubleQuoted.Find(rest))
	case node.Style == yaml.SingleQuotedStyle:
		return start + len(singleQuoted.Find(rest))
	case node.Style != 0: // a block scalar, whose words start on the next line
		start = d.lineEnd(start)
	}
	for word := range strings.FieldsSeq(node.Value) {
		start += max(0, bytes.Index(d.text[start:], []byte(word))) + len(word)
		start = min(start, len(d.text))
	}
	// The empty lines after a block scalar such as |+ are a part of it.
	for kept := node.Value; strings.HasSuffix(kept, "\n\n"); kept = kept[:len(kept)-1] {
		start = d.lineEnd(start + 1 + bytes.IndexByte(d.text[start:], '\n'))
	}
	return start
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func (d *Document) lineStart(offset int) int { return bytes.LastIndexByte(d.text[:offset], '\n') + 1 }

// lineEnd is the offset of the line break that follows.
func (d *Document) lineEnd(offset int) int {
	if i := bytes.IndexAny(d.text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(d.text)
}

// leads reports whether only white space comes before an offset on its line.
func (d *Document) leads(offset int) bool {
	return len(bytes.TrimSpace(d.text[d.lineStart(offset):offset])) == 0
}

// newLine breaks a line as the text does, and indents the next as far as an offset.
func (d *Document) newLine(offset int) string {
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(d.text[d.lineStart(offset):offset]))
	if bytes.Contains(d.text, []byte("\r\n")) {
		return "\r\n" + indent
	}
	return "\n" + indent
}

// itemStart is the offset of an item of a list, with its dash if it has one.
func (d *Document) itemStart(list, item *yaml.Node) int {
	if isFlow(list) {
		return d.start(item)
	}
	return max(0, bytes.LastIndexByte(d.text[:d.start(item)], '-'))
}
