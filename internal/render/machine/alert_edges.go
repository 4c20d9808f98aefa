package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func edgeAlert(v *view.Package, r *result.Report, e *view.Edge, style render.Style) alert {
	a := alert{
		severity: severityWarning, rule: alertVerdict, name: v.Name + "/" + e.From + "/" + e.To,
		title: fmt.Sprintf("%s %s: %s", v.Name, v.Hop(e.From, e.To), view.VerdictWords(e)),
		at:    e.In.Locate(e.To, e.Channels...), change: e.Change, old: triage.IsChange(r) && !v.IsNew(e),
		verdict: e.Verdict, source: v.Label(e.From), target: v.Name + "/" + e.To,
	}
	gates := e.Stopped(e.Gates, true)
	if view.IsUnknown(e.Verdict) {
		gates = "unknown, as it could not be checked"
	}
	a.lines = []string{fmt.Sprintf("The upgrade from %s to %s is %s.%s", e.From, e.To, cmp.Or(say.If(gates != "", say.Join(", ", gates, e.Where)), view.VerdictWords(e)),
		say.If(e.Harmless, " Every change behind that is proven harmless.")+say.If(e.Likely, " It is likely to fail "+view.WhereUsed+": "+e.WhyLikely()+"."))}
	a.lines = append(a.lines, say.NonEmpty(view.WarnedSentence(e.Warned))...)
	if e.Error != "" {
		a.lines = append(a.lines, e.Error)
	}
	if e.Assumed {
		a.lines = append(a.lines, say.Sentence(e.Hop().Assumption()))
	}
	if e.NoCluster {
		a.lines = append(a.lines, "It is hypothetical. "+view.CannotInstall(e.From, v.BundleNamed(e.From).Obstacle))
	}
	causes := view.NewCauses(e)
	a.gravity = gravityOf(e, causes)
	a.addCauses(r, v, e, causes, style)
	for _, w := range view.WaiversOf(r, e.Edge) {
		a.lines = append(a.lines, "Waiver: "+w.Reason)
		if e.Waived {
			a.waivedFor = append(a.waivedFor, w.Reason)
		}
	}
	if explain := v.ExplainCommand(r, e); explain != "" {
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
func (a *alert) addCauses(r *result.Report, v *view.Package, e *view.Edge, causes []*result.Finding, style render.Style) {
	if gravest := v.Gravest(causes, 1); len(gravest) > 0 {
		a.rule = gravest[0].Rule
	} else if e.Assumed {
		a.rule = alertAssumed
	}
	own, inherited, standing := e.ByOrigin(causes)
	mendable := func(f *result.Finding) bool { return v.Editable(e.OriginOf(f).Release) }
	own = slices.Concat(own, lists.Filter(inherited, mendable), lists.Filter(standing, func(*result.Finding) bool { return e.OverThreshold() }))
	named := own
	if style.All || len(own) == 0 {
		named = causes
	}
	shown, rest := lists.First(view.Ranking{Counting: e.Meaning.Counting}.GravestAlike(named, style), style.Limit(view.ShownItems))
	if len(shown) > 0 {
		a.at = v.ManifestOf(shown[0][:1], a.at)
	}
	for _, same := range shown {
		a.lines = append(a.lines, "- "+view.CauseWords(same, style.Limit(3))+
			" ("+say.Join(", ", view.FindingTags(same[0]), v.FromWords(e, same[0]))+")")
	}
	if rest > 0 {
		a.lines = append(a.lines, "- and "+say.Count(rest, "more cause"))
	}
	if len(shown) > 0 && slices.Contains(own, shown[0][0]) {
		if fix := view.FindRule(r, shown[0][0].Rule).Fix; fix != "" && v.Editable(e.To) {
			a.lines = append(a.lines, "Fix: "+fix)
		}
	}
	a.lines = append(a.lines, say.NonEmpty(v.InheritedOn(e, causes))...)
}

// onlyStanding reports an edge that fails nothing, and of which there is nothing new to say.
func onlyStanding(e *view.Edge) bool {
	causes := e.Causes()
	return len(causes) > 0 && !slices.ContainsFunc(causes, e.IsNews) && !e.OverThreshold() && !e.Waived && !e.Assumed && !e.Unchecked() &&
		e.Verdict != result.Rejected && !e.Likely
}

// standingAlerts tell once for each rule what is true of one bundle after another, at the entry of the latest.
func standingAlerts(v *view.Package, r *result.Report, style render.Style) []alert {
	causes := v.CausesOf(lists.Filter(v.Upgrades, onlyStanding), (*view.Edge).Causes, render.Style{})
	return lists.Map(lists.Group(causes, func(c *view.Cause) string { return c.Rule }), func(same []*view.Cause) alert {
		edges, id := view.EdgesOf(same, v.Upgrades), same[0].Rule
		last, findings := edges[len(edges)-1], slices.Concat(lists.Map(same, func(c *view.Cause) []*result.Finding { return c.Findings })...)
		return alert{
			severity: severityNote, rule: id, name: v.Name + "/standing/" + id, title: v.Name + ": " + id + ", standing",
			lines: []string{v.EffectWords(same[0], edges, style) + " The cause is not new: the old bundle has it too.", "- " + view.CauseWords(findings, style.Limit(3)) + " (" + id + ")"},
			at:    v.ManifestOf(last.Causes(), last.In.Locate(last.To, last.Channels...)), old: triage.IsChange(r) && !slices.ContainsFunc(edges, v.IsNew),
		}
	})
}
