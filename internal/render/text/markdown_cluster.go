package text

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// cluster opens with the plan, lists the operators, and folds the findings of each that has some.
func (c *comment) cluster() {
	operators, to := view.Operators(c.r), c.r.Cluster.ToOpenShift
	c.add("the summary", c.prose("The cluster has "+say.Sentence(view.ClusterHeadline(operators))+" "+say.Join(" ", view.ClusterScope(c.r), view.SetupWords(c.r.Settings)))+"\n\n")
	c.add("the plan", c.plan())
	row := func(move string, cells ...string) string {
		if to != "" {
			cells = append(cells, move)
		}
		return view.MarkdownRow(cells...)
	}
	table := row(c.text("Move to "+to), "Package", "Namespace", "OLM", "Runs", "Next", "Verdict", "After that") + row("---", slices.Repeat([]string{"---"}, 7)...)
	for _, o := range operators {
		next, later := o.Standing()
		table += row(c.text(o.MoveWords()), c.cell(o.Package), c.cell(o.Namespace), c.text(o.OLM), c.cell(o.Runs()), c.cell(o.NextLabel()), c.text(next), c.text(later))
	}
	c.add("the table of operators", say.If(len(operators) > 0, table+"\n"))
	c.add("what was not seen", c.list("Not seen", c.r.Cluster.Unseen, 0))
	c.add("the previews", c.list(view.PreviewsTitle, view.Previews(operators), commentFindings))
	c.add("the waivers", c.waivers())
	for _, o := range lists.Filter(operators, func(o view.Operator) bool { return !o.View.Quiet() || len(o.Unseen) > 0 }) {
		c.add("the findings on "+c.cell(o.Package), folded(html.EscapeString(plaintext.Line(c.cut(o.Title()))), c.operator(o), o.Fails()))
	}
	for _, stage := range view.ImagesToMirror(c.r) {
		c.add("the bundle images", bullets(c.prose(stage.Title), lists.Map(stage.Images, plaintext.Code), 0))
	}
}

func (c *comment) plan() string {
	var b strings.Builder
	steps, more := lists.First(view.PlanSteps(c.r), c.style.Limit(view.ShownSteps))
	for i, s := range steps {
		if s.Stage != "" || i == 0 {
			b.WriteString("**" + c.prose(cmp.Or(s.Stage, view.PlanTitle)) + "**\n\n")
		}
		label := strconv.Itoa(s.Number) + ". "
		b.WriteString(label + c.prose(s.Action) + "\n")
		commands, rest := s.Shown(c.style)
		for line := range strings.Lines(strings.TrimSuffix(bullets("", lists.Map(commands, plaintext.Code), rest), "\n")) {
			b.WriteString(strings.Repeat(" ", len(label)) + line)
		}
		b.WriteString("\n")
	}
	return b.String() + say.If(more > 0, "The plan has "+say.Count(more, "more step")+", which `--all` shows.\n\n")
}

func (c *comment) operator(o view.Operator) string {
	var b strings.Builder
	b.WriteString(c.list("", o.ProblemLines(), 0))
	for i, e := range o.View.Upgrades {
		lines := lists.Map(o.CausesOn(e), func(f *result.Finding) string {
			return say.If(!slices.Contains(e.Meaning.Reasons, f), "Hazard: ") + view.FindingLine(f)
		})
		b.WriteString(c.list(c.prose(o.StepTitle(i)), append(say.NonEmpty(e.Error), lines...), commentFindings))
	}
	b.WriteString(c.list("Not seen", o.Unseen, 0))
	return b.String()
}
