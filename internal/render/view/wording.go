package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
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

func ByVerdict(c result.Counts) string {
	return say.Join(", ", say.Some(c.Rejected, "rejected"), say.Some(c.Unknown, "unknown"), say.Some(c.Conditional, "conditional"), say.Some(c.Accepted, "accepted"))
}

// ScopeWords says whose verdict counts and how much was read.
func ScopeWords(r *result.Report) string {
	s := r.Settings
	read := fmt.Sprintf(" Read %s of %s in %s.", say.Number(r.Summary.BundlesRead), say.Count(r.Summary.Bundles, "bundle"), say.Count(r.Summary.Packages, "package"))
	return say.Join(" ", "Judged for "+PlatformWords(s)+say.If(len(s.OpenShift) > 1, ", counting each upgrade at its worst")+"."+
		say.If(r.Summary.Packages > 0 && r.Catalog.Kind != result.FromPair, read), FoundWords(r), SetupWords(s))
}

// OutcomeWords returns the outcome as a word and its reason.
func OutcomeWords(r *result.Report) (word, reason string) {
	if r.Cluster != nil {
		word, reason = clusterOutcome(r)
	} else {
		word, reason = catalogOutcome(r)
	}
	return word, say.Join(" ", reason, DataLoss(r), warnings(r), AssumedMode(r))
}

func catalogOutcome(r *result.Report) (word, reason string) {
	var failing, stranded, defects, waived, unknown, excused, likely, knownLikely, partial, classic int
	for _, entries := range fold.ByName(r.Packages) {
		p := fold.Worst(entries)
		edges, bundles, problems := p.Failures()
		failing, stranded, defects = failing+edges, stranded+bundles, defects+problems
		waived += len(lists.Filter(p.Problems, func(p result.Problem) bool { return p.Waived }))
		partial += min(1, len(lists.Filter(p.Problems, isOpenGap)))
		for j := range p.Edges {
			switch e := &p.Edges[j]; {
			case e.Fails, e.Warned != "":
			case e.Waived:
				waived++
			case e.Unchecked():
				unknown++
			case e.Verdict == result.Rejected:
				excused++
			case e.Likely && e.Change == result.Unchanged:
				knownLikely++
			case e.Likely:
				likely++
			case e.Hypothetical && e.Change != result.Unchanged && result.Worst(result.Accepted, e.Gates.OLMv0, e.Gates.InstallV0) == result.Rejected:
				classic++
			}
		}
	}
	outside := slices.ContainsFunc(r.Problems, isOpenGap)
	waived += len(lists.Filter(r.Problems, func(p result.Problem) bool { return p.Waived }))
	unchecked := say.Join(" and ", say.If(partial > 0, "a part of "+say.Count(partial, "package")), say.If(outside, "a part of the change"))
	rest := say.Join(", ", say.Some(unknown, "unknown"), say.If(unchecked != "", unchecked+" not checked"), say.Some(waived, "waived"))
	fresh := say.If(r.Baseline != nil, "new ")
	switch r.Summary.Outcome {
	case result.Fail:
		word, reason = "FAIL", say.List(say.NonEmpty(say.If(failing > 0 || stranded+defects == 0, say.Count(failing, "upgrade")),
			say.If(stranded > 0, say.Count(stranded, "stranded bundle")), say.If(defects > 0, say.Count(defects, "graph defect"))), 0)+
			say.Agree(failing+stranded+defects, " fails", " fail")+" the run"
		reason = say.Join(", ", reason, failingReleases(r))
	case result.Pass:
		word, reason = "PASS", "nothing "+fresh+"fails the run"+say.If(likely > 0, ", but "+likelyWords(likely))
		rest = say.Join(", ", say.Some(excused, "rejected but not counted"), say.Some(knownLikely, "likely but not counted"), rest)
	default:
		word, reason = "INCOMPLETE", "nothing "+fresh+"fails, but "+say.Join(" and ", say.If(unknown > 0 || unchecked == "", say.Count(unknown, "upgrade")), unchecked)+
			" could not be checked"+say.If(likely > 0, ", and "+likelyWords(likely))
		rest = say.Some(waived, "waived")
	}
	reason = say.If(r.Summary.FirstNight, "on the first night ") + reason
	if classic > 0 && r.Summary.Outcome != result.Fail {
		reason += "; OLM v0 rejects " + say.Count(classic, "upgrade") + " that OLM v1 never takes, which --olm both counts"
	}
	rest = say.Join("; ", failOnWords(r.Settings.FailOn, release.DefaultFailOn(r.Settings.OLM, r.Settings.OpenShift)), rest)
	advise := likely > 0 && r.Summary.Outcome != result.Fail && r.Settings.FailOn == result.FailOnRejected
	return word, reason + say.If(rest != "", " ("+rest+")") + "." + say.If(advise, " --fail-on likely counts "+say.Agree(likely, "it.", "them."))
}

func isOpenGap(p result.Problem) bool { return p.Unchecked && !p.Waived }

// failOnWords names the level that fails the run, unless it is the default.
func failOnWords(level, byDefault result.FailOn) string {
	return say.If(level != byDefault && level != "", "--fail-on "+string(level))
}

const WhereUsed = "wherever the operator is in use"

func likelyWords(n int) string {
	return say.Count(n, "upgrade") + say.Agree(n, " is", " are") + " likely to fail " + WhereUsed
}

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

func FindingTags(f *result.Finding) string {
	return say.Join(", ", f.Rule, string(f.Impact), say.If(f.Likely != "", "likely"), say.If(f.Hazard, "hazard"))
}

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

func ChannelWords(names []string) string {
	return say.Agree(len(names), "channel ", "channels ") + say.List(names, 3)
}

// extent names bundles by the first and the last.
func (v *Package) extent(bundles []string) string {
	bundles = v.InVersionOrder(bundles)
	if len(bundles) <= 2 {
		return strings.Join(lists.Map(bundles, v.Label), ", ")
	}
	return v.Label(bundles[0]) + " .. " + v.Label(bundles[len(bundles)-1])
}

// BundleWords names bundles, folding each run of neighbours in version order.
func (v *Package) BundleWords(bundles []string, style render.Style) string {
	bundles = v.InVersionOrder(bundles)
	runs := lists.Runs(bundles, func(a, b string) bool { return !style.All && v.Position[a]+1 == v.Position[b] })
	if !style.All && len(runs) > 4 {
		return fmt.Sprintf("%d of %s .. %s", len(bundles), v.Label(bundles[0]), v.Label(bundles[len(bundles)-1]))
	}
	return strings.Join(lists.Map(runs, v.extent), ", ")
}

// EdgeWords names a few edges, or gives the extent of many.
func (v *Package) EdgeWords(edges []*Edge, style render.Style) string {
	if len(edges) > 3 && !style.All {
		return fmt.Sprintf("%s, from %s to %s", say.Count(len(edges), "upgrade"), v.extent(SourcesOf(edges)), v.extent(TargetsOf(edges)))
	}
	return strings.Join(lists.Map(edges, func(e *Edge) string { return v.Hop(e.From, e.To) }), ", ")
}

func waiverScope(w result.Waiver) string {
	field := func(key, value string) string { return say.If(value != "", key+" "+value) }
	return cmp.Or(say.Join(", ", field("package", w.Package), field("from", w.From), field("to", w.To), field("crd", w.CRD),
		field("path", w.Path), field("rule", w.Rule), field("finding", w.Finding), field("openshift", w.OpenShift)), "everything")
}

func WaiverWords(w result.Waiver) string {
	lastDay := "Holds through"
	if w.Status == result.WaiverExpired {
		lastDay = "Ended on"
	}
	return waiverScope(w) + say.If(w.File != "", " (in "+w.File+")") + ": " + say.Sentence(w.Reason) + say.If(w.Expires != "", " "+lastDay+" "+w.Expires+".")
}

// WaiverLines puts first the waivers that need attention.
func WaiverLines(r *result.Report, style render.Style) []string {
	waivers := lists.Filter(r.Waivers, func(w result.Waiver) bool { return style.All || w.Status != result.WaiverOutOfScope })
	slices.SortStableFunc(waivers, func(a, b result.Waiver) int {
		return sorting.TrueFirst(a.Status != result.WaiverUsed, b.Status != result.WaiverUsed)
	})
	return lists.Map(waivers, func(w result.Waiver) string { return say.Join(": ", string(w.Status), WaiverWords(w)) })
}

func WaiversOf(r *result.Report, e *result.Edge) []result.Waiver {
	known := lists.Filter(e.Waivers, func(i int) bool { return i >= 0 && i < len(r.Waivers) })
	return lists.Map(known, func(i int) result.Waiver { return r.Waivers[i] })
}
