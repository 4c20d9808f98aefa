package render

import (
	"html"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// cluster lists the operators, and folds the plan of each that needs one.
func (c *comment) cluster() {
	operators, to := viewOperators(c.r), c.r.Cluster.ToOpenShift
	c.add("the summary", c.prose("The cluster has "+sentence(clusterHeadline(operators))+" "+joined(" ", clusterScope(c.r), setupWords(c.r.Settings)))+"\n\n")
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
	for _, o := range lists.Filter(operators, func(o operatorView) bool { return !o.quiet() || len(o.Unseen) > 0 }) {
		c.add("the plan for "+c.cell(o.Package), folded(html.EscapeString(plaintext.Line(c.cut(o.title()))), c.plan(o), o.fails()))
	}
	if to != "" {
		c.add("the bundle images", bullets("Bundle images on the routes", lists.Map(images(operators), plaintext.Code), 0))
	}
}

func (c *comment) plan(o operatorView) string {
	var b strings.Builder
	b.WriteString(c.list("", o.problemLines(), 0))
	for i, e := range o.pkg.edges {
		lines := lists.Map(o.causesOn(e), func(f *result.Finding) string {
			return when(!slices.Contains(e.meaning.Reasons, f), "Hazard: ") + findingLine(f)
		})
		b.WriteString(c.list(c.prose(o.stepTitle(i)), append(nonEmpty(e.Error), lines...), commentFindings))
	}
	b.WriteString(c.list("Not seen", o.Unseen, 0))
	for _, remedy := range o.Remedies {
		commands, rest := remedy.Commands, 0
		if remedy.Separate {
			commands, rest = firstOf(commands, c.style.limit(shownCommands))
		}
		b.WriteString("**To do:** " + c.prose(o.remedyWords(remedy)) + "\n\n" + bullets("", lists.Map(commands, plaintext.Code), rest))
	}
	return b.String()
}
