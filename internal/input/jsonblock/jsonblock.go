// Package jsonblock parses JSON, and skips the objects and arrays that it has parsed
// before, which are most of a CRD from one release to the next. It pairs the brackets
// first, so that it can look each one up by its bytes. docs/performance.md gives the gain.
package jsonblock

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

const space = " \t\r\n"

// Parser shares values between the documents that it parses. It is safe for
// concurrent use, and keeps none of their bytes.
type Parser struct {
	hasher tree.Hasher
	values tree.Table[tree.Key, *tree.Value]
}

// NewParser returns a Parser that has seen nothing.
func NewParser() *Parser { return &Parser{hasher: tree.NewHasher()} }

// Parse reads the object that text starts with, and returns the text after it.
// It returns nil if there is no valid object within tree.MaxDepth.
// Numbers are spelt as tree.FromYAML spells them.
func (p *Parser) Parse(text []byte) (v *tree.Value, rest []byte) {
	text = bytes.TrimLeft(text, space)
	if len(text) == 0 || text[0] != '{' {
		return nil, nil
	}
	s := scanner{Parser: p, text: text, spans: pairBrackets(text)}
	if s.spans == nil {
		return nil, nil
	}
	v = s.value()
	return v, text[s.offset:]
}

// span is an object or an array.
type span struct {
	end  int // offset after its closing bracket
	next int // index of the first span that is not inside it
}

// pairBrackets lists the spans of the object that text starts with, in the order
// that they open. It returns nil if that does not close, or nests too deep.
func pairBrackets(text []byte) []span {
	var spans []span
	var open []int
	for i := 0; i < len(text) && len(open) <= tree.MaxDepth; i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '{', '[':
			open, spans = append(open, len(spans)), append(spans, span{})
		case '}', ']':
			spans[open[len(open)-1]] = span{i + 1, len(spans)}
			open = open[:len(open)-1]
			if len(open) == 0 {
				return spans
			}
		}
	}
	return nil
}

// closingQuote is the offset of the quote that ends the string at start, or len(text).
func closingQuote(text []byte, start int) int {
	for i := start; ; {
		step := bytes.IndexByte(text[i+1:], '"')
		if step < 0 {
			return len(text)
		}
		i += 1 + step
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}

// scanner reads text whose brackets are paired, so it meets the last one before the end.
type scanner struct {
	*Parser
	text         []byte
	spans        []span
	offset, span int // what comes next
}

// peek skips white space.
func (s *scanner) peek() byte {
	for {
		if c := s.text[s.offset]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
		s.offset++
	}
}

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.offset++
	return true
}

// value returns nil for invalid JSON, as do the methods below.
func (s *scanner) value() *tree.Value {
	switch s.peek() {
	case '{':
		return s.shared(s.object)
	case '[':
		return s.shared(s.array)
	case '"':
		if text, ok := s.quoted(); ok {
			return tree.NewString(text)
		}
		return nil
	}
	return s.literal()
}

func (s *scanner) shared(parse func() *tree.Value) *tree.Value {
	here := s.spans[s.span]
	key := s.hasher.Key(s.text[s.offset:here.end])
	v, found := s.values.Load(key)
	if !found {
		s.offset, s.span = s.offset+1, s.span+1
		v = s.values.Keep(key, parse())
	}
	s.offset, s.span = here.end, here.next
	return v
}

func (s *scanner) object() *tree.Value {
	var fields []tree.Field
	for !s.accept('}') {
		if len(fields) > 0 && !s.accept(',') || s.peek() != '"' {
			return nil
		}
		name, ok := s.quoted()
		if !ok || !s.accept(':') {
			return nil
		}
		v := s.value()
		if v == nil {
			return nil
		}
		fields = append(fields, tree.Field{Name: name, Value: v})
	}
	return tree.NewObject(fields)
}

func (s *scanner) array() *tree.Value {
	var items []*tree.Value
	for !s.accept(']') {
		if len(items) > 0 && !s.accept(',') {
			return nil
		}
		v := s.value()
		if v == nil {
			return nil
		}
		items = append(items, v)
	}
	return tree.NewArray(items)
}

func (s *scanner) quoted() (string, bool) {
	token := s.text[s.offset : closingQuote(s.text, s.offset)+1]
	s.offset += len(token)
	if !slices.ContainsFunc(token, func(c byte) bool { return c < ' ' || c == '\\' }) && utf8.Valid(token) {
		return string(token[1 : len(token)-1]), true
	}
	var text string
	err := json.Unmarshal(token, &text)
	return text, err == nil
}

func (s *scanner) literal() *tree.Value {
	token := string(s.text[s.offset:][:bytes.IndexAny(s.text[s.offset:], `,"[]{}`+space)])
	s.offset += len(token)
	if n, err := strconv.Atoi(token); err == nil && strconv.Itoa(n) == token || token == "true" || token == "false" || token == "null" {
		return tree.NewLiteral(token)
	}
	if !json.Valid([]byte(token)) {
		return nil
	}
	v, _ := tree.FromYAML([]byte(token)) // nil on error
	return v
}
