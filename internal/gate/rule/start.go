package rule

import "github.com/catalog-audit/catalog-audit/pkg/result"

// The rules on whether the new operator starts and works, once every gate has let it through.
const (
	CannotWatch       OfBundle = "operator-cannot-watch"
	SCCNeeded         OfBundle = "pod-needs-scc"
	SettingsDropped   OfBundle = "settings-object-dropped"
	SelectorShared    OfBundle = "webhook-selector-shared"
	AnnotationNotSet  OfBundle = "pod-annotation-not-set"
	ImageUnavailable  OfBundle = "image-unavailable"
	ImageNotChecked   OfBundle = "image-not-checked"
	PermissionsGained OfBundle = "permissions-gained"
	SecretReset       OfBundle = "secret-reset"
)

var startRules = map[OfBundle]Rule{
	CannotWatch: {
		Meaning: "The bundle gives the operator no permission to list and watch a kind that it owns, though the old bundle did, or this one does for its other CRDs.",
		Why: "A controller for that kind never fills its cache, and most operators then exit and restart for ever. " +
			"Neither OLM rewrites the namespace in a binding's subjects to the operator's own, and a Role cannot grant a cluster-scoped kind. " +
			"A kind is not reported if the bundle shows that another controller may watch it, or that the operator only gets or creates it.",
		Fix: "Add a rule with get, list and watch for the kind to the CSV, under the operator's service account: to clusterPermissions if the kind is cluster-scoped, " +
			"and otherwise beside the rules for its other kinds.",
		Hazard: true, OfChange: true,
	},
	SCCNeeded: {
		Meaning: "On OpenShift, a Deployment's pods now ask for something that needs a security context constraint (SCC) which the bundle does not grant.",
		Why: "No SCC admits the pods, so they are never created and the new operator does not start. " +
			"This is checked only for an OpenShift target, such as --openshift names. An SCC that an admin has granted on the cluster is not seen.",
		Fix: "Take the setting out; OpenShift assigns user and group IDs itself. Or add a rule to the CSV's permissions for the pods' service account, " +
			"with apiGroups [security.openshift.io], resources [securitycontextconstraints], verbs [use], and in resourceNames the SCC that the message names. " +
			"If the pods have the annotation openshift.io/required-scc, name it there too. Grant privileged only as a last resort, as it gives the pods access to the node.",
		Hazard: true, OfChange: true,
	},
	SettingsDropped: {
		Meaning: "The new bundle no longer ships a ConfigMap or Secret of the old one.",
		Why: "OLM deletes the object, with whatever users or the operator have put in it. " +
			"Scaffolding that no pod reads is not reported: a sample, an empty ConfigMap, or Kubebuilder's controller_manager_config.yaml. Nor is an object whose name ends in Kustomize's hash.",
		Fix: "Keep the object in the bundle while anything reads it. That does not keep users' edits, as classic OLM overwrites it at each upgrade: " +
			"those last only in an object that no bundle ships. To retire or rename it, tell users to save its data first, and waive this finding.",
		Hazard: true, OfChange: true,
	},
	SelectorShared: {
		Meaning: "The upgrade brings a webhook whose Deployment selects its pods only by labels that many operators share.",
		Why: "OLM gives the webhook's Service the same selector. In a namespace with another such operator, as openshift-operators often is, " +
			"some of the API server's calls reach the wrong pod, and requests fail at random.",
		Fix:    "Add a label with the operator's name to the Deployment's selector and pod template. A selector cannot change, so also rename the Deployment, in the webhookdefinitions too.",
		Hazard: true, OfChange: true,
	},
	AnnotationNotSet: {
		Meaning: "A pod now reads an annotation that classic OLM sets, and the target's OLM v1 does not.",
		Why:     "The pod gets an empty value, with no error. OLM v1 sets olm.operatorNamespace only from v1.11, and never sets olm.operatorGroup.",
		Fix:     "Read the operator's namespace with the fieldPath metadata.namespace, and do without olm.operatorGroup.",
		Hazard:  true, OfChange: true,
	},
	ImageUnavailable: {
		Meaning: "An image that the bundle's Deployments run is gone from its registry, or lacks an architecture that the CSV's labels name or the old images had.",
		Why:     "The new operator's pod cannot be started, on any node or on those of that architecture. A channel's head with no upgrade into it gets a problem of this name instead, which fails a run with --fail-on hazard.",
		Fix:     "Push the image for each architecture, or publish a bundle that names one that exists. If clusters pull it from a mirror, name that in registries.conf or with --remap.",
		Hazard:  true, OptIn: true, OfChange: true,
	},
	ImageNotChecked: {
		Meaning: "With --enable image-unavailable, a registry could not be asked about an image, or refused the login.",
		Why:     "The image may or may not be there, so the run is incomplete.",
		Fix:     "Run without --offline, log in to the registry, or name a mirror with --remap. For a registry that the audit cannot reach, waive this rule.",
	},
	PermissionsGained: {
		Meaning:  "The new bundle grants its service accounts something that the old one did not.",
		Why:      "Classic OLM grants it without asking, wherever upgrades are approved automatically.",
		Fix:      "Make sure that each permission is meant, and name it in the release notes.",
		OfChange: true,
	},
	SecretReset: {
		Meaning: "The bundle ships a Secret with no values, which the old bundle had created already.",
		Why:     "Classic OLM writes the manifest over the live Secret at each upgrade, and so erases what users or the operator have put in it.",
		Fix:     "Let the operator or its users create a Secret of another name, and read that. Taking this one out of the bundle deletes it.",
	},
}

// IsOfImages reports whether an ID is one of the two rules about images. They are also kinds of
// problem, used for a bundle that has no upgrade into it on which to report a finding.
func IsOfImages(id string) bool {
	return id == string(ImageUnavailable) || id == string(ImageNotChecked)
}

// ProblemOf turns a finding about an image into a problem of a bundle.
func ProblemOf(f *result.Finding, bundle string) result.Problem {
	return result.Problem{Kind: f.Rule, Bundle: bundle, Message: "in " + bundle + ", " + f.Message}
}
