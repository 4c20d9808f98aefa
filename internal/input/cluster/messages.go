package cluster

import (
	"regexp"
	"slices"
	"strings"
)

// The message of a status condition is free text. OLM puts the API server's refusals there, and
// those quote the values of users' objects. So only phrases that are listed here are repeated.

const unreferencedPhrase = `clusterserviceversion ([a-z0-9.-]+) exists and is not referenced by a subscription`

// With these, OLM v1 fails for lack of rights.
const cannotGrant, cannotGet = "attempting to grant RBAC permissions not currently held", "cannot get resource"

var knownPhrases = regexp.MustCompile(strings.Join([]string{
	// Classic OLM's resolver.
	unreferencedPhrase, "constraints not satisfiable", "no operators found", "requires an operator", "failed to populate resolver cache",
	// Its InstallPlans and CSVs.
	"error validating existing CRs", "updated validation is too restrictive", "risk of data loss", "the InstallPlan contains invalid data",
	"not found on the cluster", "bundle unpacking failed", "InstallModeType not supported", "provide the same apis", "conflicting CRD owner",
	"one or more requirements couldn't be found", "operator is not upgradeable", "exceeded its progress deadline", "install timeout",
	// OLM v1.
	"no bundles found", "CRDUpgradeSafety", "upgrade safety", "unsupported resource", "unsupported bundle", "has a dependency declared",
	"do not support targeting all namespaces", "cannot be managed by operator-controller", "multiple catalogs with the same priority",
	cannotGrant, cannotGet, "release too large", "cannot patch", "failed to create resource",
	// The API server.
	"field is immutable", "cannot change roleRef", "may not change once set", "may not be changed in an update", "conversion webhook",
}, "|"))

// gist keeps only the known phrases of a message. Applying it twice changes nothing more.
func gist(message string) string {
	var phrases []string
	for _, phrase := range knownPhrases.FindAllString(message, -1) {
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return strings.Join(phrases, " ... ")
}

// trouble words a condition, and says which object has its whole message.
func trouble(what, message, holder string) string {
	if known := gist(message); known != "" {
		what += ": " + known
	}
	return what + " (the whole message is in the status of " + holder + ")"
}
