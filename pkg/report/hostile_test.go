package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func hostileTexts() []string {
	return []string{
		"\x1b[2J\u009b\u202e\u2066\u2028\x00\x7f\r\U000e0041\xff",
		"::error::EVIL \n::add-mask::EVIL ##[error]EVIL ##vso[task.complete]" + strings.Repeat(" ::stop-commands::EVIL", 9),
		"<img src=EVIL> </code></summary> `` ` [EVIL](https://example.com) www.EVIL.com @EVIL **EVIL** \\| | \n```\n# EVIL",
		`=EVIL(1);+EVIL "] --> EVIL %%{init}%% '$(EVIL)' ]]> [[ATTACHMENT|EVIL]] {0}`,
	}
}

// rewrite changes every string in v that is free text, leaving enumerations alone.
func rewrite(v reflect.Value, change func(string) string) {
	switch value := v.Interface().(type) {
	case string:
		if value != "" {
			v.SetString(change(value))
		}
		return
	case json.RawMessage:
		if len(value) > 0 {
			raw, _ := json.Marshal(map[string]string{change("key"): change("value")})
			v.SetBytes(raw)
		}
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			rewrite(v.Elem(), change)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			rewrite(field, change)
		}
	case reflect.Slice:
		for i := range v.Len() {
			rewrite(v.Index(i), change)
		}
	}
}

func hostileReports() []*result.Report {
	var reports []*result.Report
	for _, text := range hostileTexts() {
		for _, r := range []*result.Report{sample(), configured(), withProblems(), gated(), pair(), only(widgets(), 4), advised(gated()), advised(sample()), advised(only(widgets(), 4))} {
			rewrite(reflect.ValueOf(r), func(s string) string { return text + s })
			reports = append(reports, r)
		}
	}
	return reports
}

func requireInert(t *testing.T, format, text string) {
	t.Helper()
	hidden := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl) }
	if !utf8.ValidString(text) || strings.ContainsFunc(text, hidden) {
		t.Errorf("%s holds a hidden character or invalid UTF-8", format)
	}
	ours := regexp.MustCompile(`^::(error|warning|notice) (file=[^:,]*,)?(line=\d+,)?title=[^:,]*::`)
	for line := range strings.Lines(text) {
		forged := strings.HasPrefix(strings.TrimSpace(line), "::") && (format != "github" || !ours.MatchString(line))
		if forged || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
			t.Errorf("%s holds a CI command: %q", format, line)
		}
	}
}

func TestCatalogTextIsInertInTerminalsAndLogs(t *testing.T) {
	for _, r := range hostileReports() {
		for _, format := range textFormats() {
			requireInert(t, format, written(t, r, format, report.Style{}))
		}
		requireInert(t, "narrow table", written(t, r, "table", report.Style{Width: 50}))
		if len(r.Packages) == 1 {
			requireInert(t, "explain", explained(t, r))
		}
	}
	for _, text := range hostileTexts() {
		all, out := routes(), &bytes.Buffer{}
		rewrite(reflect.ValueOf(all), func(s string) string { return text + s })
		if err := report.WriteRoutes(out, all, report.Style{}); err != nil {
			t.Fatal(err)
		}
		requireInert(t, "path", out.String())
	}
}

func TestCatalogTextIsNoMarkdown(t *testing.T) {
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	code := regexp.MustCompile(`<code[^<>]*>[^<>]*</code>`)
	markup := regexp.MustCompile(`<(img|a|h1|em)\b|@EVIL|<strong>EVIL|&lt;|` + "`")
	for _, r := range hostileReports() {
		for _, format := range []string{"markdown", "mermaid"} {
			var page bytes.Buffer
			if err := parser.Convert([]byte(written(t, r, format, report.Style{})), &page); err != nil {
				t.Fatal(err)
			}
			if found := markup.FindString(code.ReplaceAllString(page.String(), "")); found != "" {
				t.Errorf("%s renders %q outside code:\n%s", format, found, &page)
			}
		}
	}
}

func TestCatalogTextIsNoMermaid(t *testing.T) {
	const label = `"([A-Za-z0-9 .,+()-]|#\d+;)+"`
	statement := regexp.MustCompile(`^  (b\d+\[` + label + `\]|b\d+ (-->|==>)(\|` + label + `\|)? b\d+|linkStyle [\d,]+ stroke:#\w+)\n$`)
	for _, r := range hostileReports() {
		for _, graph := range strings.Split(written(t, r, "mermaid", report.Style{}), "\n```mermaid\nflowchart LR\n")[1:] {
			graph, _, _ = strings.Cut(graph, "```\n")
			for line := range strings.Lines(graph) {
				if !statement.MatchString(line) {
					t.Errorf("unexpected statement %q", line)
				}
			}
		}
	}
}

func TestCatalogTextIsNoFormula(t *testing.T) {
	for _, r := range hostileReports() {
		rows, err := csv.NewReader(strings.NewReader(written(t, r, "csv", report.Style{}))).ReadAll()
		if edges := lists.Filter(rows, func(row []string) bool { return row[1] != "" }); err != nil || len(edges) != 1+r.Summary.Edges.Total {
			t.Fatalf("got %d rows and %v, want a row per edge", len(rows), err)
		}
		for _, row := range rows {
			for cell := range strings.SplitSeq(strings.Join(row, ";"), ";") {
				if strings.IndexAny(cell, "=+-@") == 0 {
					t.Errorf("%q is a formula", cell)
				}
			}
		}
	}
}

// scramble zeroes, empties or garbles parts of v at random.
func scramble(t *rapid.T, v reflect.Value) {
	if v.CanSet() && rapid.IntRange(0, 40).Draw(t, "damage") == 20 {
		if v.SetZero(); v.Kind() == reflect.String {
			v.SetString(rapid.SampledFrom([]string{"", "?", "widgets.v1.0.0", "::x\n"}).Draw(t, "text"))
		}
		return
	}
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		scramble(t, v.Elem())
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			scramble(t, field)
		}
	case v.Kind() == reflect.Slice && v.Type() != reflect.TypeFor[json.RawMessage]():
		for i := range v.Len() {
			scramble(t, v.Index(i))
		}
	}
}

func TestNoRendererPanicsOnAnInconsistentReport(t *testing.T) {
	seeded.Check(t, func(rt *rapid.T) {
		r := rapid.SampledFrom([]func() *result.Report{sample, gated, pair, withProblems, func() *result.Report { return advised(gated()) }}).Draw(rt, "fixture")()
		scramble(rt, reflect.ValueOf(r))
		style := report.Style{Width: rapid.IntRange(0, 90).Draw(rt, "width"), All: rapid.Bool().Draw(rt, "all")}
		for _, format := range textFormats() {
			if err := report.Write(&bytes.Buffer{}, r, format, style); err != nil {
				rt.Fatalf("%s: %v", format, err)
			}
		}
	})
}
