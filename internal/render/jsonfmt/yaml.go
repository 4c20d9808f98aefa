package jsonfmt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
)

// AppendYAML appends src, which must be valid and compact JSON, as block YAML
// that readers of YAML 1.1 (kubectl) and 1.2 take alike. Every line starts with margin.
//
// The YAML libraries will not do here: they print bidi controls as they are,
// and need seconds for the millions of finding IDs in a large report.
func AppendYAML(out, src []byte, margin string) []byte {
	y := yamlWriter{src: src, out: append(out, margin...)}
	y.value(margin)
	return y.out
}

type yamlWriter struct {
	src, out []byte
}

// value writes the next value where the cursor stands, and ends the line.
func (y *yamlWriter) value(margin string) {
	if !y.atBlock() {
		y.inline()
		y.out = append(y.out, '\n')
		return
	}
	for list := y.take(1)[0] == '['; ; y.out = append(y.out, margin...) {
		if list {
			y.out = append(y.out, "- "...)
			y.value(margin + "  ")
		} else {
			y.member(margin)
		}
		if y.take(1)[0] != ',' {
			return
		}
	}
}

func (y *yamlWriter) member(margin string) {
	// YAML looks no further than this for the colon after a key.
	const longestKey = 1000
	key := appendYAMLString(nil, y.take(stringEnd(y.src, 0)))
	if len(key) > longestKey {
		key = fmt.Appendf(nil, "? %s\n%s", key, margin)
	}
	y.out = append(append(y.out, key...), y.take(1)...)
	if y.atBlock() {
		y.out = append(append(append(y.out, '\n'), margin...), ' ')
	}
	y.out = append(y.out, ' ')
	y.value(margin + "  ")
}

// atBlock reports whether the next value is an object with members, or a list
// that holds a container.
func (y *yamlWriter) atBlock() bool {
	if y.src[0] != '[' {
		return y.src[0] == '{' && y.src[1] != '}'
	}
	for i := 1; ; i++ {
		switch y.src[i] {
		case '"':
			i = stringEnd(y.src, i) - 1
		case '{', '[':
			return true
		case ']':
			return false
		}
	}
}

// inline writes a scalar, an empty object, or a list of scalars.
func (y *yamlWriter) inline() {
	switch y.src[0] {
	case '"':
		y.out = appendYAMLString(y.out, y.take(stringEnd(y.src, 0)))
	case '{':
		y.out = append(y.out, y.take(2)...)
	case '[':
		y.out = append(y.out, y.take(1)...)
		for y.src[0] != ']' {
			if y.src[0] == ',' {
				y.out = append(append(y.out, y.take(1)...), ' ')
			}
			y.inline()
		}
		y.out = append(y.out, y.take(1)...)
	default:
		end := bytes.IndexAny(y.src, ",]}")
		if end < 0 {
			end = len(y.src)
		}
		y.out = append(y.out, y.take(end)...)
	}
}

func (y *yamlWriter) take(n int) []byte {
	taken := y.src[:n]
	y.src = y.src[n:]
	return taken
}

// YAMLString returns s as a YAML scalar, in quotes unless it is a plain word.
func YAMLString(s string) string { return string(appendYAMLString(nil, appendQuoted(nil, s))) }

var escapePair = regexp.MustCompile(`\\\\|\\ud[89ab]..\\ud[c-f]..`)

func appendYAMLString(out, quoted []byte) []byte {
	if word := quoted[1 : len(quoted)-1]; isPlainWord(word) {
		return append(out, word...)
	}
	start := len(out)
	out = appendString(out, quoted)
	if !bytes.Contains(out[start:], []byte(`\ud`)) {
		return out
	}
	// YAML has no surrogate pairs.
	return append(out[:start], escapePair.ReplaceAllFunc(out[start:], func(pair []byte) []byte {
		if len(pair) == 2 {
			return pair
		}
		high, _ := strconv.ParseInt(string(pair[2:6]), 16, 32)
		low, _ := strconv.ParseInt(string(pair[8:]), 16, 32)
		return fmt.Appendf(nil, `\U%08x`, utf16.DecodeRune(rune(high), rune(low)))
	})...)
}

func isPlainWord(word []byte) bool {
	for i, c := range word {
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || strings.IndexByte("0123456789._/-", c) < 0) {
			return false
		}
	}
	if len(word) > len("false") {
		return true
	}
	switch strings.ToLower(string(word)) {
	case "", "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return false
	}
	return true
}

// FromYAML converts the first document of a YAML text to JSON.
func FromYAML(text []byte) ([]byte, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(text, &doc); err != nil {
		return nil, err
	}
	if len(doc.Content) == 0 {
		return []byte("null"), nil
	}
	return appendNode(nil, doc.Content[0])
}

func appendNode(out []byte, n *yaml.Node) ([]byte, error) {
	switch n.Kind {
	case yaml.ScalarNode:
		return appendScalar(out, n), nil
	case yaml.AliasNode:
		return nil, fmt.Errorf("line %d: YAML aliases are not supported", n.Line)
	}
	brackets, step := "[]", 1
	if n.Kind == yaml.MappingNode {
		brackets, step = "{}", 2
	}
	out = append(out, brackets[0])
	for i := 0; i < len(n.Content); i += step {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == yaml.MappingNode {
			out = append(appendQuoted(out, n.Content[i].Value), ':')
		}
		var err error
		out, err = appendNode(out, n.Content[i+step-1])
		if err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}

func appendScalar(out []byte, n *yaml.Node) []byte {
	switch {
	case n.Tag == "!!null":
		return append(out, "null"...)
	case n.Style == 0 && json.Valid([]byte(n.Value)):
		// A number keeps its digits, even one that overflows a float.
		return append(out, n.Value...)
	}
	return appendQuoted(out, n.Value)
}
