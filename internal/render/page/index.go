package page

import (
	"html/template"
	"io"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Part is a package's own report.
type Part struct {
	// File is a name that is safe in a link.
	File    string
	Outcome result.Outcome
}

// index is a table whose first column links to the parts, and whose second gives their outcomes.
type index struct {
	Title, Outcome, Summary, Legend string
	Titles                          []doc.Cell
	Rows                            [][]doc.Cell
}

func (part Part) row(name string, rest ...doc.Cell) []doc.Cell {
	return lists.Map(append([]doc.Cell{{Text: name, File: part.File}, {Text: string(part.Outcome), Tone: doc.Tone(part.Outcome)}}, rest...), func(cell doc.Cell) doc.Cell {
		cell.Text = plaintext.Line(cell.Text)
		return cell
	})
}

func packageIndex(r *result.Report, parts map[string]Part) index {
	views := view.WorstPackagesFirst(view.Packages(r))
	if triage.IsChange(r) {
		slices.SortStableFunc(views, func(a, b *view.Package) int { return sorting.TrueFirst(a.Fails(), b.Fails()) })
	}
	return index{
		Titles: append([]doc.Cell{{Text: "PACKAGE"}, {Text: "OUTCOME"}}, text.HarmTitles()...), Legend: view.HarmLegend,
		Summary: say.Capitalized(say.Sentence(view.Headline(r, views))) + " " + view.ScopeWords(r),
		Rows:    lists.Map(views, func(v *view.Package) []doc.Cell { return parts[v.Name].row(v.Name, text.HarmCells(v)...) }),
	}
}

// operatorIndex gives each installation of a package its own outcome, though they share a file.
func operatorIndex(r *result.Report, parts map[string]Part) index {
	operators := view.Operators(r)
	return index{
		Titles:  []doc.Cell{{Text: "OPERATOR"}, {Text: "OUTCOME"}, {Text: "NEXT UPGRADE"}},
		Summary: say.Sentence(view.ClusterHeadline(operators)) + " " + view.ClusterScope(r),
		Rows: lists.Map(operators, func(o view.Operator) []doc.Cell {
			part := parts[o.Package]
			if part.Outcome != result.Pass && !o.Fails() {
				part.Outcome = result.Pass
				if o.Unchecked() || r.Cluster.Partial {
					part.Outcome = result.Incomplete
				}
			}
			next, _ := o.Standing()
			return part.row(o.Title(), doc.Cell{Text: say.Join(" -> ", o.Runs(), o.NextLabel()) + ": " + next})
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
	list.Title, list.Outcome = plaintext.Line(titleOf(r)), plaintext.Line(word+": "+reason)
	list.Summary = plaintext.Line(say.Join(" ", slices.Concat([]string{list.Summary}, view.Cautions(r), view.Overall(r).LeadingProblemLines())...))
	if asPage {
		return template.Must(template.New("index").Funcs(template.FuncMap{"style": func() template.CSS { return template.CSS(source("*.css")) }}).Parse(source("index.html"))).Execute(w, list)
	}
	table := doc.Table(list.Titles, lists.Map(list.Rows, func(row []doc.Cell) *doc.Block { return doc.Row(row...) })...)
	_, err := io.WriteString(w, "# "+plaintext.Code(list.Title)+"\n\n"+doc.Markdown([]*doc.Block{doc.Heading(list.Outcome), doc.Text(list.Summary), table, doc.Text(list.Legend)}))
	return err
}
