package render

import (
	"bufio"
	"bytes"

	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// JSON gives each bundle, channel entry, edge and finding a line of its
// own, so that two reports diff well. It holds one package's text at a time.
func JSON(w *bufio.Writer, r *result.Report, _ Style) error {
	head, err := marshalHead(r)
	if err != nil {
		return err
	}
	before, after, _ := bytes.Cut(jsonfmt.Layout{Levels: 2}.Append(nil, head), []byte("\n  \"packages\": []"))
	w.Write(before)
	w.WriteString("\n  \"packages\": [")
	layout := jsonfmt.Layout{Margin: 2, Levels: 2, Deeper: map[string]int{"channels": 4}}
	var text []byte
	separator, closer := "\n    ", "]"
	for i := range r.Packages {
		compact, err := jsonfmt.Marshal(&r.Packages[i])
		if err != nil {
			return err
		}
		text = layout.Append(append(text[:0], separator...), compact)
		if _, err := w.Write(text); err != nil {
			return err
		}
		separator, closer = ",\n    ", "\n  ]"
	}
	w.WriteString(closer)
	w.Write(after)
	return w.WriteByte('\n')
}

// marshalHead returns r as compact JSON, with an empty list of packages.
func marshalHead(r *result.Report) ([]byte, error) {
	head := *r
	head.Packages = []result.Package{}
	return jsonfmt.Marshal(&head)
}
