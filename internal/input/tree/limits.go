package tree

import (
	"bytes"
	"fmt"

	yaml "go.yaml.in/yaml/v3"
)

// Limits on one file, with its aliases expanded.
const (
	MaxSize   = 32 << 20 // bytes
	MaxValues = 500_000
	MaxDepth  = 256 // levels of mappings and sequences
)

// The errors for input that is past a limit.
var (
	ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)
	ErrTooMany  = fmt.Errorf("more values than the limit of %d", MaxValues)
	ErrTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
)

// CheckText refuses text that a parser would need too much memory for. It
// counts the punctuation that can bring in a value, wherever that stands.
func CheckText(text []byte) error {
	if len(text) > MaxSize {
		return ErrTooLarge
	}
	if len(text) <= MaxValues {
		return nil
	}
	marks := 0
	for _, mark := range []string{":", ",", "[", "?", "- ", "-\n", "-\r", "-\t"} {
		marks += bytes.Count(text, []byte(mark))
	}
	if marks > MaxValues {
		return ErrTooMany
	}
	return nil
}

// Extent is how large a document is, or several together.
type Extent struct{ size, count, depth int }

// Add counts one more document, and reports any limit that the sum is past.
func (e *Extent) Add(v *Value) error { return e.add(Extent{v.Size, v.Count, v.Depth}) }

func (e *Extent) add(other Extent) error {
	*e = Extent{e.size + other.size, e.count + other.count, max(e.depth, other.depth)}
	switch {
	case e.size > MaxSize:
		return ErrTooLarge
	case e.count > MaxValues:
		return ErrTooMany
	case e.depth > MaxDepth:
		return ErrTooDeep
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

// checkAliases measures what a document expands to, without expanding it. The
// YAML library bounds the number of aliases, but not the text that they repeat.
func checkAliases(document []byte) error {
	var root yaml.Node
	if err := yaml.Unmarshal(document, &root); err != nil {
		return err
	}
	if _, err := measure(&root, map[*yaml.Node]Extent{}); err != nil {
		return fmt.Errorf("with its aliases expanded, %w", err)
	}
	return nil
}

func measure(node *yaml.Node, anchored map[*yaml.Node]Extent) (Extent, error) {
	if node.Kind == yaml.AliasNode {
		return anchored[node.Alias], nil // zero for a cycle, which the library refuses
	}
	extent := Extent{size: len(node.Value), count: 1}
	for _, child := range node.Content {
		inner, err := measure(child, anchored)
		if err != nil {
			return extent, err
		}
		if node.Kind != yaml.DocumentNode {
			inner.depth++
		}
		if err := extent.add(inner); err != nil {
			return extent, err
		}
	}
	if node.Anchor != "" {
		anchored[node] = extent
	}
	return extent, nil
}
