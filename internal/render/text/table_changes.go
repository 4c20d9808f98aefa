package text

import (
	"bufio"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// changeTable writes the report on a change, in as much detail as its budget allows.
func changeTable(w *bufio.Writer, r *result.Report, views []*view.Package, style render.Style) error {
	text, err := view.Fitted(r, style, slices.Concat(view.RoomsWithPatches(r), view.TighterRooms), func(room view.Room) (string, error) {
		var text strings.Builder
		out := bufio.NewWriter(&text)
		t := newTerminal(out, r, style)
		t.room = room
		t.changes(views)
		t.outcome()
		_ = out.Flush() // a Builder never fails
		return text.String(), t.Err()
	})
	w.WriteString(text)
	return err
}

// changes writes what is new, what is fixed, and the rest as counts.
func (t *terminal) changes(views []*view.Package) {
	totals, changed := view.TotalChanges(view.WithOverall(t.r, views)), view.ChangedPackages(views)
	t.Heading("%s: %s", view.ChangeTitle(t.r), totals.Headline())
	t.Say(0, screen.Faint, "%s", view.ScopeWords(t.r))
	t.cautions()
	hasUnknown := t.r.Summary.Outcome == result.Incomplete || totals.Fresh.Unknown() > 0 || totals.Gap != ""
	graphFirst := view.ReadNothing(t.r) && t.r.Summary.Outcome == result.Fail
	if hasUnknown && !graphFirst {
		t.unknown(views)
	}
	detailed, others := t.room.Split(changed, t.style)
	for _, v := range detailed {
		t.newInPackage(v)
	}
	t.section(view.OtherPackagesTitle(detailed), view.OtherPackageLines(t.r, others, t.style))
	if hasUnknown && graphFirst {
		t.unknown(views)
	}
	t.section(view.ProblemsTitle, view.ProblemLinesOf(view.WithOverall(t.r, changed), len(changed) > 1 || len(detailed) == 0, t.style))
	if t.room.Asides {
		for _, aside := range view.AsidesOf(views, t.style) {
			t.section(aside.Title, aside.Lines)
		}
		t.waivers()
	} else if !t.room.Terse() {
		t.section("Waivers", view.WaiverLines(t.r, t.style))
	}
	if words := view.ClosingWords(t.r, views, t.room, t.style); words != "" {
		t.Gap()
		t.Say(0, screen.Plain, "%s", words)
	}
	if t.style.All && totals.Rest.Total > 0 {
		for _, v := range view.WorstPackagesFirst(views) {
			t.Heading("== All of %s: %s", v.Name, v.Tally.Headline("upgrade"))
			t.packageInFull(v)
		}
	}
	if !t.room.Terse() || t.r.Summary.Outcome != result.Pass {
		t.next(changed, (*view.Package).NewEdges)
	}
}

func (t *terminal) newInPackage(v *view.Package) {
	n := v.NewsOf(t.r, t.style)
	t.Heading("New in %s", say.Join(": ", v.Name, v.NewsTitle(n)))
	if n.OwnLeads {
		t.ownCauses(v, n)
	}
	t.items(2, v.FailingDefectLines())
	t.olderCauses(v, n)
	t.items(2, slices.Concat(v.NewlyStrandedLines(t.style), v.WarnedLines(t.style)))
	if len(n.Own) > 0 && !n.OwnLeads {
		t.Say(2, screen.Bold, "%s:", say.Capitalized(v.OwnTitle(n)))
		t.ownCauses(v, n)
	}
	t.items(2, slices.Concat(say.NonEmpty(v.SwitchWords(n.Edges)), v.AssumptionLines(), v.DeclaredLines(t.r, n.Edges, t.style)))
	t.packageNotices(2, v)
	t.advice(2, v.AdviceFor(t.r, t.style))
	if t.room.Rows > 0 {
		t.Gap()
		var marks legend
		t.edgeList(v, n.Edges, "", &marks)
		t.releaseGrid(v, n.Edges, &marks)
		t.legend(marks)
	}
	if t.style.All && len(n.Edges) == len(v.Upgrades) {
		t.notes(v)
	}
}

func (t *terminal) ownCauses(v *view.Package, n *view.News) {
	shown, rest := view.Spread(n.Own, t.style.Limit(t.room.Causes))
	several := len(v.Authors(n)) > 1
	var told view.Fixes
	for _, same := range view.ByEffect(shown) {
		t.causes(v, same, func(c *view.Cause) bool { return several || c.Standing || t.style.All }, told.OfCause(t.r, same[0]))
	}
	t.causesLeftOut(rest)
}

// olderCauses tells what came before the change.
func (t *terminal) olderCauses(v *view.Package, n *view.News) {
	if words := v.InheritedWords(n); words != "" {
		t.Item(2, screen.Yellow, "%s", words)
	}
	t.items(2, say.NonEmpty(view.StandingWords(n.Standing)))
	for _, same := range view.ByEffect(n.Examples(t.room, t.style)) {
		t.causes(v, same, always, "")
	}
}
