package view

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Command spells, for a shell, a command on this package that reads what the
// audit read. It is empty if that cannot be read a second time.
func (v *Package) Command(r *result.Report, verb string, bundles ...string) string {
	if !rereadable(r.Catalog.Source) {
		return ""
	}
	var flags flagList
	flags.addItems("package", v.Name)
	if r.Baseline != nil && r.Baseline.Since != "" {
		flags.add("since", r.Baseline.Since)
	} else if r.Baseline != nil && rereadable(r.Baseline.Source) {
		flags.add("baseline", r.Baseline.Source)
	} else if slices.ContainsFunc(bundles, func(name string) bool { return v.BundleNamed(name).Pruned }) {
		return ""
	}
	flags.addCandidates(lists.Filter(r.Settings.Inputs.Candidates, func(c result.CandidateInput) bool { return c.Package == v.Name }))
	flags.addInputs(r.Settings.Inputs)
	flags.addSettings(r.Settings, verb)
	if verb == "check" || verb == "fix" {
		flags.addItems("edges", r.Settings.Edges...)
		flags = append(flags, say.NonEmpty(say.If(r.Settings.Chosen, "--chosen"))...)
	}
	if verb != "explain" {
		flags.addItems("channel", lists.Filter(r.Settings.Channels, v.hasChannel)...)
	}
	flags = append(flags, say.NonEmpty(say.If(verb == "fix", "--write"))...)
	operands := append([]string{r.Catalog.Source}, bundles...)
	words := slices.Concat(operands, flags)
	if slices.ContainsFunc(operands, func(operand string) bool { return strings.HasPrefix(operand, "-") }) {
		words = slices.Concat(flags, []string{"--"}, operands)
	}
	return "catalog-audit " + verb + " " + strings.Join(lists.Map(words, plaintext.Shell), " ")
}

// ExplainCommand is empty for an edge that could not be checked, which has nothing more to show.
func (v *Package) ExplainCommand(r *result.Report, e *Edge) string {
	if e == nil || IsUnknown(e.Verdict) {
		return ""
	}
	return v.Command(r, "explain", e.From, e.To)
}

// rereadable is false for standard input, and for the pipes of a shell's <(...).
func rereadable(source string) bool {
	return source != "" && source != "-" && !slices.ContainsFunc([]string{"/dev/stdin", "/dev/fd/", "/proc/self/fd/"},
		func(pipe string) bool { return strings.HasPrefix(source, pipe) })
}

func (v *Package) hasChannel(name string) bool {
	return slices.ContainsFunc(v.Channels, func(c result.Channel) bool { return c.Name == name })
}

// flagList holds the words of a command's flags.
type flagList []string

// add gives the flag once for each value that is not empty.
func (l *flagList) add(flag string, values ...string) {
	for _, value := range values {
		if value != "" {
			*l = append(*l, "--"+flag, value)
		}
	}
}

// addItems is add for a flag that reads its value as a row of CSV.
func (l *flagList) addItems(flag string, values ...string) {
	for _, value := range values {
		var row strings.Builder
		_ = csv.NewWriter(&row).WriteAll([][]string{{value}}) // a Builder never fails
		l.add(flag, strings.TrimSuffix(row.String(), "\n"))
	}
}

func (l *flagList) addCandidates(candidates []result.CandidateInput) {
	l.add("candidate", lists.Map(candidates, func(c result.CandidateInput) string { return c.Source })...)
	// On a command line, these flags are the same for all candidates.
	if len(candidates) > 0 {
		l.addItems("candidate-channel", candidates[0].Channels...)
		l.add("replaces", candidates[0].Replaces)
		l.addItems("skips", candidates[0].Skips...)
		l.add("skip-range", candidates[0].SkipRange)
	}
}

func (l *flagList) addInputs(in result.Inputs) {
	l.add("released", in.Released)
	l.add("bundles", in.Bundles...)
	if in.Offline {
		*l = append(*l, "--offline")
	}
	if in.SkipTLSVerify {
		*l = append(*l, "--tls-verify=false")
	}
	l.add("authfile", in.AuthFile)
	l.add("cert-dir", in.CertDir)
	l.add("remap", in.Remap...)
	l.add("cache-dir", in.CacheDir)
	l.add("extensions", lists.Filter(in.Extensions, rereadable)...)
	l.add("config", say.If(rereadable(in.Config), in.Config))
}

// addSettings leaves out a default, unless a config file might set another.
func (l *flagList) addSettings(s result.Settings, verb string) {
	configured := s.Inputs.Config+s.Config.File != ""
	l.add("openshift", strings.ReplaceAll(release.Words(s.OpenShift), " ", ""))
	l.add("olm", say.If(configured || s.OLM != release.DefaultOLM, s.OLM))
	l.add("kube-version", s.KubeVersion)
	if verb != "path" {
		l.add("fail-on", say.If(configured || s.FailOn != release.DefaultFailOn(s.OLM, s.OpenShift), string(s.FailOn)))
		l.add("warn", lists.Map(s.Warn, func(class result.WarnClass) string { return string(class) })...)
		l.addItems("enable", s.Enable...)
	}
}
