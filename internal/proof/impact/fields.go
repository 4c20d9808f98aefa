package impact

import (
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
)

func (an analysis) step() schema.Step { return an.Path[an.parent()] }

func (an analysis) fieldAdded() string {
	switch step := an.step(); {
	case step.Kind == schema.IntoItems && !mayBe(an.old.nodes[an.parent()], "array"):
		return "The old type allowed no list here."
	case an.defaulted():
		return ""
	case step.Kind == schema.IntoField && (an.old.lacks(an.parent(), step.Name) || !mayBe(an.old.nodes[an.parent()], "object")):
		return "No existing object can have the new field, and it gets no default."
	case step.Kind == schema.IntoField && an.old.nodes[an.parent()].Values != nil:
		return when(an.entryFits(), "The field was an entry of the map, and every such entry is still valid and kept.")
	case an.restatesMetadata(an.next):
		return "The schema only restates what holds for every Kubernetes object."
	}
	return when(acceptsAnything(an.NewNode) && !an.next.readByRule(), "The new field accepts and keeps any value.")
}

// mayBe reports whether a schema admits some value of the type.
func mayBe(n *schema.Node, typ string) bool {
	return schemadiff.TypeWidens(typ, n.Type()) || schemadiff.TypeWidens(n.Type(), typ)
}

// restatesMetadata reports a schema in apiVersion, kind or metadata that says
// no more than their Go types do.
func (an analysis) restatesMetadata(s side) bool {
	n := s.node()
	if typ := an.metaType(s.path); typ == "" || n.Type() != typ || !onlyTyped(n) {
		return false
	}
	return !slices.ContainsFunc(n.Properties, func(p schema.Property) bool { return !an.restatesMetadata(s.child(schema.Field(p.Name))) })
}

// metaType is the type that Kubernetes itself gave the value at path, if any.
// The path leads to the change, or further.
func (an analysis) metaType(path schema.Path) string {
	if len(path) == 0 {
		return "object"
	}
	depth := an.old.metaDepth(an.here())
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

func (an analysis) fieldRemoved() string {
	if an.OldNode.HasDefaults || an.next.readByRule() && an.metaType(an.Path) == "" {
		return ""
	}
	parent := an.next.nodes[an.parent()]
	switch {
	case an.step().Kind == schema.IntoItems:
		return when(an.next.preserves(an.parent()), "The list keeps its items, whatever they hold.")
	case an.next.metaDepth(an.here()) > 0 && parent.Values == nil && parent.Keywords.AdditionalProperties == nil:
		return "The API server never prunes apiVersion, kind or metadata."
	case an.next.open(an.parent()):
		return "The field is still kept, because unknown fields are preserved here."
	}
	return when(parent.Values != nil && an.entryFits(), "The field is still kept, as an entry of the map.")
}

// entryFits judges a field that was a map's entry, or becomes one, by each
// difference between its schema and that of the entries.
func (an analysis) entryFits() bool {
	old, next := an.old.asEntry(), an.next.asEntry()
	if an.next.readByRule() {
		return false
	}
	if acceptsAnything(next.node()) && !old.node().HasDefaults {
		return true
	}
	for _, change := range schemadiff.Diff(old.node(), next.node()) {
		inner := analysis{change, old, next, an.asStored}
		for _, step := range change.Path {
			inner.old, inner.next = inner.old.child(step), inner.next.child(step)
		}
		inner.Path = inner.old.path
		if inner.reason() == "" {
			return false
		}
	}
	return true
}

func isScalar(n *schema.Node) bool { return !mayBe(n, "object") && !mayBe(n, "array") }

func (an analysis) requiredAdded() string {
	name := an.step().Name
	if an.OldNode == nil && an.NewNode != nil {
		// The field arrives with its requirement, in this one change.
		if an.fieldAdded() == "" {
			return ""
		}
	}
	switch dropped := an.parent() == 0 && name == "status" && an.next.statusSubresource; {
	case !mayBe(an.old.nodes[an.parent()], "object"):
		return "The old type allowed no object here."
	case an.parent() == 0 && isMetaField(name):
		return "Every object has this field."
	case an.defaulted() && !dropped:
		return "The field has a default, which is filled in before the requirement is checked."
	case hasDefault(an.OldNode):
		return ""
	case an.alternativesRequire(name):
		return "The old schema's alternatives already required the field."
	}
	return when(an.rulesRequire(name), "The old schema's rules already required the field.")
}

func (an analysis) defaultAdded() string {
	// A schema with no type accepts null without saying so.
	replacesNull := (an.OldNode.Keywords.Nullable || an.OldNode.Type() == schema.AnyType) && !an.NewNode.Keywords.Nullable
	switch {
	case !hasDefault(an.NewNode):
		return "A default of null is no default."
	case an.here() == 0 || replacesNull:
		return ""
	case an.step().Kind != schema.IntoField:
		return "The default replaces only null, which no stored object has here."
	}
	return when(an.old.nodes[an.parent()].Requires(an.step().Name), "The field was required, so no valid object leaves it to the default.")
}

// gainsDefault reports that the object gets a field by default that it could not have before.
func gainsDefault(old, next *schema.Node) bool {
	return next != nil && slices.ContainsFunc(next.Properties, func(p schema.Property) bool {
		return hasDefault(p.Node) && old.Property(p.Name) == nil
	})
}

func (an analysis) unknownFieldsPruned() string {
	if an.next.preserves(an.here()) {
		return "Unknown fields are still preserved here, by a setting further up."
	}
	return when(!reliesOnPreserving(an.OldNode), "No value of the old schema has a field that only this setting kept.")
}

func reliesOnPreserving(n *schema.Node) bool {
	if mayBe(n, "object") && n.Values == nil && n.Keywords.AdditionalProperties == nil {
		return true
	}
	// Items that preserve by themselves are another change's concern.
	return mayBe(n, "array") && (n.Items == nil || !n.Items.PreservesUnknown() && reliesOnPreserving(n.Items))
}

func (an analysis) valuesChanged() string {
	here := an.here()
	switch {
	case an.next.readByRule():
		return ""
	case !mayBe(an.OldNode, "object") || an.old.closed(here) && !an.old.resource(here):
		return "No existing object has a field here that the old schema did not list."
	case an.OldNode.Values != nil && an.OldNode.Values.HasDefaults:
		return ""
	case an.next.open(here):
		return "Every entry is still kept, because unknown fields are preserved here."
	case an.NewNode.Values != nil:
		return when(acceptsAnything(an.NewNode.Values), "The map accepts and keeps any value.")
	}
	additional := an.NewNode.Keywords.AdditionalProperties
	return when(additional != nil && additional.Allows && an.OldNode.Values != nil && isScalar(an.OldNode.Values), onlyLoosens)
}

func (an analysis) embeddedChanged() string {
	listed := slices.ContainsFunc(an.NewNode.Properties, func(p schema.Property) bool { return isMetaField(p.Name) })
	return when(!an.NewNode.Keywords.XEmbeddedResource && an.next.open(an.here()) && !listed && !an.next.readByRule(),
		"The embedded object is checked less, and all of it is still kept.")
}

func (an analysis) listTypeChanged() string {
	old, next := listType(an.OldNode), listType(an.NewNode)
	oldKeys, nextKeys := an.OldNode.Keywords.XListMapKeys, an.NewNode.Keywords.XListMapKeys
	moreKeys := !slices.ContainsFunc(oldKeys, func(key string) bool { return !slices.Contains(nextKeys, key) })
	switch limit := an.OldNode.Keywords.MaxItems; {
	case old == "atomic" && next == "atomic":
		return "A list is atomic unless it says otherwise."
	case an.next.readByRule() || hasTransitionRule(an.NewNode.Items):
		// The list type decides what is equal in CEL, and what oldSelf is.
		return ""
	case next == "atomic", old == "map" && (next == "set" || next == "map" && moreKeys):
		return "Every list that was valid still is, though server-side apply merges it differently."
	case limit != nil && *limit <= 1 && (next == "set" || an.OldNode.Items != nil && an.OldNode.Items.Type() == "object"):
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

func (an analysis) typeChanged() string {
	if an.metaType(an.Path) == an.NewNode.Type() {
		return "Kubernetes already gave the value this type."
	}
	// Under another type, a format or a bound can begin to count.
	format := checkedFormat(an.NewNode)
	sameChecks := (format == "" || an.OldNode.Type() == "string") && representable(an.NewNode)
	return when(schemadiff.TypeWidens(an.OldNode.Type(), an.NewNode.Type()) && sameChecks && !an.next.readByRule(),
		"Every value of the old type is also of the new one.")
}
