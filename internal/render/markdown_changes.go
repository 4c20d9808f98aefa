package render

import (
	"html"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
)

// change writes the report on a change after the outcome, in as much detail as its budget allows.
// It leaves room for the last line, if there is one.
func (c *comment) change(views []*packageView, lastLine string) {
	before := c.String()
	var last *comment
	layOut := func(room room) (string, error) {
		last = &comment{r: c.r, style: c.style, room: room}
		last.WriteString(before)
		last.changeInRoom(views)
		return joined("\n", strings.TrimRight(last.String(), "\n")+"\n", lastLine), nil
	}
	_, _ = fitted(c.r, c.style, tighterRooms, layOut)
	// A reviewer has no command at hand, so patches come on top of the budget.
	if room := last.room; len(c.r.Edits) > 0 {
		room.patches = true
		_, _ = layOut(room)
	}
	c.WriteString(strings.TrimPrefix(strings.TrimRight(last.String(), "\n")+"\n\n", before))
	c.dropped = append(c.dropped, last.dropped...)
}

func (c *comment) changeInRoom(views []*packageView) {
	changed := changedPackages(views)
	c.add("the summary", c.prose(changeTitle(c.r)+": "+sentence(totalChanges(withOverall(c.r, views)).headline()))+" "+c.prose(scopeWords(c.r))+"\n\n")
	c.add("the causes of unknown upgrades", c.items("Could not be checked", uncheckedLines(c.r, views, c.style)))
	detailed, others := c.room.split(changed, c.style)
	for i, v := range detailed {
		c.add("the details of "+c.prose(v.Name), c.newInPackage(v, i == 0))
	}
	c.add("the other packages", c.items(otherPackagesTitle(detailed), otherPackageLines(c.r, others, c.style)))
	c.add("the problems", c.items(problemsTitle, problemLinesOf(withOverall(c.r, changed), true, c.style)))
	if c.room.asides {
		for _, aside := range asidesOf(views, c.style) {
			c.add("what was fixed", c.items(aside.title, aside.lines))
		}
		c.add("the waivers", c.waivers())
	} else if !c.room.terse() {
		c.add("the waivers", c.items("Waivers", waiverLines(c.r, c.style)))
	}
	if words := closingWords(c.r, views, c.room, c.style); words != "" {
		c.add("the unchanged totals", plaintext.Markdown(words)+"\n\n")
	}
}

func (c *comment) items(title string, lines []string) string {
	return c.list(title, lists.Map(lines, c.room.cut), c.room.items)
}

func (c *comment) newInPackage(v *packageView, open bool) string {
	n := v.newsOf(c.r, c.style)
	var own string
	if len(n.own) > 0 {
		shown, rest := spread(n.own, c.style.limit(c.room.causes))
		several := len(v.authors(n)) > 1
		lines := c.causeLines(v, shown, func(one *cause) bool { return several || one.Standing || c.style.All }, &fixes{})
		own = bullets(c.prose(capitalized(v.ownTitle(n))), lines, len(findingsOf(rest)))
	}
	var remarks []string
	for _, lines := range [][]string{
		v.failingDefectLines(), nonEmpty(v.inheritedWords(n)), v.newlyStrandedLines(c.style), v.warnedLines(c.style),
		nonEmpty(standingWords(n.standing), v.switchWords(n.edges), when(v.switchedOff(), "The preflight is switched off for this package.")),
		v.assumptionLines(), v.declaredLines(c.r, n.edges, c.style),
	} {
		shown, rest := firstOf(lines, c.style.limit(max(c.room.items, 1)))
		remarks = append(remarks, lists.Map(shown, c.prose)...)
		remarks = append(remarks, nonEmpty(when(rest > 0, "and "+number(rest)+" more, which `--all` shows"))...)
	}
	title := "Also"
	if !n.ownLeads {
		title = c.prose(capitalized(v.newsTitle(n)))
	}
	body := when(n.ownLeads, own) + bullets(title, remarks, 0) + when(!n.ownLeads, own) +
		bullets("From before this change", c.causeLines(v, n.examples(c.room, c.style), always, nil), 0) + c.advice(v)
	if c.style.All {
		body += c.list("Where the graph comes from", v.builtLines(), 0) + c.list("Deprecated", v.deprecationLines(c.style), 0) + c.list(ceilingTitle, v.ceilingLines(c.style), 0)
	}
	if c.room.rows > 0 {
		body += c.edgeTable(v, n.edges) + c.releaseGrid(v, n.edges)
	}
	return c.foldedPackage(v, totalChanges([]*packageView{v}).headline(), body+when(!c.room.terse(), c.explainLine(v, n.edges)), open)
}

func (c *comment) foldedPackage(v *packageView, title, body string, open bool) string {
	return folded("<code>"+html.EscapeString(plaintext.Line(c.cut(v.Name)))+"</code>: "+title, body, open)
}

func (c *comment) explainLine(v *packageView, edges []*edgeView) string {
	explain := v.explainCommand(c.r, v.worstEdge(edges))
	return when(explain != "", "One upgrade in full: "+plaintext.Code(explain)+"\n\n")
}

// causeLines gives each cause a line of Markdown, with its fix unless told is nil.
func (c *comment) causeLines(v *packageView, causes []*cause, withOrigin func(*cause) bool, told *fixes) []string {
	code := func(text string) string { return plaintext.Code(c.cut(text)) }
	return lists.Map(causes, func(one *cause) string {
		line := joined(": ", placeWords(one.findings, c.style.limit(c.room.places), code), c.prose(sentence(c.room.cut(sharedMessage(one.findings))))) +
			"<br>" + code(one.Rule) + ": " + c.prose(sentence(one.effect))
		if withOrigin(one) {
			line += " " + c.prose(capitalized(v.originWords(one.Origin))) + ", on " + code(v.edgeWords(one.edges, c.style)) + "."
		}
		if told != nil {
			fix := told.ofCause(c.r, one)
			line += when(fix != "", "<br>**Fix:** "+c.prose(fix))
		}
		return line
	})
}
