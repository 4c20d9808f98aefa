package impact

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/schema"
	"github.com/catalog-audit/catalog-audit/internal/schemadiff"
)

// Consequences says what a change that is not harmless means for the objects
// that a cluster already holds.
func Consequences(c Case) []string {
	j, ok := newJudge(c)
	if !ok || !j.next.served {
		return nil
	}
	return slices.DeleteFunc([]string{j.whoFails(), j.storedObjects()}, func(s string) bool { return s == "" })
}

func (j judge) whoFails() string {
	switch j.Kind {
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
		return when(checkedFormat(j.NewNode) == "int32" || checkedFormat(j.NewNode) == "float", "Older API servers do not check this format.")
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

func (j judge) storedObjects() string {
	const ratcheting = "From Kubernetes 1.30, ratcheting lets a stored object that fails be updated "
	switch j.Kind {
	case schemadiff.FieldRemoved, schemadiff.UnknownFieldsPruned:
		return when(!j.next.preserves(max(j.parent(), 0)) || j.Kind == schemadiff.UnknownFieldsPruned,
			"Ratcheting does not stop pruning: stored objects lose the data at their next write.")
	case schemadiff.DefaultAdded:
		return "Stored objects without the field get the default too."
	case schemadiff.DefaultChanged, schemadiff.DefaultRemoved:
		return "Objects written under the old default keep it; those created from now on differ."
	case schemadiff.ListTypeChanged:
		return when(listType(j.NewNode) != "atomic", "A stored object that already has duplicates can still be updated, but not created again.")
	case schemadiff.RuleAdded, schemadiff.RuleChanged:
		if slices.ContainsFunc(j.newRules(), isTransition) {
			return "Ratcheting never spares a rule that reads oldSelf."
		}
	case schemadiff.RequiredAdded:
		if hasDefault(j.NewNode) {
			return "Stored objects without the field get the default too."
		}
		return ratcheting + j.whileUnchanged(j.parent())
	case schemadiff.TypeChanged:
	default:
		if !j.onlyValidates() {
			return ""
		}
	}
	return ratcheting + j.whileUnchanged(j.here())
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
