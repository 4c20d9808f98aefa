package tree

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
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

// escapes holds how many bytes longer json.Marshal spells each ASCII character.
var escapes = func() (extra [256]uint8) {
	for c := range byte(utf8.RuneSelf) {
		quoted, _ := json.Marshal(string(c)) // a string always encodes
		extra[c] = uint8(len(quoted) - len(`"c"`))
	}
	return extra
}()

// quotedSize is the length of json.Marshal(text), without the work of making it.
func quotedSize(text string) int {
	size, bits := len(text)+len(`""`), byte(0)
	for i := range len(text) {
		size, bits = size+int(escapes[text[i]]), bits|text[i]
	}
	if bits >= utf8.RuneSelf {
		size += (strings.Count(text, "\u2028") + strings.Count(text, "\u2029")) * (len(`\u2028`) - len("\u2028"))
	}
	return size
}
