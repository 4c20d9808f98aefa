package render

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// How much the table shows without --all.
const (
	detailedPackages = 4
	unfoldedPackages = 20
	detailedChannels = 4
	shownEdgeRows    = 30
	shownRows        = 20
	shownFindings    = 12
	shownItems       = 5
)

// terminal writes a report for people to read.
type terminal struct {
	*screen.Screen
	r     *result.Report
	style Style
	room  room
	// fixes holds the rules of the findings shown so far.
	fixes []string
	// told numbers the findings that were explained in full, and advised counts the fixes that were.
	told              map[string]int
	numbered, advised int
}

func newTerminal(w *bufio.Writer, r *result.Report, style Style) *terminal {
	return &terminal{Screen: screen.New(w, style.Width, style.Color, style.All), r: r, style: style, room: fullRoom, told: map[string]int{}}
}

// Table writes the report for a terminal.
func Table(w *bufio.Writer, r *result.Report, style Style) error {
	t, views := newTerminal(w, r, style), viewPackages(r)
	switch {
	case r.Cluster != nil:
		t.cluster()
	case r.Catalog.Kind == result.FromPair && len(views) == 1 && len(views[0].edges) == 1:
		t.explanation(views[0])
		t.waivers()
	case triage.IsChange(r):
		return changeTable(w, r, views, style)
	default:
		t.audit(views)
	}
	t.outcome()
	return t.Err()
}

func (t *terminal) audit(views []*packageView) {
	title := cmp.Or(t.r.Catalog.Source, "The catalog")
	if len(views) == 1 {
		title = views[0].Name
	}
	totals := tallyAll(views)
	t.Heading("%s: %s", title, joined("; ", totals.headline("upgrade"), gapWords(withOverall(t.r, views))))
	t.scope(totals)
	t.section(graphAloneTitle, graphAloneLines(t.r, views, t.style))
	t.releaseTotals(views)
	views = worstPackagesFirst(views)
	if len(views) > 1 {
		t.summary(views)
	} else {
		t.unknown(views)
	}
	t.problems([]*packageView{overall(t.r)})
	if t.detailed(views) {
		t.packagesInFull(views)
	} else {
		t.problems(views)
	}
	t.waivers()
	t.next(views, func(v *packageView) []*edgeView { return v.edges })
}

// scope follows the headline of those totals.
func (t *terminal) scope(totals tally) {
	t.Say(0, screen.Faint, "%s", scopeWords(t.r))
	t.cautions()
	if words := totals.hypotheticalWords(); words != "" {
		t.Say(0, screen.Yellow, "%s", words)
	}
}

func (t *terminal) packagesInFull(views []*packageView) {
	for _, v := range views {
		if len(views) > 1 {
			t.Heading("== %s: %s", v.Name, v.tally.headline("upgrade"))
		}
		t.packageInFull(v)
	}
}

func (t *terminal) detailed(views []*packageView) bool {
	return len(views) <= detailedPackages || len(t.r.Settings.Packages) > 0 && t.style.All
}

// items writes the first few lines of a list.
func (t *terminal) items(indent int, lines []string) {
	lines, rest := firstOf(lines, t.style.limit(t.room.items))
	for _, line := range lines {
		t.Item(indent, screen.Plain, "%s", t.Clip(t.room.cut(line), 6))
	}
	t.leftOut(indent, rest, number(rest)+" more")
}

func (t *terminal) section(title string, lines []string) {
	if len(lines) > 0 {
		t.Heading("%s", title)
		t.items(2, lines)
	}
}

func (t *terminal) leftOut(indent, n int, what string) {
	if n > 0 {
		t.Say(indent, screen.Faint, "Not shown: %s. --all shows %s.", what, agree(n, "it", "them"))
	}
}

func (t *terminal) unknown(views []*packageView) {
	t.section("Could not be checked", uncheckedLines(t.r, views, t.style))
}

func (t *terminal) problems(views []*packageView) {
	t.section(problemsTitle, problemLinesOf(views, len(views) > 1, t.style))
}

func (t *terminal) noteFix(rule string) {
	if !slices.Contains(t.fixes, rule) {
		t.fixes = append(t.fixes, rule)
	}
}

// waivers lists them all: someone wrote each by hand, and none may go unseen.
func (t *terminal) waivers() {
	inScope := lists.Filter(t.r.Waivers, func(w result.Waiver) bool { return t.style.All || w.Status != result.WaiverOutOfScope })
	if len(t.r.Waivers) > 0 {
		t.Heading("Waivers")
	}
	for _, w := range inScope {
		tone := screen.Yellow
		if w.Status == result.WaiverUsed || w.Status == result.WaiverOutOfScope {
			tone = screen.Plain
		}
		t.Field(2, fmt.Sprintf("%-8s", w.Status+":"), tone, plaintext.Prose(waiverWords(w)))
	}
	rest := len(t.r.Waivers) - len(inScope)
	t.leftOut(2, rest, counted(rest, "waiver")+" for what this run left out")
}

// next suggests commands for the worst of the edges that pick finds.
func (t *terminal) next(views []*packageView, pick func(*packageView) []*edgeView) {
	var worstView *packageView
	var worst *edgeView
	for _, v := range views {
		if e := v.worstEdge(pick(v)); e != nil && (worst == nil || compareEdges(e, worst) < 0) {
			worstView, worst = v, e
		}
	}
	explain := worstView.explainCommand(t.r, worst)
	if explain == "" {
		return
	}
	t.Heading("To see more")
	if !t.detailed(views) && !triage.IsChange(t.r) {
		t.Verbatim(2, screen.Cyan, worstView.command(t.r, "check"))
	}
	t.Verbatim(2, screen.Cyan, explain)
	blocked := slices.Concat(lists.Map(worstView.Stranded, worstView.strandedAt), lists.Map(worstView.Detours, worstView.detourAt))
	if !t.room.terse() && slices.ContainsFunc(blocked, func(b stuckBundle) bool { return b.bundle == worst.From }) {
		t.Verbatim(2, screen.Cyan, worstView.command(t.r, "path", worst.From))
	}
}

func (t *terminal) outcome() {
	word, reason := outcomeWords(t.r)
	var tone screen.Tone
	switch t.r.Summary.Outcome {
	case result.Pass:
		tone = screen.Green
		if DataLoss(t.r) != "" {
			tone = screen.Yellow
		}
	case result.Fail:
		tone = screen.Red
	default:
		tone = screen.Magenta
	}
	t.Gap()
	t.Verbatim(0, screen.Bold+";"+tone, plaintext.Line(word+": "+reason))
}

func verdictTone(v result.Verdict) screen.Tone {
	switch v {
	case result.Rejected:
		return screen.Red
	case result.Conditional:
		return screen.Yellow
	case result.Accepted:
		return screen.Green
	default:
		return screen.Magenta
	}
}

func textCell(text string) screen.Cell { return screen.Cell{Text: text} }

// countCell leaves zero blank, so that the eye finds the rest.
func countCell(n int, tone screen.Tone) screen.Cell {
	return screen.Cell{Text: when(n > 0, number(n)), Tone: tone}
}
