package render

import (
	"bufio"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// changeTable writes the report on a change, in as much detail as its budget allows.
func changeTable(w *bufio.Writer, r *result.Report, views []*packageView, style Style) error {
	text, err := fitted(r, style, slices.Concat(roomsWithPatches(r), tighterRooms), func(room room) (string, error) {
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
func (t *terminal) changes(views []*packageView) {
	totals, changed := totalChanges(withOverall(t.r, views)), changedPackages(views)
	t.Heading("%s: %s", changeTitle(t.r), totals.headline())
	t.Say(0, screen.Faint, "%s", scopeWords(t.r))
	t.cautions()
	hasUnknown := t.r.Summary.Outcome == result.Incomplete || totals.fresh.unknown() > 0 || totals.gap != ""
	graphFirst := readNothing(t.r) && t.r.Summary.Outcome == result.Fail
	if hasUnknown && !graphFirst {
		t.unknown(views)
	}
	detailed, others := t.room.split(changed, t.style)
	for _, v := range detailed {
		t.newInPackage(v)
	}
	t.section(otherPackagesTitle(detailed), otherPackageLines(t.r, others, t.style))
	if hasUnknown && graphFirst {
		t.unknown(views)
	}
	t.section(problemsTitle, problemLinesOf(withOverall(t.r, changed), len(changed) > 1 || len(detailed) == 0, t.style))
	if t.room.asides {
		for _, aside := range asidesOf(views, t.style) {
			t.section(aside.title, aside.lines)
		}
		t.waivers()
	} else if !t.room.terse() {
		t.section("Waivers", waiverLines(t.r, t.style))
	}
	if words := closingWords(t.r, views, t.room, t.style); words != "" {
		t.Gap()
		t.Say(0, screen.Plain, "%s", words)
	}
	if t.style.All && totals.rest.Total > 0 {
		for _, v := range worstPackagesFirst(views) {
			t.Heading("== All of %s: %s", v.Name, v.tally.headline("upgrade"))
			t.packageInFull(v)
		}
	}
	if !t.room.terse() || t.r.Summary.Outcome != result.Pass {
		t.next(changed, (*packageView).newEdges)
	}
}

func (t *terminal) newInPackage(v *packageView) {
	n := v.newsOf(t.r, t.style)
	t.Heading("New in %s", joined(": ", v.Name, v.newsTitle(n)))
	if n.ownLeads {
		t.ownCauses(v, n)
	}
	t.items(2, v.failingDefectLines())
	t.olderCauses(v, n)
	t.items(2, slices.Concat(v.newlyStrandedLines(t.style), v.warnedLines(t.style)))
	if len(n.own) > 0 && !n.ownLeads {
		t.Say(2, screen.Bold, "%s:", capitalized(v.ownTitle(n)))
		t.ownCauses(v, n)
	}
	t.items(2, slices.Concat(nonEmpty(v.switchWords(n.edges)), v.assumptionLines(), v.declaredLines(t.r, n.edges, t.style)))
	t.packageNotices(2, v)
	t.advice(2, v.advice(t.r, t.style))
	if t.room.rows > 0 {
		t.Gap()
		var marks legend
		t.edgeList(v, n.edges, "", &marks)
		t.releaseGrid(v, n.edges, &marks)
		t.legend(marks)
	}
	if t.style.All && len(n.edges) == len(v.edges) {
		t.notes(v)
	}
}

func (t *terminal) ownCauses(v *packageView, n *news) {
	shown, rest := spread(n.own, t.style.limit(t.room.causes))
	several := len(v.authors(n)) > 1
	var told fixes
	for _, same := range byEffect(shown) {
		t.causes(v, same, func(c *cause) bool { return several || c.Standing || t.style.All }, told.ofCause(t.r, same[0]))
	}
	t.causesLeftOut(rest)
}

// olderCauses tells what came before the change.
func (t *terminal) olderCauses(v *packageView, n *news) {
	if words := v.inheritedWords(n); words != "" {
		t.Item(2, screen.Yellow, "%s", words)
	}
	t.items(2, nonEmpty(standingWords(n.standing)))
	for _, same := range byEffect(n.examples(t.room, t.style)) {
		t.causes(v, same, always, "")
	}
}
