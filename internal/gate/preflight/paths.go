package preflight

import (
	"maps"
	"slices"
	"strconv"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// child is a nested schema, and what crdify appends to a path to reach it.
type child struct {
	segment string
	node    *schema.Node
}

func segmentOf(step schema.Step) string {
	switch step.Kind {
	case schema.IntoItems:
		return ".items"
	case schema.IntoValues:
		return ".additionalProperties"
	}
	return "." + step.Name
}

// children lists a node's nested schemas in the order that crdify visits them.
func children(n *schema.Node) []child {
	if n == nil {
		return nil
	}
	list := make([]child, 0, len(n.Properties)+1)
	add := func(segment string, node *schema.Node) {
		if node != nil {
			list = append(list, child{segment, node})
		}
	}
	addEach := func(keyword string, nodes []*schema.Node) {
		for i, node := range nodes {
			add(keyword+"["+strconv.Itoa(i)+"]", node)
		}
	}
	addNamed := func(keyword string, named map[string]v1.JSONSchemaProps) {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			add(keyword+"["+name+"]", schema.FromProps(new(named[name])))
		}
	}
	add(".items", n.Items)
	if tuple := n.Keywords.Items; tuple != nil {
		for i := range tuple.JSONSchemas {
			add(".items["+strconv.Itoa(i)+"]", schema.FromProps(&tuple.JSONSchemas[i]))
		}
	}
	addEach(".allOf", n.AllOf)
	addEach(".anyOf", n.AnyOf)
	addEach(".oneOf", n.OneOf)
	add(".not", n.Not)
	for _, p := range n.Properties {
		add("."+p.Name, p.Node)
	}
	add(".additionalProperties", n.Values)
	addNamed(".patternProperties", n.Keywords.PatternProperties)
	if extra := n.Keywords.AdditionalItems; extra != nil {
		add(".additionalItems", schema.FromProps(extra.Schema))
	}
	addNamed(".definitions", n.Keywords.Definitions)
	for _, name := range slices.Sorted(maps.Keys(n.Keywords.Dependencies)) {
		add(".dependencies["+name+"]", schema.FromProps(n.Keywords.Dependencies[name].Schema))
	}
	return list
}

// pathsCollide reports whether crdify, which does not escape names, could give
// two schemas one path: a field "a.b" and the field b of a field a, say.
func pathsCollide(before, after []child) bool {
	const inBefore, inAfter = 1, 2
	seen := make(map[string]int, len(before))
	for side, list := range map[int][]child{inBefore: before, inAfter: after} {
		for _, c := range list {
			if seen[c.segment]&side != 0 {
				return true
			}
			seen[c.segment] |= side
		}
	}
	for segment := range seen {
		for i := 1; i < len(segment); i++ {
			if (segment[i] == '.' || segment[i] == '[') && seen[segment[:i]] != 0 {
				return true
			}
		}
	}
	return false
}

// descendants flattens a subtree as crdify does: the last schema at a path wins.
func descendants(n *schema.Node) []child {
	byPath := map[string]*schema.Node{}
	var visit func(prefix string, n *schema.Node)
	visit = func(prefix string, n *schema.Node) {
		for _, c := range children(n) {
			byPath[prefix+c.segment] = c.node
			visit(prefix+c.segment, c.node)
		}
	}
	visit("", n)
	list := make([]child, 0, len(byPath))
	for path, node := range byPath {
		list = append(list, child{path, node})
	}
	return list
}
