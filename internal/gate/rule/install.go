package rule

import "github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"

// The rules of the install gates.
const (
	SelectorChanged    OfBundle = "deployment-selector-changed"
	ImmutableChanged   OfBundle = "immutable-field-changed"
	ImmutableHistory   OfBundle = "immutable-field-history"
	DeploymentInvalid  OfBundle = "deployment-invalid"
	NameInvalid        OfBundle = "object-name-invalid"
	NameUnchanged      OfBundle = "csv-name-unchanged"
	InstallModeDropped OfBundle = "install-mode-dropped"
	UnsupportedKind    OfBundle = "unsupported-kind"
	APINotServed       OfBundle = "api-not-served"
	APIOptional        OfBundle = "optional-api-needed"
	VersionNotServed   OfBundle = "csv-version-not-served"
	MinKubeInvalid     OfBundle = "min-kube-version-invalid"
	WebhookInvalid     OfBundle = "webhook-definition-invalid"
	CSVInvalid         OfBundle = "csv-invalid"
	AnnotationsInvalid OfBundle = "csv-annotations-invalid"
	BundleNotUnpacked  OfBundle = "bundle-unpack-fails"
	ReleaseTooLarge    OfBundle = "release-too-large"
	ObjectIncomplete   OfBundle = "object-incomplete"
	StatusUnwritable   OfBundle = "olmv1-status-unwritable"
	ManifestsUnchanged OfBundle = "olmv1-manifests-unchanged"
	ServiceMissing     OfBundle = "conversion-service-missing"
)

// FactsAreKeys reports a rule whose findings have an old and a new value only to
// tell them apart. Their messages say all that people need.
func FactsAreKeys(id string) bool {
	_, ofSchema := schemaRules[schemadiff.Kind(id)]
	_, ofCRD := crdRules[OfCRD(id)]
	_, ofBundle := bundleRules[OfBundle(id)]
	_, known := byID[id]
	return known && !ofSchema && !ofCRD && !ofBundle
}

// halfUpgraded is what a failure in the CSV leaves behind, as classic OLM applies the CRDs first and never rolls back.
const halfUpgraded = " Classic OLM leaves the cluster with the new CRDs and the old operator."

var installRules = map[OfBundle]Rule{
	SelectorChanged: {
		Meaning: "A Deployment of the CSV keeps its name, and has another selector.",
		Why:     "Both OLMs update the Deployment in place, and the API server refuses to change a selector." + halfUpgraded + " OLM v1 applies the rest of the bundle.",
		Fix:     "Rename the Deployment, so that OLM replaces it, or keep the old selector. On a cluster that is stuck, catalog-audit cluster prints the command that makes OLM create the Deployment again.",
	},
	ImmutableChanged: {
		Meaning: "An object keeps its name, and changes a field that cannot change: a roleRef, a clusterIP, a priority, a Secret's type, or immutable data.",
		Why: "Both OLMs update the object in place, and the API server refuses that. Classic OLM leaves the new CRDs with the old operator. " +
			"OLM v1 applies all the rest, so the new operator runs while the status names the old bundle.",
		Fix: "Rename the object, so that OLM creates a new one, or keep the old value.",
	},
	ImmutableHistory: {
		Meaning: "An object comes back under a name that an earlier bundle used, with another value in a field that cannot change.",
		Why: "Classic OLM never deletes a bundle's bindings and PriorityClasses, and OLM v1 never deletes an object that is annotated to be kept. " +
			"A cluster that once ran that bundle still has the object, and the API server refuses the update. A cluster that began with a later bundle is not affected.",
		Fix: "Give the object a name that no earlier bundle used, or have users delete the old one before they upgrade.",
	},
	DeploymentInvalid: {
		Meaning: "A Deployment of the CSV has an invalid name, or no selector that matches its own pods.",
		Why:     "The API server refuses the Deployment under either OLM." + halfUpgraded,
		Fix:     "Use a lowercase DNS name, and give the pod template every label that the selector asks for.",
	},
	NameInvalid: {
		Meaning: "An object of the bundle has no name, or one that its kind does not allow.",
		Why:     "The API server refuses the object under either OLM.",
		Fix:     "Use a lowercase DNS name. A Service's name must have no dots, and at most 63 characters.",
	},
	ObjectIncomplete: {
		Meaning: "A Service of the bundle has no port, or a binding has no roleRef.",
		Why: "The API server refuses the object. Classic OLM looks at the kind and not at the API group, so it also fails on a custom resource " +
			"whose kind is named Service, RoleBinding or ClusterRoleBinding.",
		Fix: "Add the field. Move a sample of such a custom resource from manifests/ to the CSV's alm-examples.",
	},
	StatusUnwritable: {
		Meaning: "The new bundle's name is not a lowercase DNS name: for example, it has capitals or a +.",
		Why: "OLM v1 applies the bundle, but the API server refuses a status with that name. The ClusterExtension goes on naming the old bundle, " +
			"and whatever waits for the upgrade waits for ever. Only the controller's log says why.",
		Fix:    "Use lowercase letters, digits, dots and dashes in the CSV's metadata.name. Its spec.version may keep the +.",
		Hazard: true,
	},
	ManifestsUnchanged: {
		Meaning: "OLM v1 renders the new bundle to exactly the same manifests as the old one.",
		Why: "OLM v1 then makes no new Helm release. The status names the new bundle, but OLM v1 still looks for upgrades from the old one, " +
			"so a bundle that only replaces the new one is never installed.",
		Fix:    "Change an annotation of the CSV, such as createdAt. If the bundle is published, let its successor skip the old bundle too.",
		Hazard: true,
	},
	NameUnchanged: {
		Meaning:  "The new CSV has another version than the old one, but the same name.",
		Why:      "Classic OLM finds that a CSV of that name exists, and leaves it as it is, with no error." + halfUpgraded + " OLM v1 creates no CSV.",
		Fix:      "Put the new version in the CSV's metadata.name.",
		OfChange: true,
	},
	InstallModeDropped: {
		Meaning: "The new CSV no longer supports an install mode of the old one.",
		Why:     "The upgrade fails wherever the operator was installed in that mode, and so everywhere if no mode is left in common.",
		Fix:     "Keep the mode. If you drop it, those who use it must uninstall the operator and install it again.",
	},
	UnsupportedKind: {
		Meaning: "The bundle holds an object of a kind that classic OLM does not install.",
		Why:     "The InstallPlan fails when it comes to that object. That holds for a PodMonitor too, though opm accepts one, and so does OLM v1 from v1.6.",
		Fix:     "Take the object out of the bundle, and let the operator create it.",
	},
	APINotServed: {
		Meaning: "An object, or an entry of the CSV's nativeAPIs, is in an API version that the target Kubernetes does not serve.",
		Why:     "No OLM can apply such an object, though classic OLM reads RBAC and core kinds as v1 whatever they say. Classic OLM also waits until every API under nativeAPIs is served; OLM v1 ignores that list.",
		Fix:     "Use the version that replaced it. To audit for older clusters, pass --kube-version.",
	},
	APIOptional: {
		Meaning: "The new bundle needs an API that Kubernetes does not come with, and that the old bundle did not need.",
		Why:     "The upgrade fails on clusters without it, as a ServiceMonitor does where no Prometheus operator is installed.",
		Fix:     "Let the operator create the object when it finds the API, or tell users to install the API first.",
	},
	VersionNotServed: {
		Meaning: "The CSV owns or requires a version of a CRD that the bundle does not serve.",
		Why:     "Classic OLM keeps the new CSV pending for ever." + halfUpgraded + " If the CSV lists a CRD several times, only the last entry counts. OLM v1 checks only the CRD's name.",
		Fix:     "Name only served versions under customresourcedefinitions.",
	},
	MinKubeInvalid: {
		Meaning: "The CSV's minKubeVersion is not a full semantic version.",
		Why:     "Classic OLM cannot parse it, and keeps the new CSV pending for ever. OLM v1 ignores the field.",
		Fix:     "Write all three numbers, as in 1.30.0.",
	},
	WebhookInvalid: {
		Meaning: "Classic OLM or the API server refuses one of the CSV's webhookdefinitions.",
		Why:     "Under classic OLM the new CSV fails." + halfUpgraded + " A webhook that OLM v1 refuses is reported as olmv1-cannot-install.",
		Fix: "Give every webhook its own generateName, like check.example.com, and a Deployment of the CSV. Its rules must not match OLM's own resources or webhook configurations, " +
			"and its settings must be valid in admissionregistration.k8s.io/v1. " +
			"A conversion webhook must list CRDs that the CSV owns, and needs AllNamespaces to be the only install mode.",
	},
	CSVInvalid: {
		Meaning: "Classic OLM cannot decode the CSV, or the ClusterServiceVersion CRD refuses it, or it contradicts itself, as by listing an install mode twice.",
		Why:     "Classic OLM cannot create or run the CSV. OLM v1 creates no CSV, and fails only on a field of the wrong type.",
		Fix:     "Correct the field that the message names. To confirm the fix, run kubectl create --dry-run=server on a cluster with classic OLM.",
	},
	AnnotationsInvalid: {
		Meaning: "The CSV's annotations are over 256 KiB together, or one has an invalid key.",
		Why:     "The API server refuses the CSV under classic OLM. OLM v1 copies the annotations into each Deployment's pod template, which is then refused.",
		Fix:     "Shorten alm-examples, or correct the key.",
	},
	BundleNotUnpacked: {
		Meaning: "The bundle's files are over 1 MiB once each is compressed and encoded in base64, or its manifests folder holds a subfolder.",
		Why:     "Classic OLM unpacks a bundle into one ConfigMap, which holds no more than that, and no folders.",
		Fix:     "Shorten or drop the descriptions in the CRDs, or stop embedding large types. Keep every file directly under manifests/.",
	},
	ReleaseTooLarge: {
		Meaning: "The Helm release that OLM v1 makes of the bundle is larger than it can store.",
		Why:     "A Helm release holds every object twice. Once compressed it must fit in 11,176 KiB, or in 1 MiB up to OLM v1.8.",
		Fix:     "Shorten or drop the descriptions in the CRDs, and move large data out of the bundle.",
	},
	ServiceMissing: {
		Meaning: "A CRD with several versions names a conversion Service that the bundle does not ship.",
		Why: "Requests that need a conversion fail while the CRD points there. Classic OLM applies the CRD as it is written, " +
			"and points it at its own Service only later, if the CSV defines the webhook.",
		Fix:    "Ship the Service, or name the one that OLM creates for a ConversionWebhook of the CSV: its Deployment's name with -service appended.",
		Hazard: true,
	},
}
