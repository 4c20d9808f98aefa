package changelog

import (
	"reflect"
	"slices"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
)

// topic is a list of notes, and its value is the list's heading.
type topic string

const (
	moved      topic = "Likely renamed or moved"
	removed    topic = "Removed, with no replacement found"
	retired    topic = "Removed after deprecation"
	retyped    topic = "Changed types"
	validated  topic = "New validation"
	defaulted  topic = "Changed defaults"
	unproven   topic = "New rules that no old object was found to fail"
	deprecated topic = "Deprecated fields"
	added      topic = "New fields"
	minor      topic = "Other changes"
)

var breakingTopics = []topic{moved, removed, retired, retyped, validated, defaulted}

// note says one thing of one field. Its text is Markdown, and may be empty.
type note struct {
	path schema.Path
	text string
}

// move is a field that likely took the place of another.
type move struct{ from, to *profile }

// inverts reports a boolean that went from "disabled" to "enabled", or back.
func (m move) inverts() bool {
	negative := func(c *profile) bool {
		return slices.ContainsFunc(c.nameWords, func(word string) bool { return strings.HasPrefix(word, "disable") })
	}
	return m.from.node.Type() == "boolean" && negative(m.from) != negative(m.to)
}

type fieldChanges struct {
	notes map[topic][]note
	moves []move
}

func (f fieldChanges) empty() bool { return len(f.notes)+len(f.moves) == 0 }

func (f fieldChanges) has(topics ...topic) bool {
	return slices.ContainsFunc(topics, func(t topic) bool { return len(f.notes[t]) > 0 || t == moved && len(f.moves) > 0 })
}

// comparison gathers the changes between two schemas.
type comparison struct {
	Options
	fieldChanges
	old, next crdVersion
	// oldOnly and newOnly are the fields of only one schema that no move accounts for yet.
	oldOnly, newOnly []unmatched
}

func compareFields(old, next crdVersion, options Options) fieldChanges {
	c := comparison{Options: options, fieldChanges: fieldChanges{notes: map[topic][]note{}}, old: old, next: next}
	from, to := field{node: old.schema()}, field{node: next.schema()}
	switch {
	case from.node == nil && to.node != nil && len(to.node.Properties) > 0:
		c.note(validated, nil, nowChecked)
	case from.node != nil && to.node != nil:
		c.compare(from, to)
		c.findMoves()
		c.findTwoStepRenames()
		c.noteUnmatched()
	}
	return c.fieldChanges
}

func (c *comparison) note(t topic, path schema.Path, text string) {
	if inStatus(path) && (t == validated || t == defaulted || t == unproven) {
		t = minor // only the operator writes there
	}
	if c.All || t != added && t != minor {
		c.notes[t] = append(c.notes[t], note{path, text})
	}
}

// compare notes the differences between a field and its counterpart.
func (c *comparison) compare(from, to field) {
	c.findDeprecations(from, to)
	var reshaped []schema.Path
	for _, change := range schemadiff.Diff(from.node, to.node) {
		a, b := from.at(change.Path), to.at(change.Path)
		isNew := change.OldNode == nil && change.NewNode != nil
		switch {
		case b.path.IsMeta():
		case slices.ContainsFunc(reshaped, func(p schema.Path) bool { return within(change.Path, p) }):
		case isNew:
			c.onlyInNew(b, a.path, from.node.At(parent(change.Path)), to.node.At(parent(change.Path)))
		case change.Kind == schemadiff.FieldRemoved:
			c.onlyInOld(a, b.path, to.node.At(parent(change.Path)))
		case change.Kind == schemadiff.TypeChanged && isReshaped(a.node, b.node):
			reshaped = append(reshaped, change.Path)
			c.reshaped(a, b)
		default:
			c.changed(b.path, c.caseOf(from, to, change))
		}
	}
}

const nowChecked = "was free-form, and is now checked against a schema"

// onlyInNew handles a field that only the new schema has.
func (c *comparison) onlyInNew(f field, oldPath schema.Path, oldParent, newParent *schema.Node) {
	wasOpaque := len(oldParent.Properties) == 0 && oldParent.Values == nil && c.old.keepsUnknown(parent(oldPath))
	switch {
	case f.path[len(f.path)-1].Kind == schema.IntoItems:
		c.note(validated, parent(f.path), "must now be "+typeName(newParent))
	case wasOpaque && len(f.path) > 1:
		c.note(validated, parent(f.path), nowChecked)
	case wasOpaque:
		c.note(validated, f.path, nowChecked)
	default:
		c.newOnly = append(c.newOnly, unmatched{field: f, pathInNew: f.path, direct: true})
	}
}

// onlyInOld handles a field that only the old schema has.
func (c *comparison) onlyInOld(f field, pathInNew schema.Path, newParent *schema.Node) {
	if len(newParent.Properties) == 0 && (newParent.Values != nil || c.next.keepsUnknown(parent(pathInNew))) {
		c.note(minor, parent(pathInNew), "now free-form")
		return
	}
	c.oldOnly = append(c.oldOnly, unmatched{field: f, pathInNew: pathInNew, direct: true})
}

func (e crdVersion) keepsUnknown(path schema.Path) bool {
	return e.schema().KeepsUnknown(path, e.def.Head().Spec.PreserveUnknownFields)
}

// isReshaped reports that no value of one schema has the other's form.
func isReshaped(a, b *schema.Node) bool {
	return !schemadiff.TypeWidens(a.Type(), b.Type()) && !schemadiff.TypeWidens(b.Type(), a.Type())
}

// reshaped notes a new type, and follows the old contents into it.
func (c *comparison) reshaped(from, to field) {
	a, b := from.element(), to.element()
	text := "now " + typeName(to.node) + ", instead of " + typeName(from.node)
	if a.node == from.node && b.node == to.node || overlap(memberNames(from), memberNames(to)) < 0.3 {
		c.note(retyped, to.path, text)
		if len(a.node.Properties)+len(b.node.Properties) > 0 && !c.justMoved(from) {
			c.oldOnly = append(c.oldOnly, contents(from, to.path)...)
			c.newOnly = append(c.newOnly, contents(to, to.path)...)
		}
		return
	}
	c.compare(a, b)
	if name := join(a.path, schema.Field("name")); from.node.Items != nil && to.node.Values != nil {
		if i := slices.IndexFunc(c.oldOnly, func(s unmatched) bool { return slices.Equal(s.path, name) }); i >= 0 {
			c.oldOnly = slices.Delete(c.oldOnly, i, i+1)
			text += ", and each " + code("name") + " likely became the key"
		}
	}
	c.note(retyped, to.path, text)
}

// justMoved reports the field whose move is being compared. Were it unmatched
// again, findMoves would pair it for ever.
func (c *comparison) justMoved(f field) bool {
	return len(c.moves) > 0 && slices.Equal(c.moves[len(c.moves)-1].from.path, f.path) && len(f.members()) == 0
}

func (c *comparison) changed(path schema.Path, toProve impact.Case) {
	change := &toProve.Change
	text, t := describe(change), validated
	if text == "" {
		return
	}
	switch _, harmless := impact.Harmless(toProve); {
	case harmless, addsChoices(change), change.Keyword == "format" && change.NewNode.Type() == "integer":
		t = minor
	case change.Keyword == "default" && (isIdleDefault(change) || c.inVolume(parent(path))):
		t = minor
	case change.Keyword == "default":
		t = defaulted
	case change.Keyword == "type":
		t = retyped
	case isRule(change) && witness.NewProver().Find(toProve, nil) == nil:
		t = unproven
	}
	c.note(t, path, text)
}

// isRule reports a CEL rule. Many come with a new field or value, and bite only on that.
func isRule(change *schemadiff.Change) bool {
	return change.Kind == schemadiff.RuleAdded || change.Kind == schemadiff.RuleChanged
}

// isIdleDefault reports a change of default that is no news.
func isIdleDefault(change *schemadiff.Change) bool {
	// Go reads "" and no value alike, and Kubernetes' own types bring hundreds of these.
	if string(change.Old)+string(change.New) == `""` {
		return true
	}
	// An object's default tends to repeat those of its members, which have notes of their own.
	return slices.ContainsFunc(change.NewNode.Properties, func(p schema.Property) bool {
		old := change.OldNode.Property(p.Name)
		return old != nil && !reflect.DeepEqual(old.Keywords.Default, p.Node.Keywords.Default)
	})
}

// addsChoices reports a choice between fields in which every old way is still open.
func addsChoices(change *schemadiff.Change) bool {
	if change.Keyword != "oneOf" && change.Keyword != "anyOf" {
		return false
	}
	old, next := choices(change.OldNode, change.Keyword), choices(change.NewNode, change.Keyword)
	closed := func(way []string) bool {
		return !slices.ContainsFunc(next, func(other []string) bool { return len(without(other, way)) == 0 })
	}
	return len(old) > 0 && len(next) > len(old) && !slices.ContainsFunc(old, closed)
}

func (c *comparison) caseOf(from, to field, change schemadiff.Change) impact.Case {
	old, next := c.old, c.next
	if !slices.Equal(from.path, to.path) {
		// A proof follows one path through both schemas, and a moved field has two.
		old, next = asSpec(from.node), asSpec(to.node)
		change.Path = slices.Concat(schema.Path{schema.Field("spec")}, change.Path)
	}
	return impact.Case{Old: old.def, New: next.def, OldVersion: old.version, NewVersion: next.version, Change: change}
}

// asSpec makes a CRD whose spec is the given schema.
func asSpec(spec *schema.Node) crdVersion {
	const version = "v1"
	head := &v1.CustomResourceDefinition{}
	head.Spec.Group, head.Spec.Names.Kind = "example.com", "Moved"
	head.Spec.Versions = []v1.CustomResourceDefinitionVersion{{Name: version, Served: true, Storage: true}}
	root := schema.New(v1.JSONSchemaProps{Type: "object"}, schema.Children{Properties: []schema.Property{{Name: "spec", Node: spec}}})
	return crdVersion{crd.New(head, []*schema.Node{root}, crd.Origin{}), version}
}

// noteUnmatched lists the fields that no move accounts for.
func (c *comparison) noteUnmatched() {
	for _, s := range c.oldOnly {
		switch notice, was := deprecation(s.field); {
		case s.covered:
		case was:
			c.note(retired, s.path, notice.successor)
		default:
			c.note(removed, s.path, "")
		}
	}
	for _, s := range c.newOnly {
		switch {
		case s.covered:
		case s.direct && s.mustBeSet():
			c.note(validated, s.path, "new, and required")
		default:
			c.note(added, s.path, introduce(s.field))
		}
	}
}

func (f field) mustBeSet() bool { return f.required && f.node.Keywords.Default == nil }
