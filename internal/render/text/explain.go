package text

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
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// How many findings of each kind are told in full without --all.
const (
	reasonsInFull = 8
	notesInFull   = 3
)

// Explanation explains one edge in full. The report must hold one package, with
// that edge and its findings.
func Explanation(w io.Writer, r *result.Report, style render.Style) error {
	if packages := fold.ByName(r.Packages); len(packages) != 1 || len(fold.Worst(packages[0]).Edges) != 1 {
		return errors.New("explaining an edge needs a report of one package with one edge")
	}
	return render.To(w, r, func(w *bufio.Writer, r *result.Report, style render.Style) error {
		t := newTerminal(w, r, style)
		t.explanation(view.Packages(r)[0])
		return t.Err()
	}, style)
}

// explanation tells the package's one edge, once for each way in which it stands, the worst first.
func (t *terminal) explanation(v *view.Package) {
	e := v.Upgrades[0]
	t.Say(0, screen.Bold+";"+verdictTone(e.Verdict), "%s -> %s: %s%s", e.From, e.To, view.VerdictWords(e), say.If(view.LosesData(e), "; it "+view.LoseWords(1)))
	if s := t.r.Settings; len(s.OpenShift) > 0 || s.OLM != result.V1 && s.OLM != result.V0 {
		t.Say(0, screen.Faint, "Judged for %s.", view.PlatformWords(s))
	}
	if words := view.ConfigWords(t.r.Settings.Config); words != "" {
		t.Say(0, screen.Faint, "%s", words)
	}
	t.cautions()
	ways, advice := lists.Group(e.Parts(), wayOf), v.AdviceFor(t.r, t.style)
	if len(ways) == 1 {
		t.edgeInFull(v, e, nil, advice)
		return
	}
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{{Title: "OPENSHIFT"}, {Title: "VERDICT"}, {Title: "WHY", Elastic: true}}}
	for _, same := range ways {
		table.Add(textCell(release.Words(view.ReleasesOfEdges(same))), screen.Cell{Text: view.VerdictWords(same[0]), Tone: verdictTone(same[0].Verdict)},
			textCell(say.List(v.RulesOf(same[0].Why()), t.style.Limit(3))))
	}
	t.Gap()
	t.Table(table)
	slices.SortStableFunc(ways, func(a, b []*view.Edge) int { return view.CompareEdges(a[0], b[0]) })
	for _, same := range ways {
		t.Gap()
		t.Say(0, screen.Bold+";"+verdictTone(same[0].Verdict), "== On OpenShift %s: %s", release.Words(view.ReleasesOfEdges(same)), view.VerdictWords(same[0]))
		t.edgeInFull(same[0].In, same[0], view.ReleasesOfEdges(same), advice)
		advice = nil // it is the same for all releases
	}
}

// wayOf is equal for the releases on which an explanation would read the same.
func wayOf(e *view.Edge) string {
	findings := lists.Map(e.Meaning.Findings, func(f *result.Finding) string { return fmt.Sprint(f.ID, f.Gates, f.Impact, f.Likely) })
	return fmt.Sprint(view.StandingOf(e), e.Fails, e.Warned, e.Gates, e.Error, e.Meaning.Counting, findings)
}

// edgeInFull takes the releases that it is about, if the edge stands otherwise on others.
func (t *terminal) edgeInFull(v *view.Package, e *view.Edge, only []string, advice []view.Advice) {
	if e.NoCluster {
		t.Say(0, screen.Yellow, "%s So no cluster with OLM v1 takes this upgrade, and only its CRDs count here. Pass --olm v0 to judge it for classic OLM.",
			view.CannotInstall(e.From, v.BundleNamed(e.From).Obstacle))
	}
	t.Say(0, screen.Plain, "%s", verdictMeaning(e))
	if e.Assumed {
		t.Say(0, screen.Yellow, "%s", say.Sentence(e.Hop().Assumption()))
	} else if len(e.Channels) > 0 {
		t.Say(0, screen.Faint, "Package %s offers it in %s %s, by %s.", v.Name, say.Agree(len(e.Channels), "channel", "channels"),
			say.List(e.Channels, 0), say.List(e.Via, 0))
	}
	if at := view.DeclaredAt(t.r, e); at != "" {
		t.Say(0, screen.Faint, "It is declared in %s.", at)
	}
	for _, b := range []result.Bundle{v.BundleNamed(e.From), v.BundleNamed(e.To)} {
		if b.Deprecation != "" {
			t.Item(0, screen.Yellow, "%s is deprecated: %s", b.Name, b.Deprecation)
		}
		if b.MaxOpenShift != "" {
			t.Item(0, screen.Faint, "%s has olm.maxOpenShiftVersion %s. That stops no upgrade of the operator, but holds back a cluster that runs it.", b.Name, b.MaxOpenShift)
		}
	}
	t.gateTable(v, e)

	hazards, others := e.Causes()[len(e.Meaning.Reasons):], e.Meaning.Notes
	for _, part := range []struct {
		title    string
		findings []*result.Finding
		inFull   int
	}{
		{"What stops it", e.Meaning.Reasons, reasonsInFull},
		{"Hazards, which no gate stops", lists.Filter(hazards, e.IsNews), view.ShownItems},
		{"Standing hazards, which were already true of the source", lists.Filter(hazards, func(f *result.Finding) bool { return !e.IsNews(f) }), notesInFull},
		{"Findings at gates that do not count here", lists.Filter(others, func(f *result.Finding) bool { return !view.StopsNoGate(f) }), notesInFull},
		{"Notes", lists.Filter(others, view.StopsNoGate), notesInFull},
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
		return say.Some(len(lists.Filter(findings, func(f *result.Finding) bool { return f.Impact == impact })), string(impact))
	}
	impacts := say.Join(", ", count(result.Breaking), count(result.Unproven), count(result.Harmless))
	return say.Count(len(findings), "finding") + say.If(impacts != "" && len(findings) > 1, " ("+impacts+")")
}

func verdictMeaning(e *view.Edge) string {
	switch e.Verdict {
	case result.Rejected:
		return "It fails even on a fresh install with no custom resources." + say.If(e.Harmless, " Every change behind that is proven harmless.")
	case result.Conditional:
		if e.Likely {
			return "It passes on a fresh install, but is likely to fail " + view.WhereUsed + ": " + e.WhyLikely() + "." + say.If(e.Error != "", " "+e.Error)
		}
		return "It fails only on some clusters, for their history, their objects or their setup. The findings say which." + say.If(e.Error != "", " "+e.Error)
	case result.Accepted:
		switch {
		case e.NoCluster:
			return "No CRD change would stop it."
		case view.JudgedInstall(e.Edge):
			return "Nothing in the two bundles stops it. Files show only some of the reasons why the new operator may not start or work."
		}
		return "No CRD change stops it. Only CRDs were compared."
	default:
		return say.Join(": ", "It could not be checked", say.Sentence(e.Error))
	}
}

func (t *terminal) gateTable(v *view.Package, e *view.Edge) {
	table := &screen.Table{Indent: 2, Columns: []screen.Column{{Title: "GATE"}, {Title: "VERDICT"}, {Title: "COUNTS"}, {Title: "WHO", Spare: 1}}}
	for _, gate := range result.AllGates() {
		verdict := e.Gates.Known().At(gate)
		if verdict == "" || (gate == result.Preflight || gate == result.InstallV1) && e.In.LacksV1() {
			continue
		}
		counts := "yes"
		if !e.Meaning.Counting.Has(gate) {
			counts = "no" + say.If(gate == result.Preflight && switchedOff(v), ", switched off") + say.If(gate == result.InstallV1 && e.NoCluster, ", hypothetical")
			if e.Hypothetical && e.In.Platform.OLM == result.Both {
				counts = "no, as OLM v1 cannot install the source"
			}
		}
		verdict = cmp.Or(e.Gates.At(gate), verdict)
		table.Add(textCell(string(gate)), screen.Cell{Text: string(verdict), Tone: verdictTone(verdict)}, textCell(counts), textCell(view.GateNames[gate].Who))
	}
	t.Gap()
	t.Table(table)
}
