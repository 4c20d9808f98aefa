package render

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
	views := worstPackagesFirst(viewPackages(r))
	word, reason := outcomeWords(r)
	list := index{
		Title: plaintext.Line(cmp.Or(r.Catalog.Source, "The catalog")), Outcome: plaintext.Line(word + ": " + reason),
		Summary: plaintext.Line(joined(" ", capitalized(sentence(tallyAll(views).headline("upgrade"))), scopeWords(r), joined(" ", append(cautions(r), overall(r).leadingProblemLines()...)...))),
		Legend:  harmLegend, Columns: harmColumns,
	}
	if triage.IsChange(r) {
		slices.SortStableFunc(views, func(a, b *packageView) int { return sorting.TrueFirst(a.fails(), b.fails()) })
	}
	for _, v := range views {
		list.Rows = append(list.Rows, indexRow{parts[v.Name], plaintext.Line(v.Name), plaintext.Line(v.mainCause()), v.harmCounts()})
	}
	if asPage {
		return template.Must(template.New("index").Parse(indexPage)).Execute(w, list)
	}
	text := "# " + plaintext.Code(list.Title) + "\n\n**" + plaintext.Markdown(list.Outcome) + "**\n\n" + plaintext.Markdown(list.Summary) + "\n\n" +
		markdownRow(slices.Concat([]string{"Package", "Outcome"}, harmColumns, []string{"Main cause"})...) + "|---|---|" + strings.Repeat("--:|", len(harmColumns)) + "---|\n"
	for _, row := range list.Rows {
		link := "[" + plaintext.CodeCell(row.Name) + "](" + row.File + ")"
		text += markdownRow(slices.Concat([]string{link, string(row.Outcome)}, row.Counts, []string{when(row.Cause != "", plaintext.CodeCell(row.Cause))})...)
	}
	_, err := io.WriteString(w, text+"\n"+harmLegend+"\n")
	return err
}
