package rule

// OfCRD names a rule about a CRD as a whole.
type OfCRD string

// The rules about a CRD as a whole.
const (
	ScopeChanged         OfCRD = "scope-changed"
	KindChanged          OfCRD = "kind-changed"
	StoredVersionRemoved OfCRD = "stored-version-removed"
	StoredVersionHistory OfCRD = "stored-version-history"
	ServedMismatch       OfCRD = "served-version-mismatch"
	ServedDisagree       OfCRD = "served-versions-disagree"
	PassesByChance       OfCRD = "passes-by-chance"
	PreflightCrashes     OfCRD = "preflight-crashes"
	PreflightOther       OfCRD = "preflight-other"
	SchemaAdded          OfCRD = "schema-added"
	CRDInvalid           OfCRD = "crd-invalid"
	CRDTooLarge          OfCRD = "crd-too-large"
	CELTooNew            OfCRD = "cel-rule-too-new"
	V1beta1              OfCRD = "apiextensions-v1beta1"
	FrozenSchemaChanged  OfCRD = "frozen-schema-changed"
	CRDRemoved           OfCRD = "crd-removed"
	ServedVersionRemoved OfCRD = "served-version-removed"
	VersionUnserved      OfCRD = "served-version-switched-off"
	WebhookRemoved       OfCRD = "conversion-webhook-removed"
	NeedsServerSideApply OfCRD = "needs-server-side-apply"
	SchemaNotEnforced    OfCRD = "schema-not-enforced"
	PruningBegins        OfCRD = "pruning-switched-on"
	ExampleRefused       OfCRD = "example-refused"
)

const webhookOrAlign = "Add a conversion webhook, give the versions the same schema, or serve only one."

//exhaustive:enforce
var crdRules = map[OfCRD]Rule{
	ScopeChanged: {
		Meaning: "A CRD went from namespaced to cluster-scoped, or back.",
		Why:     "Scope cannot change, so the API server refuses the update under either OLM.",
		Fix:     "Keep the scope, and ship a CRD with another name for the new one.",
	},
	KindChanged: {
		Meaning: "A CRD's kind changed.",
		Why:     "The kind cannot change, so the API server refuses the update under either OLM.",
		Fix:     "Keep the kind, and ship a CRD with another name for the new one.",
	},
	StoredVersionRemoved: {
		Meaning: "The old bundle's storage version is gone from the CRD.",
		Why:     "Every cluster lists it in status.storedVersions, even with no objects, so all three gates refuse.",
		Fix:     "Keep the version in spec.versions, with served: false if you like. Drop it only after a release has migrated its objects and pruned status.storedVersions.",
	},
	StoredVersionHistory: {
		Meaning: "A version that an earlier bundle stored, or may have stored, is gone from the CRD.",
		Why:     "A cluster that came through that bundle still lists it in status.storedVersions, and there all three gates refuse. Fresh installs pass.",
		Fix:     "Keep the version in spec.versions with served: false. Or, before this upgrade, rewrite every object in the current storage version and prune status.storedVersions, with the command that catalog-audit cluster prints.",
	},
	ServedMismatch: {
		Meaning: "Two served versions of the new CRD differ in a new way, with no conversion webhook.",
		Why:     "Without a webhook the API server only relabels objects, so one version may refuse or prune what the other holds. OLM v1 rejects the upgrade. Up to v1.4 and on OpenShift 4.18, it also does so for a difference that is not new.",
		Fix:     webhookOrAlign,
	},
	ServedDisagree: {
		Meaning: "An object that is valid in one served version can be invalid in another.",
		Why:     "OLM v0 validates every object under every served version, even when nothing changed, and one failure stops the upgrade.",
		Fix:     webhookOrAlign,
	},
	PassesByChance: {
		Meaning: "Two served versions differ by several required fields of one object.",
		Why:     "OLM v1 forgives an old mismatch only if its message comes out the same twice, and it lists the names in random order. It fails and retries until they agree.",
		Fix:     webhookOrAlign,
	},
	CELTooNew: {
		Meaning: "A CEL rule uses a function or syntax that the target's Kubernetes does not have yet.",
		Why:     "The API server cannot compile the rule, so it refuses the CRD under either OLM.",
		Fix:     "Write the rule with older functions, or publish the bundle only for releases that have them.",
	},
	PreflightCrashes: {
		Meaning: "A version that the preflight must compare has no schema. Or, up to OLM v1.4, no version is served.",
		Why:     "The comparison that OLM v1 uses crashes on it, so the upgrade never proceeds.",
		Fix:     "Give every version a schema, and serve one. If it is the installed CRD that lacks one, no new bundle gets past the preflight.",
	},
	PreflightOther: {
		Meaning: "The preflight fails for a reason that no other rule names.",
		Why:     "OLM v1 rejects the upgrade.",
		Fix:     "Compare the two CRDs at the path given, and undo the difference.",
	},
	SchemaAdded: {
		Meaning: "A version that had no schema gained one.",
		Why:     "Objects were never validated, so any of them may fail OLM v0's check.",
		Fix:     "Keep the first schema permissive, and have users check their objects against it before they upgrade.",
	},
	CRDInvalid: {
		Meaning: "The API server's validation refuses the new CRD.",
		Why:     "No OLM can apply it, with or without the preflight.",
		Fix:     "Correct the field that the message names; kubectl apply --dry-run=server over the old CRD confirms it.",
	},
	CRDTooLarge: {
		Meaning: "The CRD is larger than the API server reads (3 MiB), or than etcd stores by default (1.5 MiB).",
		Why:     "No OLM can apply it.",
		Fix:     "Shorten or drop descriptions, or stop embedding large types.",
	},
	V1beta1: {
		Meaning: "The CRD is written in apiextensions.k8s.io/v1beta1.",
		Why:     "Kubernetes removed that API in 1.22, and no OLM converts it.",
		Fix:     "Ship the CRD as apiextensions.k8s.io/v1. To audit for older clusters, pass --kube-version 1.21.",
		Hazard:  true,
	},
	FrozenSchemaChanged: {
		Meaning: "An existing API version's schema changed, and no version was added.",
		Why:     "A project that freezes its APIs promises that a version never changes. Edits of documentation do not count.",
		Fix:     "Make the change in a new API version.",
		Hazard:  true,
		OptIn:   true,
	},
	CRDRemoved: {
		Meaning:       "A CRD of the old bundle is not in the new one.",
		Why:           "OLM v1 deletes the CRD, and with it every object of that kind. OLM v0 leaves it behind.",
		Fix:           "Keep shipping the CRD until users have moved off it, and say so in the release notes.",
		Hazard:        true,
		KeepPreflight: true,
	},
	ServedVersionRemoved: {
		Meaning:       "A served version is gone from the CRD.",
		Why:           "Clients and manifests that use it stop working.",
		Fix:           "Mark the version deprecated for a release or two before you remove it.",
		Hazard:        true,
		KeepPreflight: true,
	},
	VersionUnserved: {
		Meaning:       "A version is still listed, but no longer served.",
		Why:           "Clients and manifests that use it stop working.",
		Fix:           "Mark the version deprecated for a release or two before you switch it off.",
		Hazard:        true,
		KeepPreflight: true,
	},
	WebhookRemoved: {
		Meaning:       "The conversion webhook was removed while the versions still differ.",
		Why:           "The API server now only relabels objects, and prunes what the other version lacks.",
		Fix:           "Keep the webhook until one version remains.",
		Hazard:        true,
		KeepPreflight: true,
	},
	NeedsServerSideApply: {
		Meaning: "The CRD is too large for client-side apply.",
		Why:     "kubectl apply keeps a copy in an annotation of at most 256 KiB. OLM is unaffected, but people and GitOps tools that apply the CRD are not.",
		Fix:     "Tell users to apply it with --server-side, or shorten its descriptions.",
	},
	SchemaNotEnforced: {
		Meaning: "A schema is missing or not structural, or preserveUnknownFields is true.",
		Why:     "Unknown fields are stored unchecked and kubectl explain shows nothing. A later, proper schema may then refuse or prune them.",
		Fix:     "Give every version a structural schema, and set preserveUnknownFields to false.",
		Hazard:  true,
	},
	PruningBegins: {
		Meaning:       "A CRD that had preserveUnknownFields: true, as v1beta1 does by default, no longer has.",
		Why:           "Stored objects lose every field that the new schema does not list.",
		Fix:           "List every field that objects use, or mark their parents x-kubernetes-preserve-unknown-fields.",
		Hazard:        true,
		KeepPreflight: true,
	},
	ExampleRefused: {
		Meaning:       "One of the old bundle's own alm-examples is invalid under the new CRD.",
		Why:           "Users start from these examples, so real objects are likely to fail too.",
		Fix:           "Undo the change that the error names," + OrNewVersion,
		Hazard:        true,
		KeepPreflight: true,
	},
}
