package impact

import (
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
)

func (j judge) step() schema.Step { return j.Path[j.parent()] }

func (j judge) fieldAdded() string {
	switch step := j.step(); {
	case step.Kind == schema.IntoItems && !mayBe(j.old.nodes[j.parent()], "array"):
		return "The old type allowed no list here."
	case hasDefault(j.NewNode):
		return ""
	case step.Kind == schema.IntoField && (j.old.lacks(j.parent(), step.Name) || !mayBe(j.old.nodes[j.parent()], "object")):
		return "No existing object can have the new field, and it gets no default."
	case step.Kind == schema.IntoField && j.old.nodes[j.parent()].Values != nil:
		return when(j.entryFits(), "The field was an entry of the map, and every such entry is still valid and kept.")
	case j.restatesMetadata(j.next):
		return "The schema only restates what holds for every Kubernetes object."
	}
	return when(acceptsAnything(j.NewNode) && !j.next.readByRule(), "The new field accepts and keeps any value.")
}

// mayBe reports whether a schema admits some value of the type.
func mayBe(n *schema.Node, typ string) bool {
	return schemadiff.TypeWidens(typ, n.Type()) || schemadiff.TypeWidens(n.Type(), typ)
}

// restatesMetadata reports a schema in apiVersion, kind or metadata that says
// no more than their Go types do.
func (j judge) restatesMetadata(s side) bool {
	n := s.node()
	if typ := j.metaType(s.path); typ == "" || n.Type() != typ || !onlyTyped(n) {
		return false
	}
	return !slices.ContainsFunc(n.Properties, func(p schema.Property) bool { return !j.restatesMetadata(s.child(schema.Field(p.Name))) })
}

// metaType is the type that Kubernetes itself gave the value at path, if any.
// The path leads to the change, or further.
func (j judge) metaType(path schema.Path) string {
	if len(path) == 0 {
		return "object"
	}
	depth := j.old.metaDepth(j.here())
	if depth == 0 {
		return ""
	}
	switch path[depth-1:].String() {
	case ".metadata":
		return "object"
	case ".apiVersion", ".kind", ".metadata.name", ".metadata.generateName", ".metadata.namespace":
		return "string"
	}
	return ""
}

// onlyTyped reports a schema that has no constraint of its own but its type.
func onlyTyped(n *schema.Node) bool {
	k := &n.Keywords
	bare := v1.JSONSchemaProps{
		Type: k.Type, XIntOrString: k.XIntOrString, Nullable: k.Nullable, XPreserveUnknownFields: k.XPreserveUnknownFields,
		Title: k.Title, Example: k.Example, ExternalDocs: k.ExternalDocs, XMapType: k.XMapType,
	}
	return schema.New(bare, schema.Children{}).Local == n.Local
}

func acceptsAnything(n *schema.Node) bool {
	return n.Type() == schema.AnyType && n.PreservesUnknown() && n.Keywords.Nullable &&
		len(n.Properties) == 0 && n.Items == nil && onlyTyped(n)
}

func (j judge) fieldRemoved() string {
	if j.OldNode.HasDefaults || j.next.readByRule() && j.metaType(j.Path) == "" {
		return ""
	}
	parent := j.next.nodes[j.parent()]
	switch {
	case j.step().Kind == schema.IntoItems:
		return when(j.next.preserves(j.parent()), "The list keeps its items, whatever they hold.")
	case j.next.metaDepth(j.here()) > 0 && parent.Values == nil && parent.Keywords.AdditionalProperties == nil:
		return "The API server never prunes apiVersion, kind or metadata."
	case j.next.open(j.parent()):
		return "The field is still kept, because unknown fields are preserved here."
	}
	return when(parent.Values != nil && j.entryFits(), "The field is still kept, as an entry of the map.")
}

// entryFits judges a field that was a map's entry, or becomes one, by each
// difference between its schema and that of the entries.
func (j judge) entryFits() bool {
	old, next := j.old.asEntry(), j.next.asEntry()
	if j.next.readByRule() {
		return false
	}
	if acceptsAnything(next.node()) && !old.node().HasDefaults {
		return true
	}
	for _, change := range schemadiff.Diff(old.node(), next.node()) {
		inner := judge{change, old, next}
		for _, step := range change.Path {
			inner.old, inner.next = inner.old.child(step), inner.next.child(step)
		}
		if inner.Path = inner.old.path; inner.reason() == "" {
			return false
		}
	}
	return true
}

func isScalar(n *schema.Node) bool { return !mayBe(n, "object") && !mayBe(n, "array") }

func (j judge) requiredAdded() string {
	name := j.step().Name
	if j.OldNode == nil && j.NewNode != nil {
		// The field arrives with its requirement, in this one change.
		if j.fieldAdded() == "" {
			return ""
		}
	}
	switch dropped := j.parent() == 0 && name == "status" && j.next.statusSubresource; {
	case !mayBe(j.old.nodes[j.parent()], "object"):
		return "The old type allowed no object here."
	case j.parent() == 0 && isMetaField(name):
		return "Every object has this field."
	case hasDefault(j.NewNode) && !dropped:
		return "The field has a default, which is filled in before the requirement is checked."
	}
	return when(!hasDefault(j.OldNode) && j.alternativesRequire(name), "The old schema's alternatives already required the field.")
}

func (j judge) defaultAdded() string {
	// A schema with no type accepts null without saying so.
	replacesNull := (j.OldNode.Keywords.Nullable || j.OldNode.Type() == schema.AnyType) && !j.NewNode.Keywords.Nullable
	switch {
	case !hasDefault(j.NewNode):
		return "A default of null is no default."
	case j.here() == 0 || replacesNull:
		return ""
	case j.step().Kind != schema.IntoField:
		return "The default replaces only null, which no stored object has here."
	}
	return when(j.old.nodes[j.parent()].Requires(j.step().Name), "The field was required, so no valid object leaves it to the default.")
}

// gainsDefault reports that the object gets a field by default that it could not have before.
func gainsDefault(old, next *schema.Node) bool {
	return next != nil && slices.ContainsFunc(next.Properties, func(p schema.Property) bool {
		return hasDefault(p.Node) && old.Property(p.Name) == nil
	})
}

func (j judge) unknownFieldsPruned() string {
	if j.next.preserves(j.here()) {
		return "Unknown fields are still preserved here, by a setting further up."
	}
	return when(!reliesOnPreserving(j.OldNode), "No value of the old schema has a field that only this setting kept.")
}

func reliesOnPreserving(n *schema.Node) bool {
	if mayBe(n, "object") && n.Values == nil && n.Keywords.AdditionalProperties == nil {
		return true
	}
	// Items that preserve by themselves are another change's concern.
	return mayBe(n, "array") && (n.Items == nil || !n.Items.PreservesUnknown() && reliesOnPreserving(n.Items))
}

func (j judge) valuesChanged() string {
	here := j.here()
	switch {
	case j.next.readByRule():
		return ""
	case !mayBe(j.OldNode, "object") || j.old.closed(here) && !j.old.resource(here):
		return "No existing object has a field here that the old schema did not list."
	case j.OldNode.Values != nil && j.OldNode.Values.HasDefaults:
		return ""
	case j.next.open(here):
		return "Every entry is still kept, because unknown fields are preserved here."
	case j.NewNode.Values != nil:
		return when(acceptsAnything(j.NewNode.Values), "The map accepts and keeps any value.")
	}
	additional := j.NewNode.Keywords.AdditionalProperties
	return when(additional != nil && additional.Allows && j.OldNode.Values != nil && isScalar(j.OldNode.Values), onlyLoosens)
}

func (j judge) embeddedChanged() string {
	listed := slices.ContainsFunc(j.NewNode.Properties, func(p schema.Property) bool { return isMetaField(p.Name) })
	return when(!j.NewNode.Keywords.XEmbeddedResource && j.next.open(j.here()) && !listed && !j.next.readByRule(),
		"The embedded object is checked less, and all of it is still kept.")
}

func (j judge) listTypeChanged() string {
	old, next := listType(j.OldNode), listType(j.NewNode)
	oldKeys, nextKeys := j.OldNode.Keywords.XListMapKeys, j.NewNode.Keywords.XListMapKeys
	moreKeys := !slices.ContainsFunc(oldKeys, func(key string) bool { return !slices.Contains(nextKeys, key) })
	switch limit := j.OldNode.Keywords.MaxItems; {
	case old == "atomic" && next == "atomic":
		return "A list is atomic unless it says otherwise."
	case j.next.readByRule() || hasTransitionRule(j.NewNode.Items):
		// The list type decides what is equal in CEL, and what oldSelf is.
		return ""
	case next == "atomic", old == "map" && (next == "set" || next == "map" && moreKeys):
		return "Every list that was valid still is, though server-side apply merges it differently."
	case limit != nil && *limit <= 1 && (next == "set" || j.OldNode.Items != nil && j.OldNode.Items.Type() == "object"):
		return "A list of at most one item has no duplicates."
	}
	return ""
}

func listType(n *schema.Node) string {
	if n.Keywords.XListType == nil {
		return "atomic"
	}
	return *n.Keywords.XListType
}

func (j judge) typeChanged() string {
	if j.metaType(j.Path) == j.NewNode.Type() {
		return "Kubernetes already gave the value this type."
	}
	// Under another type, a format or a bound can begin to count.
	format := checkedFormat(j.NewNode)
	sameChecks := (format == "" || j.OldNode.Type() == "string") && representable(j.NewNode)
	return when(schemadiff.TypeWidens(j.OldNode.Type(), j.NewNode.Type()) && sameChecks && !j.next.readByRule(),
		"Every value of the old type is also of the new one.")
}
