package impact

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
)

// StaysValid reports that, as far as this change goes, every stored object fits the
// new schema as it stands. That is how classic OLM validates: a new default helps no
// object, and new pruning harms none. Like Harmless, it is sound and not complete.
func StaysValid(c Case) bool {
	an, ok := analyze(c)
	an.asStored = true
	return ok && (an.unreachable() || an.reason() != "" && (an.Kind != schemadiff.ValuesChanged || an.formerFieldsFit()))
}

// formerFieldsFit judges the fields that turn into entries of a map. Harmless leaves those to their removal.
func (an analysis) formerFieldsFit() bool {
	return !slices.ContainsFunc(an.OldNode.Properties, func(p schema.Property) bool {
		field := analysis{old: an.old.child(schema.Field(p.Name)), next: an.next.child(schema.Field(p.Name)), asStored: true}
		return an.NewNode.Property(p.Name) == nil && (an.NewNode.Values == nil || !field.entryFits())
	})
}

// Share says how many stored objects a change makes invalid.
type Share int

// The shares. They take every object to have a spec.
const (
	// Some depends on what objects hold, and may be none.
	Some Share = iota
	// Minimal includes every object that sets only what was required.
	Minimal
	// All is every object.
	All
)

// Failing is the share of stored objects that do not fit the new schema as it stands.
func Failing(c Case) Share {
	an, ok := analyze(c)
	an.asStored = true
	if !ok {
		return Some
	}
	inUse := func(depth int) bool { return an.certain(depth, true) }
	if depth, cause := an.sureFailure(); cause != "" && inUse(depth) {
		return All
	}
	if an.Kind == schemadiff.RequiredAdded && !hasDefault(an.OldNode) && inUse(an.parent()) && !isSpec(an.Path) {
		return Minimal
	}
	return Some
}

// sureFailure says why every object with a value at depth fails, if every one does.
func (an analysis) sureFailure() (depth int, cause string) {
	switch an.Kind {
	case schemadiff.RequiredAdded:
		if mayBe(an.old.nodes[an.parent()], "object") && an.old.lacks(an.parent(), an.step().Name) && !an.defaulted() {
			return an.parent(), "the old schema had no such field"
		}
	case schemadiff.TypeChanged:
		numeric := mayBe(an.OldNode, "integer") && mayBe(an.NewNode, "integer")
		if !numeric && !mayBe(an.OldNode, an.NewNode.Type()) {
			return an.here(), "no value has both types"
		}
	case schemadiff.EnumValueRemoved:
		next := schemadiff.EnumValues(an.NewNode)
		if !slices.ContainsFunc(schemadiff.EnumValues(an.OldNode), func(value string) bool { return slices.Contains(next, value) }) {
			return an.here(), "none of the old values is left"
		}
	default:
	}
	return 0, ""
}

// certain reports that every object has a value at depth, given whether every one has a spec.
func (an analysis) certain(depth int, withSpec bool) bool {
	for i, step := range an.Path[:depth] {
		if withSpec && isSpec(an.Path[:i+1]) {
			continue
		}
		if step.Kind != schema.IntoField || !mayBe(an.old.nodes[i], "object") || !an.old.always(i, step.Name) || an.old.nodes[i+1].Keywords.Nullable {
			return false
		}
	}
	return true
}

func isSpec(path schema.Path) bool { return len(path) == 1 && path[0] == schema.Field("spec") }

// defaulted reports that the new schema's default is filled in before validation.
func (an analysis) defaulted() bool { return hasDefault(an.NewNode) && !an.asStored }
