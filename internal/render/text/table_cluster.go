package text

import (
	"cmp"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// cluster opens with the plan. It then gives each operator a line, and the findings of each that has some.
func (t *terminal) cluster() {
	operators := view.Operators(t.r)
	t.Heading("The cluster: %s", view.ClusterHeadline(operators))
	t.Say(0, screen.Faint, "%s", say.Join(" ", view.ClusterScope(t.r), view.SetupWords(t.r.Settings)))
	t.plan()
	t.operatorList(operators)
	unseen, heldUp := slices.Clone(t.r.Cluster.Unseen), map[string][]string{}
	for _, o := range operators {
		if t.style.All || !o.View.Quiet() && !o.Bystander() {
			t.operator(o)
			continue
		}
		unseen = append(unseen, lists.Map(o.Unseen, func(what string) string { return "of " + o.Package + ", " + what })...)
		if o.View.Quiet() {
			continue
		}
		for _, e := range o.View.Upgrades {
			for _, f := range e.Causes() {
				why := "in " + o.Namespace + ", " + view.FindingLine(f)
				heldUp[why] = append(heldUp[why], o.Package)
			}
		}
	}
	t.section("Held up by another operator", lists.Map(slices.Sorted(maps.Keys(heldUp)), func(why string) string { return say.List(heldUp[why], 5) + ": " + why }))
	t.previews(operators)
	t.section("Not seen", unseen)
	for _, stage := range view.ImagesToMirror(t.r) {
		t.Heading("%s", stage.Title)
		for _, image := range stage.Images {
			t.Verbatim(2, screen.Plain, plaintext.Line(image))
		}
	}
	t.waivers()
}

func (t *terminal) operatorList(operators []view.Operator) {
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
		next, later := o.Standing()
		table.Add(textCell(o.Package), textCell(o.Namespace), textCell(o.OLM), textCell(o.Runs()), textCell(o.NextLabel()),
			screen.Cell{Text: next, Tone: tone(o, 0, o.Verdict)}, textCell(later), textCell(say.If(to != "", o.MoveWords())))
	}
	t.Gap()
	t.Table(table)
}

// tone is green only for a step that is good to take now.
func tone(o view.Operator, i int, verdict result.Verdict) screen.Tone {
	switch {
	case verdict != "" && (verdict != result.Accepted || o.IsClear(i)):
		return verdictTone(verdict)
	case o.Fails():
		return screen.Yellow
	}
	return screen.Plain
}

func (t *terminal) operator(o view.Operator) {
	t.Heading("== %s runs %s", o.Title(), o.Runs())
	for _, line := range o.ProblemLines() {
		t.Item(2, screen.Red, "%s", t.Clip(line, 6))
	}
	if o.Why != "" && len(o.View.Problems) == 0 {
		t.Item(2, screen.Plain, "%s", say.Sentence(o.Why))
	}
	if len(o.Route) > 1 {
		t.Field(2, "Route:", screen.Plain, listedRoute(o))
	}
	for i, e := range o.View.Upgrades {
		if i == 0 || e.NeedsAttention() {
			t.Say(2, tone(o, i, e.Verdict), "%s", o.StepTitle(i))
			t.stepCauses(o, e)
		}
	}
	for _, what := range o.Unseen {
		t.Item(2, screen.Yellow, "Not seen: %s.", what)
	}
}

func listedRoute(o view.Operator) string {
	return say.Join(" -> ", append([]string{o.Runs()}, lists.Map(o.Route, func(s result.Step) string { return o.View.Label(s.To) })...)...)
}

func (t *terminal) stepCauses(o view.Operator, e *view.Edge) {
	if e.Error != "" && e.Error != rule.DependsOnUnseen { // a finding below says what was not seen
		t.Item(4, screen.Plain, "%s", t.Clip(e.Error, 6))
	}
	causes := o.CausesOn(e)
	shown, rest := lists.First(causes, t.style.Limit(view.ShownItems))
	for _, f := range shown {
		t.Item(4, screen.Plain, "%s%s", say.If(!slices.Contains(e.Meaning.Reasons, f), "Hazard: "), t.Clip(view.FindingLine(f), 6))
		if t.style.All {
			t.items(6, lists.Map(f.Objects, view.ObjectWords))
		}
	}
	t.leftOut(4, rest, say.Count(rest, "more finding"))
}

func (t *terminal) plan() {
	steps, more := lists.First(view.PlanSteps(t.r), t.style.Limit(view.ShownSteps))
	for i, s := range steps {
		if s.Stage != "" || i == 0 {
			t.Heading("%s", cmp.Or(s.Stage, view.PlanTitle))
		}
		label := say.Number(s.Number) + "."
		t.Field(2, label, screen.Plain, plaintext.Prose(s.Action))
		commands, rest := s.Shown(t.style)
		for _, command := range commands {
			t.Verbatim(3+len(label), screen.Cyan, plaintext.Line(command))
		}
		t.leftOut(3+len(label), rest, say.Count(rest, "more command"))
	}
	t.leftOut(2, more, say.Count(more, "more step"))
}
