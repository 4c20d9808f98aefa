package sample

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Hints are the fields and literals that some rules or alternatives mention.
// The zero value has none.
type Hints struct {
	key            string // equal keys mean equal literals
	names, strings []string
	numbers        []float64
	// sizes and affixes report that lengths, or parts of strings, are tested.
	sizes, affixes bool
}

func (h *Hints) clone() *Hints {
	c := *h
	c.names, c.strings, c.numbers = slices.Clip(c.names), slices.Clip(c.strings), slices.Clip(c.numbers)
	return &c
}

// RuleHints reads CEL rules.
func (m *Maker) RuleHints(rules ...string) *Hints {
	h := &Hints{}
	for _, rule := range rules {
		m.addRule(h, rule)
	}
	return h
}

func (m *Maker) addRule(h *Hints, text string) {
	rule := m.cache.Scan(text)
	h.key += text + "\x00"
	h.names = append(h.names, rule.Names...)
	h.strings = append(h.strings, rule.Strings...)
	h.numbers = append(h.numbers, rule.Numbers...)
	h.sizes = h.sizes || rule.Mentions("size")
	h.affixes = h.affixes || rule.Mentions("startsWith") || rule.Mentions("endsWith") || rule.Mentions("contains")
}

// AlternativeHints reads the allOf, anyOf, oneOf and not of the pair.
func AlternativeHints(p Pair) *Hints {
	h := &Hints{}
	for _, n := range p.nodes() {
		h.addAlternatives(n)
	}
	return h
}

func (h *Hints) addAlternatives(n *schema.Node) {
	if n == nil {
		return
	}
	branches := schema.Children{AllOf: n.AllOf, AnyOf: n.AnyOf, OneOf: n.OneOf, Not: n.Not}
	branches.Each(func(branch *schema.Node) {
		h.key += string(branch.Shape[:])
		h.addBranch(branch)
	})
}

func (h *Hints) addBranch(n *schema.Node) {
	k := &n.Keywords
	h.names = append(h.names, k.Required...)
	for _, property := range n.Properties {
		h.names = append(h.names, property.Name)
	}
	if k.Pattern != "" {
		h.strings = append(h.strings, k.Pattern)
	}
	for _, value := range slices.Concat(decode(k.Enum), formatted(Pair{Node: n}, nil)) {
		switch value := value.(type) {
		case string:
			h.strings = append(h.strings, value)
		case int64:
			h.numbers = append(h.numbers, float64(value))
		}
	}
	for _, bound := range []*float64{k.Minimum, k.Maximum} {
		if bound != nil {
			h.numbers = append(h.numbers, *bound)
		}
	}
	for _, size := range []*int64{k.MinLength, k.MaxLength, k.MinItems, k.MaxItems} {
		if size != nil {
			h.numbers, h.sizes = append(h.numbers, float64(*size)), true
		}
	}
	n.Each(h.addBranch)
}

// ownHints adds what the pair's own rules and alternatives mention.
func (m *Maker) ownHints(p Pair, hints *Hints) *Hints {
	h := hints.clone()
	for _, n := range p.nodes() {
		h.addAlternatives(n)
		for _, rule := range n.Keywords.XValidations {
			m.addRule(h, rule.Rule)
		}
	}
	return h
}
