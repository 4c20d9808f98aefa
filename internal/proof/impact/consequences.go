package impact

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
)

// Effect is what a change does to an object. It is empty when none is known.
type Effect string

// The effects.
const (
	Refused   Effect = "refused"
	Pruned    Effect = "pruned"
	Defaulted Effect = "defaulted"
)

// Consequences says what a change that is not harmless means for the objects
// that a cluster already holds, given the effect that a witness has shown.
func Consequences(c Case, effect Effect) []string {
	an, ok := analyze(c)
	if !ok || !an.next.served {
		return nil
	}
	sentences := []string{an.whoFails(), an.storedObjects(effect), when(an.empties(), "Pruning also empties the value in stored objects, as the new type has no fields.")}
	if effect == "" && an.pruningBegins() {
		if reason := an.reason(); reason != "" {
			sentences = []string{reason, "But the CRD also turns preserveUnknownFields off, so objects lose every field that the new schema does not list."}
		}
	}
	if c.OldVersion != c.NewVersion {
		sentences = []string{when(effect == Pruned, "A client of "+c.NewVersion+" does not see the data, and loses it by writing the object back.")}
	}
	return slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
}

func (an analysis) whoFails() string {
	switch an.Kind {
	case schemadiff.FieldAdded:
		return when(an.step().Kind == schema.IntoField && an.old.open(an.parent()), "The old schema kept unknown fields here, so an object can already have this one, with any value.")
	case schemadiff.RequiredAdded:
		if an.old.lacks(an.parent(), an.step().Name) && !hasDefault(an.NewNode) {
			return an.everyObjectWith(an.parent()) + " fails, since the old schema had no such field."
		}
	case schemadiff.TypeChanged:
		numeric := mayBe(an.OldNode, "integer") && mayBe(an.NewNode, "integer")
		if !numeric && !mayBe(an.OldNode, an.NewNode.Type()) {
			return an.everyObjectWith(an.here()) + " fails, since no value has both types."
		}
	case schemadiff.EnumValueRemoved:
		next := schemadiff.EnumValues(an.NewNode)
		if !slices.ContainsFunc(schemadiff.EnumValues(an.OldNode), func(value string) bool { return slices.Contains(next, value) }) {
			return an.everyObjectWith(an.here()) + " fails, since none of the old values is left."
		}
	case schemadiff.FormatChanged:
		return when(checkedFormat(an.NewNode) == "int32" || checkedFormat(an.NewNode) == "float", "The API server checks this format from Kubernetes 1.36.")
	default:
	}
	return ""
}

// everyObjectWith names the objects that have a value at the given depth.
func (an analysis) everyObjectWith(depth int) string {
	for i, step := range an.Path[:depth] {
		if step.Kind != schema.IntoField || !an.old.always(i, step.Name) || an.old.nodes[i+1].Keywords.Nullable {
			return "Every existing object that sets " + an.Path[:depth].String()
		}
	}
	return "Every existing object"
}

func (an analysis) storedObjects(effect Effect) string {
	const ratcheting = "From Kubernetes 1.30, ratcheting lets a stored object that fails be updated "
	switch {
	case effect == Pruned:
		return "Ratcheting does not stop pruning: stored objects no longer show the data, and lose it at their next write."
	case an.Kind == schemadiff.DefaultChanged, an.Kind == schemadiff.DefaultRemoved, an.Kind == schemadiff.FieldRemoved && effect == Defaulted:
		return "Objects written under the old default keep it; those created from now on differ."
	case effect == Defaulted:
		return when(an.Kind != schemadiff.NullAllowed, "Stored objects without the field get the default too.")
	case effect == "" && !an.onlyValidates() && an.Kind != schemadiff.TypeChanged:
		return ""
	case an.Kind == schemadiff.ListTypeChanged:
		return when(listType(an.NewNode) != "atomic", "A stored object that already has duplicates can still be updated, but not created again.")
	case an.Kind == schemadiff.EmbeddedChanged:
		return "Ratcheting never spares an embedded object's apiVersion, kind or metadata."
	case an.Kind == schemadiff.RequiredAdded, an.Kind == schemadiff.NullForbidden:
		return ratcheting + an.whileUnchanged(max(an.parent(), 0))
	case (an.Kind == schemadiff.RuleAdded || an.Kind == schemadiff.RuleChanged) && slices.ContainsFunc(an.newRules(), isTransition):
		return "Ratcheting never spares a rule that reads oldSelf."
	}
	return ratcheting + an.whileUnchanged(an.here())
}

func (an analysis) empties() bool {
	return an.Kind == schemadiff.TypeChanged && an.OldNode.Type() == "object" && !mayBe(an.NewNode, "object") && !an.next.preserves(an.here())
}

// whileUnchanged names what must stay the same for an error at depth to be
// forgiven. Only a map list matches its items with their predecessors.
func (an analysis) whileUnchanged(depth int) string {
	for i, step := range an.Path[:depth] {
		if step.Kind == schema.IntoItems && listType(an.next.nodes[i]) != "map" {
			depth = i
			break
		}
	}
	if depth == 0 {
		return "only if nothing in it changes."
	}
	return "while " + an.Path[:depth].String() + " is unchanged, but not created again."
}
