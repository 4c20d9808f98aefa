// Package impact reasons about what a schema change does to custom resources,
// without building any.
//
// An object counts as valid before when the old schema accepts it and drops
// nothing from it. Defaults may be filled in.
package impact

import (
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
)

// Case is one change between the schemas of Old's OldVersion and New's
// NewVersion. When the versions differ, Old and New are the same CRD.
type Case struct {
	Old, New               *crd.CRD
	OldVersion, NewVersion string
	Change                 schemadiff.Change
}

// OnlyDocumentation is the reason why an edit of a description is harmless.
const OnlyDocumentation = "Only documentation changed."

// Harmless reports that, as far as this change goes, every object that was
// valid stays valid and is stored the same. It is sound and not complete:
// false means only that no reason was found.
func Harmless(c Case) (reason string, ok bool) {
	an, ok := analyze(c)
	if !ok || an.pruningBegins() {
		return "", false
	}
	reason = an.reason()
	if reason == "" && !an.old.served && !an.next.served && an.onlyValidates() {
		reason = "This version is not served, so nothing is validated against it."
	}
	if reason == "" && an.onlyValidates() && an.unreachable() {
		reason = "The old schema already refused every object that has a value here."
	}
	return reason, reason != ""
}

// analysis holds a change with its place in both schemas. Its methods that return
// a string give the reason why the change is harmless, or nothing.
type analysis struct {
	schemadiff.Change
	old, next side
	// asStored means that objects meet the new schema without its defaults.
	asStored bool
}

func analyze(c Case) (analysis, bool) {
	old, oldOK := newSide(c.Old, c.OldVersion, c.Change.Path)
	next, nextOK := newSide(c.New, c.NewVersion, c.Change.Path)
	return analysis{Change: c.Change, old: old, next: next}, oldOK && nextOK
}

func (an analysis) reason() string {
	switch an.Kind {
	case schemadiff.DescriptionEdited, schemadiff.DocumentationEdited:
		return OnlyDocumentation
	case schemadiff.Respelled:
		return "The new spelling means the same."
	case schemadiff.RuleMessageChanged:
		return "The rule is the same; only its report of a failure changed."
	case schemadiff.RequiredRemoved, schemadiff.EnumRemoved, schemadiff.EnumValueAdded, schemadiff.PatternRemoved,
		schemadiff.RuleRemoved:
		return onlyLoosens
	case schemadiff.NullAllowed:
		// A default used to replace null.
		return when(!hasDefault(an.OldNode), onlyLoosens)
	case schemadiff.UnknownFieldsKept:
		return "More fields are kept, and none is lost."
	case schemadiff.MapTypeChanged:
		return "The map type steers server-side apply, and plays no part in validation."
	case schemadiff.FieldAdded:
		return an.fieldAdded()
	case schemadiff.FieldRemoved:
		return an.fieldRemoved()
	case schemadiff.RequiredAdded:
		return an.requiredAdded()
	case schemadiff.DefaultAdded:
		return an.defaultAdded()
	case schemadiff.UnknownFieldsPruned:
		return an.unknownFieldsPruned()
	case schemadiff.ValuesChanged:
		return an.valuesChanged()
	case schemadiff.EmbeddedChanged:
		return an.embeddedChanged()
	case schemadiff.ListTypeChanged:
		return an.listTypeChanged()
	case schemadiff.TypeChanged:
		return an.typeChanged()
	case schemadiff.RuleAdded, schemadiff.RuleChanged:
		return an.ruleImplied()
	case schemadiff.AlternativesChanged:
		return an.alternativesImplied()
	case schemadiff.KeywordChanged:
		return an.keywordChanged()
	case schemadiff.EnumAdded, schemadiff.EnumValueRemoved, schemadiff.BoundTightened, schemadiff.BoundLoosened,
		schemadiff.MultipleOfChanged, schemadiff.PatternAdded, schemadiff.PatternChanged, schemadiff.FormatChanged,
		schemadiff.NullForbidden:
		return an.constraintChanged()
	default:
		return ""
	}
}

// pruningBegins reports that the CRD stops preserving unknown fields. Any object
// can then lose data, so nothing may suggest that the upgrade is harmless.
func (an analysis) pruningBegins() bool { return an.old.keepsUnknown && !an.next.keepsUnknown }

const onlyLoosens = "The schema only accepts more than it did."

// onlyValidates reports a change that can refuse an object but never alter one.
func (an analysis) onlyValidates() bool {
	switch an.Kind {
	case schemadiff.RequiredAdded:
		return an.OldNode != nil || an.NewNode == nil || an.old.closed(an.parent()) && an.NewNode.Keywords.Default == nil
	case schemadiff.EnumAdded, schemadiff.EnumValueRemoved, schemadiff.BoundTightened, schemadiff.BoundLoosened,
		schemadiff.MultipleOfChanged, schemadiff.PatternAdded, schemadiff.PatternChanged, schemadiff.FormatChanged,
		schemadiff.RuleAdded, schemadiff.RuleChanged, schemadiff.AlternativesChanged, schemadiff.ListTypeChanged:
		return true
	default:
		return false
	}
}

func (an analysis) keywordChanged() string {
	switch an.Keyword {
	case "id", "$schema", "definitions":
		return "The API server does not validate by this keyword."
	case "uniqueItems":
		return when(!an.NewNode.Keywords.UniqueItems, onlyLoosens)
	}
	return ""
}

func when(holds bool, reason string) string {
	if holds {
		return reason
	}
	return ""
}
