// Package text writes the reports that people read in a terminal or a pull request.
package text

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// terminal writes a report for people to read.
type terminal struct {
	*screen.Screen
	r     *result.Report
	style render.Style
	room  view.Room
	// fixes holds the rules of the findings shown so far.
	fixes []string
	// told numbers the findings that were explained in full, and advised counts the fixes that were.
	told              map[string]int
	numbered, advised int
}

func newTerminal(w *bufio.Writer, r *result.Report, style render.Style) *terminal {
	return &terminal{Screen: screen.New(w, style.Width, style.Color, style.All), r: r, style: style, room: view.FullRoom, told: map[string]int{}}
}

// Table writes the report for a terminal.
func Table(w *bufio.Writer, r *result.Report, style render.Style) error {
	t, views := newTerminal(w, r, style), view.Packages(r)
	switch {
	case r.Cluster != nil:
		t.cluster()
	case r.Catalog.Kind == result.FromPair && len(views) == 1 && len(views[0].Upgrades) == 1:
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

func (t *terminal) audit(views []*view.Package) {
	title := cmp.Or(t.r.Catalog.Source, "The catalog")
	if len(views) == 1 {
		title = views[0].Name
	}
	totals := view.TallyAll(views)
	t.Heading("%s: %s", title, say.Join("; ", totals.Headline("upgrade"), view.GapWords(view.WithOverall(t.r, views))))
	t.scope(totals)
	t.section(view.GraphAloneTitle, view.GraphAloneLines(t.r, views, t.style))
	t.releaseTotals(views)
	views = view.WorstPackagesFirst(views)
	if len(views) > 1 {
		t.summary(views)
	} else {
		t.unknown(views)
	}
	t.problems([]*view.Package{view.Overall(t.r)})
	if t.detailed(views) {
		t.packagesInFull(views)
	} else {
		t.problems(views)
	}
	t.waivers()
	t.next(views, func(v *view.Package) []*view.Edge { return v.Upgrades })
}

// scope follows the headline of those totals.
func (t *terminal) scope(totals view.Tally) {
	t.Say(0, screen.Faint, "%s", view.ScopeWords(t.r))
	t.cautions()
	if words := totals.HypotheticalWords(); words != "" {
		t.Say(0, screen.Yellow, "%s", words)
	}
}

func (t *terminal) packagesInFull(views []*view.Package) {
	for _, v := range views {
		if len(views) > 1 {
			t.Heading("== %s: %s", v.Name, v.Tally.Headline("upgrade"))
		}
		t.packageInFull(v)
	}
}

func (t *terminal) detailed(views []*view.Package) bool {
	return len(views) <= view.DetailedPackages || len(t.r.Settings.Packages) > 0 && t.style.All
}

// items writes the first few lines of a list.
func (t *terminal) items(indent int, lines []string) {
	lines, rest := lists.First(lines, t.style.Limit(t.room.Items))
	for _, line := range lines {
		t.Item(indent, screen.Plain, "%s", t.Clip(t.room.Cut(line), 6))
	}
	t.leftOut(indent, rest, say.Number(rest)+" more")
}

func (t *terminal) section(title string, lines []string) {
	if len(lines) > 0 {
		t.Heading("%s", title)
		t.items(2, lines)
	}
}

func (t *terminal) leftOut(indent, n int, what string) {
	if n > 0 {
		t.Say(indent, screen.Faint, "Not shown: %s. --all shows %s.", what, say.Agree(n, "it", "them"))
	}
}

func (t *terminal) unknown(views []*view.Package) {
	t.section("Could not be checked", view.UncheckedLines(t.r, views, t.style))
}

func (t *terminal) problems(views []*view.Package) {
	t.section(view.ProblemsTitle, view.ProblemLinesOf(views, len(views) > 1, t.style))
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
		t.Field(2, fmt.Sprintf("%-8s", w.Status+":"), tone, plaintext.Prose(view.WaiverWords(w)))
	}
	rest := len(t.r.Waivers) - len(inScope)
	t.leftOut(2, rest, say.Count(rest, "waiver")+" for what this run left out")
}

// next suggests commands for the worst of the edges that pick finds.
func (t *terminal) next(views []*view.Package, pick func(*view.Package) []*view.Edge) {
	var worstView *view.Package
	var worst *view.Edge
	for _, v := range views {
		if e := v.WorstEdge(pick(v)); e != nil && (worst == nil || view.CompareEdges(e, worst) < 0) {
			worstView, worst = v, e
		}
	}
	explain := worstView.ExplainCommand(t.r, worst)
	if explain == "" {
		return
	}
	t.Heading("To see more")
	if !t.detailed(views) && !triage.IsChange(t.r) {
		t.Verbatim(2, screen.Cyan, worstView.Command(t.r, "check"))
	}
	t.Verbatim(2, screen.Cyan, explain)
	blocked := slices.Concat(lists.Map(worstView.Stranded, worstView.StrandedAt), lists.Map(worstView.Detours, worstView.DetourAt))
	if !t.room.Terse() && slices.ContainsFunc(blocked, func(b view.StuckBundle) bool { return b.Bundle == worst.From }) {
		t.Verbatim(2, screen.Cyan, worstView.Command(t.r, "path", worst.From))
	}
}

func (t *terminal) outcome() {
	word, reason := view.OutcomeWords(t.r)
	var tone screen.Tone
	switch t.r.Summary.Outcome {
	case result.Pass:
		tone = screen.Green
		if view.DataLoss(t.r) != "" {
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
	return screen.Cell{Text: say.If(n > 0, say.Number(n)), Tone: tone}
}
