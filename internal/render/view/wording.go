package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// CountWords gives the totals, as in "5 upgrades: 2 rejected, 3 accepted".
func CountWords(c result.Counts) string {
	if c.Total == 0 {
		return "no upgrades"
	}
	return say.Count(c.Total, "upgrade") + ": " + ByVerdict(c)
}

// ByVerdict gives totals such as "2 rejected, 3 accepted".
func ByVerdict(c result.Counts) string {
	return say.Join(", ", say.Some(c.Rejected, "rejected"), say.Some(c.Unknown, "unknown"), say.Some(c.Conditional, "conditional"), say.Some(c.Accepted, "accepted"))
}

// ScopeWords says whose verdict counts and how much was read.
func ScopeWords(r *result.Report) string {
	s := r.Settings
	read := fmt.Sprintf(" Read %s of %s in %s.", say.Number(r.Summary.BundlesRead), say.Count(r.Summary.Bundles, "bundle"), say.Count(r.Summary.Packages, "package"))
	return say.Join(" ", "Judged for "+PlatformWords(s)+"."+
		say.If(r.Summary.Packages > 0 && r.Catalog.Kind != result.FromPair, read), FoundWords(r), SetupWords(s))
}

// WhereUsed ends a sentence on an upgrade that is likely to fail.
const WhereUsed = "wherever the operator is in use"

// VerdictWords gives an edge's verdict with whatever qualifies it.
func VerdictWords(e *Edge) string {
	return say.Join(", ", say.Join(" ", string(cmp.Or(e.Verdict, result.Unknown)), e.Where), say.If(e.NoCluster, "hypothetical"),
		say.If(e.Harmless, "harmless"), say.If(e.Likely, "likely"), say.If(e.Assumed, "assumed edge"),
		say.If(e.HasHazard(), "hazard"), say.If(e.Waived, "waived"), warnedMark(e.Warned), say.If(e.Was != "" && e.Was != e.Verdict, "was "+string(e.Was)))
}

// Subject names a finding's CRD and API version.
func Subject(f *result.Finding) string {
	return say.Join(" ", f.CRD, say.Join(" -> ", f.FromVersion, f.Version))
}

// FindingLine tells a finding in one line.
func FindingLine(f *result.Finding) string {
	return say.Join(": ", say.Join(" ", Subject(f), f.Path), f.Message) + " (" + FindingTags(f) + ")"
}

// FindingTags lists a finding's rule and what qualifies it.
func FindingTags(f *result.Finding) string {
	return say.Join(", ", f.Rule, string(f.Impact), say.If(f.Likely != "", "likely"), say.If(f.Hazard, "hazard"))
}

// ValueWords shows a finding's old or new value.
func ValueWords(value json.RawMessage) string { return cmp.Or(string(value), "(none)") }

// IsSwitch reports a finding whose values say only on or off, as for a field that became required.
func IsSwitch(f *result.Finding) bool {
	onOrOff := func(value json.RawMessage) bool { return slices.Contains([]string{"", "true", "false"}, string(value)) }
	return f.Keyword != "default" && onOrOff(f.Old) && onOrOff(f.New)
}

// ValuesTold reports whether a finding's message already gives its old and new value.
func ValuesTold(f *result.Finding) bool {
	told := func(value json.RawMessage) bool {
		var text string
		var list []json.RawMessage
		switch {
		case string(value) == "true" || string(value) == "false":
			return true // every such change is put in words
		case json.Unmarshal(value, &text) == nil:
			return strings.Contains(f.Message, text)
		case json.Unmarshal(value, &list) == nil:
			return !slices.ContainsFunc(list, func(item json.RawMessage) bool { return !strings.Contains(f.Message, string(item)) })
		}
		return strings.Contains(f.Message, string(value))
	}
	return rule.FactsAreKeys(f.Rule) || told(f.Old) && told(f.New)
}

func waiverScope(w result.Waiver) string {
	field := func(key, value string) string { return say.If(value != "", key+" "+value) }
	return cmp.Or(say.Join(", ", field("package", w.Package), field("from", w.From), field("to", w.To), field("crd", w.CRD),
		field("path", w.Path), field("rule", w.Rule), field("finding", w.Finding), field("openshift", w.OpenShift)), "everything")
}

// WaiverWords says what a waiver covers, why, and until when.
func WaiverWords(w result.Waiver) string {
	lastDay := "Holds through"
	if w.Status == result.WaiverExpired {
		lastDay = "Ended on"
	}
	return waiverScope(w) + say.If(w.File != "", " (in "+w.File+")") + ": " + say.Sentence(w.Reason) + say.If(w.Expires != "", " "+lastDay+" "+w.Expires+".")
}

// WaiversOf lists the waivers that apply to an edge.
func WaiversOf(r *result.Report, e *result.Edge) []result.Waiver {
	known := lists.Filter(e.Waivers, func(i int) bool { return i >= 0 && i < len(r.Waivers) })
	return lists.Map(known, func(i int) result.Waiver { return r.Waivers[i] })
}

// VerdictByRelease is VerdictWords for each way in which an edge stands on the releases of OpenShift, the worst first.
func VerdictByRelease(e *Edge) string {
	if !e.Varies() {
		return VerdictWords(e)
	}
	ways := lists.Group(e.Parts(), VerdictWords)
	slices.SortStableFunc(ways, func(a, b []*Edge) int { return CompareEdges(a[0], b[0]) })
	return strings.Join(lists.Map(ways, func(same []*Edge) string { return release.Words(ReleasesOfEdges(same)) + ": " + VerdictWords(same[0]) }), "; ")
}

// ShownItems is how many entries a short list has, unless the reader asks for all.
const ShownItems = 5
