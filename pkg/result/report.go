// Package result is the outcome of an audit as data, and what that data means:
// which gates count on an edge, and which findings explain its verdict.
//
// The JSON form of [Report] is a contract: later versions of catalog-audit
// add to it, and read what earlier ones wrote.
package result

// SchemaVersion is the version of the JSON report that this version of catalog-audit writes.
const SchemaVersion = 1

// Report is one audit.
type Report struct {
	SchemaVersion int      `json:"schemaVersion"`
	Tool          Tool     `json:"tool"`
	Catalog       Catalog  `json:"catalog"`
	Settings      Settings `json:"settings"`
	Summary       Summary  `json:"summary"`
	// Baseline is what the audit was compared with, if anything.
	Baseline *Catalog `json:"baseline,omitempty"`
	// Released is what the work tree of an operator's own repository was judged against.
	Released *Released `json:"released,omitempty"`
	// Found lists what a search of the source found, if it is FromCatalogs or FromOperator.
	Found []Found `json:"found,omitempty"`
	// Waivers lists every waiver given, used or not.
	Waivers []Waiver `json:"waivers,omitempty"`
	// Problems lists those that belong to no one package, such as an OpenShift release that a change removes.
	Problems []Problem `json:"problems,omitempty"`
	// Edits holds the advice that was tried, and Unmended the failing packages that it leaves. Both are in order of package.
	Edits    []Edit     `json:"edits,omitempty"`
	Unmended []Unmended `json:"unmended,omitempty"`
	// Rules describes the rules that the findings name, by ID.
	Rules []Rule `json:"rules,omitempty"`
	// Cluster and Installed are set if a cluster was audited. Installed is parallel to Packages.
	Cluster   *Cluster    `json:"cluster,omitempty"`
	Installed []Installed `json:"installed,omitzero"`
	// Plan is what to do on that cluster, in order.
	Plan []PlanStep `json:"plan,omitzero"`
	// Packages is ordered by name. With several OpenShift releases, a package has an
	// entry for each group of them with the same result, in the order of their first.
	Packages []Package `json:"packages"`
}

// Tool names the version of catalog-audit, and the versions of the software whose checks it mirrors.
type Tool struct {
	Version    string `json:"version"`
	OLMv1      string `json:"olmV1"`
	OLMv0      string `json:"olmV0"`
	Crdify     string `json:"crdify"`
	Kubernetes string `json:"kubernetes"`
	// Checks rises whenever the rules of a new version of catalog-audit detect more. It is zero in the first version's reports.
	Checks int `json:"checks,omitempty"`
	// AddedRules lists the IDs of this version's rules, except those that every version with the same Checks has.
	AddedRules []string `json:"addedRules,omitempty"`
}

// SourceKind says what was read.
type SourceKind string

// The kinds of source.
const (
	FromImage  SourceKind = "image"
	FromFolder SourceKind = "folder"
	FromFile   SourceKind = "file"
	FromStdin  SourceKind = "stdin"
	// FromTemplate is an opm catalog template.
	FromTemplate SourceKind = "template"
	// FromBundles is a folder of bundle folders.
	FromBundles SourceKind = "bundles"
	// FromRepository is a folder with operators/ and perhaps catalogs/, or a part of one.
	FromRepository SourceKind = "repository"
	// FromReleases is a folder with a catalog for each OpenShift release.
	FromReleases SourceKind = "releases"
	// FromCatalogs is a folder in which catalogs were found among other files, or several sources at once.
	FromCatalogs SourceKind = "catalogs"
	// FromOperator is an operator's own repository, or a folder of one.
	FromOperator SourceKind = "operator"
	// FromReport is a saved report, used as a baseline.
	FromReport SourceKind = "report"
	// FromPair is two inputs compared with no catalog: one package, one edge, no channel.
	FromPair SourceKind = "pair"
	// FromCluster is what a cluster has installed. Each of Report.Installed names its own catalog.
	FromCluster SourceKind = "cluster"
)

// Catalog identifies a source.
type Catalog struct {
	// Source is as the user gave it. It is empty for FromPair and FromCluster.
	Source string     `json:"source,omitempty"`
	Kind   SourceKind `json:"kind"`
	// Digest is that of the image's manifest, or of the files' content.
	Digest string `json:"digest,omitempty"`
	// Since is the git ref, as given, if this baseline is the source as it was. Commit is where HEAD left it.
	Since  string `json:"since,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// FailOn says which edges fail a run.
type FailOn string

// The thresholds.
const (
	FailOnRejected FailOn = "rejected"
	// FailOnLikely adds the conditional edges that are likely.
	FailOnLikely      FailOn = "likely"
	FailOnConditional FailOn = "conditional"
	// FailOnHazard adds hazards and proven breaks to FailOnConditional.
	FailOnHazard FailOn = "hazard"
	// FailOnBreaking fails on proven breaks, and on refusals by the API server or an install gate.
	FailOnBreaking FailOn = "breaking"
	FailOnNever    FailOn = "never"
)

// Counts reports whether an edge fails at this threshold for its verdict alone.
func (level FailOn) Counts(v Verdict) bool {
	switch level {
	case FailOnRejected, FailOnLikely:
		return v == Rejected
	case FailOnConditional, FailOnHazard:
		return v == Rejected || v == Conditional
	case FailOnBreaking, FailOnNever:
	}
	return false
}

// WarnClass is a class of failures that are shown and counted, and fail nothing.
type WarnClass string

// The classes.
const (
	// WarnInherited, the default, is a new edge that fails only for what was published
	// before the change, and that takes no working step from anyone.
	WarnInherited WarnClass = "inherited"
	// WarnHarmless is an edge that only the preflight rejects, for changes that are proven harmless.
	WarnHarmless WarnClass = "harmless"
	// WarnV1 is a failure under OLM v1 alone.
	WarnV1 WarnClass = "v1"
	// WarnNone, in a list of classes, clears the default and those before it.
	WarnNone WarnClass = "none"
)

// Settings are the options that shaped the result.
type Settings struct {
	// OLM is V1, a release of it such as "v1.3", V0 or Both: whose gates count, beside the API server's.
	OLM string `json:"olm"`
	// OpenShift lists the releases that were judged, in order.
	OpenShift   []string `json:"openshift,omitempty"`
	KubeVersion string   `json:"kubeVersion,omitempty"`
	FailOn      FailOn   `json:"failOn"`
	Prove       bool     `json:"prove"`
	// Warn lists the classes as they were given. They add to the default, WarnInherited.
	Warn []WarnClass `json:"warn,omitempty"`
	// Packages, Channels and Edges are filters. Empty means all.
	Packages []string `json:"packages,omitempty"`
	Channels []string `json:"channels,omitempty"`
	Edges    []string `json:"edges,omitempty"`
	// Chosen leaves out the edges that no OLM takes by itself.
	Chosen bool `json:"chosen,omitempty"`
	// Enable lists the opt-in rules that were on.
	Enable []string `json:"enable,omitempty"`
	// Candidates names the unpublished bundles that were inserted.
	Candidates []string `json:"candidates,omitempty"`
	Inputs     Inputs   `json:"inputs,omitzero"`
	Config     Config   `json:"config,omitzero"`
}

// Config is the config file of a run.
type Config struct {
	// File is its path, whether it was named or found.
	File string `json:"file"`
	// Commit is set if all but the waivers were read from that commit, the base of the change.
	Commit string `json:"commit,omitempty"`
	// Edited names the settings that the change edits, such as "defaults.package".
	// The edits count only if Commit is empty.
	Edited []string `json:"edited,omitempty"`
}

// Inputs is what another command needs, beside the source and the baseline, to
// read the same content. Each field is a flag's value. None holds a credential.
type Inputs struct {
	Bundles       []string         `json:"bundles,omitempty"`
	Candidates    []CandidateInput `json:"candidates,omitempty"`
	Offline       bool             `json:"offline,omitempty"`
	SkipTLSVerify bool             `json:"skipTLSVerify,omitempty"`
	AuthFile      string           `json:"authFile,omitempty"`
	CertDir       string           `json:"certDir,omitempty"`
	Remap         []string         `json:"remap,omitempty"`
	// CacheDir is given only if images were read Offline, as they cannot be pulled again.
	CacheDir   string   `json:"cacheDir,omitempty"`
	Config     string   `json:"config,omitempty"`
	Extensions []string `json:"extensions,omitempty"`
	Released   string   `json:"released,omitempty"`
}

// CandidateInput is a candidate, with the flags that override its own edges.
type CandidateInput struct {
	Source    string   `json:"source"`
	Package   string   `json:"package"`
	Channels  []string `json:"channels,omitempty"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

// Outcome is the result of a run, and decides its exit code.
type Outcome string

// The outcomes.
const (
	Pass Outcome = "pass"
	Fail Outcome = "fail"
	// Incomplete means that nothing fails, but an edge that counts is unknown.
	Incomplete Outcome = "incomplete"
)

// Summary totals a report. What several OpenShift releases share counts once, at its worst.
type Summary struct {
	Outcome  Outcome `json:"outcome"`
	Packages int     `json:"packages"`
	Bundles  int     `json:"bundles"`
	// BundlesRead leaves out those that could not be read.
	BundlesRead int    `json:"bundlesRead"`
	Edges       Counts `json:"edges"`
	// Likely counts the conditional edges that are likely.
	Likely int `json:"likely,omitempty"`
	// Failing counts the edges, stranded bundles and graph defects that fail the run.
	Failing int `json:"failing"`
	// Warned counts the edges and stranded bundles that would fail it but for their class.
	Warned int `json:"warned,omitempty"`
	// FirstNight means that the report is the first baseline of a nightly audit, in which nothing is new and so nothing fails.
	FirstNight bool `json:"firstNight,omitempty"`
	// UnchangedPackages counts those that are the same in a baseline catalog,
	// and so were neither read nor listed.
	UnchangedPackages int `json:"unchangedPackages,omitempty"`
	// HiddenChanges names, in order, the packages with a change that a filter kept from being checked.
	HiddenChanges []string `json:"hiddenChanges,omitempty"`
}

// Counts totals edges by verdict.
type Counts struct {
	Total       int `json:"total"`
	Rejected    int `json:"rejected"`
	Unknown     int `json:"unknown"`
	Conditional int `json:"conditional"`
	Accepted    int `json:"accepted"`
}

// Add counts one edge.
func (c *Counts) Add(verdict Verdict) {
	c.Total++
	switch verdict {
	case Rejected:
		c.Rejected++
	case Conditional:
		c.Conditional++
	case Accepted:
		c.Accepted++
	default:
		c.Unknown++
	}
}

// Waiver excuses findings from the exit code, and leaves verdicts alone. It
// covers a finding on an edge when every selector that is set matches.
type Waiver struct {
	Package string `json:"package,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	CRD     string `json:"crd,omitempty"`
	// Path is a glob: * stays within a field name, and ** crosses them.
	Path    string `json:"path,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Finding string `json:"finding,omitempty"`
	// OpenShift limits it to releases, as in "4.18" or "4.16, 4.18-4.20".
	OpenShift string `json:"openshift,omitempty"`
	Reason    string `json:"reason"`
	// Expires is the last day on which the waiver holds, as YYYY-MM-DD in UTC.
	Expires string `json:"expires,omitempty"`
	// File is the file in a package's folder that holds it. It is empty for a waiver of the config file.
	File string `json:"file,omitempty"`
	// New means that the change under review adds or edits it.
	New bool `json:"new,omitempty"`
	// Status is set by the audit.
	Status WaiverStatus `json:"status,omitempty"`
}

// WaiverStatus says what became of a waiver.
type WaiverStatus string

// The states of a waiver.
const (
	WaiverUsed    WaiverStatus = "used"
	WaiverUnused  WaiverStatus = "unused"
	WaiverExpired WaiverStatus = "expired"
	// WaiverOutOfScope means that the run left out what the waiver may cover.
	WaiverOutOfScope WaiverStatus = "out-of-scope"
)
