package result

// Route is the way from one bundle to the head of one channel.
type Route struct {
	Package string `json:"package"`
	Channel string `json:"channel"`
	OLM     string `json:"olm"`
	// OpenShift lists the releases for which the route holds, if any were named.
	OpenShift []string    `json:"openshift,omitempty"`
	From      string      `json:"from"`
	Head      string      `json:"head"`
	Status    RouteStatus `json:"status"`
	// Hypothetical means that this OLM cannot install From, so no cluster takes the route.
	Hypothetical bool `json:"hypothetical,omitempty"`
	// Obstacle says why not.
	Obstacle string `json:"obstacle,omitempty"`
	// Steps leads to the head, and is empty unless Status is Direct or Pinned.
	Steps []Step `json:"steps,omitempty"`
	// BlockedBy is the rejected edge that OLM would choose, or that cuts off the head.
	BlockedBy *Step `json:"blockedBy,omitempty"`
	// Suggestion is an entry for the next bundle that would open a route.
	Suggestion *Suggestion `json:"suggestion,omitempty"`
	// WithoutChannel holds the steps that OLM v1 takes from From for a ClusterExtension
	// that names no channel, up to the first that is rejected. It is absent if
	// there are none, or if this channel leads OLM v1 the same way.
	WithoutChannel []Step `json:"withoutChannel,omitempty"`
}

// RouteStatus says whether and how the head can be reached.
type RouteStatus string

// The states of a route.
const (
	AtHead RouteStatus = "at-head"
	// Direct is the route that OLM takes by itself.
	Direct RouteStatus = "direct"
	// Pinned departs from OLM's own choices, so each version must be pinned in turn.
	Pinned  RouteStatus = "pinned"
	NoRoute RouteStatus = "no-route"
)

// Step is one upgrade along a route.
type Step struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Version is that of To: the one to pin.
	Version string `json:"version"`
	// Image is that of To, in the plan for a cluster.
	Image   string  `json:"image,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Dependencies are the bundles that classic OLM installs with it, in the plan for a cluster.
	Dependencies []Bundle `json:"dependencies,omitempty"`
	// Needs lists the bundles to which other operators must upgrade before it or with it, in the plan for a cluster.
	Needs []string `json:"needs,omitempty"`
	// OpenShift is the release on which the plan takes it, if the cluster is to move.
	OpenShift string `json:"openshift,omitempty"`
	// Chosen means that OLM would take this step by itself.
	Chosen bool `json:"chosen"`
	// NeedsRelease means that only the release field tells To from another bundle.
	// OLM v1 ignores that field by default, so to pin Version may not be enough.
	NeedsRelease bool `json:"needsRelease,omitempty"`
	// Harmless, Likely and Assumed are as in [Edge].
	Harmless bool `json:"harmless,omitempty"`
	Likely   bool `json:"likely,omitempty"`
	Assumed  bool `json:"assumed,omitempty"`
	// Hypothetical means that this OLM cannot install From. No step of a hypothetical route is Chosen.
	Hypothetical bool `json:"hypothetical,omitempty"`
	// Findings holds the reasons for a verdict other than accepted, and hazards.
	Findings []Finding `json:"findings,omitempty"`
	// Error says why the verdict is unknown.
	Error string `json:"error,omitempty"`
}
