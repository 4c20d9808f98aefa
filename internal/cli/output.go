package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/cli/atomicfile"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// outputFlags says which formats to write, and where.
type outputFlags struct {
	formats []report.Format // the default first
	given   []string
	all     bool
}

// output is one -o.
type output struct {
	format string
	file   string // empty for stdout
}

func declareOutput(cmd *cobra.Command, formats []report.Format) *outputFlags {
	f := &outputFlags{formats: formats}
	cmd.Flags().StringArrayVarP(&f.given, "output", "o", nil, "write `FORMAT[=FILE]` (repeatable; default "+formats[0].Name+")")
	var completions []string
	cmd.Long += "\n\nFormats:"
	for _, format := range formats {
		cmd.Long += fmt.Sprintf("\n  %-9s %s", format.Name, format.Description)
		completions = append(completions, cobra.CompletionWithDesc(format.Name, format.Description))
	}
	completeWith(cmd, "output", completions...)
	return f
}

func (f *outputFlags) declareAll(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.all, "all", false, "fold nothing and leave nothing out of the table")
}

// parse checks every -o, so that a mistake shows before a long audit and not after.
func (f *outputFlags) parse() ([]output, error) {
	if len(f.given) == 0 {
		return []output{{format: f.formats[0].Name}}, nil
	}
	var names []string
	for _, format := range f.formats {
		names = append(names, format.Name)
	}
	var outputs []output
	for _, given := range f.given {
		format, file, toFile := strings.Cut(given, "=")
		switch {
		case !slices.Contains(names, format) && filepath.Ext(format) != "":
			return nil, fmt.Errorf("-o %s: write FORMAT=FILE, with a format from %s", given, strings.Join(names, ", "))
		case !slices.Contains(names, format):
			return nil, fmt.Errorf("-o %s: there is no format %q%s", given, format, suggest.Hint(format, names))
		case toFile && file == "":
			return nil, fmt.Errorf("-o %s: the file name is empty", given)
		case file == "-":
			file = ""
		}
		if err := checkDestination(file, outputs); err != nil {
			return nil, fmt.Errorf("-o %s: %w", given, err)
		}
		outputs = append(outputs, output{format, file})
	}
	return outputs, nil
}

func checkDestination(file string, earlier []output) error {
	taken := slices.ContainsFunc(earlier, func(o output) bool {
		return filepath.Clean(o.file) == filepath.Clean(file) || sameFile(o.file, file)
	})
	if file == "" && taken {
		return errors.New("only one format can go to stdout; send the others to files, with FORMAT=FILE")
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return errors.New("that is a folder; name a file")
	}
	if taken {
		return errors.New("another format goes to that file")
	}
	if info, err := os.Stat(filepath.Dir(file)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", filepath.Dir(file))
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

// writer writes something in one format.
type writer func(w io.Writer, format string, style report.Style) error

// emit writes every output, even if one fails. Files go first, because writing
// to a closed pipe, as in `| head`, ends the program.
func (a *app) emit(outputs []output, all bool, write writer) error {
	var errs []error
	for _, o := range outputs {
		if o.file != "" {
			errs = append(errs, atomicfile.Write(o.file, func(w io.Writer) error { return write(w, o.format, report.Style{All: all}) }))
			a.warnIfInCatalog(o.file)
		}
	}
	for _, o := range outputs {
		if o.file == "" {
			style := styleOf(a.stdout)
			style.All = all
			errs = append(errs, write(a.stdout, o.format, style))
		}
	}
	return errors.Join(errs...)
}

// conclude writes a report, and takes the exit code from it.
func (a *app) conclude(r *result.Report, outputs []output, all bool, write writer) error {
	a.exitCode = exitCodeOf(r.Summary.Outcome)
	if err := a.emit(outputs, all, write); err != nil {
		return err
	}
	// With every format sent to a file, a CI log would otherwise not say why the step failed.
	if !slices.ContainsFunc(outputs, func(o output) bool { return o.file == "" }) {
		edges := r.Summary.Edges
		var likely string
		if r.Summary.Likely > 0 {
			likely = fmt.Sprintf(" of which %d likely to fail", r.Summary.Likely)
		}
		a.say(fmt.Sprintf("%s (upgrades: %d rejected, %d unknown, %d conditional%s, %d accepted); see %s",
			strings.ToUpper(string(r.Summary.Outcome)), edges.Rejected, edges.Unknown, edges.Conditional, likely, edges.Accepted, outputs[0].file))
		a.say(view.FirstGap(r))
		a.say(view.DataLoss(r))
		a.say(view.AssumedMode(r))
	}
	return nil
}

func reportWriter(r *result.Report) writer {
	return func(w io.Writer, format string, style report.Style) error { return report.Write(w, r, format, style) }
}
