package report_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/testing/browser"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func htmlWritten(t *testing.T, r *report.Report, format string) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := report.Write(&out, r, format, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// htmlUnpacked returns the data blocks of a page as one JSON array.
func htmlUnpacked(t *testing.T, page []byte) string {
	t.Helper()
	var blocks []json.RawMessage
	for _, match := range regexp.MustCompile(`id="data-\w+">([^<]*)<`).FindAllSubmatch(page, -1) {
		zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(match[1])))
		if err != nil {
			t.Fatal(err)
		}
		block, err := io.ReadAll(zip)
		if err != nil {
			t.Fatal(err)
		}
		blocks = append(blocks, block)
	}
	text, err := json.MarshalIndent(blocks, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}

func TestHTMLData(t *testing.T) {
	const golden = "testdata/html-data.json"
	got := htmlUnpacked(t, htmlWritten(t, browser.Sample(), "html"))
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("the page's data changed (-want +got):\n%s", diff)
	}
}

func TestHTMLIsTheSameFromASavedReport(t *testing.T) {
	saved, err := report.Read(bytes.NewReader(htmlWritten(t, browser.Sample(), "json")))
	if err != nil {
		t.Fatal(err)
	}
	direct, rendered := htmlWritten(t, browser.Sample(), "html"), htmlWritten(t, saved, "html")
	if !bytes.Equal(direct, rendered) {
		t.Errorf("the pages differ (-direct +rendered):\n%s", cmp.Diff(htmlUnpacked(t, direct), htmlUnpacked(t, rendered)))
	}
}

func TestHTMLNamesAMissingFinding(t *testing.T) {
	r := browser.Sample()
	r.Packages[1].Edges[0].Findings = []string{"absent"}
	err := report.Write(io.Discard, r, "html", report.Style{})
	if err == nil || !strings.Contains(err.Error(), "gadgets") || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got error %v, want one that names the package and the finding", err)
	}
}
