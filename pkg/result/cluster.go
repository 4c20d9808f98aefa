package result

// Cluster describes the cluster that an audit read.
type Cluster struct {
	// Kubernetes and OpenShift are its own versions, as far as they were seen.
	Kubernetes string `json:"kubernetes,omitempty"`
	OpenShift  string `json:"openshift,omitempty"`
	// ToOpenShift is the release to which it is to move, if one was named.
	ToOpenShift string `json:"toOpenShift,omitempty"`
	// Unseen says which of OLM's own objects could not be read, and why.
	Unseen []string `json:"unseen,omitempty"`
	// Partial means that some operators may be missing, so that the run cannot pass.
	Partial bool `json:"partial,omitempty"`
}

// Installed is an operator on a cluster, and the plan for its upgrades.
type Installed struct {
	Package string `json:"package"`
	// Bundle is the one that really runs, whatever a failed upgrade has left in the
	// Subscription. It is empty before the first install.
	Bundle  string `json:"bundle"`
	Version string `json:"version,omitempty"`
	// OLM is V0 or V1.
	OLM       string `json:"olm"`
	Namespace string `json:"namespace"`
	// Name is that of its Subscription or ClusterExtension.
	Name     string   `json:"name,omitempty"`
	Channels []string `json:"channels,omitempty"`
	// Catalog is the source that its upgrades were taken from.
	Catalog string `json:"catalog,omitempty"`
	Head    string `json:"head,omitempty"`

	Status InstalledStatus `json:"status"`
	// Why explains the status, or why the route ends before the head.
	Why string `json:"why,omitempty"`
	// Next is the bundle to which OLM upgrades it, and Verdict is that of the edge there.
	// Both are empty if there is no such upgrade. Verdict is Unknown if that is not known.
	Next    string  `json:"next,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`
	// Route holds OLM's own choices, up to one on which it stalls. Each is judged as if what stops the earlier ones
	// had been cleared. Their findings are on the edges of the operator's Package.
	Route []Step `json:"route"`
	// Detour is a route by pinned versions that avoids a rejected step.
	Detour   []Step   `json:"detour,omitempty"`
	Remedies []Remedy `json:"remedies,omitempty"`
	// Preview is the step that a Held extension would take if its version range were lifted. It fails nothing.
	Preview *Step `json:"preview,omitempty"`
	// Unseen says what could not be read of it, and why.
	Unseen []string `json:"unseen,omitempty"`

	// BlocksOpenShift says whether the olm.maxOpenShiftVersion of Bundle, or of the one that OLM upgrades it to by itself,
	// keeps the cluster from moving to Cluster.ToOpenShift. It is nil if none was named, or if that is not known.
	BlocksOpenShift *bool `json:"blocksOpenShift,omitempty"`
	// BeforeMove is the bundle of Route that must run before the cluster moves.
	BeforeMove string `json:"beforeMove,omitempty"`
}

// InstalledStatus says where an operator stands.
type InstalledStatus string

// The states of an installed operator.
const (
	// Upgradable has a next step, whatever its verdict.
	Upgradable InstalledStatus = "upgradable"
	UpToDate   InstalledStatus = "up-to-date"
	// Held is kept from the head by its own version range.
	Held InstalledStatus = "held"
	// Stuck has failed an upgrade already.
	Stuck InstalledStatus = "stuck"
	// NoUpgrade is behind the head, or in a package or channel that is gone, and is offered nothing.
	NoUpgrade InstalledStatus = "no-upgrade"
	// Unmanaged is a CSV with no Subscription.
	Unmanaged InstalledStatus = "unmanaged"
	// NotInstalled is asked for, and does not run yet.
	NotInstalled InstalledStatus = "not-installed"
	// NotChecked lacks the catalog, or other facts, to say more.
	NotChecked InstalledStatus = "not-checked"
)

// Remedy is something for an admin to do. The audit never does it.
type Remedy struct {
	// Before is the bundle to which it opens the way. It is empty for what is due at once, or at a time that Action names.
	Before string `json:"before,omitempty"`
	// During means that it is due only once the upgrade to Before has begun, and has failed.
	During bool `json:"during,omitempty"`
	// After is a bundle that must run first. OpenShift is a release to which the cluster must have moved first.
	After     string `json:"after,omitempty"`
	OpenShift string `json:"openshift,omitempty"`
	// Action says what to do, and at what cost.
	Action string `json:"action"`
	// Commands are lines for a POSIX shell, in order. Each is safe to run twice, and after an earlier one has failed.
	Commands []string `json:"commands,omitempty"`
	// Separate means that each command mends one object, and needs none of the others.
	Separate bool `json:"separate,omitempty"`
}

// PlanStep is an entry of the ordered plan for a cluster.
type PlanStep struct {
	// Number counts from 1. Entries share it, and their Action, if they are one step: the upgrades
	// of one InstallPlan, providers first, or those that OLM takes by itself for one operator.
	Number int `json:"number"`
	// Package and Namespace are empty for a move of the cluster.
	Package   string `json:"package"`
	Namespace string `json:"namespace"`
	// Bundle is the one to which the step upgrades the operator. It is empty if the step is no upgrade.
	Bundle string `json:"bundle"`
	// When and OpenShift are set if the cluster is to move. OpenShift is the release that it runs by then, or to which it moves.
	When      When   `json:"when,omitempty"`
	OpenShift string `json:"openshift,omitempty"`
	// Action, Commands and Separate are as in [Remedy].
	Action   string   `json:"action"`
	Commands []string `json:"commands"`
	Separate bool     `json:"separate,omitempty"`
}

// When places a step around the move to another release of OpenShift.
type When string

// The times of a step. With several moves, only the steps after the last are AfterMove.
const (
	BeforeMove When = "before-move"
	Move       When = "move"
	AfterMove  When = "after-move"
)

// Object is a custom resource on a cluster, and the field of it that a finding is about.
type Object struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Field has the real indexes, as in spec.ports[0].name, and {} for a key that no schema names.
	Field string `json:"field,omitempty"`
	// Value is the failing value as JSON, if that is a number, a boolean, or a string of the old schema's enum.
	Value string `json:"value,omitempty"`
}

// String is the object's name, after its namespace if it has one.
func (o Object) String() string {
	if o.Namespace == "" {
		return o.Name
	}
	return o.Namespace + "/" + o.Name
}
