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
// that a cluster already holds, given the effect that a witness has shown. With classic,
// classic OLM is to validate them, and one of them could fail for this change.
func Consequences(c Case, effect Effect, classic bool) []string {
	an, ok := analyze(c)
	an.asStored = classic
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
	if depth, cause := an.sureFailure(); cause != "" {
		return an.everyObjectWith(depth) + " fails, since " + cause + "."
	}
	switch an.Kind {
	case schemadiff.FieldAdded:
		return when(an.step().Kind == schema.IntoField && an.old.open(an.parent()), "The old schema kept unknown fields here, so an object can already have this one, with any value.")
	case schemadiff.FormatChanged:
		return when(checkedFormat(an.NewNode) == "int32" || checkedFormat(an.NewNode) == "float", "The API server checks this format from Kubernetes 1.36.")
	default:
	}
	return ""
}

// everyObjectWith names the objects that have a value at the given depth.
func (an analysis) everyObjectWith(depth int) string {
	return "Every existing object" + when(!an.certain(depth, false), " that sets "+an.Path[:depth].String())
}

func (an analysis) storedObjects(effect Effect) string {
	const ratcheting = "From Kubernetes 1.30, ratcheting lets a stored object that fails be updated "
	switch {
	case an.asStored && an.Kind == schemadiff.RequiredAdded && hasDefault(an.NewNode):
		return "The default does not help: classic OLM validates stored objects without it, and one that lacks the field stops the upgrade."
	case an.asStored:
		return "Classic OLM validates stored objects as they are, with no ratcheting or pruning, and one that fails stops the upgrade."
	case effect == Pruned:
		return "Ratcheting does not stop pruning: stored objects no longer show the data, and lose it at their next write."
	case an.Kind == schemadiff.DefaultChanged, an.Kind == schemadiff.DefaultRemoved, an.Kind == schemadiff.FieldRemoved && effect == Defaulted:
		return "Objects written under the old default keep it; those created from now on differ."
	case effect == Defaulted && an.becomesRequired():
		return "" // the requirement is a finding too, and says who gets the default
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

// becomesRequired reports a default on a field that the new schema also begins to require.
func (an analysis) becomesRequired() bool {
	return an.Kind == schemadiff.DefaultAdded && an.here() > 0 && an.next.nodes[an.parent()].Requires(an.step().Name)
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
