// Package report reads a saved report, and writes one in every output format.
// The report itself is defined in package result.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/machine"
	"github.com/catalog-audit/catalog-audit/internal/render/page"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Format is a way to write a report.
type Format struct{ Name, Description string }

// Style says how to lay out text for people.
type Style struct {
	// Width is the terminal's, in columns. Zero means that there is no
	// terminal: text is laid out for 120 columns, and never cut.
	Width int
	// Color allows ANSI colours. No meaning rests on them alone.
	Color bool
	// All folds nothing and leaves nothing out.
	All bool
}

type formatEntry struct {
	Format
	write render.Renderer
}

func formatTable() []formatEntry {
	return []formatEntry{
		{Format{"table", "the matrix, for a terminal"}, text.Table},
		{Format{"json", "the whole report, for scripts, render and --baseline"}, machine.JSON},
		{Format{"yaml", "the same data as json"}, machine.YAML},
		{Format{"markdown", "a pull request comment or job summary"}, text.Markdown},
		{Format{"html", "one self-contained page to explore"}, page.HTML},
		{Format{"csv", "a row per edge, for a spreadsheet"}, machine.CSV},
		{Format{"sarif", "SARIF 2.1.0, for code scanning"}, machine.SARIF},
		{Format{"junit", "JUnit XML, with a test case per edge"}, machine.JUnit},
		{Format{"github", "GitHub Actions annotations"}, machine.GitHub},
		{Format{"mermaid", "Markdown with an upgrade graph per package"}, machine.Mermaid},
	}
}

// Formats lists what [Write] can write, the default first.
func Formats() []Format {
	var formats []Format
	for _, entry := range formatTable() {
		formats = append(formats, entry.Format)
	}
	return formats
}

// Write writes r in one of the [Formats]. It does not change r.
func Write(w io.Writer, r *result.Report, format string, style Style) error {
	var names []string
	for _, entry := range formatTable() {
		if entry.Name == format {
			return render.To(w, r, entry.write, render.Style(style))
		}
		names = append(names, entry.Name)
	}
	return fmt.Errorf("unknown format %q: choose from %s", format, strings.Join(names, ", "))
}

// WriteEdge explains one edge in full. The report must hold one package, with
// that edge and its findings.
func WriteEdge(w io.Writer, r *result.Report, style Style) error {
	return text.Explanation(w, r, render.Style(style))
}

// WriteRoutes writes each route hop by hop, or what blocks it and what would open it.
func WriteRoutes(w io.Writer, routes []result.Route, style Style) error {
	return text.Routes(w, routes, result.Settings{}, render.Style(style))
}
