package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The rules of alerts that no finding explains.
const (
	alertUnknown  = "edge-unknown"
	alertVerdict  = "edge-not-accepted"
	alertAssumed  = "edge-assumed"
	alertStranded = "bundle-stranded"
	alertProblem  = "graph-problem"
	alertEdit     = "edit-tried"
	alertWaiver   = "waiver-stale"
)

// severity is a SARIF level.
type severity string

const (
	severityError   severity = "error"
	severityWarning severity = "warning"
	severityNote    severity = "note"
)

// alert is one thing that a CI system should show. Its text is free of hidden characters.
type alert struct {
	severity severity
	rule     string
	// name identifies it from run to run.
	name, title string
	lines       []string
	at          result.Entry
	change      result.Change
	// waivedFor holds the reasons of the waivers that excuse it.
	waivedFor []string
	// old marks what a run on a change does not count, as it was there before.
	old bool
	// These are set for an alert about an edge.
	gravity        gravity
	verdict        result.Verdict
	source, target string
}

func (a alert) text() string { return strings.Join(lists.Map(a.lines, plaintext.Prose), "\n") }

// alerts lists everything but quiet edges, with the errors first.
func alerts(r *result.Report, style Style) []alert {
	all := lists.Map(r.Problems, overall(r).problemAlert)
	for v := range eachPackage(r) {
		all = append(all, lists.Map(v.gaps(), v.problemAlert)...)
		for _, e := range v.edges {
			if e.needsAttention() && (style.All || !e.onlyStanding()) {
				all = append(all, v.edgeAlert(r, e, style))
			}
		}
		all = append(all, v.standingAlerts(r, style)...)
		for _, same := range lists.Group(v.Stranded, v.strandedAlike) {
			all = append(all, v.strandedAlert(r, same, style))
		}
		all = append(all, lists.Map(lists.Filter(v.defects(), func(p result.Problem) bool { return !p.Unchecked }), v.problemAlert)...)
		all = append(all, v.adviceAlerts(r, style)...)
	}
	for _, w := range r.Waivers {
		if w.Status == result.WaiverUnused || w.Status == result.WaiverExpired {
			title := "Waiver " + string(w.Status)
			all = append(all, alert{severity: severityWarning, rule: alertWaiver, title: title, lines: []string{title + ": " + waiverWords(w)}})
		}
	}
	order := []severity{severityError, severityWarning, severityNote}
	slices.SortStableFunc(all, func(a, b alert) int {
		return cmp.Or(slices.Index(order, a.severity)-slices.Index(order, b.severity), sorting.TrueFirst(a.rule == alertUnknown, b.rule == alertUnknown))
	})
	return all
}

// strandedKind is a stranded bundle without its name.
type strandedKind struct {
	result.Stranded
	where string
}

func (v *packageView) strandedAlike(s result.Stranded) strandedKind {
	where := v.strandedAt(s).where
	s.Bundle = ""
	return strandedKind{s, where}
}

// strandedAlert tells of bundles that differ only in name, at the entry of the latest.
func (v *packageView) strandedAlert(r *result.Report, same []result.Stranded, style Style) alert {
	s, why := same[len(same)-1], "the channel offers no way there"
	if s.BlockedBy != (result.Hop{}) {
		why = fmt.Sprintf("the upgrade from %s to %s is rejected", s.BlockedBy.From, s.BlockedBy.To)
	}
	bundles := v.bundleWords(lists.Map(same, func(s result.Stranded) string { return s.Bundle }), style)
	a := alert{
		severity: severityNote, rule: alertStranded, name: v.Name + "/" + s.Channel + "/" + s.Bundle,
		title: fmt.Sprintf("%s %s: stranded in channel %s", v.Name, bundles, s.Channel),
		lines: []string{fmt.Sprintf("%s of %s (%s) %s no route to the head of channel %s: %s.",
			counted(len(same), "bundle"), v.Name, bundles, agree(len(same), "has", "have"), s.Channel, joined(", ", why, v.strandedAt(s).where))},
		at: v.locate(s.Bundle, s.Channel), change: s.Change, old: triage.IsChange(r) && !newlyStranded(s),
	}
	if i := slices.IndexFunc(v.edges, func(e *edgeView) bool { return e.Hop() == s.BlockedBy }); i >= 0 {
		a.at = v.manifestOf(newCauses(v.edges[i]), a.at)
	}
	if s.Fails {
		a.severity = severityError
	} else if s.Warned != "" {
		a.severity, a.lines = severityWarning, append(a.lines, warnedSentence(s.Warned))
	}
	return a
}

func (v *packageView) problemAlert(p result.Problem) alert {
	a := alert{
		severity: severityWarning, rule: alertProblem, name: joined("/", v.Name, p.Channel, p.Bundle, p.Kind, when(v.Name == "", p.Message)),
		title: joined(": ", v.Name, p.Kind), lines: []string{joined(", ", p.Message, onThoseWith(v, p, problemsOf))}, at: v.locate(p.Bundle, p.Channel),
	}
	if p.File != "" {
		a.at = result.Entry{File: p.File, Line: p.Line}
	}
	if p.Unchecked {
		a.rule, a.gravity = alertUnknown, gravityUnknown
	} else if p.New || v.Name == "" {
		a.gravity = gravityNewProblem
	}
	switch {
	case p.Fails:
		a.severity, a.change, a.lines = severityError, result.New, []string{v.failingDefectWords(p)}
	case p.Waived:
		a.severity, a.waivedFor = severityNote, []string{"The defect is waived."}
	}
	return a
}

// locate finds a bundle's entry in one of the channels. For a bundle that has
// none, such as a pruned one, it gives the channel's file with no line.
func (v *packageView) locate(bundle string, channels ...string) result.Entry {
	var near result.Entry
	for _, c := range v.Channels {
		if !slices.Contains(channels, c.Name) {
			continue
		}
		for _, entry := range c.Entries {
			if entry.Bundle == bundle && entry.File != "" {
				return entry
			}
			near.File = cmp.Or(near.File, entry.File)
		}
	}
	return near
}

// alertRule describes the rule of an alert.
func alertRule(r *result.Report, id string) result.Rule {
	for _, rule := range []result.Rule{
		{ID: alertUnknown, Meaning: "An upgrade could not be checked.", Fix: "Make both bundles readable, and run the audit again."},
		{ID: alertVerdict, Meaning: "An upgrade is not accepted.", Fix: "Run catalog-audit explain on it."},
		{ID: alertAssumed, Meaning: "A candidate declares no edge, so one was assumed.", Fix: "Declare the upgrades that it is meant for, and run the audit again."},
		{ID: alertStranded, Meaning: "A bundle has no route to its channel's head.", Fix: "Run catalog-audit path on it, which looks for an entry with which the next bundle would open a route."},
		{ID: alertEdit, Meaning: "An edit was tried, by running the whole check again with it.", Fix: "Run catalog-audit fix, which prints the edits that harm nobody."},
		{ID: alertProblem, Meaning: "An upgrade graph has a defect, or a change removes or adds a part of a catalog.", Fix: "Unless that is meant, correct the catalog."},
	} {
		if rule.ID == id {
			return rule
		}
	}
	return findRule(r, id)
}
