// Package machine writes the formats that other programs read.
package machine

import (
	"bufio"
	"bytes"

	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// JSON gives each bundle, channel entry, edge and finding a line of its
// own, so that two reports diff well. It holds the text of one edge or finding at a time.
func JSON(w *bufio.Writer, r *result.Report, _ render.Style) error {
	head, err := marshalHead(r)
	if err != nil {
		return err
	}
	before, after, _ := bytes.Cut(jsonfmt.Layout{Levels: 2}.Append(nil, head), []byte("\n  \"packages\": []"))
	w.Write(before)
	w.WriteString("\n  \"packages\": [")
	separator, closer := "\n    ", "]"
	for i := range r.Packages {
		w.WriteString(separator)
		if err := writePackage(w, r.Packages[i]); err != nil {
			return err
		}
		separator, closer = ",\n    ", "\n  ]"
	}
	w.WriteString(closer)
	w.Write(after)
	return w.WriteByte('\n')
}

func writePackage(w *bufio.Writer, p result.Package) error {
	edges, findings := p.Edges, p.Findings
	p.Edges, p.Findings = []result.Edge{}, []result.Finding{}
	compact, err := jsonfmt.Marshal(&p)
	if err != nil {
		return err
	}
	rest := jsonfmt.Layout{Margin: 2, Levels: 2, Deeper: map[string]int{"channels": 4}}.Append(nil, compact)
	if rest, err = fillList(w, rest, "edges", edges); err != nil {
		return err
	}
	if rest, err = fillList(w, rest, "findings", findings); err != nil {
		return err
	}
	_, err = w.Write(rest)
	return err
}

// fillList writes a package's text up to one of its empty lists, and then the items. It returns the rest.
func fillList[T any](w *bufio.Writer, text []byte, name string, items []T) (rest []byte, err error) {
	const margin = "\n      "
	opener := margin + `"` + name + `": [`
	before, rest, _ := bytes.Cut(text, []byte(opener))
	w.Write(before)
	w.WriteString(opener)
	for i := range items {
		compact, err := jsonfmt.Marshal(&items[i])
		if err != nil {
			return nil, err
		}
		closer := ","
		if i == len(items)-1 {
			closer = margin
		}
		w.WriteString(margin + "  ")
		w.Write(jsonfmt.Layout{}.Append(w.AvailableBuffer(), compact))
		w.WriteString(closer)
	}
	return rest, nil
}

// marshalHead returns r as compact JSON, with an empty list of packages.
func marshalHead(r *result.Report) ([]byte, error) {
	head := *r
	head.Packages = []result.Package{}
	return jsonfmt.Marshal(&head)
}
