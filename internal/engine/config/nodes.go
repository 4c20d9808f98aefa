package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

type lineError struct {
	file    string
	line    int
	message string
}

func (e *lineError) Error() string { return fmt.Sprintf("%s:%d: %s", e.file, e.line, e.message) }

// LineOf is the line of a config file that an error is about, or zero.
func LineOf(err error) int {
	if located, ok := errors.AsType[*lineError](err); ok {
		return located.line
	}
	return 0
}

func errorAt(node *yaml.Node, format string, args ...any) error {
	return &lineError{line: node.Line, message: fmt.Sprintf(format, args...)}
}

// documentsOf parses a file, and leaves out its empty documents.
func documentsOf(data []byte) ([]*yaml.Node, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	documents, err := tree.Nodes(text)
	for _, document := range documents {
		err = cmp.Or(err, tree.Limits{Size: maxSize, Values: maxValues, Depth: catalog.MaxDepth}.CheckNode(document))
	}
	return slices.DeleteFunc(documents, isNull), err
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// eachField visits a mapping's fields in the file's order, and refuses a key
// that is not known.
func eachField(node *yaml.Node, known []string, visit func(key string, value *yaml.Node) error) error {
	if !isNull(node) && node.Kind != yaml.MappingNode {
		return errorAt(node, "expected keys and values here, such as %s: ...", slices.Min(known))
	}
	// The library expands merge keys, and refuses a key that is given twice.
	var fields map[string]yaml.Node
	if err := tree.Decode(node, &fields); err != nil {
		return err
	}
	keys := slices.Sorted(maps.Keys(fields))
	slices.SortStableFunc(keys, func(a, b string) int { return fields[a].Line - fields[b].Line })
	for _, key := range keys {
		value := fields[key]
		if !slices.Contains(known, key) {
			return errorAt(keyOf(node, key, &value), "unknown key %q%s", key, suggest.Hint(key, known))
		}
		if err := visit(key, tree.Resolve(&value)); err != nil {
			return err
		}
	}
	return nil
}

// keyOf finds a key's own node. A key that a merge brought in has none, so its value is returned.
func keyOf(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[0]
		}
	}
	return value
}

// texts reads one value or a list of them, each as it is written: 1.20 stays 1.20.
func texts(key string, node *yaml.Node) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode || isNull(node) {
		items = node.Content
	}
	var values []string
	for _, item := range items {
		item = tree.Resolve(item)
		if item.Kind != yaml.ScalarNode || isNull(item) {
			return nil, errorAt(item, "%s takes a value or a list of values", key)
		}
		values = append(values, item.Value)
	}
	return values, nil
}
