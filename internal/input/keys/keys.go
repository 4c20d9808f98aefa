// Package keys finds the stray keys of files that people type. opm and the pipeline
// pass over a key that they do not know, and so over whatever it was meant to declare.
package keys

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// Set describes the keys of one mapping. A near miss of a known key is always stray.
type Set struct {
	Known []string
	// Elsewhere has the keys that are stray here because they belong at another level.
	Elsewhere []Home
	// Closed makes every unknown key stray.
	Closed bool
	// AnyCase is for files that opm reads, as it ignores the letter case of keys.
	AnyCase bool
}

// Home says where keys belong, in words such as "under fbc".
type Home struct {
	Where string
	Keys  []string
}

// Stray is a key that nothing reads.
type Stray struct {
	File  string
	Line  int
	Fault string // names the key, and the likely one
}

func (s Stray) Error() string { return fmt.Sprintf("%s:%d: %s", s.File, s.Line, s.Fault) }

// Fault says what is wrong with a key. It is empty unless the key is stray.
func (s Set) Fault(key string) string {
	same := func(known string) bool { return key == known || s.AnyCase && strings.EqualFold(key, known) }
	if slices.ContainsFunc(s.Known, same) {
		return ""
	}
	if meant := Meant(key, s.Known); meant != "" {
		return fmt.Sprintf("unknown key %q; did you mean %s?", key, meant)
	}
	for _, home := range s.Elsewhere {
		if meant := Meant(key, home.Keys); meant != "" {
			return fmt.Sprintf("the key %q is not read here; %s belongs %s", key, meant, home.Where)
		}
	}
	if s.Closed {
		return fmt.Sprintf("unknown key %q%s", key, suggest.Hint(key, s.Known))
	}
	return ""
}

// In lists the stray keys of a mapping, or of each mapping in a list.
func (s Set) In(file string, node *yaml.Node) (strays []Stray) {
	for _, pair := range pairs(node, nil) {
		key := tree.Resolve(pair[0])
		if fault := s.Fault(key.Value); fault != "" {
			strays = append(strays, Stray{file, key.Line, fault})
		}
	}
	return strays
}

// Value looks up a key in any letter case, as opm does. It gives an empty node for what is absent.
func Value(mapping *yaml.Node, key string) *yaml.Node {
	if tree.Resolve(mapping).Kind == yaml.MappingNode {
		for _, pair := range pairs(mapping, nil) {
			if strings.EqualFold(pair[0].Value, key) {
				return tree.Resolve(pair[1])
			}
		}
	}
	return &yaml.Node{}
}

// pairs lists a mapping's own keys and values, and then those that it merges with "<<".
// within holds the nodes on the way here, since an alias may lead back to one of them.
func pairs(node *yaml.Node, within []*yaml.Node) (own [][]*yaml.Node) {
	node = tree.Resolve(node)
	if slices.Contains(within, node) {
		return nil
	}
	others := node.Content
	if node.Kind == yaml.MappingNode {
		others = nil
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].ShortTag() == "!!merge" {
				others = append(others, pair[1])
			} else {
				own = append(own, pair)
			}
		}
	}
	for _, other := range others {
		own = append(own, pairs(other, append(within, node))...)
	}
	return own
}

// Meant gives the known name of which typed is a near miss, if any. Letter case and separators
// aside, they differ in two swapped letters or in one letter, or in two if the name is long.
// That is stricter than a hint, since a near miss stops a run from passing.
func Meant(typed string, known []string) (meant string) {
	const longName = 7
	letters, nearest := lettersOf(typed), 3
	for _, name := range known {
		wanted := lettersOf(name)
		if len(letters) > len(wanted)+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(letters, wanted)
		swapped := slices.Equal(slices.Sorted(slices.Values([]byte(letters))), slices.Sorted(slices.Values([]byte(wanted))))
		if distance < nearest && (distance < 2 || swapped || len(wanted) >= longName) {
			meant, nearest = name, distance
		}
	}
	return meant
}

func lettersOf(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("_-. ", r) }), "")
}
