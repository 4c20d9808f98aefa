// Package celrule reads what a CEL validation rule mentions from its tokens
// alone, which is far cheaper than parsing it.
package celrule

import (
	"slices"
	"strconv"
	"strings"

	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Rule is a scanned rule.
type Rule struct {
	// Names holds the identifiers, with Kubernetes' escapes undone.
	Names []string
	// Strings and Numbers hold the literals.
	Strings []string
	Numbers []float64

	tokens []token
}

type token struct {
	text string
	name bool
}

// Scan reads any text, whether or not it is valid CEL.
func Scan(text string) *Rule {
	r := &Rule{}
	for text != "" {
		text = text[r.next(text):]
	}
	return r
}

// next records the token that text starts with, and returns its length.
func (r *Rule) next(text string) int {
	switch c := text[0]; {
	case c <= ' ':
		return 1
	case strings.HasPrefix(text, "//"):
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment)
	case isQuote(c):
		return r.literal(text, false)
	case (c == 'r' || c == 'R') && len(text) > 1 && isQuote(text[1]):
		return 1 + r.literal(text[1:], true)
	case isDigit(c):
		n := span(text, func(c byte) bool { return isDigit(c) || c == '.' })
		if number, err := strconv.ParseFloat(text[:n], 64); err == nil {
			r.Numbers = append(r.Numbers, number)
		}
		r.tokens = append(r.tokens, token{text: text[:n]})
		return n
	case isLetter(c):
		n := span(text, func(c byte) bool { return isLetter(c) || isDigit(c) })
		name := FieldName(text[:n])
		r.Names = append(r.Names, name)
		r.tokens = append(r.tokens, token{name, true})
		return n
	}
	r.tokens = append(r.tokens, token{text: text[:1]})
	return 1
}

func (r *Rule) literal(text string, raw bool) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	var value []byte
	i := len(quote)
	for ; i < len(text) && !strings.HasPrefix(text[i:], quote); i++ {
		if !raw && text[i] == '\\' && i+1 < len(text) {
			i++
		}
		value = append(value, text[i])
	}
	r.Strings = append(r.Strings, string(value))
	r.tokens = append(r.tokens, token{text: quote})
	return min(len(text), i+len(quote))
}

func isQuote(c byte) bool  { return c == '"' || c == '\'' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func span(text string, in func(byte) bool) int {
	n := 0
	for n < len(text) && in(text[n]) {
		n++
	}
	return n
}

// FieldName is the property that an identifier stands for.
func FieldName(identifier string) string {
	if strings.Contains(identifier, "__") {
		if name, ok := apiservercel.Unescape(identifier); ok {
			return name
		}
	}
	return identifier
}

// Transition reports whether the rule compares a value with its predecessor.
func (r *Rule) Transition() bool {
	for i, t := range r.tokens {
		if t.name && t.text == "oldSelf" && !r.isField(i) {
			return true
		}
	}
	return false
}

// isField tells x.name from .name, which is a variable.
func (r *Rule) isField(i int) bool {
	dot := i - 1
	if r.text(dot) == "?" {
		dot--
	}
	return dot > 0 && r.text(dot) == "." && (r.tokens[dot-1].name && r.text(dot-1) != "in" || strings.Contains(")]}", r.text(dot-1)))
}

// Mentions reports whether the rule may name the property.
func (r *Rule) Mentions(name string) bool {
	return slices.Contains(r.Names, name) || slices.Contains(r.Strings, name)
}

// MayRead is false only when the rule cannot read the value at path, which
// starts at the rule's own schema. Testing for presence is not reading.
func (r *Rule) MayRead(path schema.Path) bool {
	for i, t := range r.tokens {
		if !t.name || t.text != "self" && t.text != "oldSelf" {
			continue
		}
		fields, end := r.selection(i + 1)
		presence := r.text(i-2) == "has" && r.text(i-1) == "(" && r.text(end) == ")"
		if overlaps(fields, path) && (!presence || len(fields) >= len(path)) {
			return true
		}
	}
	return false
}

// selection reads a chain such as .a.?b from token i on, up to any call.
func (r *Rule) selection(i int) (fields []string, end int) {
	for r.text(i) == "." {
		name := i + 1
		if r.text(name) == "?" {
			name++
		}
		if name >= len(r.tokens) || !r.tokens[name].name || r.text(name+1) == "(" {
			break
		}
		fields, i = append(fields, r.text(name)), name+1
	}
	return fields, i
}

func (r *Rule) text(i int) string {
	if i < 0 || i >= len(r.tokens) {
		return ""
	}
	return r.tokens[i].text
}

func overlaps(fields []string, path schema.Path) bool {
	for i := range min(len(fields), len(path)) {
		if path[i].Kind == schema.IntoField && path[i].Name != fields[i] {
			return false
		}
	}
	return true
}
