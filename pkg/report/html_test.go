package report_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/testing/browser"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func htmlWritten(t *testing.T, r *result.Report, format string) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := report.Write(&out, r, format, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

var (
	htmlDataBlock = regexp.MustCompile(`(id="data-\w+">)([^<]*)`)
	htmlInlined   = regexp.MustCompile(`(?s)(<style>|<script type="module">).*?(</style>|</script>)|(sha256-)[^']*`)
)

// htmlUnpacked makes a page readable. It unpacks the data, and leaves out the
// script and styles, which are source files as they stand.
func htmlUnpacked(t *testing.T, page []byte) string {
	t.Helper()
	return htmlDataBlock.ReplaceAllStringFunc(htmlInlined.ReplaceAllString(string(page), "$1$3…$2"), func(block string) string {
		parts := htmlDataBlock.FindStringSubmatch(block)
		zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(parts[2])))
		if err != nil {
			t.Fatal(err)
		}
		data, err := io.ReadAll(zip)
		if err != nil {
			t.Fatal(err)
		}
		text := bytes.NewBufferString(parts[1])
		if err := json.Indent(text, data, "", " "); err != nil {
			t.Fatal(err)
		}
		return text.String()
	})
}

func TestGoldenHTML(t *testing.T) {
	golden(t, "sample.html.txt", htmlUnpacked(t, htmlWritten(t, browser.Sample(), "html")))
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
