package result

// Edge is an upgrade that the catalog offers.
type Edge struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Channels []string `json:"channels"`
	// Via holds any of "replaces", "skips" and "skipRange".
	Via []string `json:"via"`
	// ChosenIn lists the channels in which an OLM that counts takes it by itself.
	ChosenIn []string `json:"chosenIn,omitempty"`
	// Assumed marks an edge to an unpublished bundle that declares none, from a channel's head.
	Assumed bool `json:"assumed,omitempty"`
	// Hypothetical means that OLM v1 cannot install the source, so no cluster with
	// OLM v1 is on this edge. InstallV1 does not count there.
	Hypothetical bool `json:"hypothetical,omitempty"`
	// Stalls means that the catalog cannot meet the target's dependencies, so classic OLM tries the next successor.
	Stalls bool `json:"stalls,omitempty"`
	// Verdict is the worst among the gates that count.
	Verdict Verdict `json:"verdict"`
	Gates   Gates   `json:"gates"`
	// Findings holds IDs, in the order of Package.Findings.
	Findings []string `json:"findings"`
	// Overrides lists the findings that stop fewer gates here than on other edges, and those that are likely here.
	Overrides []Override `json:"overrides,omitempty"`
	// Standing holds the IDs of the findings that were already true of the source, before the upgrade.
	Standing []string `json:"standing,omitempty"`
	// Error says why the verdict is unknown.
	Error string `json:"error,omitempty"`
	// Harmless marks an edge that only the preflight rejects, and only for
	// changes that are proven harmless.
	Harmless bool `json:"harmless,omitempty"`
	// Likely marks a conditional edge that fails wherever the operator is really used.
	Likely bool `json:"likely,omitempty"`

	// Fails marks an edge that fails the run.
	Fails bool `json:"fails,omitempty"`
	// Warned is the class that keeps the edge from failing the run.
	Warned WarnClass `json:"warned,omitempty"`
	// Waivers holds the indexes in Report.Waivers of those that apply here.
	Waivers []int `json:"waivers,omitempty"`
	// Waived marks an edge that would count against the run but for its waivers.
	Waived bool `json:"waived,omitempty"`
	// Change compares the edge with the baseline, if there is one.
	Change Change `json:"change,omitempty"`
	// Was is the baseline's verdict, if the baseline has this edge.
	Was Verdict `json:"was,omitempty"`
	// NewFindings holds the IDs of the findings that the baseline's edge did not have, and
	// of those that fail the edge now and had a better verdict there.
	NewFindings []string `json:"newFindings,omitempty"`
	// NewlyDetected holds the IDs of the findings that the version of catalog-audit
	// which saved the baseline did not look for. They fail nothing.
	NewlyDetected []string `json:"newlyDetected,omitempty"`
}

// Hop names the edge.
func (e *Edge) Hop() Hop { return Hop{From: e.From, To: e.To} }

// Unchecked reports whether any of the edge could not be checked. One CRD may
// be rejected while another could not be compared.
func (e *Edge) Unchecked() bool { return e.Verdict.Known() == Unknown || e.Error != "" }

// Override says what a finding does on one edge. Without an Override, a finding stops each of
// its gates, but with no worse a verdict than the edge has at that gate.
type Override struct {
	Finding string `json:"finding"`
	Gates   Gates  `json:"gates,omitzero"`
	// Harmless means that the change is proven harmless on this edge.
	Harmless bool `json:"harmless,omitempty"`
	// Likely is as in [Finding].
	Likely string `json:"likely,omitempty"`
}

// Change compares an edge or a stranded bundle with the baseline.
type Change string

// The changes.
const (
	// New is absent from the baseline, or has a worse verdict, or fails for a new reason.
	New Change = "new"
	// Fixed has a better verdict than in the baseline.
	Fixed     Change = "fixed"
	Unchanged Change = "unchanged"
)

// Hop names an edge.
type Hop struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Assumption explains an edge that is assumed.
func (h Hop) Assumption() string {
	return h.To + " declares no edge from " + h.From + ", so it is assumed to replace it, as in semver mode" +
		"; in replaces mode, a bundle that declares no edge is never offered as an upgrade"
}
