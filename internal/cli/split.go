package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/cli/atomicfile"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/page"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const indexPage = "index.html"

// extensions holds the file extension of each format whose own name will not do.
var extensions = map[string]string{"table": "txt", "markdown": "md", "junit": "xml", "github": "github.txt", "mermaid": "mermaid.md"}

func extensionOf(format string) string {
	if extension, differs := extensions[format]; differs {
		return "." + extension
	}
	return "." + format
}

// splitFormats checks each -o of --split, which names a format and no file.
func (f *outputFlags) splitFormats() ([]string, error) {
	if len(f.given) == 0 {
		return []string{"html"}, nil
	}
	for _, given := range f.given {
		one := outputFlags{formats: f.formats, given: []string{given}}
		if strings.Contains(given, "=") {
			return nil, fmt.Errorf("-o %s: --split names the files, so give only the format", given)
		}
		if _, err := one.parse(); err != nil {
			return nil, err
		}
	}
	return f.given, nil
}

// unsafeInName matches what a file system, a URL or a shell could take for more than a name.
var unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+|^-`)

// fileStems gives each package a name of its own inside the folder, whatever the catalog calls it.
func fileStems(names []string) map[string]string {
	const longest = 100
	stems, taken := map[string]string{}, map[string]bool{"index": true, "": true}
	for _, name := range names {
		plain := unsafeInName.ReplaceAllString(strings.ToLower(name), "_")
		plain = plain[:min(len(plain), longest)]
		stem := plain
		for n := 2; taken[stem]; n++ {
			stem = fmt.Sprintf("%s_%d", plain, n)
		}
		stems[name], taken[stem] = stem, true
	}
	return stems
}

// split writes each package in each format, and an index that links to the pages, or else to the first format.
func (a *app) split(ctx context.Context, whole *result.Report, dir string, formats []string, style report.Style) error {
	// A cluster's report names a package once for each namespace that runs it.
	names := slices.Compact(slices.Sorted(slices.Values(fold.Names(whole))))
	stems := fileStems(names)
	linked, index := formats[0], output{"markdown", filepath.Join(dir, "index.md")}
	if slices.Contains(formats, "html") {
		linked, index = "html", output{"html", filepath.Join(dir, indexPage)}
	}
	outputs := []output{index}
	fileOf := func(name, format string) string { return filepath.Join(dir, stems[name]+extensionOf(format)) }
	for _, name := range names {
		for _, format := range formats {
			outputs = append(outputs, output{format, fileOf(name, format)})
		}
	}
	if err := a.refuseOverwrite(ctx, outputs); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("--split: %w", err)
	}
	outcomes, failures := make([]result.Outcome, len(names)), make([]error, len(names))
	err := parallel.For(ctx, runtime.GOMAXPROCS(0), len(names), func(i int) {
		outcomes[i], failures[i] = writePart(whole, names[i], formats, fileOf, style)
	})
	if err := cmp.Or(append(failures, err)...); err != nil {
		return err
	}
	parts := map[string]page.Part{}
	for i, name := range names {
		parts[name] = page.Part{File: stems[name] + extensionOf(linked), Outcome: outcomes[i]}
	}
	a.exitCode = exitCodeOf(whole.Summary.Outcome)
	if err := atomicfile.Write(index.file, func(w io.Writer) error { return page.Index(w, whole, parts, linked == "html") }); err != nil {
		return err
	}
	a.say(fmt.Sprintf("%s; see %s", strings.ToUpper(string(whole.Summary.Outcome)), index.file))
	return nil
}

// writePart writes one package in each format, and returns the package's own outcome.
func writePart(whole *result.Report, name string, formats []string, fileOf func(name, format string) string, style report.Style) (result.Outcome, error) {
	part, err := fold.Narrow(whole, name)
	if err != nil {
		return "", err
	}
	for _, format := range formats {
		write := func(w io.Writer) error { return report.Write(w, part, format, style) }
		if format == "html" {
			write = func(w io.Writer) error { return render.To(w, part, page.LinkedTo(indexPage), render.Style(style)) }
		}
		if err := atomicfile.Write(fileOf(name, format), write); err != nil {
			return "", err
		}
	}
	return part.Summary.Outcome, nil
}
