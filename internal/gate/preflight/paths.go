package preflight

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// nested is a schema within another, and what crdify appends to a path to reach it.
type nested struct {
	segment string
	node    *schema.Node
	// inBranch means that it lies in a branch that shares its node's path.
	inBranch bool
}

func (c *Checker) segmentOf(step schema.Step) string {
	switch {
	case step.Kind == schema.IntoField:
		return "." + step.Name
	case c.engine.SharedPaths:
		return "[*]"
	case step.Kind == schema.IntoItems:
		return ".items"
	}
	return ".additionalProperties"
}

// visit goes through a node's nested schemas in crdify's order. It says of each
// whether it is a branch: one that describes the same value as the node.
func (c *Checker) visit(n *schema.Node, see func(segment string, node *schema.Node, branch bool)) {
	add := func(segment string, node *schema.Node, branch bool) {
		if node != nil {
			see(segment, node, branch)
		}
	}
	addEach := func(keyword string, nodes []*schema.Node) {
		for i, node := range nodes {
			add(keyword+"["+strconv.Itoa(i)+"]", node, true)
		}
	}
	addNamed := func(keyword string, named map[string]v1.JSONSchemaProps) {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			add(keyword+"["+name+"]", schema.FromProps(new(named[name])), true)
		}
	}
	items := c.segmentOf(schema.Step{Kind: schema.IntoItems})
	add(items, n.Items, false)
	if tuple := n.Keywords.Items; tuple != nil {
		for i := range tuple.JSONSchemas {
			add(strings.TrimSuffix(items, "[*]")+"["+strconv.Itoa(i)+"]", schema.FromProps(&tuple.JSONSchemas[i]), false)
		}
	}
	addEach(".allOf", n.AllOf)
	addEach(".anyOf", n.AnyOf)
	addEach(".oneOf", n.OneOf)
	add(".not", n.Not, true)
	for _, p := range n.Properties {
		add("."+p.Name, p.Node, false)
	}
	add(c.segmentOf(schema.Step{Kind: schema.IntoValues}), n.Values, false)
	addNamed(".patternProperties", n.Keywords.PatternProperties)
	if extra := n.Keywords.AdditionalItems; extra != nil {
		add(".additionalItems", schema.FromProps(extra.Schema), true)
	}
	addNamed(".definitions", n.Keywords.Definitions)
	for _, name := range slices.Sorted(maps.Keys(n.Keywords.Dependencies)) {
		add(".dependencies["+name+"]", schema.FromProps(n.Keywords.Dependencies[name].Schema), true)
	}
}

// children lists the schemas one path segment down, in the order that crdify visits them.
func (c *Checker) children(parent nested) []nested {
	if parent.node == nil {
		return nil
	}
	list := make([]nested, 0, len(parent.node.Properties)+1)
	c.visit(parent.node, func(segment string, node *schema.Node, branch bool) {
		if branch && c.engine.SharedPaths {
			list = append(list, c.children(nested{node: node, inBranch: true})...)
		} else {
			list = append(list, nested{segment, node, parent.inBranch})
		}
	})
	return list
}

// lastAtPath is the schema that the engine compares in a node's place.
func (c *Checker) lastAtPath(n *schema.Node) *schema.Node {
	if n == nil || !c.engine.SharedPaths {
		return n
	}
	own := *n
	own.Properties = nil // no field is a branch
	last := n
	c.visit(&own, func(_ string, node *schema.Node, branch bool) {
		if branch {
			last = c.lastAtPath(node)
		}
	})
	return last
}

// pathsCollide reports whether crdify, which does not escape names, could give
// two schemas one path: a field "a.b" and the field b of a field a, say.
func pathsCollide(before, after []nested) bool {
	const inBefore, inAfter = 1, 2
	seen := make(map[string]int, len(before))
	for side, list := range map[int][]nested{inBefore: before, inAfter: after} {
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
func (c *Checker) descendants(root nested) []nested {
	byPath := map[string]nested{}
	var collect func(parent nested)
	collect = func(parent nested) {
		for _, child := range c.children(parent) {
			child.segment = parent.segment + child.segment
			byPath[child.segment] = child
			collect(child)
		}
	}
	collect(nested{node: root.node, inBranch: root.inBranch})
	return slices.Collect(maps.Values(byPath))
}
