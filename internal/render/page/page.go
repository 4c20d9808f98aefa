// Package page writes a report as one HTML page, and the index of a report that was split.
// Go works out what each verdict and finding means, and the script in html/ only filters and draws that.
package page

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"strings"
	"text/template"

	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

//go:embed html
var files embed.FS

// HTML writes the report as one self-contained page.
func HTML(w *bufio.Writer, r *result.Report, style render.Style) error {
	return LinkedTo("")(w, r, style)
}

// LinkedTo is HTML for a part of a report that was split. The page leads back to the file with the given name.
func LinkedTo(indexFile string) render.Renderer {
	return func(w *bufio.Writer, r *result.Report, _ render.Style) error {
		top := overviewOf(r, indexFile)
		blocks, blockErr := top.addPackages()
		packed, packErr := pack(top)
		if err := cmp.Or(blockErr, packErr); err != nil {
			return err
		}
		// Whatever came from a catalog is in base64, so nothing here needs escaping.
		layout := template.Must(template.New("page").Funcs(template.FuncMap{"hash": hash}).Parse(source("page.html")))
		return layout.Execute(w, struct {
			Style, Script, Overview string
			Blocks                  []string
		}{source("*.css"), source("*.js"), packed, blocks})
	}
}

// pack gives a value as JSON, gzipped, in base64.
func pack(value any) (string, error) {
	text, err := json.Marshal(value)
	// Marshal writes invalid UTF-8 as this escape, but as the character once the text has been through a saved report.
	text = bytes.ReplaceAll(text, []byte("\ufffd"), []byte(`\ufffd`))
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, 4) // Higher levels take twice as long, for little gain.
	_, _ = zip.Write(text)                    // Close returns any error.
	err = cmp.Or(err, zip.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

// source joins the embedded files that match a pattern, so all scripts share one scope.
// Browsers hash them with plain newlines, whatever the checkout had.
func source(pattern string) string {
	var joined strings.Builder
	names, _ := fs.Glob(files, "html/"+pattern) // The patterns are constants, and the files are embedded.
	for _, name := range names {
		text, _ := files.ReadFile(name)
		joined.Write(text)
	}
	return strings.ReplaceAll(joined.String(), "\r\n", "\n")
}

// hash names an inline script or style in a Content-Security-Policy.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
