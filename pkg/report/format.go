package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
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

// A renderer may ignore write errors, as a bufio.Writer keeps the first for Flush.
type renderer func(w *bufio.Writer, r *Report, style Style) error

type formatEntry struct {
	Format
	render renderer
}

func formatTable() []formatEntry {
	page := func(w *bufio.Writer, r *Report, _ Style) error { return writeHTML(w, r) }
	return []formatEntry{
		{Format{"table", "the matrix, for a terminal"}, writeTable},
		{Format{"json", "the whole report, for scripts, render and --baseline"}, writeJSON},
		{Format{"yaml", "the same data as json"}, writeYAML},
		{Format{"markdown", "a pull request comment or job summary"}, writeMarkdown},
		{Format{"html", "one self-contained page to explore"}, page},
		{Format{"csv", "a row per edge, for a spreadsheet"}, writeCSV},
		{Format{"sarif", "SARIF 2.1.0, for code scanning"}, writeSARIF},
		{Format{"junit", "JUnit XML, with a test case per edge"}, writeJUnit},
		{Format{"github", "GitHub Actions annotations"}, writeGitHub},
		{Format{"mermaid", "Markdown with an upgrade graph per package"}, writeMermaid},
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
func Write(w io.Writer, r *Report, format string, style Style) error {
	var names []string
	for _, entry := range formatTable() {
		if entry.Name == format {
			return renderTo(w, r, entry.render, style)
		}
		names = append(names, entry.Name)
	}
	return fmt.Errorf("unknown format %q: choose from %s", format, strings.Join(names, ", "))
}

func renderTo(w io.Writer, r *Report, render renderer, style Style) error {
	r, err := normalized(r)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if err := render(out, r, style); err != nil {
		return err
	}
	return out.Flush()
}
