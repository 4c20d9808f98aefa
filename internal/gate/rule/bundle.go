package rule

// OfBundle names a rule about the rest of a bundle.
type OfBundle string

// The rules about the rest of a bundle.
const (
	WebhookNotWired OfBundle = "conversion-webhook-not-wired"
	MinKubeRaised   OfBundle = "min-kube-version-raised"
	MinKubeUnmet    OfBundle = "min-kube-version-unmet"
	ReadDifferently OfBundle = "manifest-read-differently"
	CannotInstall   OfBundle = "olmv1-cannot-install"
)

var bundleRules = map[OfBundle]Rule{
	WebhookNotWired: {
		Meaning: "A CRD asks for webhook conversion that its CSV does not define.",
		Why:     "OLM points the CRD at no service and gives it no certificate, so conversion fails unless the operator sets that up itself.",
		Fix:     "Add a ConversionWebhook that lists the CRD to the CSV's webhookdefinitions, or remove spec.conversion.",
		Hazard:  true,
	},
	MinKubeRaised: {
		Meaning: "The CSV's minKubeVersion was raised.",
		Why:     "On an older cluster classic OLM applies the new CRDs, and never starts the new operator. OLM v1 ignores the field.",
		Fix:     "Say so in the release notes, and keep a channel for older clusters. To get the verdict for one cluster, pass its version as --kube-version.",
	},
	MinKubeUnmet: {
		Meaning: "The CSV's minKubeVersion is above the version given by --kube-version.",
		Why:     "Classic OLM applies the new CRDs, and never starts the new operator. OLM v1 ignores the field.",
		Fix:     "Leave the bundle out of the catalog for that Kubernetes version.",
	},
	ReadDifferently: {
		Meaning: "The bundle's files are laid out or encoded so that an OLM reads them differently from this audit.",
		Why:     "That OLM may miss a CRD, or fail to unpack the bundle.",
		Fix:     "Keep one object in each file, in UTF-8, directly under manifests/.",
		Hazard:  true,
	},
	CannotInstall: {
		Meaning: "OLM v1 cannot install the new bundle at all.",
		Why:     "OLM v1 supports no dependencies and no API services, and needs the AllNamespaces install mode, among other things. Its older releases also refuse webhooks, some kinds, and text that Helm takes for a template. If OLM v1 can install the old bundle, the upgrade is rejected. A fault that also stops classic OLM is reported under its own rule.",
		Fix:     "If the package is meant for OLM v1, remove what the message names.",
	},
}
