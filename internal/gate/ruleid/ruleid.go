// Package ruleid names the rules that are not a kind of schema change; those
// are in package schemadiff. Users keep IDs in waivers, so none may change.
package ruleid

// Rules that stop a gate.
const (
	ScopeChanged         = "scope-changed"
	KindChanged          = "kind-changed"
	StoredVersionRemoved = "stored-version-removed"
	StoredVersionHistory = "stored-version-history"
	ServedMismatch       = "served-version-mismatch"
	ServedDisagree       = "served-versions-disagree"
	PassesByChance       = "passes-by-chance"
	PreflightCrashes     = "preflight-crashes"
	PreflightOther       = "preflight-other"
	SchemaAdded          = "schema-added"
	CRDInvalid           = "crd-invalid"
	CRDTooLarge          = "crd-too-large"
	V1beta1              = "apiextensions-v1beta1"
)

// Rules that leave verdicts alone.
const (
	CRDRemoved           = "crd-removed"
	ServedVersionRemoved = "served-version-removed"
	VersionUnserved      = "served-version-switched-off"
	WebhookNotWired      = "conversion-webhook-not-wired"
	WebhookRemoved       = "conversion-webhook-removed"
	NeedsServerSideApply = "needs-server-side-apply"
	SchemaNotEnforced    = "schema-not-enforced"
	PruningBegins        = "pruning-switched-on"
	ExampleRefused       = "example-refused"
	MinKubeRaised        = "min-kube-version-raised"
	MinKubeUnmet         = "min-kube-version-unmet"
	ReadDifferently      = "manifest-read-differently"
	CannotInstall        = "olmv1-cannot-install"
	FrozenSchemaChanged  = "frozen-schema-changed"
)
