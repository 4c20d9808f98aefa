package report_test

import (
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestCorpusReportInEveryFormat(t *testing.T) {
	r, _ := fixture.AuditCorpus(t, result.Both)
	saved := written(t, r, "json", report.Style{})
	if found := schemaProblems(t, saved); len(found) > 0 {
		t.Errorf("the report breaks its schema in %d places, first: %v", len(found), found[0])
	}
	read, err := report.Read(strings.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range report.Formats() {
		if written(t, r, format.Name, report.Style{}) != written(t, read, format.Name, report.Style{}) {
			t.Errorf("%s differs between the run and its saved report", format.Name)
		}
	}
	if size := len(written(t, r, "markdown", report.Style{})); size > 65536 {
		t.Errorf("the comment has %d bytes", size)
	}
	failures := 0
	for _, alert := range readSARIF(t, r).Results {
		if alert.Level == "error" {
			failures++
		}
	}
	if failures != r.Summary.Failing {
		t.Errorf("SARIF has %d errors for %d failing edges", failures, r.Summary.Failing)
	}
}
