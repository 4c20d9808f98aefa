package render

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// How many findings of each kind are told in full without --all.
const (
	reasonsInFull = 8
	notesInFull   = 3
)

// Explanation explains one edge in full. The report must hold one package, with
// that edge and its findings.
func Explanation(w io.Writer, r *result.Report, style Style) error {
	if packages := fold.ByName(r.Packages); len(packages) != 1 || len(fold.Worst(packages[0]).Edges) != 1 {
		return errors.New("explaining an edge needs a report of one package with one edge")
	}
	return To(w, r, func(w *bufio.Writer, r *result.Report, style Style) error {
		t := newTerminal(w, r, style)
		t.explanation(viewPackages(r)[0])
		return t.Err()
	}, style)
}

// explanation tells the package's one edge, once for each way in which it stands, the worst first.
func (t *terminal) explanation(v *packageView) {
	e := v.edges[0]
	t.Say(0, screen.Bold+";"+verdictTone(e.Verdict), "%s -> %s: %s%s", e.From, e.To, verdictWords(e), when(losesData(e), "; it "+loseWords(1)))
	if s := t.r.Settings; len(s.OpenShift) > 0 || s.OLM != result.V1 && s.OLM != result.V0 {
		t.Say(0, screen.Faint, "Judged for %s.", platformWords(s))
	}
	if words := configWords(t.r.Settings.Config); words != "" {
		t.Say(0, screen.Faint, "%s", words)
	}
	t.cautions()
	ways, advice := lists.Group(e.parts(), wayOf), v.advice(t.r, t.style)
	if len(ways) == 1 {
		t.edgeInFull(v, e, nil, advice)
		return
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{{Title: "OPENSHIFT"}, {Title: "VERDICT"}, {Title: "WHY", Elastic: true}}}
	for _, same := range ways {
		table.Add(textCell(release.Words(releasesOfEdges(same))), screen.Cell{Text: verdictWords(same[0]), Tone: verdictTone(same[0].Verdict)},
			textCell(listed(v.rulesOf(same[0].why()), t.style.limit(3))))
	}
	t.Gap()
	t.Table(table)
	slices.SortStableFunc(ways, func(a, b []*edgeView) int { return compareEdges(a[0], b[0]) })
	for _, same := range ways {
		t.Gap()
		t.Say(0, screen.Bold+";"+verdictTone(same[0].Verdict), "== On OpenShift %s: %s", release.Words(releasesOfEdges(same)), verdictWords(same[0]))
		t.edgeInFull(same[0].entry, same[0], releasesOfEdges(same), advice)
		advice = nil // it is the same for all releases
	}
}

// wayOf is equal for the releases on which an explanation would read the same.
func wayOf(e *edgeView) string {
	findings := lists.Map(e.meaning.Findings, func(f *result.Finding) string { return fmt.Sprint(f.ID, f.Gates, f.Impact, f.Likely) })
	return fmt.Sprint(standingOf(e), e.Fails, e.Warned, e.Gates, e.Error, e.meaning.Counting, findings)
}

// edgeInFull takes the releases that it is about, if the edge stands otherwise on others.
func (t *terminal) edgeInFull(v *packageView, e *edgeView, only []string, advice []advice) {
	if e.hypothetical {
		t.Say(0, screen.Yellow, "%s So no cluster with OLM v1 takes this upgrade, and only its CRDs count here. Pass --olm v0 to judge it for classic OLM.",
			cannotInstall(e.From, v.bundle(e.From).Obstacle))
	}
	t.Say(0, screen.Plain, "%s", verdictMeaning(e))
	if e.Assumed {
		t.Say(0, screen.Yellow, "%s", sentence(e.Hop().Assumption()))
	} else if len(e.Channels) > 0 {
		t.Say(0, screen.Faint, "Package %s offers it in %s %s, by %s.", v.Name, agree(len(e.Channels), "channel", "channels"),
			listed(e.Channels, 0), listed(e.Via, 0))
	}
	if at := declaredAt(t.r, e); at != "" {
		t.Say(0, screen.Faint, "It is declared in %s.", at)
	}
	for _, b := range []result.Bundle{v.bundle(e.From), v.bundle(e.To)} {
		if b.Deprecation != "" {
			t.Item(0, screen.Yellow, "%s is deprecated: %s", b.Name, b.Deprecation)
		}
		if b.MaxOpenShift != "" {
			t.Item(0, screen.Faint, "%s has olm.maxOpenShiftVersion %s. That stops no upgrade of the operator, but holds back a cluster that runs it.", b.Name, b.MaxOpenShift)
		}
	}
	t.gateTable(v, e)

	hazards, others := e.causes()[len(e.meaning.Reasons):], e.meaning.Notes
	for _, part := range []struct {
		title    string
		findings []*result.Finding
		inFull   int
	}{
		{"What stops it", e.meaning.Reasons, reasonsInFull},
		{"Hazards, which no gate stops", lists.Filter(hazards, e.isNews), shownItems},
		{"Standing hazards, which were already true of the source", lists.Filter(hazards, func(f *result.Finding) bool { return !e.isNews(f) }), notesInFull},
		{"Findings at gates that do not count here", lists.Filter(others, func(f *result.Finding) bool { return !stopsNoGate(f) }), notesInFull},
		{"Notes", lists.Filter(others, stopsNoGate), notesInFull},
	} {
		if len(part.findings) == 0 {
			continue
		}
		t.Heading("%s: %s", part.title, impactCounts(part.findings))
		t.causesInFull(v, e, part.findings, part.inFull)
	}
	t.whyAndFix(v, e)
	t.advice(0, advice)
	t.preflightSwitch(e)
	t.manifests(e)
	t.waiverFor(v, e, only)
}

// impactCounts totals findings, as in "5 findings (2 breaking, 3 harmless)".
func impactCounts(findings []*result.Finding) string {
	count := func(impact result.Impact) string {
		return some(len(lists.Filter(findings, func(f *result.Finding) bool { return f.Impact == impact })), string(impact))
	}
	impacts := joined(", ", count(result.Breaking), count(result.Unproven), count(result.Harmless))
	return counted(len(findings), "finding") + when(impacts != "" && len(findings) > 1, " ("+impacts+")")
}

func verdictMeaning(e *edgeView) string {
	switch e.Verdict {
	case result.Rejected:
		return "It fails even on a fresh install with no custom resources." + when(e.Harmless, " Every change behind that is proven harmless.")
	case result.Conditional:
		if e.Likely {
			return "It passes on a fresh install, but is likely to fail " + whereUsed + ": " + e.whyLikely() + "." + when(e.Error != "", " "+e.Error)
		}
		return "It fails only on some clusters, for their history, their objects or their setup. The findings say which." + when(e.Error != "", " "+e.Error)
	case result.Accepted:
		switch {
		case e.hypothetical:
			return "No CRD change would stop it."
		case judgedInstall(e.Edge):
			return "Nothing in the two bundles stops it. Files show only some of the reasons why the new operator may not start or work."
		}
		return "No CRD change stops it. Only CRDs were compared."
	default:
		return joined(": ", "It could not be checked", sentence(e.Error))
	}
}

func (t *terminal) gateTable(v *packageView, e *edgeView) {
	table := &screen.Table{Indent: 2, Columns: []screen.Column{{Title: "GATE"}, {Title: "VERDICT"}, {Title: "COUNTS"}, {Title: "WHO", Spare: 1}}}
	for _, gate := range result.AllGates() {
		verdict := e.Gates.Known().At(gate)
		if verdict == "" || (gate == result.Preflight || gate == result.InstallV1) && e.entry.lacksV1() {
			continue
		}
		counts := "yes"
		if !e.meaning.Counting.Has(gate) {
			counts = "no" + when(gate == result.Preflight && v.switchedOff(), ", switched off") + when(gate == result.InstallV1 && e.hypothetical, ", hypothetical")
			if e.Hypothetical && e.entry.platform.OLM == result.Both {
				counts = "no, as OLM v1 cannot install the source"
			}
		}
		verdict = cmp.Or(e.Gates.At(gate), verdict)
		table.Add(textCell(string(gate)), screen.Cell{Text: string(verdict), Tone: verdictTone(verdict)}, textCell(counts), textCell(gateNames[gate].who))
	}
	t.Gap()
	t.Table(table)
}
