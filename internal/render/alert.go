package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	var all []alert
	for v := range eachPackage(r) {
		for _, e := range v.edges {
			if e.needsAttention() && (style.All || !e.onlyStanding()) {
				all = append(all, v.edgeAlert(r, e, style))
			}
		}
		all = append(all, v.standingAlerts(r, style)...)
		for _, same := range lists.Group(v.Stranded, v.strandedAlike) {
			all = append(all, v.strandedAlert(r, same, style))
		}
		all = append(all, lists.Map(v.defects(), v.problemAlert)...)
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

func (v *packageView) edgeAlert(r *result.Report, e *edgeView, style Style) alert {
	a := alert{
		severity: severityWarning, rule: alertVerdict, name: v.Name + "/" + e.From + "/" + e.To,
		title: fmt.Sprintf("%s %s: %s", v.Name, v.hop(e.From, e.To), verdictWords(e)),
		at:    e.entry.locate(e.To, e.Channels...), change: e.Change, old: isChange(r) && !v.isNew(e),
		verdict: e.Verdict, source: v.label(e.From), target: v.Name + "/" + e.To,
	}
	gates := e.stopped(e.Gates, true)
	if isUnknown(e.Verdict) {
		gates = "unknown, as it could not be checked"
	}
	a.lines = []string{fmt.Sprintf("The upgrade from %s to %s is %s.%s", e.From, e.To, cmp.Or(when(gates != "", joined(", ", gates, e.where)), verdictWords(e)),
		when(e.Harmless, " Every change behind that is proven harmless.")+when(e.Likely, " It is likely to fail "+whereUsed+": "+e.whyLikely()+"."))}
	if e.Error != "" {
		a.lines = append(a.lines, e.Error)
	}
	if e.Assumed {
		a.lines = append(a.lines, sentence(e.Hop().Assumption()))
	}
	if e.hypothetical {
		a.lines = append(a.lines, "It is hypothetical. "+cannotInstall(e.From, v.bundle(e.From).Obstacle))
	}
	causes := newCauses(e)
	a.gravity = gravityOf(e, causes)
	a.addCauses(r, v, e, causes, style)
	for _, w := range waiversOf(r, e.Edge) {
		a.lines = append(a.lines, "Waiver: "+w.Reason)
		if e.Waived {
			a.waivedFor = append(a.waivedFor, w.Reason)
		}
	}
	if explain := v.explainCommand(r, e); explain != "" {
		a.lines = append(a.lines, "In full: "+explain)
	}
	switch {
	case e.Fails:
		a.severity = severityError
	case e.Unchecked():
		a.rule, a.old = alertUnknown, a.old && r.Summary.Outcome != result.Incomplete
	case e.Waived || a.old:
		a.severity = severityNote
	}
	return a
}

// addCauses tells the target's own causes with their fix, and then the others in a line. The gravest of all names the alert's rule.
func (a *alert) addCauses(r *result.Report, v *packageView, e *edgeView, causes []*result.Finding, style Style) {
	if gravest := v.gravest(causes, 1); len(gravest) > 0 {
		a.rule = gravest[0].Rule
	} else if e.Assumed {
		a.rule = alertAssumed
	}
	own, inherited, standing := e.byOrigin(causes)
	mendable := func(f *result.Finding) bool { return v.editable(e.origin(f).Release) }
	own = slices.Concat(own, lists.Filter(inherited, mendable), lists.Filter(standing, func(*result.Finding) bool { return e.Fails }))
	named := own
	if style.All || len(own) == 0 {
		named = causes
	}
	shown, rest := ranking{e.meaning.Counting}.gravestAlike(named, style.limit(shownItems), style)
	for _, same := range shown {
		a.lines = append(a.lines, "- "+joined(": ", placeWords(same, fullRoom.places, asItIs), sharedMessage(same))+
			" ("+joined(", ", findingTags(same[0]), v.fromWords(e, same[0]))+")")
	}
	if len(rest) > 0 {
		a.lines = append(a.lines, "- and "+counted(len(slices.Concat(rest...)), "more finding"))
	}
	if len(shown) > 0 && slices.Contains(own, shown[0][0]) {
		if fix := findRule(r, shown[0][0].Rule).Fix; fix != "" && v.editable(e.To) {
			a.lines = append(a.lines, "Fix: "+fix)
		}
	}
	a.lines = append(a.lines, nonEmpty(v.inheritedOn(e, causes))...)
}

// onlyStanding reports an edge that fails nothing, and of which there is nothing new to say.
func (e *edgeView) onlyStanding() bool {
	causes := e.causes()
	return len(causes) > 0 && !slices.ContainsFunc(causes, e.isNews) && !e.Fails && !e.Waived && !e.Assumed && !e.Unchecked() &&
		e.Verdict != result.Rejected && !e.Likely
}

// standingAlerts tell once for each rule what is true of one release after another, at the entry of the latest.
func (v *packageView) standingAlerts(r *result.Report, style Style) []alert {
	causes := v.causesOf(lists.Filter(v.edges, (*edgeView).onlyStanding), (*edgeView).causes, Style{})
	return lists.Map(lists.Group(causes, func(c *cause) string { return c.Rule }), func(same []*cause) alert {
		edges, id := edgesOf(same, v.edges), same[0].Rule
		last := edges[len(edges)-1]
		return alert{
			severity: severityNote, rule: id, name: v.Name + "/standing/" + id, title: v.Name + ": " + id + ", standing",
			lines: append([]string{standingTitle + ":"}, v.standingLines(same, edges, style)...),
			at:    last.entry.locate(last.To, last.Channels...), old: isChange(r) && !slices.ContainsFunc(edges, v.isNew),
		}
	})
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
		at: v.locate(s.Bundle, s.Channel), change: s.Change, old: isChange(r) && !newlyStranded(s),
	}
	if s.Fails {
		a.severity = severityError
	}
	return a
}

func (v *packageView) problemAlert(p result.Problem) alert {
	a := alert{
		severity: severityWarning, rule: alertProblem, name: joined("/", v.Name, p.Channel, p.Bundle, p.Kind),
		title: v.Name + ": " + p.Kind, lines: []string{joined(", ", p.Message, onThoseWith(v, p, problemsOf))}, at: v.locate(p.Bundle, p.Channel),
	}
	if p.File != "" {
		a.at = result.Entry{File: p.File, Line: p.Line}
	}
	if p.Unchecked {
		a.rule = alertUnknown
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
		{ID: alertAssumed, Meaning: "A candidate declares no edge, so one was assumed.", Fix: "Give it replaces, skips or a skipRange."},
		{ID: alertStranded, Meaning: "A bundle has no route to its channel's head.", Fix: "Run catalog-audit path on it, which looks for a catalog edit that opens a route."},
		{ID: alertProblem, Meaning: "A channel's upgrade graph has a defect.", Fix: "Correct the channel's entries."},
	} {
		if rule.ID == id {
			return rule
		}
	}
	return findRule(r, id)
}
