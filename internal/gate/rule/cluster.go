package rule

// The rules that take a real cluster.
const (
	ObjectInvalid    OfBundle = "object-invalid"
	ObjectLosesField OfBundle = "object-loses-field"
	ObjectUneditable OfBundle = "object-refused-on-edit"
	SharedPlan       OfBundle = "shared-install-plan"
	NotUpgradeable   OfBundle = "operator-not-upgradeable"
	NotSeen          OfBundle = "not-seen"
)

// TakesCluster reports a rule that only the audit of a cluster can find.
func TakesCluster(id string) bool {
	_, found := clusterRules[OfBundle(id)]
	return found
}

var clusterRules = map[OfBundle]Rule{
	ObjectInvalid: {
		Meaning: "An object on the cluster does not fit the new schema.",
		Why:     "OLM v0 validates every object before it updates a CRD, and one that fails stops the InstallPlan.",
		Fix:     "Edit or delete the objects before the upgrade.",
		Since:   Targets,
	},
	ObjectLosesField: {
		Meaning: "An object on the cluster sets a field that the new schema lacks.",
		Why:     "The API server hides the field after the upgrade, and drops it for good at the object's next write.",
		Fix:     "Save the objects first, and look in the operator's release notes for what replaces the field.",
		Hazard:  true, KeepPreflight: true, Since: Targets,
	},
	ObjectUneditable: {
		Meaning: "An object on the cluster fails a rule that the new CRD brings.",
		Why:     "It stays as it is, but the API server refuses an edit that leaves the fault in a part that changes. Before Kubernetes 1.30 it refuses any edit, the operator's too.",
		Fix:     "Correct the objects before the upgrade.",
		Hazard:  true, KeepPreflight: true, Since: Targets,
	},
	SharedPlan: {
		Meaning: "Another operator of the namespace has an upgrade that is rejected.",
		Why:     "OLM v0 puts a namespace's upgrades into one InstallPlan. If that fails, the steps after the failure are not taken, and the namespace gets no further plan.",
		Fix:     "Clear the other operator's upgrade before you approve the plan.",
		Since:   Targets,
	},
	NotUpgradeable: {
		Meaning: "The operator's OperatorCondition says Upgradeable=False.",
		Why:     "OLM v0 keeps the new CSV pending for as long as it does.",
		Fix:     "Do what the condition's message asks, or wait for the operator to finish its work.",
		Since:   Targets,
	},
	NotSeen: {
		Meaning: "The verdict depends on something of the cluster that could not be seen.",
		Why:     "What was not seen is never taken to be fine.",
		Fix:     "Grant the role in examples/cluster-role.yaml, or complete the dump. For an installed bundle that the catalog lacks, pass it with --bundles or --baseline.",
		Since:   Targets,
	},
}
