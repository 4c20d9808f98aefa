package main

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var (
	// Markdown may show what a terminal only counts, and numbers the steps of a list by itself.
	terminalOnly = regexp.MustCompile(`(?s)Not\s+shown:.*?--all\s+shows\s+(it|them)\.|(?m)^\s*\d+\. `)
	inlineTag    = regexp.MustCompile(`</?(code|strong)>`)
	anyTag       = regexp.MustCompile(`<[^>]*>`)
	fact         = regexp.MustCompile(`\w[\w.-]*\w|\w`)
)

// markdownHasEveryFact requires each word of a report's terminal text, as many times, in what a reader sees of its Markdown.
// The transcripts ask this of every report that they save, and the corpus of every pull request.
func markdownHasEveryFact(r *result.Report) error {
	var terminal, markdown, page strings.Builder
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := errors.Join(report.Write(&terminal, r, "table", report.Style{}), report.Write(&markdown, r, "markdown", report.Style{}),
		parser.Convert([]byte(markdown.String()), &page)); err != nil {
		return err
	}
	return lacksWords(html.UnescapeString(anyTag.ReplaceAllString(inlineTag.ReplaceAllString(page.String(), ""), " ")), terminalOnly.ReplaceAllString(terminal.String(), ""))
}

func lacksWords(text, wanted string) error {
	counts := map[string]int{}
	for _, word := range fact.FindAllString(strings.ToLower(text), -1) {
		counts[word]++
	}
	for _, word := range fact.FindAllString(strings.ToLower(wanted), -1) {
		if counts[word]--; counts[word] < 0 {
			return fmt.Errorf("the terminal has %q more often than the Markdown:\n%s\n%s", word, wanted, text)
		}
	}
	return nil
}

func TestMarkdownHasEveryFactOfTheTerminal(t *testing.T) {
	audited, err := audit.Check(t.Context(), repository+"/testdata/catalogs/demo", audit.Options{Access: audit.Access{Offline: true, NoCache: true}})
	if err != nil {
		t.Fatal(err)
	}
	if err := markdownHasEveryFact(audited); err != nil {
		t.Error(err)
	}
	if lacksWords("Route: 1.0.0", "Route: 1.0.0 -> 1.1.0") == nil {
		t.Error("a missing step of a route goes unnoticed")
	}
}
