package text

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	// A GitHub comment holds 65,536 characters. This many bytes leave room for the closing note.
	commentBudget = 64000
	// Text from a catalog is cut to this many characters.
	longestInComment = 400
	commentPackages  = 50
	commentFindings  = 8
)

// comment builds Markdown out of whole blocks, and drops those that do not fit.
type comment struct {
	strings.Builder
	r       *result.Report
	style   render.Style
	room    view.Room
	dropped []string
}

// Markdown writes a comment that fits a pull request.
func Markdown(w *bufio.Writer, r *result.Report, style render.Style) error {
	c := &comment{r: r, style: style, room: view.FullRoom}
	word, reason := view.OutcomeWords(r)
	loss := view.DataLoss(r)
	lastLine := say.If(loss != "", "**"+c.prose(word+". "+loss)+"**\n")
	c.add("the outcome", fmt.Sprintf("## catalog-audit: %s%s\n\n**%s**\n\n", word, say.If(loss != "", ", but users lose data"), c.prose(say.Capitalized(reason))))
	c.cautions()
	switch {
	case r.Cluster != nil:
		c.cluster()
	case triage.IsChange(r):
		c.change(view.Packages(r), lastLine)
	default:
		c.catalog(view.Packages(r))
	}
	if len(c.dropped) > 0 {
		fmt.Fprintf(c, "Left out to fit a GitHub comment: %s. `--all` or `-o html` shows everything.\n", say.List(c.dropped, 0))
	}
	_, err := w.WriteString(say.Join("\n", strings.TrimRight(c.String(), "\n")+"\n", lastLine))
	return err
}

func (c *comment) catalog(views []*view.Package) {
	views = view.WorstPackagesFirst(views)
	detailed := lists.Filter(views, func(v *view.Package) bool { return !v.Quiet() || len(views) == 1 })
	c.add("the faults of the graph", c.list(view.GraphAloneTitle, view.GraphAloneLines(c.r, views, c.style), commentFindings))
	c.overview(views, detailed)
	// The waivers come after the packages, but must not be crowded out by them.
	closing := &comment{r: c.r, style: c.style}
	closing.add("the waivers", c.waivers())
	omitted := 0
	for _, v := range detailed {
		if omitted > 0 || !c.fits(closing.Len(), c.packageBlock(v, len(detailed) == 1)) {
			omitted++
		}
	}
	c.add("the closing sections", closing.String())
	c.dropped = slices.Concat(c.dropped, closing.dropped)
	if omitted > 0 {
		c.dropped = append(c.dropped, "the details of "+say.Count(omitted, "package"))
	}
}

// fits adds the block, if that leaves the reserve free.
func (c *comment) fits(reserve int, block string) bool {
	if !c.style.All && c.Len()+len(block)+reserve > commentBudget {
		return false
	}
	c.WriteString(block)
	return true
}

func (c *comment) add(name, block string) {
	if !c.fits(0, block) {
		c.dropped = append(c.dropped, name)
	}
}

func (c *comment) cut(text string) string {
	return view.Room{Longest: c.style.Limit(longestInComment)}.Cut(text)
}

func (c *comment) prose(text string) string { return plaintext.Markdown(c.cut(text)) }

func (c *comment) cell(text string) string {
	return say.If(text != "", plaintext.CodeCell(c.cut(text)))
}

// text is prose for a table's cell.
func (c *comment) text(text string) string { return c.prose(strings.ReplaceAll(text, "|", " ")) }

// bullets lists lines that are Markdown already, under a title.
func bullets(title string, lines []string, rest int) string {
	if len(lines) == 0 {
		return ""
	}
	return say.If(title != "", "**"+title+"**\n\n") + "- " + strings.Join(lines, "\n- ") + say.If(rest > 0, "\n- and "+say.Number(rest)+" more, which `--all` shows") + "\n\n"
}

func (c *comment) list(title string, lines []string, limit int) string {
	lines, rest := lists.First(lines, c.style.Limit(limit))
	return bullets(title, lists.Map(lines, c.prose), rest)
}

func folded(summaryHTML, body string, open bool) string {
	return "<details" + say.If(open, " open") + "><summary>" + summaryHTML + "</summary>\n\n" + body + "</details>\n\n"
}

// overview takes the views worst first, so that the notable ones lead.
func (c *comment) overview(views, notable []*view.Package) {
	totals := view.TallyAll(views)
	summary := say.Join(" ", c.prose(say.Sentence(say.Join("; ", totals.Headline("upgrade"), view.GapWords(view.WithOverall(c.r, views))))+" "+view.ScopeWords(c.r)), c.prose(totals.HypotheticalWords()))
	if c.r.Catalog.Source != "" {
		summary = "In " + plaintext.Code(c.cut(c.r.Catalog.Source)) + ", " + summary
	} else {
		summary = say.Capitalized(summary)
	}
	c.add("the summary", summary+"\n\n"+say.If(c.r.Summary.Edges.Total > 1, bullets("", view.TotalLines(c.r, views), 0)))
	c.add("the causes of unknown upgrades", c.list("Could not be checked", view.UncheckedLines(c.r, views, c.style), view.ShownItems))
	c.add("the problems", c.list(view.ProblemsTitle, view.ProblemLinesOf([]*view.Package{view.Overall(c.r)}, false, c.style), view.ShownItems))
	c.add("the shared causes", c.list(view.SharedTitle, view.SharedLines(views), view.ShownItems))
	c.add("the table of releases", c.releaseTotals(views))
	if len(views) < 2 || len(notable) == 0 {
		return
	}
	shown, _ := lists.First(notable, c.style.Limit(commentPackages))
	table := view.MarkdownRow(slices.Concat([]string{"Package"}, view.HarmColumns, []string{"Main cause"})...) + "|---|" + strings.Repeat("--:|", len(view.HarmColumns)) + "---|\n"
	for _, v := range shown {
		cause := say.Join(", ", c.cell(v.MainCause()), c.text(say.If(v.RejectedOn() != "", "rejected on "+v.RejectedOn())))
		table += view.MarkdownRow(slices.Concat([]string{c.cell(v.Name)}, v.HarmCounts(), []string{cause})...)
	}
	if unlisted := view.UnlistedWords(views[len(shown):]); unlisted != "" {
		table += "\nNot listed: " + unlisted + ".\n"
	}
	table += "\n" + view.HarmLegend + "\n\n"
	if len(shown) > view.UnfoldedPackages {
		table = folded("Packages, worst first", table, false)
	}
	c.add("the table of packages", table)
}

func (c *comment) waivers() string {
	return c.list("Waivers", view.WaiverLines(c.r, c.style), view.ShownRows)
}

func (c *comment) packageBlock(v *view.Package, open bool) string {
	var strandedLines []string
	for _, group := range v.StrandedByChannels(v.Stranded) {
		for _, line := range v.StuckLines(group.Stuck, c.style) {
			strandedLines = append(strandedLines, "In "+view.ChannelWords(group.Channels)+", "+line)
		}
	}
	h := v.HistoryOf(c.style)
	shown, rest := view.Spread(h.Introduced, c.style.Limit(commentFindings))
	body := say.If(switchedOff(v), "The preflight is switched off for this package.\n\n") + c.edgeTable(v, v.Upgrades) + c.releaseGrid(v, v.Upgrades) +
		c.list("Where the graph comes from", v.BuiltLines(), view.ShownItems) +
		c.list("Assumed", v.AssumptionLines(), 0) +
		c.list("Defects that fail the run", v.FailingDefectLines(), view.ShownRows) +
		c.list("Stranded, with no route to the head", strandedLines, view.ShownItems) +
		c.list(view.ProblemsTitle, view.ProblemLinesOf([]*view.Package{v}, false, c.style), view.ShownItems) +
		c.list("Deprecated", v.DeprecationLines(c.style), view.ShownItems) +
		c.list(view.CeilingTitle, v.CeilingLines(c.style), view.ShownItems) +
		bullets("Findings, by cause", c.causeLines(v, shown, always, nil), len(view.FindingsOf(rest))) +
		c.list(view.StandingTitle, v.StandingLines(h.Standing, v.Upgrades, c.style), view.ShownItems) +
		c.list(view.RemediesTitle, v.RemedyLines(c.r, h, c.style), view.ShownRows) + c.advice(v)
	return c.foldedPackage(v, v.Tally.Headline("upgrade"), body+c.explainLine(v, v.Upgrades), open)
}

func (c *comment) edgeTable(v *view.Package, edges []*view.Edge) string {
	rows, rest := view.KeepRows(v.EdgeRows(edges, c.style), c.style.Limit(min(view.ShownRows, c.room.Rows)))
	if len(rows) == 0 {
		return ""
	}
	table := view.MarkdownRow("Upgrades", "Count", "Verdict", "Why") + "|---|--:|---|---|\n"
	for _, row := range rows {
		verdict := c.text(row.Look.Verdict)
		if row.Look.Fails {
			verdict = "**" + verdict + "**"
		}
		table += view.MarkdownRow(c.cell(v.RowWords(row)), say.Number(len(row.Edges)), verdict, c.cell(row.RuleWords(c.style.Limit(2))))
	}
	return table + say.If(rest.Total > 0, "\nNot listed: "+view.CountWords(rest)+".\n") + "\n"
}
