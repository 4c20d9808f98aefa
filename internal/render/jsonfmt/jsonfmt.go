// Package jsonfmt respells JSON text without reordering keys or rounding
// numbers: in one canonical form, laid out for diffs, and as YAML and back.
// Strings come out with hidden characters escaped, so they are fit for a terminal.
package jsonfmt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
)

// Marshal returns v as compact JSON, leaving <, > and & as they are.
func Marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

// Canonical returns the one spelling that all spellings of a value share,
// whatever their white space and string escapes. Empty input stays empty.
func Canonical(raw []byte) ([]byte, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	if !json.Valid(raw) {
		return nil, json.Compact(&bytes.Buffer{}, raw) // for its account of the fault
	}
	out := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; c {
		case ' ', '\t', '\r', '\n':
		case '"':
			end := stringEnd(raw, i)
			out = appendString(out, raw[i:end])
			i = end - 1
		default:
			out = append(out, c)
		}
	}
	if bytes.Equal(out, raw) {
		return raw, nil // so that findings which share a value still do
	}
	return out, nil
}

// Quote returns s as a string that JSON and YAML read alike.
func Quote(s string) string { return string(appendQuoted(nil, s)) }

// stringEnd returns the index after the string that opens at src[start].
func stringEnd(src []byte, start int) int {
	for end := start + 1; ; end++ {
		end += bytes.IndexByte(src[end:], '"')
		backslashes := end - len(bytes.TrimRight(src[:end], `\`))
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}

// appendString appends the canonical spelling of a valid JSON string.
func appendString(out, quoted []byte) []byte {
	if isCanonical(quoted) {
		return append(out, quoted...)
	}
	return appendQuoted(out, unquote(quoted))
}

// isCanonical recognises the common strings that appendQuoted would leave as they are.
func isCanonical(quoted []byte) bool {
	for i := 0; i < len(quoted); i++ {
		switch c := quoted[i]; {
		case c > '~', c == '#' && quoted[i+1] == '#':
			return false
		case c == '\\':
			i++
			if escape := quoted[i]; escape != '"' && escape != '\\' && escape != 'n' && escape != 't' {
				return false
			}
		}
	}
	return true
}

func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	var s string
	_ = json.Unmarshal(quoted, &s) // Callers pass strings of valid JSON.
	return s
}

func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	for i, r := range s {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case r > 0xffff && plaintext.Hidden(r):
			high, low := utf16.EncodeRune(r)
			out = fmt.Appendf(out, `\u%04x\u%04x`, high, low)
		case plaintext.Hidden(r), r == '#' && plaintext.StartsCommand(s[i:]):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
