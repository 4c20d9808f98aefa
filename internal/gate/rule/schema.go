package rule

import "github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"

// Sentences that several rules share.
const (
	bothOLMs   = " OLM v1 rejects the upgrade, and classic OLM fails on a cluster that holds such an object."
	failClosed = "OLM v1 allows only the kinds of schema change that it knows to be safe. This is not one of them, so it rejects the upgrade."
	inMaps     = "OLM v1 accepts such a change elsewhere, but rejects every change inside the schema of a map's values (additionalProperties). OLM v1.0 to v1.2, and v1.4, also reject every change inside a list's items."
	// OrNewVersion ends the fix of most schema rules. A report that gives several fixes says it only once.
	OrNewVersion = " or make the change in a new API version with a conversion webhook."
	undo         = "OLM v1 rejects this even if no object is affected. Restore the old schema in this API version, and make the change in a new one."
	mustMatch    = "{{if .Quantity}}must now be a quantity, such as `500m` or `2Gi`{{else}}must now match {{or .Pattern \"a new pattern\"}}{{end}}"
)

// schemaRules has a record for each kind of schema change.
//
//exhaustive:enforce
var schemaRules = map[schemadiff.Kind]Rule{
	schemadiff.FieldRemoved: {
		Meaning: "A field was removed from an API version.",
		Why:     "The API server drops the field from existing objects, so its data is lost. OLM v1 rejects the upgrade, and classic OLM allows it.",
		Fix:     "Keep the field and mark it deprecated," + OrNewVersion,
	},
	schemadiff.TypeChanged: {
		Meaning:   "A field's type changed.",
		Why:       "Values of the old type may be refused, and typed clients may fail to decode them." + bothOLMs,
		Fix:       "Keep the type and add a field with a new name," + OrNewVersion,
		Changelog: "now {{.Type}}, instead of {{.OldType}}",
	},
	schemadiff.RequiredAdded: {
		Meaning:   "A field became required.",
		Why:       "Existing objects without the field are invalid. A default does not help, as neither OLM takes it into account." + bothOLMs,
		Fix:       "Leave the field optional and let the operator handle its absence," + OrNewVersion,
		Changelog: "now required",
	},
	schemadiff.EnumAdded: {
		Meaning:   "A field was limited to a list of values.",
		Why:       "Objects with any other value are invalid." + bothOLMs,
		Fix:       "Validate the value in the operator's code instead of the schema," + OrNewVersion,
		Changelog: "must now be {{.Enum}}",
	},
	schemadiff.EnumValueRemoved: {
		Meaning:   "A value was removed from an enum.",
		Why:       "Objects with that value are invalid." + bothOLMs,
		Fix:       "Keep the value and mark it deprecated," + OrNewVersion,
		Changelog: "no longer accepts {{.EnumLost}}{{with .EnumGained}}, but now accepts {{.}}{{end}}",
	},
	schemadiff.BoundTightened: {
		Meaning:   "A minimum or maximum was added or tightened.",
		Why:       "Objects beyond the new bound are invalid." + bothOLMs,
		Fix:       "Keep the old bound and validate the value in the operator's code," + OrNewVersion,
		Changelog: "{{if .Exclusive}}may no longer equal its {{.Exclusive}}{{else}}{{.Limit}}{{end}}",
	},
	schemadiff.MultipleOfChanged: {
		Meaning:   "A number's multipleOf changed.",
		Why:       "An existing number may not be a multiple of the new value. " + failClosed,
		Fix:       "Keep the old multipleOf," + OrNewVersion,
		Changelog: "{{if .New}}must now be a multiple of {{text .New}}{{else}}no longer has a {{code .Keyword}}{{end}}",
	},
	schemadiff.PatternAdded: {
		Meaning:   "A string must now match a pattern.",
		Why:       "Objects with a string that does not match are invalid." + bothOLMs,
		Fix:       "Validate the value in the operator's code instead of the schema," + OrNewVersion,
		Changelog: mustMatch,
	},
	schemadiff.PatternChanged: {
		Meaning:   "A string's pattern changed.",
		Why:       "Strings that matched may no longer match. OLM v1 rejects even a wider pattern.",
		Fix:       "Restore the old pattern," + OrNewVersion,
		Changelog: mustMatch,
	},
	schemadiff.FormatChanged: {
		Meaning:   "A field's format was added, changed or removed.",
		Why:       "The API server enforces some formats, such as date-time and int32. " + failClosed,
		Fix:       "Restore the old format," + OrNewVersion,
		Changelog: "{{if .New}}must now be in the format {{code (text .New)}}{{else}}no longer has to be in the format {{code (text .Old)}}{{end}}",
	},
	schemadiff.NullForbidden: {
		Meaning:   "A field no longer allows null.",
		Why:       "A stored null is dropped, replaced by the default, or refused." + bothOLMs,
		Fix:       "Keep nullable: true," + OrNewVersion,
		Changelog: "may no longer be `null`",
	},
	schemadiff.DefaultAdded: {
		Meaning:   "A field gained a default.",
		Why:       "Stored objects that omit the field show the default as soon as they are read. OLM v1 rejects the upgrade.",
		Fix:       "Take the default out of the schema and apply it in the operator's code," + OrNewVersion,
		Changelog: "{{if .Long}}has a new default{{else}}now defaults to {{.Value}}{{end}}",
	},
	schemadiff.DefaultChanged: {
		Meaning:   "A field's default changed.",
		Why:       "A manifest that omits the field now gets another value than before. OLM v1 rejects the upgrade.",
		Fix:       "Keep the old default," + OrNewVersion,
		Changelog: "{{if .Long}}has a new default{{else}}now defaults to {{.Value}}, instead of {{.OldValue}}{{end}}",
	},
	schemadiff.DefaultRemoved: {
		Meaning:   "A field lost its default.",
		Why:       "A manifest that omits the field now gives an object without it. OLM v1 rejects the upgrade.",
		Fix:       "Keep the default," + OrNewVersion,
		Changelog: "no longer {{if .Long}}has a default{{else}}defaults to {{.OldValue}}{{end}}",
	},
	schemadiff.RuleAdded: {
		Meaning:   "A CEL validation rule was added.",
		Why:       "Objects that break the rule are refused. " + failClosed,
		Fix:       "Check the condition in the operator's code or an admission policy instead," + OrNewVersion,
		Changelog: `{{if .Immutable}}can no longer be changed once it is set{{else if .Message}}must pass a new rule: {{.Message}}{{else}}must now satisfy {{or .Rule "a new rule"}}{{end}}`,
	},
	schemadiff.RuleChanged: {
		Meaning:   "A CEL validation rule changed.",
		Why:       "Objects that passed the old rule may fail the new one. " + failClosed,
		Fix:       "Restore the old rule," + OrNewVersion,
		Changelog: `{{if .Immutable}}can no longer be changed once it is set{{else if .Message}}must pass a changed rule: {{.Message}}{{else}}must now satisfy {{or .Rule "a changed rule"}}{{end}}`,
	},
	schemadiff.ListTypeChanged: {
		Meaning:   "A list's x-kubernetes-list-type or list-map-keys changed.",
		Why:       "It decides whether server-side apply merges or replaces the list, who owns its items, and whether duplicates are refused. " + failClosed,
		Fix:       "Restore the old list type and keys," + OrNewVersion,
		Changelog: "{{if .ListKeys}}may no longer have two items with the same {{.ListKeys}}{{else if .IsSet}}may no longer have duplicates{{end}}",
		Hazard:    true,
	},
	schemadiff.MapTypeChanged: {
		Meaning: "An object's x-kubernetes-map-type changed.",
		Why:     "It decides whether server-side apply merges or replaces the object, and who owns its fields. " + failClosed,
		Fix:     "Restore the old map type," + OrNewVersion,
		Hazard:  true,
	},
	schemadiff.UnknownFieldsPruned: {
		Meaning:   "An object no longer keeps unknown fields.",
		Why:       "Whatever the schema does not list is pruned from stored objects. " + failClosed,
		Fix:       "Keep x-kubernetes-preserve-unknown-fields," + OrNewVersion,
		Changelog: "{{if not .IsMap}}no longer keeps unknown fields{{end}}",
	},
	schemadiff.EmbeddedChanged: {
		Meaning:   "A field's x-kubernetes-embedded-resource changed.",
		Why:       "It decides whether apiVersion, kind and metadata are required and kept there. " + failClosed,
		Fix:       "Restore the old setting," + OrNewVersion,
		Changelog: "{{if .Embedded}}must now have `apiVersion` and `kind`{{else}}no longer treated as a Kubernetes object{{end}}",
	},
	schemadiff.ValuesChanged: {
		Meaning:   "An object became a map, or stopped being one.",
		Why:       "Its entries are validated and pruned by other rules than before. " + failClosed,
		Fix:       "Keep the field as it was and add a field with a new name," + OrNewVersion,
		Changelog: "{{if .FreeForm}}{{else if .New}}must now be {{.Type}}{{else}}no longer keeps unknown fields{{end}}",
	},
	schemadiff.AlternativesChanged: {
		Meaning:   "A schema's allOf, anyOf, oneOf or not keyword changed.",
		Why:       "Objects that satisfied it may no longer do so. OLM v1 rejects even an added alternative.",
		Fix:       "Restore the old allOf, anyOf, oneOf or not," + OrNewVersion,
		Changelog: `{{if .Choices}}must now set {{if eq .Keyword "oneOf"}}exactly{{else}}at least{{end}} one of {{.Choices}}{{else if .New}}has a new {{code .Keyword}} constraint{{else}}no longer has a {{code .Keyword}} constraint{{end}}`,
	},
	schemadiff.FieldAdded: {
		Meaning:    "An optional field was added to a map's values, or to an object that kept unknown fields.",
		Why:        inMaps + " Where unknown fields were kept, an existing object may already hold a value of another type under that name, and classic OLM then fails.",
		Fix:        "For a map, add the field beside the map instead of inside its values. For an object that kept unknown fields, have users check that none of their objects uses the name before they upgrade. A new API version with a conversion webhook avoids both.",
		OnlyInMaps: true,
	},
	schemadiff.RequiredRemoved: {
		Meaning:    "A field inside a map value was made optional.",
		Why:        inMaps,
		Fix:        undo,
		Changelog:  "now optional",
		OnlyInMaps: true,
	},
	schemadiff.EnumValueAdded: {
		Meaning:    "A value was added to an enum inside a map value. Under OLM v1.4, any enum counts.",
		Why:        inMaps,
		Fix:        undo,
		Changelog:  "now accepts {{.EnumGained}}",
		OnlyInMaps: true,
	},
	schemadiff.DescriptionEdited: {
		Meaning:    "A description inside a map value was edited. Up to OLM v1.3 and on OpenShift 4.18, any description counts.",
		Why:        inMaps + " Up to v1.3 and on OpenShift 4.18, it rejects any edit of a description.",
		Fix:        undo,
		OnlyInMaps: true,
	},
	schemadiff.BoundLoosened: {
		Meaning:    "A bound inside a map value was loosened, or an exclusive bound made inclusive.",
		Why:        "OLM v1 rejects every change inside the schema of a map's values, and every change of exclusiveMinimum or exclusiveMaximum.",
		Fix:        undo,
		Changelog:  "{{if not .New}}no longer has a {{code .Keyword}}{{else if .Exclusive}}may now equal its {{.Exclusive}}{{else}}{{.Limit}}{{end}}",
		OnlyInMaps: true,
	},
	schemadiff.EnumRemoved: {
		Meaning:   "A field's enum was dropped.",
		Why:       "OLM v1 treats this as if every value had been removed from the enum, and rejects the upgrade.",
		Fix:       "Keep the enum and add the values that you need.",
		Changelog: "no longer limited to a list of values",
	},
	schemadiff.PatternRemoved: {
		Meaning:   "A string's pattern was dropped.",
		Why:       "OLM v1 rejects every change of a pattern.",
		Fix:       undo,
		Changelog: "no longer has to match a pattern",
	},
	schemadiff.NullAllowed: {
		Meaning:   "A field now allows null.",
		Why:       "A null that was dropped or defaulted is now stored. OLM v1 rejects a change of nullable either way.",
		Fix:       undo,
		Changelog: "may now be `null`",
	},
	schemadiff.RuleRemoved: {
		Meaning:   "A CEL validation rule was removed.",
		Why:       failClosed,
		Fix:       undo,
		Changelog: `no longer has to satisfy {{or .OldRule "one of its rules"}}`,
	},
	schemadiff.RuleMessageChanged: {
		Meaning: "A CEL rule's message, reason or field path changed.",
		Why:     failClosed,
		Fix:     undo,
	},
	schemadiff.UnknownFieldsKept: {
		Meaning:   "An object now keeps unknown fields.",
		Why:       failClosed,
		Fix:       undo,
		Changelog: "now keeps unknown fields",
	},
	schemadiff.DocumentationEdited: {
		Meaning: "A title, example or externalDocs was edited.",
		Why:     failClosed,
		Fix:     "Restore the old text, and put the new text in the field's description, which OLM v1 lets you change.",
	},
	schemadiff.Respelled: {
		Meaning: "A schema keyword is written in another way or order, with the same meaning.",
		Why:     failClosed,
		Fix:     undo,
	},
	schemadiff.KeywordChanged: {
		Meaning: "A schema keyword changed that the API server forbids or ignores.",
		Why:     failClosed,
		Fix:     "Leave the keyword as it was, or drop it in a new API version.",
	},
}
