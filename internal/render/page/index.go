package page

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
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
	// First and Last are the headings on either side of the Columns of counts.
	First, Last string
	Columns     []string
	Rows        []indexRow
}

type indexRow struct {
	Part
	Name, Cause string
	Counts      []string
}

func packageIndex(r *result.Report, parts map[string]Part) index {
	views := view.WorstPackagesFirst(view.Packages(r))
	if triage.IsChange(r) {
		slices.SortStableFunc(views, func(a, b *view.Package) int { return sorting.TrueFirst(a.Fails(), b.Fails()) })
	}
	return index{
		Title: cmp.Or(r.Catalog.Source, "The catalog"), First: "Package", Columns: view.HarmColumns, Last: "Main cause", Legend: view.HarmLegend,
		Summary: say.Capitalized(say.Sentence(view.TallyAll(views).Headline("upgrade"))) + " " + view.ScopeWords(r),
		Rows: lists.Map(views, func(v *view.Package) indexRow {
			return indexRow{parts[v.Name], plaintext.Line(v.Name), plaintext.Line(v.MainCause()), v.HarmCounts()}
		}),
	}
}

// operatorIndex gives each installation of a package its own outcome, though they share a file.
func operatorIndex(r *result.Report, parts map[string]Part) index {
	operators := view.Operators(r)
	return index{
		Title: "The cluster", First: "Operator", Last: "Next upgrade", Summary: say.Sentence(view.ClusterHeadline(operators)) + " " + view.ClusterScope(r),
		Rows: lists.Map(operators, func(o view.Operator) indexRow {
			part := parts[o.Package]
			if part.Outcome != result.Pass && !o.Fails() {
				part.Outcome = result.Pass
				if o.Unchecked() || r.Cluster.Partial {
					part.Outcome = result.Incomplete
				}
			}
			next, _ := o.Standing()
			return indexRow{Part: part, Name: plaintext.Line(o.Title()), Cause: plaintext.Line(say.Join(" -> ", o.Runs(), o.NextLabel()) + ": " + next)}
		}),
	}
}

// Index lists the packages of a report that was split, or a cluster's operators, worst first, as a page or in Markdown.
func Index(w io.Writer, r *result.Report, parts map[string]Part, asPage bool) error {
	build := packageIndex
	if r.Cluster != nil {
		build = operatorIndex
	}
	list := build(r, parts)
	word, reason := view.OutcomeWords(r)
	list.Title, list.Outcome = plaintext.Line(list.Title), plaintext.Line(word+": "+reason)
	list.Summary = plaintext.Line(say.Join(" ", slices.Concat([]string{list.Summary}, view.Cautions(r), view.Overall(r).LeadingProblemLines())...))
	if asPage {
		return template.Must(template.New("index").Parse(indexPage)).Execute(w, list)
	}
	text := "# " + plaintext.Code(list.Title) + "\n\n**" + plaintext.Markdown(list.Outcome) + "**\n\n" + plaintext.Markdown(list.Summary) + "\n\n" +
		view.MarkdownRow(slices.Concat([]string{list.First, "Outcome"}, list.Columns, []string{list.Last})...) + "|---|---|" + strings.Repeat("--:|", len(list.Columns)) + "---|\n"
	for _, row := range list.Rows {
		link := "[" + plaintext.CodeCell(row.Name) + "](" + row.File + ")"
		text += view.MarkdownRow(slices.Concat([]string{link, string(row.Outcome)}, row.Counts, []string{say.If(row.Cause != "", plaintext.CodeCell(row.Cause))})...)
	}
	_, err := io.WriteString(w, text+say.If(list.Legend != "", "\n"+list.Legend+"\n"))
	return err
}
