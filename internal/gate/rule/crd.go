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
		Fix:     "Keep this CRD's scope. For the new scope, ship a second CRD with another name.",
	},
	KindChanged: {
		Meaning: "A CRD's kind changed.",
		Why:     "The kind cannot change, so the API server refuses the update under either OLM.",
		Fix:     "Keep this CRD's kind. For the new kind, ship a second CRD with another name.",
	},
	StoredVersionRemoved: {
		Meaning: "The old bundle's storage version is gone from the CRD.",
		Why:     "Every cluster lists that version in the CRD's status.storedVersions, even one with no objects. So both OLMs and the API server refuse the new CRD.",
		Fix:     "Keep the version in spec.versions, with served: false if you like. Drop it only after an earlier version of the operator has migrated the objects, and taken the version out of status.storedVersions.",
	},
	StoredVersionHistory: {
		Meaning: "A version that an earlier bundle stored, or may have stored, is gone from the CRD.",
		Why:     "A cluster that once ran that bundle still lists the version in the CRD's status.storedVersions, and there both OLMs and the API server refuse the new CRD. A cluster that began with a later bundle is not affected.",
		Fix:     "Keep the version in spec.versions with served: false. Or, before this upgrade, rewrite every object in the current storage version and take the old version out of status.storedVersions, with the command that catalog-audit cluster prints.",
	},
	ServedMismatch: {
		Meaning: "Two served versions of the new CRD have a difference that the old CRD did not have, and there is no conversion webhook.",
		Why:     "Without a webhook the API server converts an object by changing only its apiVersion, so one version may refuse or drop what the other holds. OLM v1 rejects the upgrade. Up to v1.4 and on OpenShift 4.18, it does so even if the old CRD had the same difference.",
		Fix:     webhookOrAlign,
	},
	ServedDisagree: {
		Meaning: "An object that is valid in one served version can be invalid in another.",
		Why:     "Classic OLM validates every object under every served version, even when nothing changed, and one failure stops the upgrade.",
		Fix:     webhookOrAlign,
	},
	PassesByChance: {
		Meaning: "In the old CRD as in the new, one served version requires several fields of an object that another served version does not.",
		Why:     "OLM v1 allows a difference that the old CRD had too, and recognizes it by comparing two error messages. Those list the fields in random order, so the upgrade fails and is retried until the orders happen to agree.",
		Fix:     webhookOrAlign,
	},
	CELTooNew: {
		Meaning: "A CEL rule uses a function or syntax that the target's Kubernetes does not have yet.",
		Why:     "The API server cannot compile the rule, so it refuses the CRD under either OLM.",
		Fix:     "Write the rule with older functions, or publish the bundle only for the Kubernetes or OpenShift releases that have them.",
	},
	PreflightCrashes: {
		Meaning: "An API version that OLM v1 must compare has no schema. Up to OLM v1.4, a CRD that serves no version counts too.",
		Why:     "OLM v1's CRD upgrade safety check, the preflight, crashes on such a CRD, so the upgrade never proceeds.",
		Fix:     "Give every version a schema, and serve at least one. If it is the installed CRD that lacks a schema, no new bundle gets past the preflight.",
	},
	PreflightOther: {
		Meaning: "OLM v1's CRD upgrade safety check, the preflight, fails for a reason that no other rule names.",
		Why:     "OLM v1 rejects the upgrade.",
		Fix:     "Compare the two CRDs at the path given, and undo the difference.",
	},
	SchemaAdded: {
		Meaning: "A version that had no schema gained one.",
		Why:     "Existing objects were never validated. Classic OLM validates them against the new schema, and one that fails stops the upgrade.",
		Fix:     "Keep the first schema permissive, and have users check their objects against it before they upgrade.",
	},
	CRDInvalid: {
		Meaning: "The API server's validation refuses the new CRD.",
		Why:     "No OLM can apply it, with or without the preflight.",
		Fix:     "Correct the field that the message names. To confirm the fix, run kubectl apply --dry-run=server on a cluster that has the old CRD.",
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
		Why:           "OLM v1 deletes the CRD, and with it every object of that kind. Classic OLM leaves it behind.",
		Fix:           "Keep shipping the CRD until users have moved off it, and announce its removal in the release notes.",
		Hazard:        true,
		KeepPreflight: true,
	},
	ServedVersionRemoved: {
		Meaning:       "A served version is gone from the CRD.",
		Why:           "Clients and manifests that use it stop working.",
		Fix:           "Mark the version deprecated, and keep it for a few more bundles before you remove it.",
		Hazard:        true,
		KeepPreflight: true,
	},
	VersionUnserved: {
		Meaning:       "A version is still listed, but no longer served.",
		Why:           "Clients and manifests that use it stop working.",
		Fix:           "Mark the version deprecated, and serve it for a few more bundles before you set served: false.",
		Hazard:        true,
		KeepPreflight: true,
	},
	WebhookRemoved: {
		Meaning:       "The conversion webhook was removed while the versions still differ.",
		Why:           "The API server now converts an object by changing only its apiVersion, and drops the fields that the other version lacks.",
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
		Meaning:       "A CRD no longer has preserveUnknownFields: true, which is the default in apiextensions.k8s.io/v1beta1.",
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
