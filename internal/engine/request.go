package engine

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/assess/policy"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Request is an audit that is asked for. audit.Options documents its fields.
type Request struct {
	source.Access
	Packages, Channels []string
	Edges              []graph.Via
	Chosen             bool

	OLM          graph.OLM
	OpenShift    []string
	KubeVersion  string
	SkipProofs   bool
	Enable       []string
	PreflightOff []string

	FailOn          result.FailOn
	WarnOn          []result.WarnClass
	Baseline, Since string
	Released        string
	Layout          source.Layout
	Candidates      []source.Candidate
	Waivers         []result.Waiver
	ConfigFile      string
	Now             time.Time
	Progress        func(done, total int)

	// MendPublished also searches for edits where there is no change, in every package. Texts stand in for some files, by path.
	MendPublished bool
	Texts         map[string][]byte
	scans         *source.Scans
}

// settle fills in defaults, and refuses what makes no sense before any work is done.
func (o *Request) settle() (err error) {
	o.OpenShift, err = release.ParseOpenShift(o.OpenShift...)
	if err != nil {
		return err
	}
	o.Layout.Declared = slices.Clone(o.Layout.Declared)
	for i, declared := range o.Layout.Declared {
		if o.Layout.Declared[i].OpenShift, err = release.ParseOpenShift(declared.OpenShift...); err != nil {
			return fmt.Errorf("the source %s: %w", declared.Path, err)
		}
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
	if o.SkipProofs && slices.Contains(policy.Classes(o.WarnOn), result.WarnHarmless) {
		return errors.New("--warn harmless needs proofs: drop --prove=false")
	}
	return cmp.Or(
		oneOf("--warn class", o.WarnOn, result.WarnInherited, result.WarnHarmless, result.WarnV1, result.WarnNone),
		checkRemaps(o.Remap),
		oneOf("updateGraph", strings.Fields(o.Layout.Mode), repository.Modes()...),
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

func (o *Request) settings() result.Settings {
	return result.Settings{
		OLM: string(o.OLM), OpenShift: o.OpenShift, KubeVersion: o.KubeVersion, FailOn: o.FailOn, Warn: o.WarnOn, Prove: !o.SkipProofs,
		Packages: o.Packages, Channels: o.Channels, Edges: texts(o.Edges), Chosen: o.Chosen, Enable: o.Enable,
	}
}
