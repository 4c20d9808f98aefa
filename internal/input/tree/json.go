package tree

import (
	"encoding/json"
	"strings"
)

// JSON is the value as encoding/json writes it: compact, with sorted keys.
func (v *Value) JSON() []byte { return v.appendJSON(make([]byte, 0, v.Size)) }

func (v *Value) appendJSON(buf []byte) []byte {
	switch v.Kind {
	case String:
		return appendQuoted(buf, v.Text, v.Size)
	case Array:
		buf = append(buf, '[')
		for i, item := range v.Items {
			buf = item.appendJSON(appendComma(buf, i))
		}
		return append(buf, ']')
	case Object:
		buf = append(buf, '{')
		for i, field := range v.Fields {
			buf = appendQuoted(appendComma(buf, i), field.Name, quotedSize(field.Name))
			buf = field.Value.appendJSON(append(buf, ':'))
		}
		return append(buf, '}')
	default:
		return append(buf, v.Text...)
	}
}

func appendComma(buf []byte, index int) []byte {
	if index == 0 {
		return buf
	}
	return append(buf, ',')
}

func appendQuoted(buf []byte, text string, size int) []byte {
	if size == len(text)+len(`""`) {
		return append(append(append(buf, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(buf, quoted...)
}

// quotedSize is the length of json.Marshal(text), without the work of making it.
func quotedSize(text string) int {
	const shortEscape, longEscape = len(`\n`), len(`\u0000`)
	size := len(text) + len(`""`)
	for i := range len(text) {
		switch c := text[i]; {
		case c > '\\' && c < 0x80, c == ' ':
		case c == '"', c == '\\', c == '\n', c == '\t', c == '\r', c == '\b', c == '\f':
			size += shortEscape - 1
		case c < ' ', c == '<', c == '>', c == '&':
			size += longEscape - 1
		case c == "\u2028"[0] && (strings.HasPrefix(text[i:], "\u2028") || strings.HasPrefix(text[i:], "\u2029")):
			size += longEscape - len("\u2028")
		}
	}
	return size
}
