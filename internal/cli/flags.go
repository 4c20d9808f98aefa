package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// auditFlags holds the flags of the commands that read catalogs and bundles.
// Each command declares the groups that it uses.
type auditFlags struct {
	options          audit.Options
	config           string
	configRead       result.Config // what the report says of the config file
	tlsVerify, prove bool
	remap, edges     []string
	warn             []string
	extensions       []string
	candidates       []string
	override         audit.Candidate
}

func newAuditFlags(cmd *cobra.Command) *auditFlags {
	f := &auditFlags{prove: true}
	cmd.Flags().SortFlags = false
	return f
}

// declareCatalog is for a command that reads a catalog.
func (f *auditFlags) declareCatalog(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.options.Packages, "package", nil, "only the package `NAME` (repeatable)")
	cmd.Flags().StringArrayVar(&f.options.BundleDirs, "bundles", nil, "use the bundle folders under `DIR` instead of pulling (repeatable)")
}

func (f *auditFlags) declareChannel(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.options.Channels, "channel", nil, "only the channel `NAME` (repeatable)")
}

func (f *auditFlags) declareEdges(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.edges, "edges", nil, "only these `KINDS` of edge: replaces, skips, skipRange (default all)")
	completeWith(cmd, "edges", string(graph.Replaces), string(graph.Skips), string(graph.SkipRange))
	cmd.Flags().BoolVar(&f.options.Chosen, "chosen", false, "only the edges that an OLM would take by itself")
}

// declareCluster is for a command that gives verdicts.
func (f *auditFlags) declareCluster(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.options.OpenShift, "openshift", nil, "judge for the OpenShift `RELEASES`, such as 4.18 or 4.18-4.22 (repeatable)")
	completeWith(cmd, "openshift", release.OpenShifts()...)
	f.declareOLM(cmd, "whose verdict counts: OLM `VERSION` v0 for classic OLM, v1, a release such as v1.3, or both (default both)")
	cmd.Flags().StringVar(&f.options.KubeVersion, "kube-version", "", "the clusters' Kubernetes `VERSION`, such as 1.21 (default a current one)")
	cmd.Flags().StringArrayVar(&f.extensions, "extensions", nil, "honour the preflight switch of the ClusterExtensions in `PATH`, a file or folder")
}

func (f *auditFlags) declareOLM(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(choice[graph.OLM]{&f.options.OLM, release.OLMs(), release.IsOLM}, "olm", usage)
	completeWith(cmd, "olm", release.OLMs()...)
}

// declareOwnPlatform is declareCluster for a command that finds the platform by itself.
func (f *auditFlags) declareOwnPlatform(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.options.OpenShift, "openshift", nil, "judge for the OpenShift `RELEASE` (default the cluster's)")
	completeWith(cmd, "openshift", release.OpenShifts()...)
	f.declareOLM(cmd, "judge ClusterExtensions for this `RELEASE` of OLM v1, such as v1.3 (default OpenShift's, or the newest)")
	cmd.Flags().StringVar(&f.options.KubeVersion, "kube-version", "", "judge for this Kubernetes `VERSION` (default the cluster's)")
}

// declareOutcome is for a command whose report passes or fails.
func (f *auditFlags) declareOutcome(cmd *cobra.Command) {
	declareChoice(cmd, &f.options.FailOn, "fail-on", "the `LEVEL` that fails the run: rejected, likely, conditional, hazard, breaking or never (default likely; rejected when judging for OLM v1 alone)",
		result.FailOnRejected, result.FailOnLikely, result.FailOnConditional, result.FailOnHazard, result.FailOnBreaking, result.FailOnNever)
	cmd.Flags().BoolVar(&f.prove, "prove", true, "work out whether each schema change is breaking or harmless")
	cmd.Flags().StringSliceVar(&f.options.Enable, "enable", nil, "apply the opt-in `RULE` (repeatable)")
	completeWith(cmd, "enable", rule.OptIn()...)
}

// declareWarn is for a command that judges a catalog or a pair of bundles. On a cluster, every failure counts.
func (f *auditFlags) declareWarn(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.warn, "warn", nil, "only warn of failures of `CLASS`: harmless, v1, or inherited, which is the default; none clears the list (repeatable)")
	completeWith(cmd, "warn", string(result.WarnInherited), string(result.WarnHarmless), string(result.WarnV1), string(result.WarnNone))
}

// declareChange is for a command that can look at a change to a catalog.
func (f *auditFlags) declareChange(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.options.Baseline, "baseline", "", "fail only on what is new since `SOURCE`, a catalog or a saved JSON report")
	flags.StringVar(&f.options.Since, "since", "", "fail only on what is new since the git `REF`, uncommitted changes included")
	flags.StringVar(&f.options.Released, "released", "", "in an operator's own repository, the git `REF` that users run (default the highest version tag)")
	flags.StringArrayVar(&f.candidates, "candidate", nil, "judge the upgrades into `BUNDLE`, an unpublished folder or image (repeatable)")
	flags.StringSliceVar(&f.override.Channels, "candidate-channel", nil, "put the candidate in the channel `NAME` (repeatable)")
	flags.StringVar(&f.override.Replaces, "replaces", "", "let the candidate replace `BUNDLE`")
	flags.StringSliceVar(&f.override.Skips, "skips", nil, "let the candidate skip `BUNDLE` (repeatable)")
	flags.StringVar(&f.override.SkipRange, "skip-range", "", "give the candidate the skipRange `RANGE`")
}

// declareAccess is for a command that may pull images.
func (f *auditFlags) declareAccess(cmd *cobra.Command) {
	flags, access := cmd.Flags(), &f.options.Access
	flags.BoolVar(&access.Offline, "offline", false, "use no network: only inline objects, folders and the cache")
	flags.BoolVar(&f.tlsVerify, "tls-verify", true, "require HTTPS and a valid certificate")
	flags.StringVar(&access.AuthFile, "authfile", "", "read registry credentials from `FILE` (default as podman and Docker do)")
	flags.StringVar(&access.CertDir, "cert-dir", "", "read CA and client certificates from `DIR`")
	flags.StringArrayVar(&f.remap, "remap", nil, "rewrite an image prefix, as `FROM=TO` (repeatable)")
	flags.BoolVar(&access.NoCache, "no-cache", false, "neither read nor write the cache")
	flags.IntVar(&access.Jobs, "jobs", 0, "use at most `N` CPUs (default all)")
	f.declareCache(cmd)
}

func (f *auditFlags) declareCache(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.options.CacheDir, "cache-dir", "", "keep the cache in `DIR` (default under the user's cache folder)")
	cmd.Flags().StringVar(&f.config, "config", "", "read defaults and waivers from `FILE` (default "+config.DefaultName+", if present)")
}

// settle merges the flags, the config file and the extensions into options.
func (a *app) settle(cmd *cobra.Command, f *auditFlags) (audit.Options, error) {
	file, err := a.applyConfig(cmd, f)
	if err != nil {
		return audit.Options{}, err
	}
	o := f.options
	o.SkipTLSVerify, o.SkipProofs, o.Stdin, o.Warn = !f.tlsVerify, !f.prove, a.stdin, a.warn
	o.Enable, o.Waivers, o.ConfigFile = append(o.Enable, file.Enable...), file.Waivers, f.configRead.File
	o.Sources, o.UpdateGraph = sourcesOf(&file.File, f.config), file.UpdateGraph
	for _, kind := range f.edges {
		o.Edges = append(o.Edges, graph.Via(kind))
	}
	for _, class := range f.warn {
		o.WarnOn = append(o.WarnOn, result.WarnClass(class))
	}
	for name, value := range map[string]string{"baseline": o.Baseline, "since": o.Since, "released": o.Released} {
		if cmd.Flags().Changed(name) && value == "" {
			return o, usageError(cmd, "--%s is empty", name)
		}
	}
	if _, err := os.Stat(o.AuthFile); o.AuthFile != "" && err != nil {
		return o, fmt.Errorf("--authfile: %w", err)
	}
	if o.Jobs < 0 {
		return o, usageError(cmd, "--jobs is %d; give 1 or more", o.Jobs)
	}
	o.Remap, err = parseRemaps(f.remap)
	if err != nil {
		return o, usageError(cmd, "%v", err)
	}
	o.Candidates, err = f.candidateList()
	if err != nil {
		return o, usageError(cmd, "%v", err)
	}
	off, err := config.PreflightOff(disk.Now, f.namedExtensions(cmd))
	o.PreflightOff = slices.Concat(off, file.extensionsOff, file.PreflightOff)
	return o, err
}

// namedExtensions leaves out those of the config file, which may have to be read from another revision.
func (f *auditFlags) namedExtensions(cmd *cobra.Command) []string {
	if !cmd.Flags().Changed("extensions") {
		return nil
	}
	return f.extensions
}

func parseRemaps(rules []string) (map[string]string, error) {
	remaps := map[string]string{}
	for _, rule := range rules {
		from, to, _ := strings.Cut(rule, "=")
		if from == "" || to == "" {
			return nil, fmt.Errorf("--remap %s: write FROM=TO, such as registry.example.com/prod=localhost:5000/staging", rule)
		}
		remaps[from] = to
	}
	return remaps, nil
}

func (f *auditFlags) candidateList() ([]audit.Candidate, error) {
	setsEdges := f.override.Replaces+f.override.SkipRange != "" || len(f.override.Skips) > 0
	switch {
	case len(f.candidates) == 0 && (setsEdges || len(f.override.Channels) > 0):
		return nil, errors.New("--replaces, --skips, --skip-range and --candidate-channel need a --candidate")
	case len(f.candidates) > 1 && setsEdges:
		return nil, errors.New("--replaces, --skips and --skip-range describe one bundle, so they take one --candidate")
	}
	var candidates []audit.Candidate
	for _, source := range f.candidates {
		candidate := f.override
		candidate.Source = source
		candidates = append(candidates, candidate)
	}
	return candidates, nil
}

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
	// takes holds for those words, and may for others.
	takes func(string) bool
}

var _ pflag.Value = choice[string]{}

func declareChoice[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...T) {
	c := choice[T]{value: value}
	for _, word := range choices {
		c.words = append(c.words, string(word))
	}
	c.takes = func(word string) bool { return slices.Contains(c.words, word) }
	cmd.Flags().Var(c, name, usage)
	completeWith(cmd, name, c.words...)
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return "string" }

func (c choice[T]) Set(word string) error {
	if !c.takes(word) {
		return errors.New(strings.TrimPrefix(suggest.Hint(word, c.words), "; "))
	}
	*c.value = T(word)
	return nil
}

func completeWith(cmd *cobra.Command, flag string, words ...string) {
	// It fails only for a flag that was not declared.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
