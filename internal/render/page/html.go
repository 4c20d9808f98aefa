// Package page writes a report as one HTML page, and the index of a report that was split.
package page

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"text/template"

	"golang.org/x/sync/errgroup"

	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

//go:embed html
var htmlFiles embed.FS

// htmlPage fills the template. Whatever came from a catalog is in base64, so
// nothing here needs escaping.
type htmlPage struct {
	Style, Script string
	Overview      string
	Packages      []string
}

// HTML writes the report as one self-contained page.
func HTML(w *bufio.Writer, r *result.Report, _ render.Style) error {
	var page htmlPage
	if err := page.pack(r); err != nil {
		return err
	}
	var err error
	page.Style, err = htmlSource("base.css", "layout.css", "charts.css", "edge.css", "plans.css")
	if err != nil {
		return err
	}
	// The scripts share one module scope. The last one starts the page.
	page.Script, err = htmlSource("dom.js", "state.js", "data.js", "verdict.js", "filters.js", "overview.js", "about.js",
		"package.js", "releases.js", "channels.js", "causes.js", "appendix.js", "matrix.js", "graph.js",
		"news.js", "route.js", "cluster.js", "edge.js", "finding.js", "comparison.js", "yaml.js", "main.js")
	if err != nil {
		return err
	}
	source, err := htmlSource("page.html")
	if err != nil {
		return err
	}
	layout, err := template.New("page").Funcs(template.FuncMap{"hash": htmlHash}).Parse(source)
	if err != nil {
		return err
	}
	return layout.Execute(w, page)
}

// pack compresses each package by itself, so the page unpacks only those that are opened.
func (page *htmlPage) pack(r *result.Report) error {
	overview, blocks := htmlLayOut(r)
	page.Packages = make([]string, len(blocks))
	failures := make([]error, len(blocks))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, sheets := range blocks {
		workers.Go(func() error {
			page.Packages[i], failures[i] = htmlPackBlock(sheets)
			return nil
		})
	}
	_ = workers.Wait() // Failures are read in package order, to report the same one every time.
	for i, err := range failures {
		if err != nil {
			return fmt.Errorf("package %q: %w", blocks[i][0].Name, err)
		}
	}
	var err error
	page.Overview, err = htmlPack(overview)
	return err
}

func htmlPackBlock(sheets []*htmlSheet) (string, error) {
	var block htmlBlock
	bodies := htmlBodies{known: map[bodyKey]int{}}
	for _, sheet := range sheets {
		data, err := sheet.fill(&bodies)
		if err != nil {
			return "", err
		}
		block.Sheets = append(block.Sheets, data)
	}
	block.Bodies = bodies.values
	return htmlPack(block)
}

func htmlJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	// Invalid UTF-8 is written as this escape, but as the character once it
	// has been through a saved report.
	return bytes.ReplaceAll(text, []byte("\ufffd"), []byte(`\ufffd`)), err
}

// htmlPack gives a value as JSON, gzipped, in base64.
func htmlPack(value any) (string, error) {
	text, err := htmlJSON(value)
	if err != nil {
		return "", err
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write(text); err != nil {
		return "", err
	}
	if err := zip.Close(); err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes()), nil
}

// htmlSource joins embedded files. Browsers hash them with plain newlines,
// whatever the checkout had.
func htmlSource(names ...string) (string, error) {
	texts := make([]string, len(names))
	for i, name := range names {
		text, err := htmlFiles.ReadFile("html/" + name)
		if err != nil {
			return "", err
		}
		texts[i] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return strings.Join(texts, "\n"), nil
}

// htmlHash names an inline script or style in a Content-Security-Policy.
func htmlHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
