// Package render holds what all formats share. They read only the result, so a saved
// report gives the same bytes as the run that made it.
package render

import (
	"bufio"
	"io"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Limit returns n, or zero for no limit when everything is to be shown.
func (s Style) Limit(n int) int {
	if s.All {
		return 0
	}
	return n
}

// Style has the fields of report.Style, which documents them.
type Style struct {
	Width int
	Color bool
	All   bool
}

// A Renderer writes one format. It may ignore write errors, as a bufio.Writer
// keeps the first for Flush.
type Renderer func(w *bufio.Writer, r *result.Report, style Style) error

// To runs a renderer. It does not change r.
func To(w io.Writer, r *result.Report, render Renderer, style Style) error {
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
