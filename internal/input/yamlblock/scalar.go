package yamlblock

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// maxKeyLength is well under the 1,024 characters that YAML allows a key on one line.
const maxKeyLength = 512

// keyLength is the length of the simple key that text starts with, colon included, or 0.
func keyLength(text []byte) int {
	n, quote := 1, text[0]
	switch {
	case quote == '"' || quote == '\'':
		for isKeyCharacter(text[n]) {
			n++
		}
		if text[n] != quote {
			return 0
		}
		n++
	case isKeyCharacter(text[0]) && text[0] != '-' && text[0] != '.':
		for isKeyCharacter(text[n]) {
			n++
		}
	default:
		return 0
	}
	if n > maxKeyLength || text[n] != ':' || !isSpace(text[n+1]) {
		return 0
	}
	return n + 1
}

func isKeyCharacter(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '/' || c == '_' || c == '$'
}

// cutKey reads the key that text starts with. The name is certain unless the key
// may be a number, a boolean or null.
func cutKey(text []byte) (name string, length int, certain bool) {
	length = keyLength(text)
	switch {
	case length == 0:
		return "", 0, false
	case text[0] == '"' || text[0] == '\'':
		return string(text[1 : length-2]), length, true
	}
	name = string(text[:length-1])
	return name, length, isString(name)
}

// isString is false for a plain scalar that YAML 1.1 may take for something else.
func isString(plain string) bool {
	if strings.IndexByte("0123456789+-.~<", plain[0]) >= 0 {
		// No number or date looks like a flag, a version, a field path, or an amount such as 128Mi.
		return strings.HasPrefix(plain, "--") || plain[0] != '-' && (strings.Count(plain, ".") > 1 || strings.IndexByte("ims", plain[len(plain)-1]) >= 0)
	}
	if len(plain) > len("false") {
		return true
	}
	switch strings.ToLower(plain) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return false
	}
	return true
}

// scalar reads the value of an entry at column, or returns nil if it is not certain.
func scalar(text []byte, column int) *tree.Value {
	if bytes.IndexByte(text, '\t') >= 0 {
		return nil
	}
	if body, found := bytes.CutPrefix(text, []byte("|-\n")); found {
		return literal(body, column, "")
	}
	if body, found := bytes.CutPrefix(text, []byte("|\n")); found {
		return literal(body, column, "\n")
	}
	text = bytes.Trim(text, " \n")
	switch string(text) {
	case "", "null":
		return tree.NewLiteral("null")
	case "true", "false":
		return tree.NewLiteral(string(text))
	case "{}":
		return tree.NewObject(nil)
	case "[]":
		return tree.NewArray(nil)
	}
	if text[0] == '\'' || text[0] == '"' {
		return quoted(text)
	}
	return plain(text)
}

// literal reads the lines below a "|". Its first line sets the indentation.
func literal(body []byte, column int, ending string) *tree.Value {
	indent := indentation(body)
	if indent <= column || body[indent] == '\n' {
		return nil
	}
	text := make([]byte, 0, len(body))
	for row := range bytes.Lines(body) {
		spaces := indentation(row)
		if spaces < indent && row[spaces] != '\n' {
			return nil
		}
		text = append(text, row[min(spaces, indent):]...)
	}
	return tree.NewString(string(bytes.TrimRight(text, "\n")) + ending)
}

// quoted reads a quoted scalar whose only escape is a doubled single quote.
func quoted(text []byte) *tree.Value {
	inner, closed := bytes.CutSuffix(text[1:], text[:1])
	if !closed {
		return nil
	}
	if text[0] == '"' {
		if bytes.ContainsAny(inner, `"\`) {
			return nil
		}
		return tree.NewString(fold(inner))
	}
	if bytes.Count(inner, []byte("'")) != 2*bytes.Count(inner, []byte("''")) {
		return nil
	}
	return tree.NewString(strings.ReplaceAll(fold(inner), "''", "'"))
}

func plain(text []byte) *tree.Value {
	if strings.IndexByte("?:,[]{}#&*!|>%@`", text[0]) >= 0 || text[len(text)-1] == ':' {
		return nil
	}
	for _, stop := range []string{": ", ":\n"} {
		if bytes.Contains(text, []byte(stop)) {
			return nil
		}
	}
	if bytes.IndexByte(text, '#') >= 0 && (bytes.Contains(text, []byte(" #")) || bytes.Contains(text, []byte("\n#"))) {
		return nil
	}
	folded := fold(text)
	if isString(folded) {
		return tree.NewString(folded)
	}
	if n, err := strconv.Atoi(folded); err == nil && strconv.Itoa(n) == folded {
		return tree.NewLiteral(folded)
	}
	return nil
}

// fold joins the lines of a plain or quoted scalar: one line break becomes a
// space, and of several, the first is dropped.
func fold(text []byte) string {
	if bytes.IndexByte(text, '\n') < 0 {
		return string(text)
	}
	folded := make([]byte, 0, len(text))
	for {
		row, _, more := bytes.Cut(text, []byte("\n"))
		if !more {
			return string(append(folded, row...))
		}
		folded, text = append(folded, bytes.TrimRight(row, " ")...), text[len(row):]
		breaks := 0
		for ; len(text) > 0 && text[0] == '\n'; breaks++ {
			text = text[1+indentation(text[1:]):]
		}
		if breaks == 1 {
			folded = append(folded, ' ')
		}
		for range breaks - 1 {
			folded = append(folded, '\n')
		}
	}
}
