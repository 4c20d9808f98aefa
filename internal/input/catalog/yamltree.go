package catalog

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
)

var errAliases = errors.New("YAML aliases make the document too large, or make it contain itself")

// extent is the size of a YAML value with its aliases expanded.
type extent struct{ values, bytes int }

// yamlMeasure remembers the extent of each anchor, so that measuring expands nothing.
type yamlMeasure map[*yaml.Node]extent

func (m yamlMeasure) measure(n *yaml.Node, depth int) (extent, error) {
	if depth > MaxDepth {
		return extent{}, errTooDeep
	}
	if n.Kind == yaml.AliasNode {
		size, ok := m[n.Alias]
		if !ok {
			return size, errAliases
		}
		return size, nil
	}
	total := extent{1, len(n.Value)}
	for _, child := range n.Content {
		size, err := m.measure(child, depth+1)
		if err != nil {
			return total, err
		}
		total = extent{total.values + size.values, total.bytes + size.bytes}
		if total.values > MaxValues || total.bytes > MaxDocumentSize {
			if len(m) == 0 {
				return total, errTooManyValues
			}
			return total, errAliases
		}
	}
	if n.Anchor != "" {
		m[n] = total
	}
	return total, nil
}

// yamlTree converts a measured YAML document to nodes.
type yamlTree struct{ firstLine int }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (t yamlTree) value(source *yaml.Node, depth int) *node {
	n := &node{line: t.firstLine + source.Line - 1}
	switch source = resolve(source); source.Kind {
	case yaml.MappingNode:
		if n.kind = kindObject; depth < treeDepth {
			t.addFields(n, source, depth)
		}
	case yaml.SequenceNode:
		if n.kind = kindList; depth < treeDepth {
			for _, item := range source.Content {
				n.children = append(n.children, t.value(item, depth+1))
			}
		}
	default:
		if n.kind = scalarKind(source); n.kind != kindNull {
			n.text = []byte(source.Value)
		}
	}
	return n
}

// addFields appends the fields of a mapping, or of a list of merged mappings,
// in the order that makes the last one win as it does in opm.
func (t yamlTree) addFields(n *node, source *yaml.Node, depth int) {
	if source.Kind == yaml.SequenceNode {
		for _, mapping := range slices.Backward(source.Content) {
			t.addFields(n, resolve(mapping), depth)
		}
		return
	}
	for pair := range slices.Chunk(source.Content, 2) {
		if pair[0].Tag == "!!merge" {
			first := len(n.children)
			t.addFields(n, resolve(pair[1]), depth)
			for _, child := range n.children[first:] {
				child.merged = true
			}
			continue
		}
		child := t.value(pair[1], depth+1)
		child.key = []byte(resolve(pair[0]).Value)
		n.children = append(n.children, child)
	}
}

func scalarKind(n *yaml.Node) kind {
	switch n.Tag {
	case "!!null":
		return kindNull
	case "!!int", "!!float", "!!bool":
		return kindLiteral
	}
	// opm reads YAML 1.1, which has more booleans.
	switch n.Value {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		if n.Style == 0 {
			return kindLiteral
		}
	}
	return kindText
}
