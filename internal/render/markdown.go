package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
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
	style   Style
	room    room
	dropped []string
}

// Markdown writes a comment that fits a pull request.
func Markdown(w *bufio.Writer, r *result.Report, style Style) error {
	c := &comment{r: r, style: style, room: fullRoom}
	word, reason := outcomeWords(r)
	loss := DataLoss(r)
	lastLine := when(loss != "", "**"+c.prose(word+". "+loss)+"**\n")
	c.add("the outcome", fmt.Sprintf("## catalog-audit: %s%s\n\n**%s**\n\n", word, when(loss != "", ", but users lose data"), c.prose(capitalized(reason))))
	c.cautions()
	switch {
	case r.Cluster != nil:
		c.cluster()
	case triage.IsChange(r):
		c.change(viewPackages(r), lastLine)
	default:
		c.catalog(viewPackages(r))
	}
	if len(c.dropped) > 0 {
		fmt.Fprintf(c, "Left out to fit a GitHub comment: %s. `--all` or `-o html` shows everything.\n", listed(c.dropped, 0))
	}
	_, err := w.WriteString(joined("\n", strings.TrimRight(c.String(), "\n")+"\n", lastLine))
	return err
}

func (c *comment) catalog(views []*packageView) {
	views = worstPackagesFirst(views)
	detailed := lists.Filter(views, func(v *packageView) bool { return !v.quiet() || len(views) == 1 })
	c.add("the faults of the graph", c.list(graphAloneTitle, graphAloneLines(c.r, views, c.style), commentFindings))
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
		c.dropped = append(c.dropped, "the details of "+counted(omitted, "package"))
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
	return room{longest: c.style.limit(longestInComment)}.cut(text)
}

func (c *comment) prose(text string) string { return plaintext.Markdown(c.cut(text)) }

func (c *comment) cell(text string) string { return when(text != "", plaintext.CodeCell(c.cut(text))) }

// text is prose for a table's cell.
func (c *comment) text(text string) string { return c.prose(strings.ReplaceAll(text, "|", " ")) }

// bullets lists lines that are Markdown already, under a title.
func bullets(title string, lines []string, rest int) string {
	if len(lines) == 0 {
		return ""
	}
	return when(title != "", "**"+title+"**\n\n") + "- " + strings.Join(lines, "\n- ") + when(rest > 0, "\n- and "+number(rest)+" more, which `--all` shows") + "\n\n"
}

func (c *comment) list(title string, lines []string, limit int) string {
	lines, rest := firstOf(lines, c.style.limit(limit))
	return bullets(title, lists.Map(lines, c.prose), rest)
}

func markdownRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func folded(summaryHTML, body string, open bool) string {
	return "<details" + when(open, " open") + "><summary>" + summaryHTML + "</summary>\n\n" + body + "</details>\n\n"
}

// overview takes the views worst first, so that the notable ones lead.
func (c *comment) overview(views, notable []*packageView) {
	totals := tallyAll(views)
	summary := joined(" ", c.prose(sentence(joined("; ", totals.headline("upgrade"), gapWords(withOverall(c.r, views))))+" "+scopeWords(c.r)), c.prose(totals.hypotheticalWords()))
	if c.r.Catalog.Source != "" {
		summary = "In " + plaintext.Code(c.cut(c.r.Catalog.Source)) + ", " + summary
	} else {
		summary = capitalized(summary)
	}
	c.add("the summary", summary+"\n\n"+when(c.r.Summary.Edges.Total > 1, bullets("", totalLines(c.r, views), 0)))
	c.add("the causes of unknown upgrades", c.list("Could not be checked", uncheckedLines(c.r, views, c.style), shownItems))
	c.add("the problems", c.list(problemsTitle, problemLinesOf([]*packageView{overall(c.r)}, false, c.style), shownItems))
	c.add("the shared causes", c.list(sharedTitle, sharedLines(views), shownItems))
	c.add("the table of releases", c.releaseTotals(views))
	if len(views) < 2 || len(notable) == 0 {
		return
	}
	shown, _ := firstOf(notable, c.style.limit(commentPackages))
	table := markdownRow(slices.Concat([]string{"Package"}, harmColumns, []string{"Main cause"})...) + "|---|" + strings.Repeat("--:|", len(harmColumns)) + "---|\n"
	for _, v := range shown {
		cause := joined(", ", c.cell(v.mainCause()), c.text(when(v.rejectedOn() != "", "rejected on "+v.rejectedOn())))
		table += markdownRow(slices.Concat([]string{c.cell(v.Name)}, v.harmCounts(), []string{cause})...)
	}
	if unlisted := unlistedWords(views[len(shown):]); unlisted != "" {
		table += "\nNot listed: " + unlisted + ".\n"
	}
	table += "\n" + harmLegend + "\n\n"
	if len(shown) > unfoldedPackages {
		table = folded("Packages, worst first", table, false)
	}
	c.add("the table of packages", table)
}

func (c *comment) waivers() string { return c.list("Waivers", waiverLines(c.r, c.style), shownRows) }

func (c *comment) packageBlock(v *packageView, open bool) string {
	var strandedLines []string
	for _, group := range v.strandedByChannels(v.Stranded) {
		for _, line := range v.stuckLines(group.stuck, c.style) {
			strandedLines = append(strandedLines, "In "+channelWords(group.channels)+", "+line)
		}
	}
	h := v.historyOf(c.style)
	shown, rest := spread(h.introduced, c.style.limit(commentFindings))
	body := when(v.switchedOff(), "The preflight is switched off for this package.\n\n") + c.edgeTable(v, v.edges) + c.releaseGrid(v, v.edges) +
		c.list("Where the graph comes from", v.builtLines(), shownItems) +
		c.list("Assumed", v.assumptionLines(), 0) +
		c.list("Defects that fail the run", v.failingDefectLines(), shownRows) +
		c.list("Stranded, with no route to the head", strandedLines, shownItems) +
		c.list(problemsTitle, problemLinesOf([]*packageView{v}, false, c.style), shownItems) +
		c.list("Deprecated", v.deprecationLines(c.style), shownItems) +
		c.list(ceilingTitle, v.ceilingLines(c.style), shownItems) +
		bullets("Findings, by cause", c.causeLines(v, shown, always, nil), len(findingsOf(rest))) +
		c.list(standingTitle, v.standingLines(h.standing, v.edges, c.style), shownItems) +
		c.list(remediesTitle, v.remedyLines(c.r, h, c.style), shownRows) + c.advice(v)
	return c.foldedPackage(v, v.tally.headline("upgrade"), body+c.explainLine(v, v.edges), open)
}

func (c *comment) edgeTable(v *packageView, edges []*edgeView) string {
	rows, rest := keepRows(v.edgeRows(edges, c.style), c.style.limit(min(shownRows, c.room.rows)))
	if len(rows) == 0 {
		return ""
	}
	table := markdownRow("Upgrades", "Count", "Verdict", "Why") + "|---|--:|---|---|\n"
	for _, row := range rows {
		verdict := c.text(row.look.verdict)
		if row.look.fails {
			verdict = "**" + verdict + "**"
		}
		table += markdownRow(c.cell(v.rowWords(row)), number(len(row.edges)), verdict, c.cell(row.ruleWords(c.style.limit(2))))
	}
	return table + when(rest.Total > 0, "\nNot listed: "+countWords(rest)+".\n") + "\n"
}
