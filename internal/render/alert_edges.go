package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (v *packageView) edgeAlert(r *result.Report, e *edgeView, style Style) alert {
	a := alert{
		severity: severityWarning, rule: alertVerdict, name: v.Name + "/" + e.From + "/" + e.To,
		title: fmt.Sprintf("%s %s: %s", v.Name, v.hop(e.From, e.To), verdictWords(e)),
		at:    e.entry.locate(e.To, e.Channels...), change: e.Change, old: triage.IsChange(r) && !v.isNew(e),
		verdict: e.Verdict, source: v.label(e.From), target: v.Name + "/" + e.To,
	}
	gates := e.stopped(e.Gates, true)
	if isUnknown(e.Verdict) {
		gates = "unknown, as it could not be checked"
	}
	a.lines = []string{fmt.Sprintf("The upgrade from %s to %s is %s.%s", e.From, e.To, cmp.Or(when(gates != "", joined(", ", gates, e.where)), verdictWords(e)),
		when(e.Harmless, " Every change behind that is proven harmless.")+when(e.Likely, " It is likely to fail "+whereUsed+": "+e.whyLikely()+"."))}
	a.lines = append(a.lines, nonEmpty(warnedSentence(e.Warned))...)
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
	own = slices.Concat(own, lists.Filter(inherited, mendable), lists.Filter(standing, func(*result.Finding) bool { return e.overThreshold() }))
	named := own
	if style.All || len(own) == 0 {
		named = causes
	}
	shown, rest := ranking{e.meaning.Counting}.gravestAlike(named, style.limit(shownItems), style)
	if len(shown) > 0 {
		a.at = v.manifestOf(shown[0][:1], a.at)
	}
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
	return len(causes) > 0 && !slices.ContainsFunc(causes, e.isNews) && !e.overThreshold() && !e.Waived && !e.Assumed && !e.Unchecked() &&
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
			at:    v.manifestOf(last.causes(), last.entry.locate(last.To, last.Channels...)), old: triage.IsChange(r) && !slices.ContainsFunc(edges, v.isNew),
		}
	})
}
