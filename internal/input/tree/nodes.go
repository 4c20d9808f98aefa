package tree

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Nodes returns the root of each YAML document in text. Unlike a Value, a node knows
// its line and its spelling, but it takes several times as long to make.
func Nodes(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Locator finds where values are written in a YAML or JSON document.
type Locator struct {
	root    place
	members map[*yaml.Node]map[string]place
}

// place is a value, and the line of its key or its list item.
type place struct {
	node *yaml.Node
	line int
}

// NewLocator takes a document that has been parsed within the limits.
func NewLocator(document []byte) *Locator {
	l := &Locator{place{&yaml.Node{}, 1}, map[*yaml.Node]map[string]place{}}
	if roots, _ := Nodes(document); len(roots) > 0 { // a few JSON escapes are not YAML; then all is on line 1
		l.root = place{roots[0], roots[0].Line}
	}
	return l
}

// Find follows keys and list indexes. It returns the line of the last one that it
// found, and the spelling of the value if the whole path leads to a scalar.
func (l *Locator) Find(path ...string) (spelling string, line int) {
	here := l.root
	for _, step := range path {
		node := Resolve(here.node)
		if l.members[node] == nil {
			l.members[node] = membersOf(node)
		}
		next, found := l.members[node][step]
		if !found {
			return "", here.line
		}
		here = next
	}
	return Resolve(here.node).Value, here.line
}

func membersOf(node *yaml.Node) map[string]place {
	members := map[string]place{}
	if node.Kind == yaml.MappingNode {
		addFields(members, node)
		return members
	}
	for i, item := range node.Content {
		members[strconv.Itoa(i)] = place{item, item.Line}
	}
	return members
}

// addFields adds the fields of a mapping, or of a list of merged mappings, so that
// the same one wins as in FromYAML.
func addFields(members map[string]place, node *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		for _, mapping := range slices.Backward(node.Content) {
			addFields(members, Resolve(mapping))
		}
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			addFields(members, Resolve(pair[1]))
		} else {
			members[Resolve(pair[0]).Value] = place{pair[1], pair[0].Line}
		}
	}
}
