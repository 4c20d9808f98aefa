package tree

import (
	"bytes"
	"fmt"

	yaml "go.yaml.in/yaml/v3"
)

// Limits on one manifest file, with its aliases expanded.
const (
	MaxSize   = 32 << 20 // bytes
	MaxValues = 500_000
	MaxDepth  = 256 // levels of mappings and sequences
)

// The errors for a manifest that is past a limit.
var (
	ErrTooLarge = ManifestLimits().TooLarge()
	ErrTooMany  = ManifestLimits().TooMany()
	ErrTooDeep  = ManifestLimits().TooDeep()
)

// Limits bound the bytes, the values and the nesting of some text.
type Limits struct{ Size, Values, Depth int }

// ManifestLimits are the limits on one manifest file.
func ManifestLimits() Limits { return Limits{MaxSize, MaxValues, MaxDepth} }

// LimitError names the limit that some input is past.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// TooLarge is the error for input past l.Size.
func (l Limits) TooLarge() error {
	return LimitError(fmt.Sprintf("larger than the limit of %d MiB", l.Size>>20))
}

// TooMany is the error for input past l.Values.
func (l Limits) TooMany() error {
	return LimitError(fmt.Sprintf("more values than the limit of %d", l.Values))
}

// TooDeep is the error for input past l.Depth.
func (l Limits) TooDeep() error {
	return LimitError(fmt.Sprintf("nested deeper than the limit of %d levels", l.Depth))
}

// CheckText refuses text that a parser would need too much memory for. It
// counts the punctuation that can start a value, even inside a string.
func (l Limits) CheckText(text []byte) error {
	if len(text) > l.Size {
		return l.TooLarge()
	}
	if len(text) <= l.Values {
		return nil
	}
	count := func(marks ...string) (n int) {
		for _, mark := range marks {
			n += bytes.Count(text, []byte(mark))
		}
		return n
	}
	// To count one byte is far quicker than to count two, and mostly enough.
	if marks := count(":", ",", "[", "?"); marks+count("-") > l.Values && marks+count("- ", "-\n", "-\r", "-\t") > l.Values {
		return l.TooMany()
	}
	return nil
}

// Extent is how large a document is, or several together.
type Extent struct{ size, count, depth int }

// Add counts one more document of a manifest file, and reports any limit that the sum is past.
func (e *Extent) Add(v *Value) error {
	return e.add(Extent{v.Size, v.Count, v.Depth}, ManifestLimits())
}

func (e *Extent) add(other Extent, l Limits) error {
	*e = Extent{e.size + other.size, e.count + other.count, max(e.depth, other.depth)}
	switch {
	case e.size > l.Size:
		return l.TooLarge()
	case e.count > l.Values:
		return l.TooMany()
	case e.depth > l.Depth:
		return l.TooDeep()
	}
	return nil
}

// MayAlias is false for YAML that certainly uses no alias.
func MayAlias(text []byte) bool { return hasName(text, '&') && hasName(text, '*') }

func hasName(text []byte, indicator byte) bool {
	for {
		_, after, found := bytes.Cut(text, []byte{indicator})
		if !found || len(after) == 0 {
			return false
		}
		if c := after[0]; c == '-' || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			return true
		}
		text = after
	}
}

// CheckNode measures what a YAML document expands to, without expanding it. The
// YAML library bounds the number of aliases, but not the text that they repeat.
func (l Limits) CheckNode(root *yaml.Node) error {
	anchored := map[*yaml.Node]Extent{}
	_, err := l.measure(root, anchored)
	if err != nil && len(anchored) > 0 {
		return fmt.Errorf("with its aliases expanded, %w", err)
	}
	return err
}

func (l Limits) measure(node *yaml.Node, anchored map[*yaml.Node]Extent) (Extent, error) {
	if node.Kind == yaml.AliasNode {
		return anchored[node.Alias], nil // zero for a cycle, which the library refuses
	}
	extent := Extent{size: len(node.Value), count: 1}
	for _, child := range node.Content {
		inner, err := l.measure(child, anchored)
		if err != nil {
			return extent, err
		}
		if node.Kind != yaml.DocumentNode {
			inner.depth++
		}
		if err := extent.add(inner, l); err != nil {
			return extent, err
		}
	}
	if node.Anchor != "" {
		anchored[node] = extent
	}
	return extent, nil
}
