package render

import (
	"cmp"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// cluster opens with the plan. It then gives each operator a line, and the findings of each that has some.
func (t *terminal) cluster() {
	operators := viewOperators(t.r)
	t.Heading("The cluster: %s", clusterHeadline(operators))
	t.Say(0, screen.Faint, "%s", joined(" ", clusterScope(t.r), setupWords(t.r.Settings)))
	t.plan()
	t.operatorList(operators)
	unseen, heldUp := slices.Clone(t.r.Cluster.Unseen), map[string][]string{}
	for _, o := range operators {
		if t.style.All || !o.pkg.quiet() && !o.bystander() {
			t.operator(o)
			continue
		}
		unseen = append(unseen, lists.Map(o.Unseen, func(what string) string { return "of " + o.Package + ", " + what })...)
		if o.pkg.quiet() {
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
	t.previews(operators)
	t.section("Not seen", unseen)
	for _, stage := range imagesToMirror(t.r) {
		t.Heading("%s", stage.Title)
		for _, image := range stage.Images {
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
		table.Add(textCell(o.Package), textCell(o.Namespace), textCell(o.OLM), textCell(o.runs()), textCell(o.nextLabel()),
			screen.Cell{Text: next, Tone: o.tone(0, o.Verdict)}, textCell(later), textCell(when(to != "", o.move())))
	}
	t.Gap()
	t.Table(table)
}

// tone is green only for a step that is good to take now.
func (o operatorView) tone(i int, verdict result.Verdict) screen.Tone {
	switch {
	case verdict != "" && (verdict != result.Accepted || o.isClear(i)):
		return verdictTone(verdict)
	case o.fails():
		return screen.Yellow
	}
	return screen.Plain
}

func (t *terminal) operator(o operatorView) {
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
			t.Say(2, o.tone(i, e.Verdict), "%s", o.stepTitle(i))
			t.stepCauses(o, e)
		}
	}
	for _, what := range o.Unseen {
		t.Item(2, screen.Yellow, "Not seen: %s.", what)
	}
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

func (t *terminal) plan() {
	steps, more := firstOf(planSteps(t.r), t.style.limit(shownSteps))
	for i, s := range steps {
		if s.Stage != "" || i == 0 {
			t.Heading("%s", cmp.Or(s.Stage, planTitle))
		}
		label := number(s.Number) + "."
		t.Field(2, label, screen.Plain, plaintext.Prose(s.Action))
		commands, rest := s.shown(t.style)
		for _, command := range commands {
			t.Verbatim(3+len(label), screen.Cyan, plaintext.Line(command))
		}
		t.leftOut(3+len(label), rest, counted(rest, "more command"))
	}
	t.leftOut(2, more, counted(more, "more step"))
}
