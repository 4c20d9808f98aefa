package page

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Part is a package's own report.
type Part struct {
	// File is a name that is safe in a link.
	File    string
	Outcome result.Outcome
}

//go:embed index.html.tmpl
var indexPage string

type index struct {
	Title, Outcome, Summary, Legend string
	Columns                         []string
	Rows                            []indexRow
}

type indexRow struct {
	Part
	Name, Cause string
	Counts      []string
}

// Index lists the packages of a report that was split, worst first, as a page or in Markdown.
func Index(w io.Writer, r *result.Report, parts map[string]Part, asPage bool) error {
	views := view.WorstPackagesFirst(view.Packages(r))
	word, reason := view.OutcomeWords(r)
	list := index{
		Title: plaintext.Line(cmp.Or(r.Catalog.Source, "The catalog")), Outcome: plaintext.Line(word + ": " + reason),
		Summary: plaintext.Line(say.Join(" ", say.Capitalized(say.Sentence(view.TallyAll(views).Headline("upgrade"))), view.ScopeWords(r), say.Join(" ", append(view.Cautions(r), view.Overall(r).LeadingProblemLines()...)...))),
		Legend:  view.HarmLegend, Columns: view.HarmColumns,
	}
	if triage.IsChange(r) {
		slices.SortStableFunc(views, func(a, b *view.Package) int { return sorting.TrueFirst(a.Fails(), b.Fails()) })
	}
	for _, v := range views {
		list.Rows = append(list.Rows, indexRow{parts[v.Name], plaintext.Line(v.Name), plaintext.Line(v.MainCause()), v.HarmCounts()})
	}
	if asPage {
		return template.Must(template.New("index").Parse(indexPage)).Execute(w, list)
	}
	text := "# " + plaintext.Code(list.Title) + "\n\n**" + plaintext.Markdown(list.Outcome) + "**\n\n" + plaintext.Markdown(list.Summary) + "\n\n" +
		view.MarkdownRow(slices.Concat([]string{"Package", "Outcome"}, view.HarmColumns, []string{"Main cause"})...) + "|---|---|" + strings.Repeat("--:|", len(view.HarmColumns)) + "---|\n"
	for _, row := range list.Rows {
		link := "[" + plaintext.CodeCell(row.Name) + "](" + row.File + ")"
		text += view.MarkdownRow(slices.Concat([]string{link, string(row.Outcome)}, row.Counts, []string{say.If(row.Cause != "", plaintext.CodeCell(row.Cause))})...)
	}
	_, err := io.WriteString(w, text+"\n"+view.HarmLegend+"\n")
	return err
}
