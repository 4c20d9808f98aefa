package sample

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

const word = "example"

func (m *Maker) leastScalar(p Pair) (least option) {
	for value := range m.scalars(p, m.ownHints(p, &Hints{})) {
		if !m.valid(p.Node, value) {
			continue
		}
		if p.Also == nil || len(p.nodes()) == 1 && p.Node != nil || m.valid(p.Also, value) {
			return option{value, true}
		}
		if !least.ok {
			least = option{value, true}
		}
	}
	return least
}

type choicesKey struct {
	pair  pairKey
	hints string
}

// Choices lists valid values that are worth trying, for a schema that is
// neither an object nor a list.
func (m *Maker) Choices(p Pair, hints *Hints) []any {
	return m.choices.Get(choicesKey{p.key(), hints.key}, func() (choices []any) {
		seen := map[any]bool{}
		for value := range m.scalars(p, m.ownHints(p, hints)) {
			switch value.(type) {
			case map[string]any, []any:
			default:
				if seen[value] {
					continue
				}
				seen[value] = true
			}
			if m.valid(p.Node, value) {
				choices = append(choices, value)
			}
		}
		return choices
	})
}

// scalars yields candidates, the plainest first. Not all are valid.
func (m *Maker) scalars(p Pair, hints *Hints) iter.Seq[any] {
	return func(yield func(any) bool) {
		for _, source := range m.sources(p) {
			for _, value := range source(p, hints) {
				if value != nil && !yield(value) {
					return
				}
			}
		}
	}
}

type source func(Pair, *Hints) []any

func (m *Maker) sources(p Pair) []source {
	if p.Node != nil && len(p.Node.Keywords.Enum) > 0 {
		return []source{stated}
	}
	texts := []source{formatted, plainStrings, m.matchingStrings, m.hintedStrings, oddStrings}
	switch p.typ() {
	case "boolean":
		return []source{fixed(true, false)}
	case "integer":
		return []source{stated, numbers}
	case "number":
		return []source{stated, numbers, fixed(1.5, 1e39)}
	case "string":
		return append([]source{stated}, texts...)
	case schema.IntOrString:
		return append([]source{stated, numbers}, texts...)
	}
	return append(texts, stated, numbers, fixed(true, 1.5, map[string]any{}, map[string]any{Key: word}, []any{word}, []any{map[string]any{Key: word}}))
}

func fixed(values ...any) source { return func(Pair, *Hints) []any { return values } }

// stated lists the values that the schemas name.
func stated(p Pair, _ *Hints) (values []any) {
	for _, n := range p.nodes() {
		values = append(values, decode(n.Keywords.Enum)...)
		for _, raw := range []*v1.JSON{n.Keywords.Default, n.Keywords.Example} {
			if raw != nil {
				values = append(values, decode([]v1.JSON{*raw})...)
			}
		}
	}
	// An empty string makes a poor example, and Go clients take it for no value.
	if i := slices.IndexFunc(values, func(value any) bool { return value == "" }); i >= 0 {
		values = append(slices.Delete(values, i, i+1), "")
	}
	return values
}

func decode(raws []v1.JSON) (values []any) {
	for _, raw := range raws {
		var value any
		if json.Unmarshal(raw.Raw, &value) == nil && value != nil {
			values = append(values, value)
		}
	}
	return values
}

func numbers(p Pair, hints *Hints) []any {
	candidates := []float64{1, 2, 0}
	marks := slices.Clone(hints.numbers)
	for _, n := range p.nodes() {
		k := &n.Keywords
		for _, bound := range []*float64{k.Minimum, k.Maximum, k.MultipleOf} {
			if bound == nil {
				continue
			}
			marks = append(marks, *bound)
			if k.MultipleOf != nil {
				candidates = append(candidates, math.Ceil(*bound / *k.MultipleOf)**k.MultipleOf, math.Floor(*bound / *k.MultipleOf + 1)**k.MultipleOf)
			}
		}
	}
	for _, mark := range marks {
		candidates = append(candidates, mark, math.Floor(mark)+1, math.Ceil(mark)-1)
		if p.typ() == "number" {
			candidates = append(candidates, mark+0.25, mark-0.25)
		}
	}
	var values []any
	for _, x := range append(candidates, -1, 100, math.MaxInt32+1, math.MinInt32-1) {
		// Beyond 2^53, not every tool reads a number back the same.
		if math.IsNaN(x) || math.Abs(x) > 1<<53 {
			continue
		}
		if x == math.Trunc(x) {
			values = append(values, int64(x))
		} else if p.typ() != "integer" {
			values = append(values, x)
		}
	}
	return values
}

func formatted(p Pair, _ *Hints) (values []any) {
	for _, n := range p.nodes() {
		values = append(values, formatSamples(strings.ReplaceAll(n.Keywords.Format, "-", ""))...)
	}
	return values
}

func formatSamples(format string) []any {
	switch format {
	case "datetime":
		return []any{"2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"}
	case "date":
		return []any{"2024-01-01", "2025-01-01"}
	case "duration":
		return []any{"1m", "1s", "0s", "1000h", "1d"}
	case "byte":
		return []any{"ZXhhbXBsZQ==", "b3RoZXI="}
	case "uri":
		return []any{"https://example.com", "http://example.org"}
	case "email":
		return []any{"user@example.com", "user@example.org"}
	case "ipv4":
		return []any{"192.0.2.1", "192.0.2.2"}
	case "ipv6":
		return []any{"2001:db8::1", "2001:db8::2"}
	case "cidr":
		return []any{"192.0.2.0/24", "2001:db8::/32"}
	case "mac":
		return []any{"00:00:5e:00:53:01", "00:00:5e:00:53:02"}
	case "uuid", "uuid3", "uuid4", "uuid5":
		return []any{"00000000-0000-4000-8000-000000000001", "00000000-0000-3000-8000-000000000001", "00000000-0000-5000-8000-000000000001"}
	case "bsonobjectid":
		return []any{"000000000000000000000001"}
	case "isbn", "isbn10", "isbn13":
		return []any{"0000000000", "9780000000002"}
	case "creditcard":
		return []any{"4111111111111111"}
	case "ssn":
		return []any{"000-00-0000"}
	case "hexcolor", "rgbcolor":
		return []any{"#000000", "rgb(0,0,0)"}
	}
	return nil
}

func plainStrings(Pair, *Hints) []any { return []any{word, "other"} }

func oddStrings(Pair, *Hints) []any {
	return []any{"", "a", "Not valid!", "1", "1s", "1h", "50%", "/a", "example.com", "https://example.com", "192.0.2.1", "192.0.2.0/24"}
}

func (p Pair) patterns() (first, second string) {
	if p.Node != nil {
		first = p.Node.Keywords.Pattern
	}
	if p.Also != nil {
		second = p.Also.Keywords.Pattern
	}
	return first, second
}

// matchingStrings fits the patterns and the least lengths.
func (m *Maker) matchingStrings(p Pair, _ *Hints) (values []any) {
	first, second := p.patterns()
	for _, n := range slices.Backward(p.nodes()) {
		length := 1
		if n.Keywords.MinLength != nil {
			length = max(length, int(min(*n.Keywords.MinLength, maxLength)))
		}
		if text, ok := m.Matching(first, second, "", length); ok {
			values = append(values, text)
		}
		if text, ok := m.Matching(first, "", "", length); ok {
			values = append(values, text)
			if longer, ok := m.Matching(first, "", "", len(text)+1); ok {
				values = append(values, longer)
			}
		}
	}
	return values
}

// maxLength bounds the strings that are made.
const maxLength = 1 << 17

// Long is a string of at least the given length that matches the pattern.
func (m *Maker) Long(pattern string, length int) (string, bool) {
	if length < 0 || length > maxLength {
		return "", false
	}
	if pattern == "" {
		return letters()[:length], true
	}
	return m.Matching(pattern, "", "", length)
}

// letters is shared by all long strings.
var letters = sync.OnceValue(func() string { return strings.Repeat("a", maxLength) })

// hintedStrings draws on the literals of rules: as values, patterns and lengths.
func (m *Maker) hintedStrings(p Pair, hints *Hints) (values []any) {
	own, _ := p.patterns()
	for _, text := range hints.strings {
		if !strings.HasPrefix(text, "^") || len(text) == 1 {
			values = append(values, text)
		}
		if !strings.ContainsAny(text, `^$[\*+|`) {
			if hints.affixes {
				values = append(values, text+word, word+text)
				if match, ok := m.Matching(own, regexp.QuoteMeta(text), "", 1); ok && own != "" {
					values = append(values, match)
				}
			}
			continue
		}
		if match, ok := m.Matching(own, text, "", 1); ok {
			values = append(values, match)
		}
		if mismatch, ok := m.Matching(own, "", text, 1); ok {
			values = append(values, mismatch)
		}
	}
	for _, number := range hints.numbers {
		if text, ok := m.Long(own, int(min(number, maxLength))+1); ok && hints.sizes && number > 1 {
			values = append(values, text)
		}
	}
	return values
}
