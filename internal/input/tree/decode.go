package tree

import (
	"fmt"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

// MaxKeys is the most keys that one mapping may have in what [Decode] is given.
const MaxKeys = 1000

// Decode is node.Decode with a bound on its work. The YAML library compares each key of a mapping with
// every other, and words an error for each pair that is equal. So Decode first refuses any mapping
// within the node that has more than MaxKeys keys, or that has one key three times.
func Decode(node *yaml.Node, into any) error {
	for mapping := range mappingsIn(node) {
		if len(mapping.Content) > 2*MaxKeys {
			return fmt.Errorf("line %d: this mapping has more keys than the limit of %d", mapping.Line, MaxKeys)
		}
		if err := checkRepeats(mapping, 2); err != nil {
			return err
		}
	}
	return node.Decode(into)
}

// RepeatsKey reports whether some mapping within a node has a key twice. To override a key that "<<" merges in is no repeat.
func RepeatsKey(node *yaml.Node) bool {
	for mapping := range mappingsIn(node) {
		if checkRepeats(mapping, 1) != nil {
			return true
		}
	}
	return false
}

// checkRepeats refuses a key that occurs more than most times, in the words of the YAML library.
func checkRepeats(mapping *yaml.Node, most int) error {
	lines := map[string][]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := Resolve(pair[0]).Value
		if lines[key] = append(lines[key], pair[0].Line); len(lines[key]) > most {
			return fmt.Errorf("line %d: mapping key %q already defined at line %d", lines[key][1], key, lines[key][0])
		}
	}
	return nil
}

// mappingsIn yields each mapping within a node once, however many aliases name it.
func mappingsIn(root *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		anchored := map[*yaml.Node]bool{}
		for queue := []*yaml.Node{root}; len(queue) > 0; queue = queue[1:] {
			node := Resolve(queue[0])
			if anchored[node] {
				continue
			}
			if node.Anchor != "" {
				anchored[node] = true
			}
			if node.Kind == yaml.MappingNode && !yield(node) {
				return
			}
			queue = append(queue, node.Content...)
		}
	}
}
