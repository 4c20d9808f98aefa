package result

// Package is the audit of one operator package.
type Package struct {
	Name string `json:"name"`
	// Installation tells apart the operators of a cluster, as "namespace/name".
	Installation string `json:"installation,omitempty"`
	// OpenShift lists the releases for which this entry holds, if the run named any.
	OpenShift []string `json:"openshift,omitempty"`
	// OLM is V0 if those releases have no OLM v1, and Settings.OLM asks for it. On a
	// cluster, it is the one that installed the operator.
	OLM            string `json:"olm,omitempty"`
	DefaultChannel string `json:"defaultChannel,omitempty"`
	// Deprecation is the catalog's olm.deprecations message, if it has one.
	Deprecation string `json:"deprecation,omitempty"`
	// PreflightOff means that the preflight does not count toward this
	// package's verdicts, as its ClusterExtension turns it off.
	PreflightOff bool `json:"preflightOff,omitempty"`
	// Built is set if the graph was worked out, and not read from a rendered catalog.
	Built *Built `json:"built,omitempty"`
	// Bundles is in version order.
	Bundles []Bundle `json:"bundles"`
	// Channels is ordered by name.
	Channels []Channel `json:"channels"`
	// Edges is ordered by target, then source, in version order.
	Edges []Edge `json:"edges"`
	// Findings holds each finding once, ordered by CRD, version and path.
	Findings []Finding `json:"findings"`
	// Stranded lists the bundles with no route at all to a channel's head.
	Stranded []Stranded `json:"stranded"`
	// Detours lists the bundles from which OLM's own choices meet a rejected
	// edge, though a route exists for those who pin versions.
	Detours []Detour `json:"detours,omitempty"`
	// Problems lists defects of the upgrade graph. The audit goes on past them.
	Problems []Problem `json:"problems,omitempty"`
	// Dangling lists names in replaces and skips that the catalog does not
	// hold, which is ordinary in a pruned catalog.
	Dangling []Dangling `json:"dangling,omitempty"`
	// Withdrawn lists edges that failed in the baseline and are no longer offered.
	Withdrawn []Hop `json:"withdrawn,omitempty"`
	// Advice holds suggestions for candidates' skipRanges.
	Advice []RangeAdvice `json:"advice,omitempty"`
}

// Built says how a package's graph was worked out.
type Built struct {
	// From is FromTemplate or FromBundles.
	From SourceKind `json:"from"`
	// Mode is a template's schema, or for bundle folders "replaces-mode" or "semver-mode",
	// or "release-config.yaml" if those files place every bundle.
	Mode string `json:"mode"`
	// File is the template, or the ci.yaml that names the mode.
	File string `json:"file,omitempty"`
	// Assumed means that no ci.yaml names the mode.
	Assumed bool `json:"assumed,omitempty"`
}

// Failures counts what fails the run. A bundle stranded in several channels counts once.
func (p *Package) Failures() (edges, stranded, defects int) {
	for i := range p.Edges {
		if p.Edges[i].Fails {
			edges++
		}
	}
	bundles := map[string]bool{}
	for _, s := range p.Stranded {
		if s.Fails {
			bundles[s.Bundle] = true
		}
	}
	for _, problem := range p.Problems {
		if problem.Fails {
			defects++
		}
	}
	return edges, len(bundles), defects
}

// Bundle is one release of a package.
type Bundle struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Release orders the bundles of one version.
	Release string `json:"release,omitempty"`
	Image   string `json:"image,omitempty"`
	// Error says why the bundle could not be read, which makes its edges unknown.
	Error       string `json:"error,omitempty"`
	Deprecation string `json:"deprecation,omitempty"`
	// Prohibited marks the legacy olm.deprecated property. Classic OLM never upgrades to such a bundle.
	Prohibited bool `json:"prohibited,omitempty"`
	// Obstacle gives one reason why OLM v1 cannot install the bundle, if it cannot.
	// The edges that leave it are then hypothetical.
	Obstacle string `json:"obstacle,omitempty"`
	// MaxOpenShift is its olm.maxOpenShiftVersion. A cluster that runs it is not upgraded beyond that.
	MaxOpenShift string `json:"maxOpenShiftVersion,omitempty"`
	// Candidate marks an unpublished bundle that was inserted for this audit.
	Candidate bool `json:"candidate,omitempty"`
	// New marks a bundle that the baseline lacks, or has with other content.
	New bool `json:"new,omitempty"`
	// Pruned marks a bundle that only the baseline holds. Clusters may still run it.
	Pruned bool `json:"pruned,omitempty"`
}

// Channel is one upgrade graph of a package.
type Channel struct {
	Name        string `json:"name"`
	Head        string `json:"head,omitempty"`
	Deprecation string `json:"deprecation,omitempty"`
	// Entries is in version order. An edge's source need not be among them.
	Entries []Entry `json:"entries"`
	// Listed holds the entries as the catalog has them, from which routes can be found again.
	Listed []Listing `json:"listed,omitempty"`
}

// Listing is a channel entry as written.
type Listing struct {
	Bundle    string   `json:"bundle"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

// Entry is a bundle's place in a channel.
type Entry struct {
	Bundle string `json:"bundle"`
	// Next is the bundle that the chosen OLM would upgrade to from here. It is empty
	// if that OLM cannot install this one. Under Both, it is classic OLM's choice.
	Next string `json:"next,omitempty"`
	// NextV1 is OLM v1's choice under Both, where that is another bundle.
	NextV1 string `json:"nextV1,omitempty"`
	// File and Line locate the entry, and so the edges into the bundle, unless the catalog is an image.
	// File can be opened from where the audit ran, and has forward slashes.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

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
	// Overrides lists the findings that do less here than on other edges, and those that are likely.
	Overrides []Override `json:"overrides,omitempty"`
	// Standing holds the IDs of those that were already true of the source.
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
	// Waivers holds the indexes in Report.Waivers of those that apply here.
	Waivers []int `json:"waivers,omitempty"`
	// Waived marks an edge that would count against the run but for its waivers.
	Waived bool `json:"waived,omitempty"`
	// Change compares the edge with the baseline, if there is one.
	Change Change `json:"change,omitempty"`
	// Was is the baseline's verdict, if the baseline has this edge.
	Was Verdict `json:"was,omitempty"`
	// NewFindings holds the IDs that the baseline's edge did not have.
	NewFindings []string `json:"newFindings,omitempty"`
	// NewlyDetected holds the IDs that the release which saved the baseline did not
	// look for. They fail nothing.
	NewlyDetected []string `json:"newlyDetected,omitempty"`
}

// Hop names the edge.
func (e *Edge) Hop() Hop { return Hop{From: e.From, To: e.To} }

// Unchecked reports whether any of the edge could not be checked. One CRD may
// be rejected while another could not be compared.
func (e *Edge) Unchecked() bool { return e.Verdict.Known() == Unknown || e.Error != "" }

// Override says what a finding does on one edge. A finding that has none stops
// each of its gates as far as the edge's own verdict at that gate goes.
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

// Stranded is a bundle that cannot reach a channel's head without a rejected edge.
// It is an entry of the channel, or the source of one of its edges.
type Stranded struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	// OLM is V0 or V1 if the run is for Both, and this holds under that one alone.
	OLM string `json:"olm,omitempty"`
	// BlockedBy is the rejected edge in the way. It is absent when the channel
	// offers no way forward at all.
	BlockedBy Hop    `json:"blockedBy,omitzero"`
	Change    Change `json:"change,omitempty"`
	// NewlyDetected marks one that the release which saved the baseline did not look for.
	NewlyDetected bool `json:"newlyDetected,omitempty"`
	// Fails marks a newly stranded bundle that fails the run.
	Fails bool `json:"fails,omitempty"`
}

// Detour is a bundle that reaches a channel's head only with pinned versions.
type Detour struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	// OLM is as in [Stranded].
	OLM string `json:"olm,omitempty"`
	// BlockedBy is the rejected edge that OLM would choose.
	BlockedBy Hop `json:"blockedBy"`
}

// Problem is a defect of a package's upgrade graph.
type Problem struct {
	Kind    string `json:"kind"`
	Channel string `json:"channel,omitempty"`
	Bundle  string `json:"bundle,omitempty"`
	Message string `json:"message"`
	// File and Line locate a problem that no channel entry does.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Unchecked marks one that kept upgrades from being checked. Unless it is waived, the run is incomplete.
	Unchecked bool `json:"unchecked,omitempty"`
	// New marks one that the baseline did not have, and all those of a candidate's package.
	New bool `json:"new,omitempty"`
	// Fails marks a new defect that stops classic OLM from serving or resolving.
	Fails bool `json:"fails,omitempty"`
	// Waived marks one that would fail the run but for a waiver.
	Waived bool `json:"waived,omitempty"`
}

// Dangling is a channel entry's reference to a bundle that the catalog lacks.
type Dangling struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	Via     string `json:"via"`
	Name    string `json:"name"`
}

// RangeAdvice proposes a skipRange that leaves out the sources that fail.
type RangeAdvice struct {
	Bundle    string `json:"bundle"`
	SkipRange string `json:"skipRange"`
	// Widest is the widest part of SkipRange that passes, and empty if none does.
	Widest string `json:"widest,omitempty"`
	// OnceMended is, if no part passes, the widest that fails only for what the bundle can mend itself.
	OnceMended string `json:"onceMended,omitempty"`
}
