package crdcheck

import (
	"slices"
	"strings"

	diff "github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
)

// Rules returns every rule, ordered by ID.
func Rules() []Rule {
	rules := slices.Concat(narrowingRules(), otherSchemaRules(), crdRules(), hazardRules())
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}

func rule[ID ~string](id ID, meaning, why, fix string) Rule {
	return Rule{ID: string(id), Meaning: meaning, Why: why, Fix: fix}
}

// Sentences that several rules share.
const (
	bothOLMs   = " OLM v1 rejects the upgrade, and OLM v0 fails on a cluster that holds such an object."
	failClosed = "OLM v1 has no rule that allows this, so it rejects the upgrade."
	inMaps     = "OLM v1 accepts this elsewhere, but rejects every edit inside a map's value schema."
	newVersion = " or make the change in a new API version with a conversion webhook."
	undoOrSkip = "Undo the edit. If it must stay and is harmless, have users turn the preflight off for this upgrade."
)

// narrowingRules are the schema changes that can invalidate or alter an object.
func narrowingRules() []Rule {
	return []Rule{
		rule(diff.FieldRemoved, "A field was removed from an API version.",
			"The API server prunes it from stored objects, so its data is lost. OLM v1 rejects the upgrade; OLM v0 does not notice.",
			"Keep the field and mark it deprecated,"+newVersion),
		rule(diff.TypeChanged, "A field's type changed.",
			"Values of the old type may be refused, and typed clients may fail to decode them."+bothOLMs,
			"Keep the type and add a field with a new name,"+newVersion),
		rule(diff.RequiredAdded, "A field became required.",
			"Objects without it are invalid, and both OLMs disregard a new default."+bothOLMs,
			"Leave the field optional and let the operator handle its absence,"+newVersion),
		rule(diff.EnumAdded, "A field was limited to a list of values.",
			"Objects with any other value are invalid."+bothOLMs,
			"Check the value in the operator instead,"+newVersion),
		rule(diff.EnumValueRemoved, "A value was removed from an enum.",
			"Objects with that value are invalid."+bothOLMs,
			"Keep the value and mark it deprecated,"+newVersion),
		rule(diff.BoundTightened, "A minimum or maximum was added or tightened.",
			"Objects beyond the new bound are invalid."+bothOLMs,
			"Keep the old bound and check the value in the operator,"+newVersion),
		rule(diff.MultipleOfChanged, "A number's multipleOf changed.",
			"Numbers that fitted the old step may not fit the new one. "+failClosed,
			"Keep the old step,"+newVersion),
		rule(diff.PatternAdded, "A string must now match a pattern.",
			"Objects with a string that does not match are invalid."+bothOLMs,
			"Check the value in the operator instead,"+newVersion),
		rule(diff.PatternChanged, "A string's pattern changed.",
			"Strings that matched may no longer match. OLM v1 rejects even a wider pattern.",
			"Restore the old pattern,"+newVersion),
		rule(diff.FormatChanged, "A field's format was added, changed or removed.",
			"The API server enforces some formats, such as date-time and int32. "+failClosed,
			"Restore the old format,"+newVersion),
		rule(diff.NullForbidden, "A field no longer allows null.",
			"A stored null is dropped, replaced by the default, or refused."+bothOLMs,
			"Keep nullable: true,"+newVersion),
		rule(diff.DefaultAdded, "A field gained a default.",
			"Stored objects that omit the field show the default as soon as they are read. OLM v1 rejects the upgrade.",
			"Apply the default in the operator,"+newVersion),
		rule(diff.DefaultChanged, "A field's default changed.",
			"The same manifest now gives another object. OLM v1 rejects the upgrade.",
			"Keep the old default,"+newVersion),
		rule(diff.DefaultRemoved, "A field lost its default.",
			"A manifest that omits the field now gives an object without it. OLM v1 rejects the upgrade.",
			"Keep the default,"+newVersion),
		rule(diff.RuleAdded, "A CEL validation rule was added.",
			"Objects that break the rule are refused. "+failClosed,
			"Check the condition in the operator or an admission policy,"+newVersion),
		rule(diff.RuleChanged, "A CEL validation rule changed.",
			"Objects that passed the old rule may fail the new one. "+failClosed,
			"Restore the old rule,"+newVersion),
		rule(diff.ListTypeChanged, "A list's x-kubernetes-list-type or list-map-keys changed.",
			"It decides whether server-side apply merges or replaces the list, who owns its items, and whether duplicates are refused. "+failClosed,
			"Restore the old list type and keys,"+newVersion),
		rule(diff.MapTypeChanged, "An object's x-kubernetes-map-type changed.",
			"It decides whether server-side apply merges or replaces the object, and who owns its fields. "+failClosed,
			"Restore the old map type,"+newVersion),
		rule(diff.UnknownFieldsPruned, "An object no longer keeps unknown fields.",
			"Whatever the schema does not list is pruned from stored objects. "+failClosed,
			"Keep x-kubernetes-preserve-unknown-fields,"+newVersion),
		rule(diff.EmbeddedChanged, "A field's x-kubernetes-embedded-resource changed.",
			"It decides whether apiVersion, kind and metadata are required and kept there. "+failClosed,
			"Restore the old setting,"+newVersion),
		rule(diff.ValuesChanged, "An object became a map, or stopped being one.",
			"Its entries are validated and pruned by other rules than before. "+failClosed,
			"Keep the old form and add a field with a new name,"+newVersion),
		rule(diff.AlternativesChanged, "An allOf, anyOf, oneOf or not changed.",
			"Objects that satisfied it may no longer do so. OLM v1 rejects even an added alternative.",
			"Restore the old branches,"+newVersion),
	}
}

// otherSchemaRules are the changes that OLM v1 rejects though they seldom harm an object.
func otherSchemaRules() []Rule {
	return []Rule{
		rule(diff.FieldAdded, "An optional field was added inside a map value, or where any field was allowed.",
			inMaps+" Where unknown fields were kept, an object may already use the name for another type, which fails OLM v0.",
			"In a map value, add the field beside the map instead. Elsewhere, have users check for the name before they upgrade. A new API version with a conversion webhook avoids both."),
		rule(diff.RequiredRemoved, "A field inside a map value was made optional.", inMaps, undoOrSkip),
		rule(diff.EnumValueAdded, "A value was added to an enum inside a map value.", inMaps, undoOrSkip),
		rule(diff.DescriptionEdited, "A description inside a map value was edited.", inMaps, undoOrSkip),
		rule(diff.BoundLoosened, "A bound inside a map value was loosened, or an exclusive bound made inclusive.",
			"OLM v1 rejects every edit inside a map's value schema, and every change of exclusiveMinimum or exclusiveMaximum.", undoOrSkip),
		rule(diff.EnumRemoved, "A field's enum was dropped.", "OLM v1 takes this for the removal of every value, and rejects the upgrade.",
			"Keep the enum and add the values that you need."),
		rule(diff.PatternRemoved, "A string's pattern was dropped.", "OLM v1 rejects every change of a pattern.", undoOrSkip),
		rule(diff.NullAllowed, "A field now allows null.",
			"A null that was dropped or defaulted is now stored. OLM v1 rejects a change of nullable either way.", undoOrSkip),
		rule(diff.RuleRemoved, "A CEL validation rule was removed.", failClosed, undoOrSkip),
		rule(diff.RuleMessageChanged, "A CEL rule's message, reason or field path changed.", failClosed, undoOrSkip),
		rule(diff.UnknownFieldsKept, "An object now keeps unknown fields.", failClosed, undoOrSkip),
		rule(diff.DocumentationEdited, "A title, example or externalDocs was edited.", failClosed,
			"Undo the edit, and put the text in the description, which may change."),
		rule(diff.Respelled, "A keyword was reordered or respelled, and means the same.", failClosed, undoOrSkip),
		rule(diff.KeywordChanged, "A keyword that the API server forbids or ignores changed.", failClosed,
			"Leave the keyword as it was, or drop it in a new API version."),
	}
}

// crdRules concern a CRD as a whole, and stop a gate.
func crdRules() []Rule {
	const webhookOrAlign = "Add a conversion webhook, give the versions the same schema, or serve only one."
	return []Rule{
		rule(ruleid.ScopeChanged, "A CRD went from namespaced to cluster-scoped, or back.",
			"Scope cannot change, so the API server refuses the update under either OLM.",
			"Keep the scope, and ship a CRD with another name for the new one."),
		rule(ruleid.KindChanged, "A CRD's kind changed.",
			"The kind cannot change, so the API server refuses the update under either OLM.",
			"Keep the kind, and ship a CRD with another name for the new one."),
		rule(ruleid.StoredVersionRemoved, "The old bundle's storage version is gone from the CRD.",
			"Every cluster lists it in status.storedVersions, even with no objects, so all three gates refuse.",
			"Keep the version in spec.versions, with served: false if you like. Drop it only after a release has migrated its objects and pruned status.storedVersions."),
		rule(ruleid.StoredVersionHistory, "A version that an earlier bundle stored is gone from the CRD.",
			"A cluster that came through that bundle still lists it in status.storedVersions, and there all three gates refuse. Fresh installs pass.",
			"Keep the version in spec.versions with served: false. Or, before this upgrade, rewrite every object in the current storage version and prune status.storedVersions."),
		rule(ruleid.ServedMismatch, "Two served versions of the new CRD differ in a new way, with no conversion webhook.",
			"Without a webhook the API server only relabels objects, so one version may refuse or prune what the other holds. OLM v1 rejects the upgrade.",
			webhookOrAlign),
		rule(ruleid.ServedDisagree, "An object that is valid in one served version can be invalid in another.",
			"OLM v0 validates every object under every served version, even when nothing changed, and one failure stops the upgrade.",
			webhookOrAlign),
		rule(ruleid.PassesByChance, "Two served versions differ by several required fields of one object.",
			"OLM v1 forgives an old mismatch only if its message comes out the same twice, and it lists the names in random order. It fails and retries until they agree.",
			webhookOrAlign),
		rule(ruleid.PreflightCrashes, "A version that the preflight must compare has no schema.",
			"The comparison that OLM v1 uses crashes on it, so the upgrade never proceeds.",
			"Give every version a schema. If the installed CRD lacks one, users must turn the preflight off for this upgrade."),
		rule(ruleid.PreflightOther, "The preflight fails for a reason that no other rule names.",
			"OLM v1 rejects the upgrade.", "Compare the two CRDs at the path given, and undo the difference."),
		rule(ruleid.SchemaAdded, "A version that had no schema gained one.",
			"Objects were never validated, so any of them may fail OLM v0's check.",
			"Keep the first schema permissive, and have users check their objects against it before they upgrade."),
		rule(ruleid.CRDInvalid, "The API server's validation refuses the new CRD.",
			"No OLM can apply it, with or without the preflight.",
			"Correct the field that the message names; kubectl apply --dry-run=server over the old CRD confirms it."),
		rule(ruleid.CRDTooLarge, "The CRD is larger than the API server reads (3 MiB), or than etcd stores by default (1.5 MiB).",
			"No OLM can apply it.", "Shorten or drop descriptions, or stop embedding large types."),
		rule(ruleid.V1beta1, "The CRD is written in apiextensions.k8s.io/v1beta1.",
			"Kubernetes removed that API in 1.22, and no OLM converts it.",
			"Ship the CRD as apiextensions.k8s.io/v1. To audit for older clusters, pass --kube-version 1.21."),
	}
}

// hazardRules leave verdicts alone.
func hazardRules() []Rule {
	frozen := rule(ruleid.FrozenSchemaChanged, "An existing API version's schema changed, and no version was added.",
		"A project that freezes its APIs promises that a version never changes. Edits of documentation do not count.",
		"Make the change in a new API version.")
	frozen.OptIn = true
	return []Rule{
		frozen,
		rule(ruleid.CRDRemoved, "A CRD of the old bundle is not in the new one.",
			"OLM v1 deletes the CRD, and with it every object of that kind. OLM v0 leaves it behind.",
			"Keep shipping the CRD until users have moved off it, and say so in the release notes."),
		rule(ruleid.ServedVersionRemoved, "A served version is gone from the CRD.",
			"Clients and manifests that use it stop working.",
			"Mark the version deprecated for a release or two before you remove it."),
		rule(ruleid.VersionUnserved, "A version is still listed, but no longer served.",
			"Clients and manifests that use it stop working.",
			"Mark the version deprecated for a release or two before you switch it off."),
		rule(ruleid.WebhookNotWired, "A CRD asks for webhook conversion that its CSV does not define.",
			"OLM points the CRD at no service and gives it no certificate, so conversion fails unless the operator sets that up itself.",
			"Add a ConversionWebhook that lists the CRD to the CSV's webhookdefinitions, or remove spec.conversion."),
		rule(ruleid.WebhookRemoved, "The conversion webhook was removed while the versions still differ.",
			"The API server now only relabels objects, and prunes what the other version lacks.",
			"Keep the webhook until one version remains."),
		rule(ruleid.NeedsServerSideApply, "The CRD is too large for client-side apply.",
			"kubectl apply keeps a copy in an annotation of at most 256 KiB. OLM is unaffected, but people and GitOps tools that apply the CRD are not.",
			"Tell users to apply it with --server-side, or shorten its descriptions."),
		rule(ruleid.SchemaNotEnforced, "A schema is missing or not structural, or preserveUnknownFields is true.",
			"Unknown fields are stored unchecked and kubectl explain shows nothing. A later, proper schema may then refuse or prune them.",
			"Give every version a structural schema, and set preserveUnknownFields to false."),
		rule(ruleid.PruningBegins, "A CRD that had preserveUnknownFields: true, as v1beta1 does by default, no longer has.",
			"Stored objects lose every field that the new schema does not list.",
			"List every field that objects use, or mark their parents x-kubernetes-preserve-unknown-fields."),
		rule(ruleid.ExampleRefused, "One of the old bundle's own alm-examples is invalid under the new CRD.",
			"Users start from these examples, so real objects are likely to fail too.",
			"Undo the change that the error names,"+newVersion),
		rule(ruleid.MinKubeRaised, "The CSV's minKubeVersion was raised.",
			"OLM v0 will not start the new operator on an older cluster.",
			"Say so in the release notes, and keep a channel for older clusters."),
		rule(ruleid.MinKubeUnmet, "The CSV's minKubeVersion is above the version given by --kube-version.",
			"OLM v0 will not start the new operator on that cluster.",
			"Leave the bundle out of the catalog for that Kubernetes version."),
		rule(ruleid.ReadDifferently, "An OLM would read the bundle's files otherwise than this audit did.",
			"It may miss a CRD, or fail to unpack the bundle.",
			"Keep one object in each file, in UTF-8, directly under manifests/."),
		rule(ruleid.CannotInstall, "OLM v1 cannot install the new bundle at all.",
			"It supports no dependencies and no API services, and needs the AllNamespaces install mode, among other things. OLM v0 is unaffected.",
			"Remove the obstacle if the package is meant for OLM v1."),
	}
}
