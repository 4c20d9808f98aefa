package machine

import (
	"bufio"
	"bytes"

	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// YAML writes the same data as JSON.
func YAML(w *bufio.Writer, r *result.Report, _ render.Style) error {
	head, err := marshalHead(r)
	if err != nil {
		return err
	}
	text := jsonfmt.AppendYAML(nil, head, "")
	if len(r.Packages) == 0 {
		_, err := w.Write(text)
		return err
	}
	before, after, _ := bytes.Cut(text, []byte("\npackages: []\n"))
	w.Write(before)
	w.WriteString("\npackages:\n")
	var item []byte
	for i := range r.Packages {
		compact, err := jsonfmt.Marshal(r.Packages[i : i+1])
		if err != nil {
			return err
		}
		item = jsonfmt.AppendYAML(item[:0], compact, "  ")
		if _, err := w.Write(item); err != nil {
			return err
		}
	}
	_, err = w.Write(after)
	return err
}
