package audit

import (
	"io"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/engine"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Options adjust an audit. The zero value audits everything for both OLMs on a
// current Kubernetes, with proofs and the user's cache.
type Options struct {
	Access

	// Packages, Channels and Edges limit what is reported. A name that matches
	// nothing is an error. History and routes always follow the whole graph.
	Packages, Channels []string
	Edges              []graph.Via
	// Chosen limits it to the edges that an OLM which counts would take by itself.
	Chosen bool

	// OLM says whose gates count beside the API server's: graph.V1, a release of it
	// such as "v1.3", graph.V0, or "both". The default is "both".
	OLM graph.OLM
	// OpenShift names the releases to judge for, as "4.18" or "4.18-4.22". Each
	// sets the release of both OLMs, and the Kubernetes version.
	OpenShift []string
	// KubeVersion, such as "1.21", is the clusters'. Empty means a current one.
	KubeVersion string
	// SkipProofs leaves out impacts and witnesses. Verdicts stay the same.
	// It is ignored under result.FailOnHazard, which counts proven breaks.
	SkipProofs bool
	// Enable lists the IDs of opt-in rules to apply.
	Enable []string
	// PreflightOff names the packages whose ClusterExtension turns the preflight off.
	PreflightOff []string

	// FailOn sets the report's outcome. The default is result.FailOnLikely, or
	// result.FailOnRejected if OLM names OLM v1 and OpenShift names no release.
	FailOn result.FailOn
	// WarnOn adds to the classes of failure that fail nothing, which by default are
	// result.WarnInherited alone. result.WarnNone clears the list so far.
	WarnOn []result.WarnClass
	// Baseline is a catalog source or a saved report. Only what is new then fails.
	Baseline string
	// Since is a git ref. The baseline is then the source as it was where HEAD left that ref.
	Since string
	// Released is the git ref of the version that users run, if the source is an operator's own
	// repository. The default is Since if that is a tag, and otherwise the highest version tag.
	Released string
	// MoreSources names further files and folders, which are audited with the source as one.
	MoreSources []string
	// Sources says what the catalogs that are found in a folder are for, where its files do not tell.
	Sources []Source
	// UpdateGraph is "replaces-mode" or "semver-mode", for the packages whose ci.yaml names no mode.
	UpdateGraph string
	// Candidates are inserted into the catalog, and what they change is reported:
	// their edges, and the bundles that they strand.
	Candidates []Candidate
	// Waivers excuse findings from the outcome. In a repository, Check and Explain
	// add those in operators/PACKAGE/.catalog-audit.yaml, for that package alone.
	Waivers []result.Waiver
	// ConfigFile names the file that Waivers came from, if any. The audit does not read it, nor report it as unread.
	ConfigFile string
	// Now decides which waivers have expired. The default is the present.
	Now time.Time

	// Progress, if set, is told how many bundles are done, by one goroutine at a time.
	Progress func(done, total int)
}

// Source says what the catalogs and templates at some path are for.
type Source struct {
	// Path is a path or a glob. It covers all that lies beneath.
	Path string
	// OpenShift names releases, as Options.OpenShift does. With none, the catalogs are for plain Kubernetes.
	OpenShift []string
	// Ignore leaves them out of the audit.
	Ignore bool
}

// Access says where catalogs and bundles may be read from.
type Access struct {
	// BundleDirs hold bundle folders at any depth. They are matched by package
	// and CSV name, and are used instead of inline objects and images.
	BundleDirs []string
	// Offline forbids the network.
	Offline bool
	// SkipTLSVerify also permits plain HTTP.
	SkipTLSVerify bool
	// AuthFile and CertDir replace the places that podman would look in.
	AuthFile string
	CertDir  string
	// Remap rewrites image prefixes. The longest one that matches wins.
	Remap map[string]string
	// CacheDir replaces the default, which is in the user's cache directory.
	CacheDir string
	NoCache  bool
	// Jobs bounds the work in parallel. Zero means one job for each CPU.
	Jobs int
	// Stdin is read for the source "-".
	Stdin io.Reader
	// Warn, if set, is told what does not stop the audit, by one goroutine at a time.
	Warn func(message string)
}

// Candidate is an unpublished bundle. Its other fields, where set, override
// what the bundle's release-config.yaml, annotations and CSV say. In a repository, it is
// checked as the pull request that adds its folder. Against a rendered catalog
// alone, one that nothing gives an edge replaces the head of each of its channels.
type Candidate struct {
	// Source is a bundle folder or image.
	Source    string
	Channels  []string
	Replaces  string
	Skips     []string
	SkipRange string
}

// ClusterOptions adjust the audit of a cluster. The zero value reads the cluster
// that kubectl would, and pulls the catalogs that it names.
type ClusterOptions struct {
	// Options are as for Check, but the platform is the cluster's own unless they name one,
	// and each operator is judged for the OLM that installed it. Offline is about registries
	// alone. Channels, Edges, Candidates, Since, WarnOn and PreflightOff are not used.
	Options

	// Kubeconfig and Context are as for kubectl.
	Kubeconfig, Context string
	// From names a dump to read in place of a cluster: a file, a folder, or "-".
	From string
	// MoreFrom names further parts of that dump.
	MoreFrom []string
	// Save, if set, is given a dump of what was read, for use as From.
	Save io.Writer
	// ToOpenShift is a release to which the cluster is to move. The sources are then
	// that release's catalogs, and a Baseline catalog is today's.
	ToOpenShift string
}

// FixOptions adjust the search for edits.
type FixOptions struct {
	Options
	// Waive, if set, is the reason for waivers of what no edit mends. They go in a package's own file in a
	// repository, and otherwise in ConfigFile, or without one in .catalog-audit.yaml in the working folder.
	Waive string
}

// ChangelogOptions adjust migration notes.
type ChangelogOptions struct {
	Access
	// Catalog, if set, is the source that holds both bundles, and Packages
	// narrows the search for them.
	Catalog  string
	Packages []string
	// Released and Since are git refs, for a Catalog that is an operator's own repository. Either names where the notes start.
	Released, Since string
	// All also lists new fields and other changes that break nothing.
	All bool
}

func (o Options) request() engine.Request {
	return engine.Request{
		Access: source.Access(o.Access), Packages: o.Packages, Channels: o.Channels, Edges: o.Edges, Chosen: o.Chosen,
		OLM: o.OLM, OpenShift: o.OpenShift, KubeVersion: o.KubeVersion, SkipProofs: o.SkipProofs, Enable: o.Enable, PreflightOff: o.PreflightOff,
		FailOn: o.FailOn, WarnOn: o.WarnOn, Baseline: o.Baseline, Since: o.Since, Waivers: o.Waivers, ConfigFile: o.ConfigFile, Now: o.Now, Progress: o.Progress,
		Released: o.Released,
		Layout:   source.Layout{More: o.MoreSources, Mode: o.UpdateGraph, Declared: lists.Map(o.Sources, func(s Source) layout.Declared { return layout.Declared(s) })},
		Candidates: lists.Map(o.Candidates, func(c Candidate) source.Candidate {
			return source.Candidate{Source: c.Source, Flags: repository.Flags{Channels: c.Channels, Replaces: c.Replaces, Skips: c.Skips, SkipRange: c.SkipRange}}
		}),
	}
}

func (o ClusterOptions) request() engine.ClusterRequest {
	return engine.ClusterRequest{
		Request: o.Options.request(), Kubeconfig: o.Kubeconfig, Context: o.Context, Save: o.Save, ToOpenShift: o.ToOpenShift,
		Dumps: lists.Filter(append([]string{o.From}, o.MoreFrom...), func(name string) bool { return name != "" }),
	}
}
