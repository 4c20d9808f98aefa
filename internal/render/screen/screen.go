// Package screen lays out paragraphs and tables for a terminal or a log. All
// text passes through plaintext, so callers may hand it anything from a catalog.
package screen

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
)

// Tone is an ANSI graphic rendition.
type Tone string

// The tones.
const (
	Plain   Tone = ""
	Bold    Tone = "1"
	Faint   Tone = "2"
	Red     Tone = "31"
	Green   Tone = "32"
	Yellow  Tone = "33"
	Magenta Tone = "35"
	Cyan    Tone = "36"
)

const (
	reset        = "\x1b[0m"
	logWidth     = 120
	minimumWidth = 40
	// Longer lines of prose are hard to read, however wide the terminal.
	proseWidth = 120
)

// Screen writes lines. Write errors stay in the bufio.Writer until its Flush.
type Screen struct {
	w          *bufio.Writer
	width      int
	cut, color bool
	started    bool
	gap        bool
	err        error
}

// New returns a screen of the given width, where zero stands for a log. Only a
// screen that has a width and is not to keep text whole ever cuts it.
func New(w *bufio.Writer, width int, color, whole bool) *Screen {
	s := &Screen{w: w, width: max(width, minimumWidth), color: color, cut: width > 0 && !whole}
	if width <= 0 {
		s.width = logWidth
	}
	return s
}

// Err returns the first error of laying out a table.
func (s *Screen) Err() error { return s.err }

// Gap puts one empty line before whatever comes next, if anything does.
func (s *Screen) Gap() { s.gap = s.started }

// Heading starts a section.
func (s *Screen) Heading(format string, args ...any) {
	s.Gap()
	s.Say(0, Bold, format, args...)
}

// Say writes a wrapped paragraph.
func (s *Screen) Say(indent int, tone Tone, format string, args ...any) {
	s.paragraph(indent, indent, tone, fmt.Sprintf(format, args...))
}

// Item writes a wrapped paragraph whose later lines are indented further.
func (s *Screen) Item(indent int, tone Tone, format string, args ...any) {
	s.paragraph(indent, indent+2, tone, fmt.Sprintf(format, args...))
}

func (s *Screen) paragraph(first, later int, tone Tone, text string) {
	indent := first
	for _, line := range wrap(plaintext.Prose(text), s.room(first), s.room(later)) {
		s.emit(strings.Repeat(" ", indent) + s.paint(tone, plaintext.LogLine(line)))
		indent = later
	}
}

// Field writes a label, and beside it a wrapped value whose spaces are kept.
func (s *Screen) Field(indent int, label string, tone Tone, value string) {
	lead := strings.Repeat(" ", indent) + s.paint(Faint, plaintext.Line(label)) + " "
	indent += twwidth.Width(label) + 1
	for _, line := range wrap(plaintext.Line(value), s.room(indent), s.room(indent)) {
		s.emit(lead + s.paint(tone, plaintext.LogLine(line)))
		lead = strings.Repeat(" ", indent)
	}
}

// Verbatim writes lines that are never wrapped or cut, so that they can be pasted.
func (s *Screen) Verbatim(indent int, tone Tone, text string) {
	for line := range strings.Lines(text) {
		line = plaintext.LogLine(plaintext.Line(strings.TrimSuffix(line, "\n")))
		s.emit(strings.Repeat(" ", indent) + s.paint(tone, line))
	}
}

// Clip shortens text to about so many lines, if this screen cuts text.
func (s *Screen) Clip(text string, lines int) string {
	if !s.cut {
		return text
	}
	return clip(plaintext.Prose(text), lines*s.room(10))
}

func (s *Screen) room(indent int) int { return max(min(s.width, proseWidth)-indent, minimumWidth/2) }

func (s *Screen) paint(tone Tone, text string) string {
	if !s.color || tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + reset
}

func (s *Screen) emit(line string) {
	if s.gap {
		s.w.WriteByte('\n')
	}
	s.started, s.gap = true, false
	s.w.WriteString(plaintext.LogLine(strings.TrimRight(line, " ")))
	s.w.WriteByte('\n')
}

// wrap breaks text at spaces. A word that is too long stays whole, so that a
// field path or an image can be searched for and copied.
func wrap(text string, first, later int) []string {
	var lines []string
	start, end, used, room := 0, -1, -1, first
	for word := range strings.SplitSeq(text, " ") {
		size := width(word)
		if used > 0 && used+1+size > room {
			lines = append(lines, text[start:end])
			start, used, room = end+1, -1, later
		}
		end += 1 + len(word)
		used += 1 + size
	}
	return append(lines, text[start:])
}

func width(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return twwidth.Width(text)
	}
	return len(text)
}

func clip(text string, room int) string {
	if width(text) <= room {
		return text
	}
	return twwidth.Truncate(text, room, "...")
}

// Flow sets short entries side by side, and breaks lines only between them.
func (s *Screen) Flow(indent int, tone Tone, entries []string) {
	const between = "   "
	line := ""
	for i, entry := range entries {
		line += plaintext.Line(entry)
		if i+1 == len(entries) || width(line+between+entries[i+1]) > s.room(indent) {
			s.Verbatim(indent, tone, line)
			line = ""
		} else {
			line += between
		}
	}
}
