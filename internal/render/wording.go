package render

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
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// countWords gives the totals, as in "5 upgrades: 2 rejected, 3 accepted".
func countWords(c result.Counts) string {
	if c.Total == 0 {
		return "no upgrades"
	}
	return counted(c.Total, "upgrade") + ": " + byVerdict(c)
}

func byVerdict(c result.Counts) string {
	return joined(", ", some(c.Rejected, "rejected"), some(c.Unknown, "unknown"), some(c.Conditional, "conditional"), some(c.Accepted, "accepted"))
}

// scopeWords says whose verdict counts and how much was read.
func scopeWords(r *result.Report) string {
	s := r.Settings
	read := fmt.Sprintf(" Read %s of %s in %s.", number(r.Summary.BundlesRead), counted(r.Summary.Bundles, "bundle"), counted(r.Summary.Packages, "package"))
	return joined(" ", "Judged for "+platformWords(s)+when(len(s.OpenShift) > 1, ", counting each upgrade at its worst")+"."+
		when(r.Summary.Packages > 0 && r.Catalog.Kind != result.FromPair, read), foundWords(r), setupWords(s))
}

// outcomeWords returns the outcome as a word and its reason.
func outcomeWords(r *result.Report) (word, reason string) {
	if r.Cluster != nil {
		word, reason = clusterOutcome(r)
	} else {
		word, reason = catalogOutcome(r)
	}
	return word, joined(" ", reason, DataLoss(r), warnings(r), AssumedMode(r))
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
	unchecked := joined(" and ", when(partial > 0, "a part of "+counted(partial, "package")), when(outside, "a part of the change"))
	rest := joined(", ", some(unknown, "unknown"), when(unchecked != "", unchecked+" not checked"), some(waived, "waived"))
	fresh := when(r.Baseline != nil, "new ")
	switch r.Summary.Outcome {
	case result.Fail:
		word, reason = "FAIL", listed(nonEmpty(when(failing > 0 || stranded+defects == 0, counted(failing, "upgrade")),
			when(stranded > 0, counted(stranded, "stranded bundle")), when(defects > 0, counted(defects, "graph defect"))), 0)+
			agree(failing+stranded+defects, " fails", " fail")+" the run"
		reason = joined(", ", reason, failingReleases(r))
	case result.Pass:
		word, reason = "PASS", "nothing "+fresh+"fails the run"+when(likely > 0, ", but "+likelyWords(likely))
		rest = joined(", ", some(excused, "rejected but not counted"), some(knownLikely, "likely but not counted"), rest)
	default:
		word, reason = "INCOMPLETE", "nothing "+fresh+"fails, but "+joined(" and ", when(unknown > 0 || unchecked == "", counted(unknown, "upgrade")), unchecked)+
			" could not be checked"+when(likely > 0, ", and "+likelyWords(likely))
		rest = some(waived, "waived")
	}
	reason = when(r.Summary.FirstNight, "on the first night ") + reason
	if classic > 0 && r.Summary.Outcome != result.Fail {
		reason += "; OLM v0 rejects " + counted(classic, "upgrade") + " that OLM v1 never takes, which --olm both counts"
	}
	rest = joined("; ", failOnWords(r.Settings.FailOn, release.DefaultFailOn(r.Settings.OLM, r.Settings.OpenShift)), rest)
	advise := likely > 0 && r.Summary.Outcome != result.Fail && r.Settings.FailOn == result.FailOnRejected
	return word, reason + when(rest != "", " ("+rest+")") + "." + when(advise, " --fail-on likely counts "+agree(likely, "it.", "them."))
}

func isOpenGap(p result.Problem) bool { return p.Unchecked && !p.Waived }

// failOnWords names the level that fails the run, unless it is the default.
func failOnWords(level, byDefault result.FailOn) string {
	return when(level != byDefault && level != "", "--fail-on "+string(level))
}

const whereUsed = "wherever the operator is in use"

func likelyWords(n int) string {
	return counted(n, "upgrade") + agree(n, " is", " are") + " likely to fail " + whereUsed
}

// verdictWords gives an edge's verdict with whatever qualifies it.
func verdictWords(e *edgeView) string {
	return joined(", ", joined(" ", string(cmp.Or(e.Verdict, result.Unknown)), e.where), when(e.hypothetical, "hypothetical"),
		when(e.Harmless, "harmless"), when(e.Likely, "likely"), when(e.Assumed, "assumed edge"),
		when(e.hasHazard(), "hazard"), when(e.Waived, "waived"), warnedMark(e.Warned), when(e.Was != "" && e.Was != e.Verdict, "was "+string(e.Was)))
}

// subject names a finding's CRD and API version.
func subject(f *result.Finding) string {
	return joined(" ", f.CRD, joined(" -> ", f.FromVersion, f.Version))
}

// findingLine tells a finding in one line.
func findingLine(f *result.Finding) string {
	return joined(": ", joined(" ", subject(f), f.Path), f.Message) + " (" + findingTags(f) + ")"
}

func findingTags(f *result.Finding) string {
	return joined(", ", f.Rule, string(f.Impact), when(f.Likely != "", "likely"), when(f.Hazard, "hazard"))
}

func valueWords(value json.RawMessage) string { return cmp.Or(string(value), "(none)") }

// isSwitch reports a finding whose values say only on or off, as for a field that became required.
func isSwitch(f *result.Finding) bool {
	onOrOff := func(value json.RawMessage) bool { return slices.Contains([]string{"", "true", "false"}, string(value)) }
	return f.Keyword != "default" && onOrOff(f.Old) && onOrOff(f.New)
}

// valuesTold reports whether a finding's message already gives its old and new value.
func valuesTold(f *result.Finding) bool {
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

func channelWords(names []string) string {
	return agree(len(names), "channel ", "channels ") + listed(names, 3)
}

// extent names bundles by the first and the last.
func (v *packageView) extent(bundles []string) string {
	bundles = v.inVersionOrder(bundles)
	if len(bundles) <= 2 {
		return strings.Join(lists.Map(bundles, v.label), ", ")
	}
	return v.label(bundles[0]) + " .. " + v.label(bundles[len(bundles)-1])
}

// bundleWords names bundles, folding each run of neighbours in version order.
func (v *packageView) bundleWords(bundles []string, style Style) string {
	bundles = v.inVersionOrder(bundles)
	runs := runsOf(bundles, func(a, b string) bool { return !style.All && v.position[a]+1 == v.position[b] })
	if !style.All && len(runs) > 4 {
		return fmt.Sprintf("%d of %s .. %s", len(bundles), v.label(bundles[0]), v.label(bundles[len(bundles)-1]))
	}
	return strings.Join(lists.Map(runs, v.extent), ", ")
}

// edgeWords names a few edges, or gives the extent of many.
func (v *packageView) edgeWords(edges []*edgeView, style Style) string {
	if len(edges) > 3 && !style.All {
		return fmt.Sprintf("%s, from %s to %s", counted(len(edges), "upgrade"), v.extent(sourcesOf(edges)), v.extent(targetsOf(edges)))
	}
	return strings.Join(lists.Map(edges, func(e *edgeView) string { return v.hop(e.From, e.To) }), ", ")
}

func waiverScope(w result.Waiver) string {
	field := func(key, value string) string { return when(value != "", key+" "+value) }
	return cmp.Or(joined(", ", field("package", w.Package), field("from", w.From), field("to", w.To), field("crd", w.CRD),
		field("path", w.Path), field("rule", w.Rule), field("finding", w.Finding), field("openshift", w.OpenShift)), "everything")
}

func waiverWords(w result.Waiver) string {
	lastDay := "Holds through"
	if w.Status == result.WaiverExpired {
		lastDay = "Ended on"
	}
	return waiverScope(w) + when(w.File != "", " (in "+w.File+")") + ": " + sentence(w.Reason) + when(w.Expires != "", " "+lastDay+" "+w.Expires+".")
}

// waiverLines puts first the waivers that need attention.
func waiverLines(r *result.Report, style Style) []string {
	waivers := lists.Filter(r.Waivers, func(w result.Waiver) bool { return style.All || w.Status != result.WaiverOutOfScope })
	slices.SortStableFunc(waivers, func(a, b result.Waiver) int {
		return sorting.TrueFirst(a.Status != result.WaiverUsed, b.Status != result.WaiverUsed)
	})
	return lists.Map(waivers, func(w result.Waiver) string { return joined(": ", string(w.Status), waiverWords(w)) })
}

func waiversOf(r *result.Report, e *result.Edge) []result.Waiver {
	known := lists.Filter(e.Waivers, func(i int) bool { return i >= 0 && i < len(r.Waivers) })
	return lists.Map(known, func(i int) result.Waiver { return r.Waivers[i] })
}
