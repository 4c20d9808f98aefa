package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/screen"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// WriteEdge explains one edge in full. The report must hold one package, with
// that edge and its findings.
func WriteEdge(w io.Writer, r *Report, style Style) error {
	if len(r.Packages) != 1 || len(r.Packages[0].Edges) != 1 {
		return errors.New("explaining an edge needs a report of one package with one edge")
	}
	return renderTo(w, r, func(w *bufio.Writer, r *Report, style Style) error {
		t, v := newTerminal(w, r, style), viewPackage(r, &r.Packages[0])
		t.edgeInFull(v, v.edges[0])
		return t.Err()
	}, style)
}

func (t *terminal) edgeInFull(v *packageView, e *edgeView) {
	t.Say(0, screen.Bold+";"+verdictTone(e.Verdict), "%s -> %s: %s", e.From, e.To, verdictWords(e))
	t.Say(0, screen.Plain, "%s", verdictMeaning(e))
	if len(e.Channels) > 0 {
		t.Say(0, screen.Faint, "Package %s offers it in %s %s, by %s.", v.Name, agree(len(e.Channels), "channel", "channels"),
			listed(e.Channels, 0), listed(e.Via, 0))
	}
	for _, b := range []Bundle{v.bundle(e.From), v.bundle(e.To)} {
		if b.Deprecation != "" {
			t.Item(0, screen.Yellow, "%s is deprecated: %s", b.Name, b.Deprecation)
		}
	}
	t.gateTable(v, e)

	reasons, others := slices.Clone(e.reasons), v.bystanders(e)
	slices.SortStableFunc(reasons, v.compareFindings)
	n := 0
	for _, part := range []struct {
		title    string
		findings []*crdcheck.Finding
	}{
		{"What stops it", reasons},
		{"Hazards, which no gate stops", e.causes()[len(e.reasons):]},
		{"Findings at gates that do not count here", filtered(others, func(f *crdcheck.Finding) bool { return !isNote(f) })},
		{"Notes", filtered(others, isNote)},
	} {
		if len(part.findings) > 0 {
			t.Heading("%s (%s)", part.title, number(len(part.findings)))
		}
		for _, f := range part.findings {
			n++
			t.findingInFull(v, e, f, n)
		}
	}
	t.whyAndFix()
	t.preflightSwitch(v, e)
	t.waiverFor(v, e)
}

func verdictMeaning(e *edgeView) string {
	switch e.Verdict {
	case crdcheck.Rejected:
		return "It fails even on a fresh install with no custom resources." + when(e.Harmless, " Every change behind that is proven harmless.")
	case crdcheck.Conditional:
		return "It passes on a fresh install, but fails on clusters with a certain upgrade history or certain objects." + when(e.Error != "", " "+e.Error)
	case crdcheck.Accepted:
		return "No CRD change stops it. Only CRDs were compared."
	}
	return joined(": ", "It could not be checked", sentence(e.Error))
}

func (t *terminal) gateTable(v *packageView, e *edgeView) {
	about := [3]string{"OLM v1's CRD upgrade safety check", "Kubernetes, under either OLM", "classic OLM"}
	table := &screen.Table{Indent: 2, Columns: []screen.Column{{Title: "GATE"}, {Title: "VERDICT"}, {Title: "COUNTS"}, {Title: "WHO", Spare: true}}}
	for i, g := range v.gates(e.Gates) {
		counts := "yes"
		if !g.counts {
			counts = "no" + when(i == 0 && !v.v0, ", switched off")
		}
		verdict := cmp.Or(g.verdict, crdcheck.Unknown)
		table.Add(textCell(g.key), screen.Cell{Text: string(verdict), Tone: verdictTone(verdict)}, textCell(counts), textCell(about[i]))
	}
	t.Gap()
	t.Table(table)
}

func (t *terminal) findingInFull(v *packageView, e *edgeView, f *crdcheck.Finding, n int) {
	const indent = 3
	t.noteFix(f.Rule)
	t.Gap()
	t.Item(0, screen.Bold, "%d. %s", n, cmp.Or(joined(" ", subject(f), f.Path), "The bundle as a whole"))
	t.Say(indent, screen.Plain, "%s", f.Message)
	gates := onEdge(f.Gates, e.Gates)
	idle := v.stopped(gates, false)
	for _, field := range [][2]string{
		{"Old", when(len(f.Old)+len(f.New) > 0, cmp.Or(string(f.Old), "(none)"))},
		{"New", when(len(f.Old)+len(f.New) > 0, cmp.Or(string(f.New), "(none)"))},
		{"Stored", when(len(f.Bundles) > 0, "by "+listed(f.Bundles, t.style.limit(shownRows)))},
		{"Gates", joined("; ", v.stopped(gates, true), when(idle != "", idle+" (does not count)"))},
		{"Impact", impactWords(f.Impact)},
		{"Detail", strings.Join(mapped(f.Detail, sentence), " ")},
		{"Rule", f.Rule + ", finding " + f.ID + when(slices.Contains(e.NewFindings, f.ID), ", new since the baseline")},
	} {
		if field[1] != "" {
			t.Field(indent, fmt.Sprintf("%-7s", field[0]+":"), screen.Plain, field[1])
		}
	}
	if f.Witness != nil {
		t.witness(indent, f.Witness)
	}
}

func impactWords(impact crdcheck.Impact) string {
	switch impact {
	case crdcheck.Harmless:
		return "harmless: every object that was valid stays valid and unchanged"
	case crdcheck.Unproven:
		return "unproven: neither a break nor its absence could be shown"
	}
	return string(impact)
}

func (t *terminal) witness(indent int, w *crdcheck.Witness) {
	fate := "treats it differently"
	switch w.Outcome {
	case crdcheck.Refused:
		fate = "refuses it"
	case crdcheck.Pruned:
		fate = "drops part of it"
	case crdcheck.Defaulted:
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
		return
	}
	t.snippet("# Apply this first.\n" + objectYAML(w.Object) + "---\n# Then apply this edit.\n" + objectYAML(w.Update))
}

func objectYAML(object json.RawMessage) string { return string(jsonfmt.AppendYAML(nil, object, "")) }

// snippet writes YAML at the margin, so that it can be pasted as it is.
func (t *terminal) snippet(yaml string) {
	t.Gap()
	t.Verbatim(0, screen.Cyan, yaml)
	t.Gap()
}

func (t *terminal) whyAndFix() {
	for _, id := range t.fixes {
		if rule := findRule(t.r, id); rule.Why != "" || rule.Fix != "" {
			t.Heading("Rule %s", id)
			t.Field(2, "Why:", screen.Plain, rule.Why)
			t.Field(2, "Fix:", screen.Plain, rule.Fix)
		}
	}
}

// preflightSwitch says whether turning OLM v1's check off is a way through, and at what cost.
func (t *terminal) preflightSwitch(v *packageView, e *edgeView) {
	if !v.preflightCounts() || e.Gates.Preflight != crdcheck.Rejected {
		return
	}
	t.Heading("Switching the preflight off")
	if e.Gates.APIServer == crdcheck.Rejected {
		t.Say(2, screen.Red, "It would not help: the API server refuses this upgrade regardless.")
		return
	}
	if e.Harmless {
		t.Say(2, screen.Plain, "The preflight objects only to harmless changes. To let this upgrade through, add this to the "+
			"ClusterExtension. Remove it afterwards, as it switches off the whole check for later upgrades too.")
	} else {
		t.Say(2, screen.Plain, "%s", switchCost(e))
	}
	if stops(e.Gates.APIServer) {
		t.Say(2, screen.Yellow, "The API server's verdict would still be %s.", e.Gates.APIServer)
	}
	if e.hasHazard() {
		t.Say(2, screen.Yellow, "The %s above would take effect.", agree(len(e.hazards), "hazard", "hazards"))
	}
	if e.Harmless {
		t.snippet("spec:\n  install:\n    preflight:\n      crdUpgradeSafety:\n        enforcement: None\n")
	}
}

func switchCost(e *edgeView) string {
	outcomes, unproven := map[crdcheck.Outcome]int{}, 0
	for _, f := range e.reasons {
		if f.Witness != nil {
			outcomes[f.Witness.Outcome]++
		} else if f.Impact != crdcheck.Harmless {
			unproven++
		}
	}
	cost := func(n int, what string) string { return when(n > 0, what+" ("+counted(n, "finding")+")") }
	return "Setting spec.install.preflight.crdUpgradeSafety.enforcement to None in the ClusterExtension skips the check, at a cost: " + cmp.Or(joined("; ",
		cost(outcomes[crdcheck.Refused], "objects that are valid now would be refused"),
		cost(outcomes[crdcheck.Pruned], "data in existing objects would be dropped"),
		cost(outcomes[crdcheck.Defaulted], "objects would get other defaults"),
		cost(unproven, "changes that are not proven harmless would go through")), "later upgrades would go unchecked too") + "."
}

func (t *terminal) waiverFor(v *packageView, e *edgeView) {
	t.section("Waivers that apply", mapped(waiversOf(t.r, e.Edge), Waiver.words))
	if t.r.Catalog.Kind == FromPair || e.Waived || e.Verdict != crdcheck.Rejected && e.Verdict != crdcheck.Conditional {
		return
	}
	t.Heading("Waiving it")
	t.Say(2, screen.Plain, "A waiver keeps this upgrade from failing the audit. It changes nothing on a cluster. Put this in .catalog-audit.yaml:")
	yaml := fmt.Sprintf("version: 1\nwaivers:\n  - package: %s\n    from: %s\n    to: %s\n",
		jsonfmt.YAMLString(v.Name), jsonfmt.YAMLString(e.From), jsonfmt.YAMLString(e.To))
	if len(e.reasons) == 1 {
		yaml += "    finding: " + jsonfmt.Quote(e.reasons[0].ID) + "\n"
	} else {
		yaml += "    # Add crd, path, rule or finding to waive only part of it.\n"
	}
	t.snippet(yaml + "    reason: \"\" # Required: say why this is acceptable.\n    # expires: YYYY-MM-DD\n")
}
