package yamlblock

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// line locates the first character of a line that is neither blank nor a comment.
// Those two never start or end an entry, so they stay with the entry above.
type line struct{ offset, column int32 }

// block is a run of lines.
type block struct {
	source []byte // the document, up to the block's end
	lines  []line
}

// maxLines bounds the memory of an index. A longer document is declined.
const maxLines = 1 << 20

// appendLines indexes a document that ends with a line feed, up to maxLines.
func appendLines(lines []line, document []byte) []line {
	for start := 0; start < len(document) && len(lines) < maxLines; {
		column := indentation(document[start:])
		offset := start + column
		if c := document[offset]; c != '\n' && c != '#' {
			lines = append(lines, line{int32(offset), int32(column)})
		}
		start = offset + bytes.IndexByte(document[offset:], '\n') + 1
	}
	return lines
}

// indentation counts leading spaces, eight at a time, as they are half of a CRD's bytes.
func indentation(text []byte) int {
	const eightSpaces = 0x2020202020202020
	n := 0
	for ; n+8 <= len(text); n += 8 {
		if others := binary.LittleEndian.Uint64(text[n:]) ^ eightSpaces; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(text) && text[n] == ' ' {
		n++
	}
	return n
}

// start is the offset of the block's first character.
func (b block) start() int {
	if len(b.lines) == 0 {
		return len(b.source)
	}
	return int(b.lines[0].offset)
}

func (b block) text() []byte { return b.source[b.start():] }

// cut splits off the first entry. The items under a key may stand in its own column.
func (b block) cut() (entry, rest block) {
	column, keyed := b.lines[0].column, !isItem(b.text())
	for i, next := range b.lines[1:] {
		if next.column > column || keyed && next.column == column && isItem(b.source[next.offset:]) {
			continue
		}
		return block{b.source[:next.offset-next.column], b.lines[:i+1]}, block{b.source, b.lines[i+1:]}
	}
	return b, block{}
}

// nested returns the mapping or sequence that is an entry's value, if it is one.
// rest is what follows the key or dash. It may change b's first line.
func (b block) nested(rest []byte) (block, bool) {
	if rest[0] == '\n' || rest[0] == '#' {
		inner := block{b.source, b.lines[1:]}
		return inner, len(inner.lines) > 0 && startsEntry(inner.text())
	}
	if !isItem(b.text()) || !startsEntry(rest) {
		return block{}, false
	}
	// In "- key: value", the dash counts as indentation.
	shift := int32(len(b.text()) - len(rest))
	b.lines[0] = line{b.lines[0].offset + shift, b.lines[0].column + shift}
	return b, true
}

// holdsEntries guesses whether an entry's value is a mapping or a sequence.
func (b block) holdsEntries() bool {
	return len(b.lines) > 1 && startsEntry(b.source[b.lines[1].offset:])
}

// isIndented reports whether every later line stands to the right of the first.
func (b block) isIndented() bool {
	for _, later := range b.lines[1:] {
		if later.column <= b.lines[0].column {
			return false
		}
	}
	return true
}

func startsEntry(text []byte) bool { return isItem(text) || keyLength(text) > 0 }

// isItem takes text that ends with a line feed, as does all text below.
func isItem(text []byte) bool { return text[0] == '-' && isSpace(text[1]) }

func isSpace(c byte) bool { return c == ' ' || c == '\n' }

// isOrdinary is false for text with a character that YAML forbids, or takes for a
// line break or a byte order mark.
func isOrdinary(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; ' ' <= c && c <= '~' || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r < 0xa0 || size == 1 || r == '\u2028' || r == '\u2029' || r == 0xfeff || r == 0xfffe || r == 0xffff {
			return false
		}
		i += size - 1
	}
	return true
}
