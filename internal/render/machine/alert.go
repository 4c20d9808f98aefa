package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// adviceAlerts leave out that no edit was found, which has no place to point at.
func adviceAlerts(v *view.Package, r *result.Report, style render.Style) []alert {
	titled := lists.Filter(v.AdviceFor(r, style), func(a view.Advice) bool { return a.Title != "" })
	return lists.Map(titled, func(a view.Advice) alert {
		return alert{
			severity: severityNote, gravity: gravityAdvice, rule: alertEdit, name: v.Name + "/edit/" + a.Lines[0], title: v.Name + ": " + a.Title, at: a.At,
			lines: say.NonEmpty(slices.Concat([]string{a.Title + ":"}, a.Lines, []string{say.If(a.Command != "", "This command makes the edit: "+a.Command)})...),
		}
	})
}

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
func alerts(r *result.Report, style render.Style) []alert {
	all := problemAlerts(view.Overall(r), r.Problems)
	for v := range view.EachPackage(r) {
		all = append(all, problemAlerts(v, v.Gaps())...)
		for _, e := range v.Upgrades {
			if e.NeedsAttention() && (style.All || !onlyStanding(e)) {
				all = append(all, edgeAlert(v, r, e, style))
			}
		}
		all = append(all, standingAlerts(v, r, style)...)
		for _, same := range lists.Group(v.Stranded, func(s result.Stranded) strandedKind { return strandedAlike(v, s) }) {
			all = append(all, strandedAlert(v, r, same, style))
		}
		all = append(all, problemAlerts(v, lists.Filter(v.Defects(), func(p result.Problem) bool { return !p.Unchecked }))...)
		all = append(all, adviceAlerts(v, r, style)...)
	}
	for _, w := range r.Waivers {
		if w.Status == result.WaiverUnused || w.Status == result.WaiverExpired {
			title := "Waiver " + string(w.Status)
			all = append(all, alert{severity: severityWarning, rule: alertWaiver, title: title, lines: []string{title + ": " + view.WaiverWords(w)}})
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

func strandedAlike(v *view.Package, s result.Stranded) strandedKind {
	where := v.StrandedAt(s).Where
	s.Bundle = ""
	return strandedKind{s, where}
}

// strandedAlert tells of bundles that differ only in name, at the entry of the latest.
func strandedAlert(v *view.Package, r *result.Report, same []result.Stranded, style render.Style) alert {
	s, why := same[len(same)-1], "the channel offers no way there"
	if s.BlockedBy != (result.Hop{}) {
		why = fmt.Sprintf("the upgrade from %s to %s is rejected", s.BlockedBy.From, s.BlockedBy.To)
	}
	bundles := v.BundleWords(lists.Map(same, func(s result.Stranded) string { return s.Bundle }), style)
	a := alert{
		severity: severityNote, rule: alertStranded, name: v.Name + "/" + s.Channel + "/" + s.Bundle,
		title: fmt.Sprintf("%s %s: stranded in channel %s", v.Name, bundles, s.Channel),
		lines: []string{fmt.Sprintf("%s of %s (%s) %s no route to the head of channel %s: %s.",
			say.Count(len(same), "bundle"), v.Name, bundles, say.Agree(len(same), "has", "have"), s.Channel, say.Join(", ", why, v.StrandedAt(s).Where))},
		at: v.Locate(s.Bundle, s.Channel), change: s.Change, old: triage.IsChange(r) && !view.NewlyStranded(s),
	}
	if i := slices.IndexFunc(v.Upgrades, func(e *view.Edge) bool { return e.Hop() == s.BlockedBy }); i >= 0 {
		a.at = v.ManifestOf(view.NewCauses(v.Upgrades[i]), a.at)
	}
	if s.Fails {
		a.severity = severityError
	} else if s.Warned != "" {
		a.severity, a.lines = severityWarning, append(a.lines, view.WarnedSentence(s.Warned))
	}
	return a
}

func problemAlerts(v *view.Package, problems []result.Problem) []alert {
	return lists.Map(problems, func(p result.Problem) alert { return problemAlert(v, p) })
}

func problemAlert(v *view.Package, p result.Problem) alert {
	a := alert{
		severity: severityWarning, rule: alertProblem, name: say.Join("/", v.Name, p.Channel, p.Bundle, p.Kind, say.If(v.Name == "", p.Message)),
		title: say.Join(": ", v.Name, p.Kind), lines: []string{say.Join(", ", p.Message, view.OnThoseWith(v, p, view.ProblemsOf))}, at: v.Locate(p.Bundle, p.Channel),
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
		a.severity, a.change, a.lines = severityError, result.New, []string{v.FailingDefectWords(p)}
	case p.Waived:
		a.severity, a.waivedFor = severityNote, []string{"The defect is waived."}
	}
	return a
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
	return view.FindRule(r, id)
}
