package text

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// shownSteps bounds a plan, and shownCommands the commands of a step that has one for each object.
const shownSteps, shownCommands = 50, 10

// commandWidth is the same for every terminal, so that a command has one spelling in all reports.
const commandWidth = 112

// cluster opens with the plan. It then gives each operator a row, and the findings of each that has some.
func (b builder) cluster() []*doc.Block {
	operators := view.Operators(b.r)
	blocks := slices.Concat([]*doc.Block{
		doc.Heading("The cluster: " + view.ClusterHeadline(operators)), doc.Text(say.Join(" ", view.ClusterScope(b.r), view.SetupWords(b.r.Settings))).In(doc.Faint),
	}, b.cautions(), []*doc.Block{b.plan(), b.operatorList(operators)})
	unseen, heldUp := slices.Clone(b.r.Cluster.Unseen), map[string][]string{}
	var previews []*doc.Block
	for _, o := range operators {
		previews = append(previews, b.preview(o))
		if b.style.All || !o.View.Quiet() && !o.Bystander() {
			blocks = append(blocks, b.operator(o).Spare(rankAside, "operator report").Named(o.Package))
			continue
		}
		unseen = append(unseen, lists.Map(o.Unseen, func(what string) string { return "of " + o.Package + ", " + what })...)
		for _, e := range lists.Filter(o.View.Upgrades, func(*view.Edge) bool { return !o.View.Quiet() }) {
			for _, f := range e.Causes() {
				why := "in " + o.Namespace + ", " + view.FindingLine(f)
				heldUp[why] = append(heldUp[why], o.Package)
			}
		}
	}
	blocks = append(blocks,
		section(rankWarning, "operators that are held up", "Held up by another operator", lists.Map(slices.Sorted(maps.Keys(heldUp)), func(why string) string {
			return say.List(heldUp[why], b.style.Limit(view.ShownItems)) + ": " + why
		})),
		doc.Section("If a version range is lifted (this fails nothing)", previews...), section(rankWarning, "what was not seen", "Not seen", unseen))
	return append(append(blocks, Images(b.r)...), b.waivers())
}

// Images lists the bundle images to mirror for a cluster's plan.
func Images(r *result.Report) (blocks []*doc.Block) {
	for _, stage := range view.ImagesToMirror(r) {
		blocks = append(blocks, doc.Section(stage.Title, doc.Code("", strings.Join(lists.Map(stage.Images, plaintext.Line), "\n"))).Spare(rankDetail, "list of images"))
	}
	return blocks
}

func (b builder) plan() *doc.Block {
	return doc.Group(doc.List(rankFailure, shownSteps, "step", lists.Map(view.PlanSteps(b.r), func(s view.PlanStep) *doc.Block {
		folded := lists.Map(s.Commands, func(command string) string {
			return strings.Join(kubectl.Fold(plaintext.Line(command), commandWidth), "\n")
		})
		commands := []*doc.Block{doc.Code("sh", strings.Join(folded, "\n"))}
		if s.Separate {
			commands = doc.List(doc.Essential, shownCommands, "command", lists.Map(folded, func(command string) *doc.Block { return doc.Code("sh", command) })...)
		}
		return doc.Group(ifSo(s.Stage != "" || s.Number == 1, doc.Heading(cmp.Or(s.Stage, "The plan"))), doc.Field(strconv.Itoa(s.Number)+".", s.Action, commands...))
	})...)...)
}

func (b builder) operatorList(operators []view.Operator) *doc.Block {
	to := b.r.Cluster.ToOpenShift
	return doc.Section("The operators", doc.Table(titles("PACKAGE", "NAMESPACE", "OLM", "RUNS", "NEXT", "VERDICT", "AFTER THAT", "MOVE TO "+to), lists.Map(operators, func(o view.Operator) *doc.Block {
		next, later := o.Standing()
		return doc.Row(cell(o.Package), cell(o.Namespace), cell(strings.Replace(o.OLM, result.V0, "classic", 1)), cell(o.Runs()), cell(o.NextLabel()),
			doc.Cell{Text: next, Tone: stepTone(o, 0, o.Verdict)}, cell(later), cell(say.If(to != "", o.MoveWords()))).Spare(rankWarning, "operator")
	})...))
}

// stepTone is green only for a step that is good to take now.
func stepTone(o view.Operator, i int, verdict result.Verdict) doc.Tone {
	switch {
	case verdict != "" && (verdict != result.Accepted || o.IsClear(i)):
		return verdictTone(verdict)
	case o.Fails():
		return doc.Warning
	}
	return ""
}

func (b builder) operator(o view.Operator) *doc.Block {
	blocks := lists.Map(o.ProblemLines(), func(line string) *doc.Block { return doc.Item(line).In(doc.Bad) })
	route := append([]string{o.Runs()}, lists.Map(o.Route, func(s result.Step) string { return o.View.Label(s.To) })...)
	blocks = append(blocks, doc.Item(say.If(len(o.View.Problems) == 0, say.Sentence(o.Why))), doc.Item(say.If(len(o.Route) > 1, "Route: "+strings.Join(route, " -> "))))
	for i, e := range o.View.Upgrades {
		if i > 0 && e.Quiet() {
			continue
		}
		causes := doc.List(doc.Essential, view.ShownItems, "finding", lists.Map(o.CausesOn(e), func(f *result.Finding) *doc.Block {
			objects := lists.Map(f.Objects, func(one result.Object) *doc.Block { return doc.Item(say.If(b.style.All, view.ObjectWords(one))) })
			return doc.Item(say.If(!slices.Contains(e.Meaning.Reasons, f), "Hazard: ")+view.FindingLine(f), objects...)
		})...)
		// A finding says what was not seen.
		failure := doc.Item(say.If(e.Error != rule.DependsOnUnseen, e.Error))
		blocks = append(blocks, doc.Item(o.StepTitle(i), append([]*doc.Block{failure}, causes...)...).In(stepTone(o, i, e.Verdict)))
	}
	for _, what := range o.Unseen {
		blocks = append(blocks, doc.Item("Not seen: "+what+".").In(doc.Warning))
	}
	return doc.Section(o.Title()+" runs "+o.Runs(), blocks...)
}

// preview also prints what to apply first, so that a pinned extension's account can get its rights before the pin is lifted.
func (b builder) preview(o view.Operator) *doc.Block {
	if o.Preview == nil {
		return nil
	}
	blocks := items(rankAside, "finding", o.PreviewLines()...)
	for _, f := range lists.Filter(o.Preview.Findings, func(f result.Finding) bool { return f.Manifest != "" }) {
		blocks = append(blocks, doc.Text("Before "+o.Package+" goes to "+cmp.Or(o.Preview.Version, o.Preview.To)+", read and apply this:", doc.Code("yaml", f.Manifest)).Spare(rankDetail, "manifest"))
	}
	return doc.Group(blocks...)
}
