package render

import (
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const shownCommands = 10

// cluster gives each operator a line, and then the plan of each that needs one.
func (t *terminal) cluster() {
	operators := viewOperators(t.r)
	t.Heading("The cluster: %s", clusterHeadline(operators))
	t.Say(0, screen.Faint, "%s", joined(" ", clusterScope(t.r), setupWords(t.r.Settings)))
	t.operatorList(operators)
	unseen, heldUp := slices.Clone(t.r.Cluster.Unseen), map[string][]string{}
	for _, o := range operators {
		if t.style.All || !o.quiet() && !o.bystander() {
			t.plan(o)
			continue
		}
		unseen = append(unseen, lists.Map(o.Unseen, func(what string) string { return "of " + o.Package + ", " + what })...)
		if o.quiet() {
			continue
		}
		for _, e := range o.pkg.edges {
			for _, f := range e.causes() {
				why := "in " + o.Namespace + ", " + findingLine(f)
				heldUp[why] = append(heldUp[why], o.Package)
			}
		}
	}
	t.section("Held up by another operator", lists.Map(slices.Sorted(maps.Keys(heldUp)), func(why string) string { return listed(heldUp[why], 5) + ": " + why }))
	t.section(previewsTitle, previews(operators))
	t.section("Not seen", unseen)
	if all := images(operators); t.r.Cluster.ToOpenShift != "" && len(all) > 0 {
		t.Heading("Bundle images on the routes")
		for _, image := range all {
			t.Verbatim(2, screen.Plain, plaintext.Line(image))
		}
	}
	t.waivers()
}

func (t *terminal) operatorList(operators []operatorView) {
	if len(operators) == 0 {
		return
	}
	to := t.r.Cluster.ToOpenShift
	table := &screen.Table{Indent: 2, Ruled: true, Columns: []screen.Column{
		{Title: "PACKAGE", Elastic: true},
		{Title: "NAMESPACE", Elastic: true, Spare: 1},
		{Title: "OLM", Spare: 3},
		{Title: "RUNS"},
		{Title: "NEXT"},
		{Title: "VERDICT"},
		{Title: "AFTER THAT", Elastic: true, Spare: 2},
		{Title: "MOVE TO " + to},
	}}
	for _, o := range operators {
		next, later := o.standing()
		tone := screen.Plain
		if o.Verdict != "" {
			tone = verdictTone(o.Verdict)
		}
		table.Add(textCell(o.Package), textCell(o.Namespace), textCell(o.OLM), textCell(o.runs()), textCell(o.nextLabel()),
			screen.Cell{Text: next, Tone: tone}, textCell(later), textCell(when(to != "", o.move())))
	}
	t.Gap()
	t.Table(table)
}

func (t *terminal) plan(o operatorView) {
	t.Heading("== %s runs %s", o.title(), o.runs())
	for _, line := range o.problemLines() {
		t.Item(2, screen.Red, "%s", t.Clip(line, 6))
	}
	if o.Why != "" && len(o.pkg.Problems) == 0 {
		t.Item(2, screen.Plain, "%s", sentence(o.Why))
	}
	if len(o.Route) > 1 {
		t.Field(2, "Route:", screen.Plain, listedRoute(o))
	}
	for i, e := range o.pkg.edges {
		if i == 0 || e.needsAttention() {
			t.Say(2, verdictTone(e.Verdict), "%s", o.stepTitle(i))
			t.stepCauses(o, e)
		}
	}
	for _, what := range o.Unseen {
		t.Item(2, screen.Yellow, "Not seen: %s.", what)
	}
	t.remediesOf(o)
}

func listedRoute(o operatorView) string {
	return joined(" -> ", append([]string{o.runs()}, lists.Map(o.Route, func(s result.Step) string { return o.pkg.label(s.To) })...)...)
}

func (t *terminal) stepCauses(o operatorView, e *edgeView) {
	if e.Error != "" && e.Error != rule.DependsOnUnseen { // a finding below says what was not seen
		t.Item(4, screen.Plain, "%s", t.Clip(e.Error, 6))
	}
	causes := o.causesOn(e)
	shown, rest := firstOf(causes, t.style.limit(shownItems))
	for _, f := range shown {
		t.Item(4, screen.Plain, "%s%s", when(!slices.Contains(e.meaning.Reasons, f), "Hazard: "), t.Clip(findingLine(f), 6))
		if t.style.All {
			t.items(6, lists.Map(f.Objects, objectWords))
		}
	}
	t.leftOut(4, rest, counted(rest, "more finding"))
}

func (t *terminal) remediesOf(o operatorView) {
	for i, remedy := range o.Remedies {
		if i == 0 {
			t.Gap()
			t.Say(2, screen.Bold, "What to do")
		}
		t.Field(2, number(i+1)+".", screen.Plain, plaintext.Prose(o.remedyWords(remedy)))
		commands, rest := remedy.Commands, 0
		if remedy.Separate {
			commands, rest = firstOf(commands, t.style.limit(shownCommands))
		}
		for _, command := range commands {
			t.Verbatim(5, screen.Cyan, plaintext.Line(command))
		}
		t.leftOut(5, rest, counted(rest, "more command"))
	}
}
