package text

import (
	"html"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
)

// change writes the report on a change after the outcome, in as much detail as its budget allows.
// It leaves room for the last line, if there is one.
func (c *comment) change(views []*view.Package, lastLine string) {
	before := c.String()
	var last *comment
	layOut := func(room view.Room) (string, error) {
		last = &comment{r: c.r, style: c.style, room: room}
		last.WriteString(before)
		last.changeInRoom(views)
		return say.Join("\n", strings.TrimRight(last.String(), "\n")+"\n", lastLine), nil
	}
	_, _ = view.Fitted(c.r, c.style, view.TighterRooms, layOut)
	// A reviewer has no command at hand, so patches come on top of the budget.
	if room := last.room; len(c.r.Edits) > 0 {
		room.Patches = true
		_, _ = layOut(room)
	}
	c.WriteString(strings.TrimPrefix(strings.TrimRight(last.String(), "\n")+"\n\n", before))
	c.dropped = append(c.dropped, last.dropped...)
}

func (c *comment) changeInRoom(views []*view.Package) {
	changed := view.ChangedPackages(views)
	c.add("the summary", c.prose(view.ChangeTitle(c.r)+": "+say.Sentence(view.TotalChanges(view.WithOverall(c.r, views)).Headline()))+" "+c.prose(view.ScopeWords(c.r))+"\n\n")
	c.add("the causes of unknown upgrades", c.items("Could not be checked", view.UncheckedLines(c.r, views, c.style)))
	detailed, others := c.room.Split(changed, c.style)
	for i, v := range detailed {
		c.add("the details of "+c.prose(v.Name), c.newInPackage(v, i == 0))
	}
	c.add("the other packages", c.items(view.OtherPackagesTitle(detailed), view.OtherPackageLines(c.r, others, c.style)))
	c.add("the problems", c.items(view.ProblemsTitle, view.ProblemLinesOf(view.WithOverall(c.r, changed), true, c.style)))
	if c.room.Asides {
		for _, aside := range view.AsidesOf(views, c.style) {
			c.add("what was fixed", c.items(aside.Title, aside.Lines))
		}
		c.add("the waivers", c.waivers())
	} else if !c.room.Terse() {
		c.add("the waivers", c.items("Waivers", view.WaiverLines(c.r, c.style)))
	}
	if words := view.ClosingWords(c.r, views, c.room, c.style); words != "" {
		c.add("the unchanged totals", plaintext.Markdown(words)+"\n\n")
	}
}

func (c *comment) items(title string, lines []string) string {
	return c.list(title, lists.Map(lines, c.room.Cut), c.room.Items)
}

func (c *comment) newInPackage(v *view.Package, open bool) string {
	n := v.NewsOf(c.r, c.style)
	var own string
	if len(n.Own) > 0 {
		shown, rest := view.Spread(n.Own, c.style.Limit(c.room.Causes))
		several := len(v.Authors(n)) > 1
		lines := c.causeLines(v, shown, func(one *view.Cause) bool { return several || one.Standing || c.style.All }, &view.Fixes{})
		own = bullets(c.prose(say.Capitalized(v.OwnTitle(n))), lines, len(view.FindingsOf(rest)))
	}
	var remarks []string
	for _, lines := range [][]string{
		v.FailingDefectLines(), say.NonEmpty(v.InheritedWords(n)), v.NewlyStrandedLines(c.style), v.WarnedLines(c.style),
		say.NonEmpty(view.StandingWords(n.Standing), v.SwitchWords(n.Edges), say.If(switchedOff(v), "The preflight is switched off for this package.")),
		v.AssumptionLines(), v.DeclaredLines(c.r, n.Edges, c.style),
	} {
		shown, rest := lists.First(lines, c.style.Limit(max(c.room.Items, 1)))
		remarks = append(remarks, lists.Map(shown, c.prose)...)
		remarks = append(remarks, say.NonEmpty(say.If(rest > 0, "and "+say.Number(rest)+" more, which `--all` shows"))...)
	}
	title := "Also"
	if !n.OwnLeads {
		title = c.prose(say.Capitalized(v.NewsTitle(n)))
	}
	body := say.If(n.OwnLeads, own) + bullets(title, remarks, 0) + say.If(!n.OwnLeads, own) +
		bullets("From before this change", c.causeLines(v, n.Examples(c.room, c.style), always, nil), 0) + c.advice(v)
	if c.style.All {
		body += c.list("Where the graph comes from", v.BuiltLines(), 0) + c.list("Deprecated", v.DeprecationLines(c.style), 0) + c.list(view.CeilingTitle, v.CeilingLines(c.style), 0)
	}
	if c.room.Rows > 0 {
		body += c.edgeTable(v, n.Edges) + c.releaseGrid(v, n.Edges)
	}
	return c.foldedPackage(v, view.TotalChanges([]*view.Package{v}).Headline(), body+say.If(!c.room.Terse(), c.explainLine(v, n.Edges)), open)
}

func (c *comment) foldedPackage(v *view.Package, title, body string, open bool) string {
	return folded("<code>"+html.EscapeString(plaintext.Line(c.cut(v.Name)))+"</code>: "+title, body, open)
}

func (c *comment) explainLine(v *view.Package, edges []*view.Edge) string {
	explain := v.ExplainCommand(c.r, v.WorstEdge(edges))
	return say.If(explain != "", "One upgrade in full: "+plaintext.Code(explain)+"\n\n")
}

// causeLines gives each cause a line of Markdown, with its fix unless told is nil.
func (c *comment) causeLines(v *view.Package, causes []*view.Cause, withOrigin func(*view.Cause) bool, told *view.Fixes) []string {
	code := func(text string) string { return plaintext.Code(c.cut(text)) }
	return lists.Map(causes, func(one *view.Cause) string {
		line := say.Join(": ", view.PlaceWords(one.Findings, c.style.Limit(c.room.Places), code), c.prose(say.Sentence(c.room.Cut(view.SharedMessage(one.Findings))))) +
			"<br>" + code(one.Rule) + ": " + c.prose(say.Sentence(one.Effect))
		if withOrigin(one) {
			line += " " + c.prose(say.Capitalized(v.OriginWords(one.Origin))) + ", on " + code(v.EdgeWords(one.Edges, c.style)) + "."
		}
		if told != nil {
			fix := told.OfCause(c.r, one)
			line += say.If(fix != "", "<br>**Fix:** "+c.prose(fix))
		}
		return line
	})
}
