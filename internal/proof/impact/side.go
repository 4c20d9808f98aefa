package impact

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/celrule"
)

// side is the way from the root of one schema down to a change.
type side struct {
	path schema.Path
	// nodes[depth] is the schema at path[:depth]. Only the last may be nil.
	nodes []*schema.Node

	served, keepsUnknown, statusSubresource bool
}

func newSide(def *crd.CRD, version string, path schema.Path) (side, bool) {
	i := slices.IndexFunc(def.Versions(), func(v crd.Version) bool { return v.Name == version })
	if i < 0 {
		return side{}, false
	}
	spec := &def.Head().Spec
	subresources := spec.Versions[i].Subresources
	s := side{
		path: path, nodes: append(make([]*schema.Node, 0, len(path)+1), def.Versions()[i].Schema),
		served: spec.Versions[i].Served, keepsUnknown: spec.PreserveUnknownFields,
		statusSubresource: subresources != nil && subresources.Status != nil,
	}
	for depth, step := range path {
		if s.nodes[depth] == nil {
			return side{}, false
		}
		s.nodes = append(s.nodes, s.nodes[depth].Child(step))
	}
	return s, s.nodes[0] != nil
}

// here and parent are the depths of the change and of what holds it.
func (an analysis) here() int   { return len(an.Path) }
func (an analysis) parent() int { return len(an.Path) - 1 }

// child is the side one step further down.
func (s side) child(step schema.Step) side {
	s.nodes = append(slices.Clip(s.nodes), s.node().Child(step))
	s.path = append(slices.Clip(s.path), step)
	return s
}

// parent is the side one step further up.
func (s side) parent() side {
	s.path, s.nodes = s.path[:len(s.path)-1], s.nodes[:len(s.path)]
	return s
}

// asEntry is the side with the schema of its map's entries, if no property is its own.
func (s side) asEntry() side {
	if last := len(s.path); s.node() == nil {
		s.nodes = append(slices.Clone(s.nodes[:last]), s.nodes[last-1].Values)
	}
	return s
}

func (s side) node() *schema.Node { return s.nodes[len(s.path)] }

// resource reports an object with apiVersion, kind and metadata of its own.
func (s side) resource(depth int) bool {
	return depth == 0 || s.nodes[depth] != nil && s.nodes[depth].Keywords.XEmbeddedResource
}

// metaDepth is the depth of the apiVersion, kind or metadata field that the
// value at depth is or lies in, or else 0. No schema prunes those.
func (s side) metaDepth(depth int) int {
	for i, step := range s.path[:depth] {
		if step.Kind == schema.IntoField && isMetaField(step.Name) && s.resource(i) {
			return i + 1
		}
	}
	return 0
}

func isMetaField(name string) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata"
}

// preserves reports whether pruning passes over the value at depth.
func (s side) preserves(depth int) bool {
	return s.metaDepth(depth) > 0 || s.nodes[0].KeepsUnknown(s.path[:depth], s.keepsUnknown)
}

// closed reports that the object at depth holds only the fields that its schema
// lists, apart from those of a resource.
func (s side) closed(depth int) bool {
	n := s.nodes[depth]
	if additional := n.Keywords.AdditionalProperties; additional != nil {
		return !additional.Allows
	}
	return n.Values == nil && !s.preserves(depth)
}

// open reports that the object at depth keeps unlisted fields, and checks none.
func (s side) open(depth int) bool {
	n := s.nodes[depth]
	if additional := n.Keywords.AdditionalProperties; additional != nil {
		// Even true has the pruner empty the objects inside.
		return additional.Allows && s.keepsUnknown
	}
	return n.Values == nil && s.preserves(depth)
}

// lacks reports that the object at depth never has the field.
func (s side) lacks(depth int, name string) bool {
	return s.nodes[depth].Property(name) == nil && s.closed(depth) && (!s.resource(depth) || !isMetaField(name))
}

// always reports that the object at depth has the field whenever it is validated.
func (s side) always(depth int, name string) bool {
	n := s.nodes[depth]
	if depth == 0 && isMetaField(name) || n.Requires(name) {
		return true
	}
	// A create drops status after defaulting it.
	dropped := depth == 0 && name == "status" && s.statusSubresource
	return !dropped && hasDefault(n.Property(name))
}

func hasDefault(n *schema.Node) bool {
	return n != nil && n.Keywords.Default != nil && len(n.Keywords.Default.Raw) > 0 && string(n.Keywords.Default.Raw) != "null"
}

// readByRule reports whether a CEL rule here or above may read the value. Such
// a rule can change its answer when the value's CEL type does.
func (s side) readByRule() bool {
	for depth, n := range s.nodes {
		if n == nil {
			continue
		}
		for _, rule := range n.Keywords.XValidations {
			if celrule.Scan(rule.Rule).MayRead(s.path[depth:]) {
				return true
			}
		}
	}
	return false
}
