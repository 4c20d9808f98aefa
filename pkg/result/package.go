package result

// Package is the audit of one operator package.
type Package struct {
	Name string `json:"name"`
	// Installation tells apart the operators of a cluster, as "namespace/name".
	Installation string `json:"installation,omitempty"`
	// OpenShift lists the releases for which this entry holds, if the run named any.
	OpenShift []string `json:"openshift,omitempty"`
	// Catalog names the catalog for plain Kubernetes that this entry is from, if the source has several catalogs.
	Catalog string `json:"catalog,omitempty"`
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
	// Pending names the bundle folders and the templates of a repository that the judged catalog does not show, a template
	// with "@" and a hash of its text. A later run tells by it which of them are new.
	Pending []string `json:"pending,omitempty"`
	// WaiverFile is where the package's own waivers belong, if it has a folder in a repository.
	WaiverFile string `json:"waiverFile,omitempty"`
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
	// Assumed means that neither a ci.yaml nor the user names the mode.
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

// Warnings counts what would fail the run but for its [WarnClass]. A bundle counts once, and not at all if it fails in some channel.
func (p *Package) Warnings() (edges, stranded int) {
	for i := range p.Edges {
		if p.Edges[i].Warned != "" {
			edges++
		}
	}
	bundles := map[string]bool{}
	for _, s := range p.Stranded {
		if s.Fails || s.Warned != "" {
			bundles[s.Bundle] = true
		}
	}
	_, failing, _ := p.Failures()
	return edges, len(bundles) - failing
}

// Bundle is one version of a package.
type Bundle struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Release is the release field of the bundle's olm.package property, which orders the bundles of one version.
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
