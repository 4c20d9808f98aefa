package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/catalog-audit/catalog-audit/internal/plaintext"
)

func writeTable(w *bufio.Writer, r *Report, _ Style) error {
	for _, p := range r.Packages {
		for _, e := range p.Edges {
			fmt.Fprintln(w, plaintext.Line(fmt.Sprintf("%s: %s -> %s", e.Verdict, e.From, e.To)))
		}
	}
	_, err := fmt.Fprintln(w, plaintext.Line(string(r.Summary.Outcome)))
	return err
}

// WriteEdge writes the one edge that r holds.
func WriteEdge(w io.Writer, r *Report, style Style) error { return renderTo(w, r, writeTable, style) }

// WriteRoutes writes each route hop by hop.
func WriteRoutes(w io.Writer, routes []Route, _ Style) error {
	for _, route := range routes {
		for _, s := range route.Steps {
			if _, err := fmt.Fprintln(w, plaintext.Line(fmt.Sprintf("%s: %s -> %s", s.Verdict, s.From, s.To))); err != nil {
				return err
			}
		}
	}
	return nil
}
