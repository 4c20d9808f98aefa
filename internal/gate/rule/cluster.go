package rule

// The rules that only the audit of a real cluster can find.
const (
	ObjectInvalid       OfBundle = "object-invalid"
	ObjectLosesField    OfBundle = "object-loses-field"
	ObjectUneditable    OfBundle = "object-refused-on-edit"
	SharedPlan          OfBundle = "shared-install-plan"
	UpgradeOrder        OfBundle = "depends-on-other-upgrade"
	DependencyInstalled OfBundle = "dependency-installed"
	VersionInUse        OfBundle = "version-in-use"
	NotUpgradeable      OfBundle = "operator-not-upgradeable"
	CSVEdited           OfBundle = "csv-edited-by-hand"
	NotSeen             OfBundle = "not-seen"
)

// DependsOnUnseen is the error of an edge that is unchecked only because of findings of NotSeen.
const DependsOnUnseen = "it depends on something that was not seen"

// TakesCluster reports a rule that only the audit of a cluster can find.
func TakesCluster(id string) bool {
	_, found := clusterRules[OfBundle(id)]
	return found
}

var clusterRules = map[OfBundle]Rule{
	ObjectInvalid: {
		Meaning: "An object on the cluster does not fit the new schema.",
		Why:     "Classic OLM validates every object before it updates a CRD, and one that fails stops the InstallPlan.",
		Fix:     "Edit the objects before the upgrade, or save and delete them. catalog-audit cluster prints the commands.",
	},
	ObjectLosesField: {
		Meaning: "An object on the cluster sets a field that the new schema lacks.",
		Why:     "The API server hides the field after the upgrade, and drops it for good at the object's next write.",
		Fix:     "Save the objects first, and look in the operator's release notes for what replaces the field. Then waive the finding, which fails the run until you do.",
		Hazard:  true, KeepPreflight: true,
	},
	ObjectUneditable: {
		Meaning: "An object on the cluster fails a rule that the new CRD brings.",
		Why:     "The upgrade goes through, and the object stays as it is. But the API server then refuses an edit that changes the invalid part without correcting it. Before Kubernetes 1.30 it refuses every edit of the object, also the operator's own.",
		Fix:     "Correct the objects before the upgrade.",
		Hazard:  true, KeepPreflight: true,
	},
	SharedPlan: {
		Meaning: "Another operator of the namespace has an upgrade that is rejected, or a Subscription that OLM cannot resolve.",
		Why:     "Classic OLM resolves a namespace as a whole, and puts its upgrades into one InstallPlan. If that fails, the steps after the failure are not taken, and the namespace gets no further plan.",
		Fix:     "Resolve what stops the other operator before you approve the InstallPlan.",
	},
	UpgradeOrder: {
		Meaning: "The upgrade fails if another installed operator upgrades first, or it must wait for an upgrade of another operator that cannot happen.",
		Why:     "Two upgrades can each work on the cluster as it is today, and yet conflict over a requirement, a new CRD or a stored version.",
		Fix:     "Resolve what stops the other operator's upgrade. If the two upgrades conflict, take the one that you need, and audit again.",
	},
	DependencyInstalled: {
		Meaning: "The upgrade makes OLM install another operator as a dependency, and gets the verdict of that install. If OLM might choose another bundle of the dependency, the verdict is at worst conditional.",
		Why:     "Classic OLM puts a new dependency into the same InstallPlan and OperatorGroup. Its CRDs must fit those that the cluster has, and their objects.",
		Fix:     "Resolve the cause that the message names, or first subscribe to a version of the dependency that fits.",
	},
	VersionInUse: {
		Meaning: "The upgrade stops serving an API version that the CSV of an operator in another namespace owns or requires.",
		Why:     "A CRD is for the whole cluster. The upgrade goes through, and the other CSV then fails its requirements.",
		Fix:     "Upgrade the other operator first, or both together.",
		Hazard:  true, KeepPreflight: true,
	},
	NotUpgradeable: {
		Meaning: "The operator's OperatorCondition says Upgradeable=False, has an override that is not True, or has an outdated Upgradeable condition.",
		Why:     "Classic OLM keeps the new CSV pending for as long as that lasts.",
		Fix:     "Do what the message of that OperatorCondition asks, or wait for the operator to finish its work.",
	},
	CSVEdited: {
		Meaning: "The installed CSV differs from its bundle in a Deployment, a webhook or its permissions.",
		Why:     "It was edited by hand, unless the bundle was published again. Classic OLM replaces the whole CSV, so the operator starts without the edit.",
		Fix:     "Move the setting to the Subscription's spec.config, which takes resources, env, envFrom, volumes, volumeMounts, tolerations, nodeSelector, affinity and annotations.",
		Hazard:  true,
	},
	NotSeen: {
		Meaning: "The verdict depends on something that the audit could not read, such as a kind of object on the cluster or a catalog.",
		Why:     "The audit never assumes that what it could not read is fine, so the upgrade's verdict is unknown and the run is incomplete.",
		Fix:     "Grant the role in examples/cluster-role.yaml, make the dump with --save, or pass the catalog that is named. For an installed bundle that the catalog lacks, pass it with --bundles or --baseline.",
	},
}
