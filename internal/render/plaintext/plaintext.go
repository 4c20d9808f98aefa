// Package plaintext makes text from an untrusted catalog fit to show: it stays
// text in a terminal, a CI log, a shell, a spreadsheet, Markdown and Mermaid.
package plaintext

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/catalog-audit/catalog-audit/internal/base/shellword"
)

// Hidden reports whether a terminal or a browser would obey or hide r instead
// of drawing it: controls, bidi overrides, zero-width marks, line separators.
func Hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == '\ufffe' || r == '\uffff' || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// StartsCommand reports whether s starts with a marker that GitHub Actions,
// Azure Pipelines or TeamCity obeys wherever it stands in a log line.
func StartsCommand[T string | []byte](s T) bool {
	if len(s) < 3 || s[0] != '#' || s[1] != '#' {
		return false
	}
	rest := strings.ToLower(string(s[2:min(len(s), 11)]))
	return rest[0] == '[' || strings.HasPrefix(rest, "vso[") || rest == "teamcity["
}

// Line returns s as one line, with hidden characters and CI markers spelled as
// Go escapes. Applying it twice changes nothing more.
func Line(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '#' }) {
		return s
	}
	var b strings.Builder
	for i, r := range s {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case r > 0xffff && Hidden(r):
			fmt.Fprintf(&b, `\U%08x`, r)
		case Hidden(r), r == '#' && i > 0 && StartsCommand(s[i-1:]):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Prose is [Line] for sentences: it first turns runs of white space into one space.
func Prose(s string) string {
	return Line(strings.Join(strings.Fields(s), " "))
}

// LogLine defuses a finished line that GitHub Actions would take for a workflow
// command, which is any whose first visible characters are two colons.
func LogLine(line string) string {
	rest := strings.TrimLeftFunc(line, unicode.IsSpace)
	if !strings.HasPrefix(rest, "::") {
		return line
	}
	return line[:len(line)-len(rest)] + `\` + rest
}

// Shell quotes s as one word of a POSIX shell command.
func Shell(s string) string { return shellword.Quote(Line(s)) }

// Cell returns s as a CSV field that no spreadsheet evaluates.
func Cell(s string) string {
	s = Line(s)
	// Where the list separator is a semicolon, a cell can also start after one.
	s = formulaStart.ReplaceAllString(s, "$1'$2")
	return s
}

var formulaStart = regexp.MustCompile(`(^|;)([\s\p{Zs}"]*[-=+@＝＋－＠])`)
