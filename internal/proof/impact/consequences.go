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
	j, ok := newJudge(c)
	if !ok || !j.next.served {
		return nil
	}
	sentences := []string{j.whoFails(), j.storedObjects(effect), when(j.empties(), "Pruning also empties the value in stored objects, as the new type has no fields.")}
	if effect == "" && j.pruningBegins() {
		if reason := j.reason(); reason != "" {
			sentences = []string{reason, "But the CRD also turns preserveUnknownFields off, so objects lose every field that the new schema does not list."}
		}
	}
	if c.OldVersion != c.NewVersion {
		sentences = []string{when(effect == Pruned, "A client of "+c.NewVersion+" does not see the data, and loses it by writing the object back.")}
	}
	return slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
}

func (j judge) whoFails() string {
	switch j.Kind {
	case schemadiff.FieldAdded:
		return when(j.step().Kind == schema.IntoField && j.old.open(j.parent()), "The old schema kept unknown fields here, so an object can already have this one, with any value.")
	case schemadiff.RequiredAdded:
		if j.old.lacks(j.parent(), j.step().Name) && !hasDefault(j.NewNode) {
			return j.everyObjectWith(j.parent()) + " fails, since the old schema had no such field."
		}
	case schemadiff.TypeChanged:
		numeric := mayBe(j.OldNode, "integer") && mayBe(j.NewNode, "integer")
		if !numeric && !mayBe(j.OldNode, j.NewNode.Type()) {
			return j.everyObjectWith(j.here()) + " fails, since no value has both types."
		}
	case schemadiff.EnumValueRemoved:
		next := schemadiff.EnumValues(j.NewNode)
		if !slices.ContainsFunc(schemadiff.EnumValues(j.OldNode), func(value string) bool { return slices.Contains(next, value) }) {
			return j.everyObjectWith(j.here()) + " fails, since none of the old values is left."
		}
	case schemadiff.FormatChanged:
		return when(checkedFormat(j.NewNode) == "int32" || checkedFormat(j.NewNode) == "float", "The API server checks this format from Kubernetes 1.36.")
	}
	return ""
}

// everyObjectWith names the objects that have a value at the given depth.
func (j judge) everyObjectWith(depth int) string {
	for i, step := range j.Path[:depth] {
		if step.Kind != schema.IntoField || !j.old.always(i, step.Name) || j.old.nodes[i+1].Keywords.Nullable {
			return "Every existing object that sets " + j.Path[:depth].String()
		}
	}
	return "Every existing object"
}

func (j judge) storedObjects(effect Effect) string {
	const ratcheting = "From Kubernetes 1.30, ratcheting lets a stored object that fails be updated "
	switch {
	case effect == Pruned:
		return "Ratcheting does not stop pruning: stored objects no longer show the data, and lose it at their next write."
	case j.Kind == schemadiff.DefaultChanged, j.Kind == schemadiff.DefaultRemoved, j.Kind == schemadiff.FieldRemoved && effect == Defaulted:
		return "Objects written under the old default keep it; those created from now on differ."
	case effect == Defaulted:
		return when(j.Kind != schemadiff.NullAllowed, "Stored objects without the field get the default too.")
	case effect == "" && !j.onlyValidates() && j.Kind != schemadiff.TypeChanged:
		return ""
	case j.Kind == schemadiff.ListTypeChanged:
		return when(listType(j.NewNode) != "atomic", "A stored object that already has duplicates can still be updated, but not created again.")
	case j.Kind == schemadiff.EmbeddedChanged:
		return "Ratcheting never spares an embedded object's apiVersion, kind or metadata."
	case j.Kind == schemadiff.RequiredAdded, j.Kind == schemadiff.NullForbidden:
		return ratcheting + j.whileUnchanged(max(j.parent(), 0))
	case (j.Kind == schemadiff.RuleAdded || j.Kind == schemadiff.RuleChanged) && slices.ContainsFunc(j.newRules(), isTransition):
		return "Ratcheting never spares a rule that reads oldSelf."
	}
	return ratcheting + j.whileUnchanged(j.here())
}

func (j judge) empties() bool {
	return j.Kind == schemadiff.TypeChanged && j.OldNode.Type() == "object" && !mayBe(j.NewNode, "object") && !j.next.preserves(j.here())
}

// whileUnchanged names what must stay the same for an error at depth to be
// forgiven. Only a map list matches its items with their predecessors.
func (j judge) whileUnchanged(depth int) string {
	for i, step := range j.Path[:depth] {
		if step.Kind == schema.IntoItems && listType(j.next.nodes[i]) != "map" {
			depth = i
			break
		}
	}
	if depth == 0 {
		return "only if nothing in it changes."
	}
	return "while " + j.Path[:depth].String() + " is unchanged, but not created again."
}
