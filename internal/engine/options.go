package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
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
	// Baseline is a catalog source or a saved report. Only what is new then fails.
	Baseline string
	// Since is a git ref. The baseline is then the source as it was where HEAD left that ref.
	Since string
	// Candidates are inserted into the catalog, and what they change is reported:
	// their edges, and the bundles that they strand.
	Candidates []Candidate
	// Waivers excuse findings from the outcome.
	Waivers []result.Waiver
	// Now decides which waivers have expired. The default is the present.
	Now time.Time

	// Progress, if set, is told how many bundles are done, by one goroutine at a time.
	Progress func(done, total int)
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
// what the bundle's release-config.yaml, annotations and CSV say. If nothing gives it an edge, it
// replaces the head of each of its channels.
type Candidate struct {
	// Source is a bundle folder or image.
	Source    string
	Channels  []string
	Replaces  string
	Skips     []string
	SkipRange string
}

// settle fills in defaults, and refuses what makes no sense before any work is done.
func (o *Options) settle() (err error) {
	o.OpenShift, err = release.ParseOpenShift(o.OpenShift...)
	if err != nil {
		return err
	}
	o.OLM = cmp.Or(o.OLM, release.DefaultOLM)
	o.FailOn = cmp.Or(o.FailOn, release.DefaultFailOn(string(o.OLM), o.OpenShift))
	o.Packages, o.Channels, o.Edges, o.Enable = sortedSet(o.Packages), sortedSet(o.Channels), sortedSet(o.Edges), sortedSet(o.Enable)
	if o.Now.IsZero() {
		o.Now = time.Now()
	}
	if o.Since != "" && o.Baseline != "" {
		return errors.New("--since and --baseline each name a baseline; drop one")
	}
	if o.FailOn == result.FailOnBreaking && o.SkipProofs {
		return errors.New("failing on proven breaks needs proofs: drop --prove=false")
	}
	return cmp.Or(
		checkRemaps(o.Remap),
		oneOf("kind of edge", o.Edges, graph.Replaces, graph.Skips, graph.SkipRange),
		oneOf("--fail-on level", []result.FailOn{o.FailOn}, result.FailOnRejected, result.FailOnLikely, result.FailOnConditional, result.FailOnHazard, result.FailOnBreaking, result.FailOnNever),
		oneOf("opt-in rule", o.Enable, rule.OptIn()...),
	)
}

func texts[T ~string](values []T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

// withLogin matches an image prefix that starts with a user name.
var withLogin = regexp.MustCompile(`^(\w+://)?[^/@]+@([^/]*/|[^:]*(:\d{1,5})?$)`)

// checkRemaps refuses a credential, which no registry takes there and reports would repeat.
func checkRemaps(remaps map[string]string) error {
	for from, to := range remaps {
		if withLogin.MatchString(from) || withLogin.MatchString(to) {
			return errors.New("--remap takes no user name or password; log in with podman or docker, or pass --authfile")
		}
	}
	return nil
}

func oneOf[T ~string](what string, given []T, known ...T) error {
	for _, value := range given {
		if !slices.Contains(known, value) {
			return fmt.Errorf("there is no %s %q%s", what, value, suggest.Hint(string(value), texts(known)))
		}
	}
	return nil
}

func (o *Options) settings() result.Settings {
	return result.Settings{
		OLM: string(o.OLM), OpenShift: o.OpenShift, KubeVersion: o.KubeVersion, FailOn: o.FailOn, Prove: !o.SkipProofs,
		Packages: o.Packages, Channels: o.Channels, Edges: texts(o.Edges), Chosen: o.Chosen, Enable: o.Enable,
	}
}
