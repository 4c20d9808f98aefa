package render

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// cluster opens with the plan, lists the operators, and folds the findings of each that has some.
func (c *comment) cluster() {
	operators, to := viewOperators(c.r), c.r.Cluster.ToOpenShift
	c.add("the summary", c.prose("The cluster has "+sentence(clusterHeadline(operators))+" "+joined(" ", clusterScope(c.r), setupWords(c.r.Settings)))+"\n\n")
	c.add("the plan", c.plan())
	row := func(move string, cells ...string) string {
		if to != "" {
			cells = append(cells, move)
		}
		return markdownRow(cells...)
	}
	table := row(c.text("Move to "+to), "Package", "Namespace", "OLM", "Runs", "Next", "Verdict", "After that") + row("---", slices.Repeat([]string{"---"}, 7)...)
	for _, o := range operators {
		next, later := o.standing()
		table += row(c.text(o.move()), c.cell(o.Package), c.cell(o.Namespace), c.text(o.OLM), c.cell(o.runs()), c.cell(o.nextLabel()), c.text(next), c.text(later))
	}
	c.add("the table of operators", when(len(operators) > 0, table+"\n"))
	c.add("what was not seen", c.list("Not seen", c.r.Cluster.Unseen, 0))
	c.add("the previews", c.list(previewsTitle, previews(operators), commentFindings))
	c.add("the waivers", c.waivers())
	for _, o := range lists.Filter(operators, func(o operatorView) bool { return !o.pkg.quiet() || len(o.Unseen) > 0 }) {
		c.add("the findings on "+c.cell(o.Package), folded(html.EscapeString(plaintext.Line(c.cut(o.title()))), c.operator(o), o.fails()))
	}
	for _, stage := range imagesToMirror(c.r) {
		c.add("the bundle images", bullets(c.prose(stage.Title), lists.Map(stage.Images, plaintext.Code), 0))
	}
}

func (c *comment) plan() string {
	var b strings.Builder
	steps, more := firstOf(planSteps(c.r), c.style.limit(shownSteps))
	for i, s := range steps {
		if s.Stage != "" || i == 0 {
			b.WriteString("**" + c.prose(cmp.Or(s.Stage, planTitle)) + "**\n\n")
		}
		label := strconv.Itoa(s.Number) + ". "
		b.WriteString(label + c.prose(s.Action) + "\n")
		commands, rest := s.shown(c.style)
		for line := range strings.Lines(strings.TrimSuffix(bullets("", lists.Map(commands, plaintext.Code), rest), "\n")) {
			b.WriteString(strings.Repeat(" ", len(label)) + line)
		}
		b.WriteString("\n")
	}
	return b.String() + when(more > 0, "The plan has "+counted(more, "more step")+", which `--all` shows.\n\n")
}

func (c *comment) operator(o operatorView) string {
	var b strings.Builder
	b.WriteString(c.list("", o.problemLines(), 0))
	for i, e := range o.pkg.edges {
		lines := lists.Map(o.causesOn(e), func(f *result.Finding) string {
			return when(!slices.Contains(e.meaning.Reasons, f), "Hazard: ") + findingLine(f)
		})
		b.WriteString(c.list(c.prose(o.stepTitle(i)), append(nonEmpty(e.Error), lines...), commentFindings))
	}
	b.WriteString(c.list("Not seen", o.Unseen, 0))
	return b.String()
}
