package render

import (
	"bufio"
	"fmt"
	"html"
	"slices"
	"strings"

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
	dropped []string
}

// Markdown writes a comment that fits a pull request.
func Markdown(w *bufio.Writer, r *result.Report, style Style) error {
	c, views := &comment{r: r, style: style}, viewPackages(r)
	word, reason := outcomeWords(r)
	c.add("the outcome", fmt.Sprintf("## catalog-audit: %s\n\n**%s**\n\n", word, c.prose(capitalized(reason))))
	var detailed []*packageView
	if isChange(r) {
		detailed = changedPackages(views)
		totals := totalChanges(views)
		c.add("the summary", joined(" ", c.prose(changeTitle(r)+": "+sentence(totals.headline())+" "+scopeWords(r)), c.prose(totals.fresh.hypotheticalWords()))+"\n\n")
	} else {
		views = worstPackagesFirst(views)
		detailed = filtered(views, func(v *packageView) bool { return !v.quiet() || len(views) == 1 })
		c.overview(views, detailed)
	}
	// These come after the packages, but must not be crowded out by them.
	closing := &comment{r: r, style: style}
	closing.closing(views)
	omitted := 0
	for i, v := range detailed {
		if omitted > 0 || !c.fits(closing.Len(), c.packageBlock(v, i == 0 && (len(detailed) == 1 || isChange(r)))) {
			omitted++
		}
	}
	c.add("the closing sections", closing.String())
	dropped := slices.Concat(c.dropped, closing.dropped)
	if omitted > 0 {
		dropped = append(dropped, "the details of "+counted(omitted, "package"))
	}
	if len(dropped) > 0 {
		fmt.Fprintf(c, "Left out to fit a GitHub comment: %s. `--all` or `-o html` shows everything.\n", listed(dropped, 0))
	}
	_, err := w.WriteString(strings.TrimRight(c.String(), "\n") + "\n")
	return err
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
	if runes := []rune(text); !c.style.All && len(runes) > longestInComment {
		return string(runes[:longestInComment]) + "..."
	}
	return text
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
	return bullets(title, mapped(lines, c.prose), rest)
}

func markdownRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func folded(summaryHTML, body string, open bool) string {
	return "<details" + when(open, " open") + "><summary>" + summaryHTML + "</summary>\n\n" + body + "</details>\n\n"
}

// overview takes the views worst first, so that the notable ones lead.
func (c *comment) overview(views, notable []*packageView) {
	totals := tallyAll(views)
	summary := joined(" ", c.prose(sentence(totals.headline("upgrade"))+" "+scopeWords(c.r)), c.prose(totals.hypotheticalWords()))
	if c.r.Catalog.Source != "" {
		summary = "In " + plaintext.Code(c.cut(c.r.Catalog.Source)) + ", " + summary
	} else {
		summary = capitalized(summary)
	}
	c.add("the summary", summary+"\n\n"+when(c.r.Summary.Edges.Total > 1, bullets("", totalLines(c.r, views), 0)))
	c.add("the table of releases", c.releaseTotals(views))
	if len(views) < 2 || len(notable) == 0 {
		return
	}
	shown, _ := firstOf(notable, c.style.limit(commentPackages))
	table := markdownRow("Package", "Rejected", "Unknown", "Conditional", "Accepted", "Stranded", "Main cause") + "|---|--:|--:|--:|--:|--:|---|\n"
	for _, v := range shown {
		table += markdownRow(c.cell(v.Name), number(v.counts.Rejected), number(v.counts.Unknown), number(v.counts.Conditional),
			number(v.counts.Accepted), number(distinctBundles(v.Stranded)), joined(", ", c.cell(v.mainCause()), c.text(when(v.rejectedOn() != "", "rejected on "+v.rejectedOn()))))
	}
	if unlisted := unlistedWords(views[len(shown):]); unlisted != "" {
		table += "\nNot listed: " + unlisted + ".\n"
	}
	table += "\n"
	if len(shown) > unfoldedPackages {
		table = folded("Packages, worst first", table, false)
	}
	c.add("the table of packages", table)
}

func (c *comment) closing(views []*packageView) {
	if isChange(c.r) {
		c.add("what was fixed", c.list("Fixed", fixedLines(views, c.style), shownItems)+
			c.list("No longer offered, and failed in the baseline", withdrawnLines(views, c.style), shownItems)+
			c.list(newlyDetectedTitle, newlyDetectedLines(views, c.style), shownItems)+
			c.list("Pruned from the catalog, but judged", prunedLines(views, c.style), shownItems))
		if words := totalChanges(views).restWords(c.r); words != "" {
			c.add("the unchanged totals", words+"\n\n")
		}
	}
	c.add("the causes of unknown upgrades", c.list("Could not be checked", uncheckedLines(views, c.style), shownItems))
	waivers := filtered(c.r.Waivers, func(w result.Waiver) bool { return c.style.All || w.Status != result.WaiverOutOfScope })
	slices.SortStableFunc(waivers, func(a, b result.Waiver) int {
		return trueFirst(a.Status != result.WaiverUsed, b.Status != result.WaiverUsed)
	})
	c.add("the waivers", c.list("Waivers", mapped(waivers, func(w result.Waiver) string { return joined(": ", string(w.Status), waiverWords(w)) }), shownRows))
}

func (c *comment) packageBlock(v *packageView, open bool) string {
	edges, stranded, pick, title := v.edges, v.Stranded, (*edgeView).causes, v.tally.headline("upgrade")
	var declared []string
	if isChange(c.r) {
		edges, stranded, pick = v.newEdges(), filtered(stranded, newlyStranded), newCauses
		declared = v.declaredLines(c.r, edges, c.style)
		title = totalChanges([]*packageView{v}).headline()
	}
	var strandedLines []string
	for _, group := range v.strandedByChannels(stranded) {
		for _, line := range v.stuckLines(group.stuck, c.style) {
			strandedLines = append(strandedLines, "In "+channelWords(group.channels)+", "+line)
		}
	}
	body := when(v.switchedOff(), "The preflight is switched off for this package.\n\n") + c.edgeTable(v, edges) + c.releaseGrid(v, edges) +
		c.list("Where the graph comes from", slices.Concat(v.builtLines(), declared), shownItems) +
		c.list("Assumed", v.assumptionLines(), 0) +
		c.list("Defects that fail the run", v.failingDefectLines(), shownRows) +
		c.list("Advice", mapped(v.Advice, func(a result.RangeAdvice) string { return v.adviceWords(a) + when(a.Widest != "", " '"+a.Widest+"'") }), shownItems) +
		c.list("Stranded, with no route to the head", strandedLines, shownItems) +
		c.list("Problems in the upgrade graph", v.problemLines(c.style), shownItems) +
		c.list("Deprecated", v.deprecationLines(c.style), shownItems) +
		c.list(ceilingTitle, v.ceilingLines(c.style), shownItems) +
		c.findings(v, v.uses(edges, pick))
	if explain := v.explainCommand(c.r, v.worstEdge(edges)); explain != "" {
		body += "One upgrade in full: " + plaintext.Code(explain) + "\n\n"
	}
	return folded("<code>"+html.EscapeString(plaintext.Line(c.cut(v.Name)))+"</code>: "+title, body, open)
}

func (c *comment) edgeTable(v *packageView, edges []*edgeView) string {
	rows, rest := keepRows(v.edgeRows(edges, c.style), c.style.limit(shownRows))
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

func (c *comment) findings(v *packageView, uses []*findingUse) string {
	shown, rest := v.choose(uses, c.style.limit(commentFindings))
	lines := mapped(shown, func(u *findingUse) string {
		where := joined(" ", subject(u.Finding), u.Path)
		return when(where != "", plaintext.Code(c.cut(where))+": ") + c.prose(sentence(u.Message)) + "<br>" + plaintext.Code(c.cut(u.Rule)) + ": " +
			c.prose(v.effect(u)) + ". On " + plaintext.Code(c.cut(v.edgeWords(u.edges, c.style))) + "."
	})
	var fixes []string
	for _, id := range v.rulesOf(mapped(shown, (*findingUse).finding)) {
		if rule := findRule(c.r, id); rule.Fix != "" {
			fixes = append(fixes, plaintext.Code(c.cut(id))+": "+c.prose(rule.Fix))
		}
	}
	return bullets("Findings", lines, len(rest)) + bullets("How to fix", fixes, 0)
}
