// Package text builds the reports that people read in a terminal or a pull request, each as one document.
package text

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The report on a change is read in a CI log or a comment, and fits this many lines.
// A pass that loses data gets as many as a failure.
const (
	failingLines = 50
	passingLines = 20
)

// The order in which the parts of a report get room. The later entries of a list come after its first, one rank each.
const (
	rankFailure = 1 + 2*iota
	rankWaiver
	rankWarning
	rankCommand
	rankPatch
	rankPlace
	rankAside
	rankTable
	rankDetail
)

// shownRows is how many rows a table has, and shownCauses how many causes a package, unless the reader asks for all.
const (
	shownRows   = 20
	shownCauses = 12
)

// builder makes the blocks of a report.
type builder struct {
	r     *result.Report
	style render.Style
	// markdown means that folds cost the reader nothing, so that more of them are worth building.
	markdown bool
}

// Table writes the report for a terminal.
func Table(w *bufio.Writer, r *result.Report, style render.Style) error {
	word, reason := view.OutcomeWords(r)
	return Print(w, builder{r: r, style: style}.document(word, reason), style)
}

// Markdown writes the same report as a comment for a pull request.
func Markdown(w *bufio.Writer, r *result.Report, style render.Style) error {
	style.Width = 0
	word, reason := view.OutcomeWords(r)
	blocks := builder{r: r, style: style, markdown: true}.document(word, reason).Pruned(true)
	_, err := w.WriteString("## catalog-audit: " + plaintext.Markdown(word) + say.If(view.DataLoss(r) != "", ", but users lose data") + "\n\n" + doc.Markdown(blocks))
	return err
}

// Print writes a document for a terminal.
func Print(w io.Writer, d doc.Document, style render.Style) error {
	d.All = style.All
	_, err := io.WriteString(w, doc.Terminal(d.Pruned(false), style.Width, style.Color))
	return err
}

func (b builder) document(word, reason string) doc.Document {
	d, tone := doc.Document{All: b.style.All}, doc.Unsure
	budget := failingLines
	if outcome := b.r.Summary.Outcome; outcome == result.Fail {
		tone = doc.Bad
	} else if outcome == result.Pass && view.DataLoss(b.r) != "" {
		tone = doc.Warning
	} else if outcome == result.Pass {
		tone, budget = doc.Good, passingLines
	}
	switch views := view.Packages(b.r); {
	case b.r.Cluster != nil:
		d.Blocks = b.cluster()
	case b.r.Catalog.Kind == result.FromPair && len(views) == 1 && len(views[0].Upgrades) == 1:
		d.Blocks = append(b.explanation(views[0]), b.waivers())
	case triage.IsChange(b.r):
		d.Blocks, d.Lines = b.change(views), budget
	default:
		d.Blocks = b.catalog(views)
	}
	d.Blocks = append(d.Blocks, doc.Heading(word+": "+reason).In(tone).Whole())
	return d
}

// opening is the headline, what was judged, and what a reviewer must not miss.
func (b builder) opening(title string, views []*view.Package, remark string) *doc.Block {
	return doc.Group(slices.Concat(
		[]*doc.Block{doc.Heading(title + ": " + view.Headline(b.r, views)), doc.Text(say.Join(" ", view.ScopeWords(b.r), remark)).In(doc.Faint)}, b.cautions())...)
}

func (b builder) cautions() []*doc.Block {
	return lists.Map(view.Cautions(b.r), func(line string) *doc.Block {
		return doc.Item(line).In(doc.Warning).Spare(doc.Essential, "note for reviewers")
	})
}

// items lists the first few lines.
func items(rank int, noun string, lines ...string) []*doc.Block {
	return doc.List(rank, view.ShownItems, noun, lists.Map(lines, func(line string) *doc.Block { return doc.Item(line) })...)
}

// section puts the first few lines under a heading. If there is no room for one line, the section is counted by its name.
func section(rank int, name, heading string, lines []string) *doc.Block {
	return doc.Section(heading, items(rank-1, "item", lines...)...).SpareSection(rank, name)
}

func (b builder) unchecked(views []*view.Package) *doc.Block {
	return doc.Section("Could not be checked", items(doc.Essential, "cause", view.UncheckedLines(b.r, views, b.style)...)...)
}

func (b builder) problems(rank int, views []*view.Package, onlyNew bool) *doc.Block {
	return section(rank, "problems", "Problems in the upgrade graph, which do not fail the run", view.ProblemLinesOf(views, onlyNew, b.style))
}

// waivers puts first those that need attention.
func (b builder) waivers() *doc.Block {
	waivers := slices.SortedStableFunc(slices.Values(b.r.Waivers), func(x, y result.Waiver) int {
		return sorting.TrueFirst(x.Status != result.WaiverUsed, y.Status != result.WaiverUsed)
	})
	return doc.Section("Waivers", lists.Map(waivers, func(w result.Waiver) *doc.Block {
		line := doc.Field(string(w.Status)+":", view.WaiverWords(w))
		if w.Status == result.WaiverOutOfScope {
			return line.Spare(doc.Extra, "out-of-scope waiver")
		}
		return line.In(doc.Tone(say.If(w.Status != result.WaiverUsed, string(doc.Warning)))).Spare(rankWaiver, string(w.Status)+" waiver")
	})...).SpareSection(doc.Essential, "the waivers")
}

// next suggests commands for the worst of the edges that pick finds. With whole, the first one shows that edge's package.
func (b builder) next(views []*view.Package, pick func(*view.Package) []*view.Edge, whole bool) *doc.Block {
	var in *view.Package
	var worst *view.Edge
	for _, v := range views {
		if e := v.WorstEdge(pick(v)); e != nil && (worst == nil || view.CompareEdges(e, worst) < 0) {
			in, worst = v, e
		}
	}
	explain := in.ExplainCommand(b.r, worst)
	if explain == "" {
		return nil
	}
	stuck := slices.ContainsFunc(slices.Concat(lists.Map(in.Stranded, in.StrandedAt), lists.Map(in.Detours, in.DetourAt)), func(s view.StuckBundle) bool { return s.Bundle == worst.From })
	commands := say.Join("\n", say.If(whole, in.Command(b.r, "check")), explain, say.If(stuck, in.Command(b.r, "path", worst.From)))
	return doc.Section("To see more", doc.Code("sh", commands)).SpareSection(rankCommand, "commands that show more")
}

func verdictTone(v result.Verdict) doc.Tone { return doc.Tone(v.Known()) }

// titles aligns to the right the columns whose titles end in "#".
func titles(names ...string) []doc.Cell {
	return lists.Map(names, func(name string) doc.Cell {
		name, numbers := strings.CutSuffix(name, "#")
		return doc.Cell{Text: name, Right: numbers}
	})
}

func cell(text string) doc.Cell { return doc.Cell{Text: text} }

// count leaves zero blank, so that the eye finds the rest.
func count(n int, tone doc.Tone) doc.Cell {
	return doc.Cell{Text: say.If(n > 0, say.Number(n)), Tone: tone}
}
