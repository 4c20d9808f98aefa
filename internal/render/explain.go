package render

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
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
	t.Say(0, screen.Bold+";"+verdictTone(e.Verdict), "%s -> %s: %s", e.From, e.To, verdictWords(e))
	if s := t.r.Settings; len(s.OpenShift) > 0 || s.OLM != result.V1 && s.OLM != result.V0 {
		t.Say(0, screen.Faint, "Judged for %s.", platformWords(s))
	}
	ways := lists.Group(e.parts(), wayOf)
	if len(ways) == 1 {
		t.edgeInFull(v, e, nil)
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
		t.edgeInFull(same[0].entry, same[0], releasesOfEdges(same))
	}
}

// wayOf is equal for the releases on which an explanation would read the same.
func wayOf(e *edgeView) string {
	findings := lists.Map(e.meaning.Findings, func(f *result.Finding) string { return fmt.Sprint(f.ID, f.Gates, f.Impact, f.Likely) })
	return fmt.Sprint(standingOf(e), e.Fails, e.Gates, e.Error, e.meaning.Counting, findings)
}

// edgeInFull takes the releases that it is about, if the edge stands otherwise on others.
func (t *terminal) edgeInFull(v *packageView, e *edgeView, only []string) {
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
	t.preflightSwitch(e)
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

// causesInFull tells up to limit causes by one finding each, the target's own first, and the rest in brief.
func (t *terminal) causesInFull(v *packageView, e *edgeView, findings []*result.Finding, limit int) {
	var above []string
	for _, f := range findings {
		above = append(above, when(t.told[f.ID] > 0, number(t.told[f.ID])))
	}
	above = lists.Map(lists.Group(nonEmpty(above...), asItIs), func(same []string) string { return same[0] })
	if len(above) > 0 {
		t.Say(2, screen.Plain, "As above: %s %s.", agree(len(above), "finding", "findings"), listed(above, 0))
	}
	findings = lists.Filter(findings, func(f *result.Finding) bool { return t.told[f.ID] == 0 })
	var brief [][]*result.Finding
	room := limit
	for _, inherited := range []bool{false, true} {
		full, rest := ranking{e.meaning.Counting}.gravestAlike(lists.Filter(findings, func(f *result.Finding) bool { return e.inherits(f) == inherited }),
			t.style.limit(max(room, 1)), t.style)
		for _, same := range full {
			t.numbered++
			for _, f := range same {
				t.told[f.ID] = t.numbered
			}
			t.findingInFull(v, e, same, t.numbered)
		}
		brief, room = append(brief, rest...), room-len(full)
	}
	t.otherFindings(brief)
}

// otherFindings names every finding that may do harm, and only counts the harmless ones.
func (t *terminal) otherFindings(groups [][]*result.Finding) {
	isHarmless := func(same []*result.Finding) bool { return same[0].Impact == result.Harmless }
	harmless := slices.Concat(lists.Filter(groups, isHarmless)...)
	groups = slices.DeleteFunc(groups, isHarmless)
	if len(groups) > 0 {
		t.Heading("%s more, in brief (--all shows each in full)", number(len(slices.Concat(groups...))))
		t.findingsInBrief(groups, 0)
	}
	t.Gap()
	t.leftOut(0, len(harmless), counted(len(harmless), "harmless finding")+" ("+ruleCounts(usesOf(harmless))+")")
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
			return "Nothing in the two bundles stops it. Files cannot show whether the new operator then starts and works."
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

// findingInFull tells the first of some like findings, and where the others are.
func (t *terminal) findingInFull(v *packageView, e *edgeView, same []*result.Finding, n int) {
	f, label := same[0], strconv.Itoa(n)+"."
	places := 0
	if f.Impact == result.Harmless {
		places = t.room.places
	}
	indent := len(label) + 1
	t.noteFix(f.Rule)
	t.Gap()
	t.Field(0, label, screen.Bold, joined(" ", subjectTitle(f), f.Path))
	t.Say(indent, screen.Plain, "%s", f.Message)
	uncounted := e.stopped(f.Gates, false)
	showValues := len(f.Old)+len(f.New) > 0 && (f.Keyword != "" && !isSwitch(f) || !valuesTold(f))
	for _, field := range [][2]string{
		{"Also", placeWords(same[1:], places, asItIs)},
		{"From", v.fromWords(e, f)},
		{"Old", when(showValues, valueWords(f.Old))},
		{"New", when(showValues, valueWords(f.New))},
		{"Stored", when(len(f.Bundles) > 0, "by "+listed(lists.Map(f.Bundles, v.label), t.style.limit(shownRows)))},
		{"Gates", joined("; ", e.stopped(f.Gates, true), when(uncounted != "", uncounted+" (does not count)"))},
		{"Likely", f.Likely},
		{"Impact", impactWords(f.Impact)},
		{"Detail", strings.Join(lists.Map(f.Detail, sentence), " ")},
		{"Rule", f.Rule + ", finding " + f.ID + when(slices.Contains(e.NewFindings, f.ID), ", new since the baseline")},
	} {
		if field[1] != "" {
			t.Field(indent, fmt.Sprintf("%-7s", field[0]+":"), screen.Plain, field[1])
		}
	}
	if f.Witness != nil {
		t.witness(indent, f)
	}
}

// fromWords is empty for what the target itself introduced.
func (v *packageView) fromWords(e *edgeView, f *result.Finding) string {
	if origin := e.origin(f); origin.Standing {
		return "standing, as it was already true of " + v.label(e.From)
	} else if origin.Release != e.To {
		return "inherited from " + v.label(origin.Release)
	}
	return ""
}

func impactWords(impact result.Impact) string {
	switch impact {
	case result.Harmless:
		return "harmless: every object that was valid stays valid and unchanged"
	case result.Unproven:
		return "unproven: neither a break nor its absence could be shown"
	default:
		return string(impact)
	}
}

func (t *terminal) witness(indent int, f *result.Finding) {
	w, fate := f.Witness, "treats it differently"
	switch w.Outcome {
	case result.Refused:
		fate = "refuses it"
	case result.Pruned:
		fate = "drops part of it"
	case result.Defaulted:
		fate = "fills in other defaults"
	}
	story := "The old CRD accepts this object, and the new one " + fate
	switch {
	case len(w.Update) > 0:
		story = "The old CRD lets the first object be edited into the second, and the new one " + strings.Replace(fate, " it", " that edit", 1)
	case w.ReadAs != "":
		story = "This object is valid in its own API version. Given the same content as " + w.ReadAs + ", the new CRD " + fate
	}
	t.Field(indent, "Proof: ", screen.Plain, story+when(len(w.Update) > 0 && w.ReadAs != "", " in version "+w.ReadAs)+".")
	if w.Error != "" {
		t.Field(indent, "Result:", screen.Plain, w.Error)
	}
	t.Gap()
	if len(w.Update) == 0 {
		t.snippet(objectYAML(w.Object))
	} else {
		t.snippet("# Apply this first.\n" + objectYAML(w.Object) + "---\n# Then apply this edit.\n" + objectYAML(w.Update))
	}
	if patches := joined("\n", statusPatch(f, w.Object), statusPatch(f, w.Update)); patches != "" {
		t.Say(indent, screen.Plain, "kubectl apply drops the status. Write it afterwards%s:", when(len(w.Update) > 0, ", for each step in turn"))
		t.snippet(patches + "\n")
	}
}

func objectYAML(object json.RawMessage) string { return string(jsonfmt.AppendYAML(nil, object, "")) }

// snippet writes YAML at the margin, so that it can be pasted as it is.
func (t *terminal) snippet(yaml string) {
	t.Gap()
	t.Verbatim(0, screen.Cyan, yaml)
	t.Gap()
}
