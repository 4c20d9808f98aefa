package report_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func readSARIF(t *testing.T, r *report.Report) *sarif.Run {
	t.Helper()
	log, err := sarif.FromString(written(t, r, "sarif", report.Style{}))
	if err != nil {
		t.Fatal(err)
	}
	// The library validates what it would write, and writes these even when they were left to their defaults.
	run := log.Runs[0]
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en-US", "en-US", []string{"\n"}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	return run
}

func TestSARIFIsReadByAnIndependentLibrary(t *testing.T) {
	for _, r := range append(hostileReports(), reportOf()) {
		readSARIF(t, r)
	}
	type place struct {
		Rule, URI string
		Line      int
	}
	var failures []place
	run := readSARIF(t, gated())
	for _, result := range run.Results {
		if rule := run.Tool.Driver.Rules[result.RuleIndex]; *rule.ID != *result.RuleID {
			t.Errorf("the result of %s points at the rule %s", *result.RuleID, *rule.ID)
		}
		if at := result.Locations[0].PhysicalLocation; result.Level == "error" {
			failures = append(failures, place{*result.RuleID, *at.ArtifactLocation.URI, *at.Region.StartLine})
		}
	}
	want := []place{{"enum-value-removed", "my%20catalog/widgets.yaml", 16}, {"bundle-stranded", "my%20catalog/widgets.yaml", 14}}
	if diff := cmp.Diff(want, failures); diff != "" {
		t.Error(diff)
	}
}

func TestEverySARIFResultNamesAFile(t *testing.T) {
	r := sample()
	r.Catalog = report.Catalog{Source: "docker://registry.example:5000/catalog:1", Kind: report.FromImage}
	for _, p := range r.Packages {
		for i := range p.Channels[0].Entries {
			p.Channels[0].Entries[i].File, p.Channels[0].Entries[i].Line = "", 0
		}
	}
	run := readSARIF(t, r)
	for _, result := range run.Results {
		if got := *result.Locations[0].PhysicalLocation.ArtifactLocation.URI; got != "./registry.example:5000/catalog:1" {
			t.Errorf("%s is at %s", *result.RuleID, got)
		}
	}
	if got := len(run.Invocations[0].ToolConfigurationNotifications); got != 2 {
		t.Errorf("got %d notifications for an expired and an unused waiver", got)
	}
}

func TestSARIFSpellsAbsolutePathsAsFileURIs(t *testing.T) {
	for file, want := range map[string]string{"/srv/a#b.yaml": "file:///srv/a%23b.yaml", "C:/fbc/a.yaml": "file:///C:/fbc/a.yaml", "./a.yaml": "a.yaml"} {
		p := gizmos()
		p.Channels[0].Entries[2].File = file
		if got := *readSARIF(t, reportOf(p)).Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI; got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
}

func TestJUnitPassesOnlyWhatGoesThrough(t *testing.T) {
	var got struct {
		Cases []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	r := sample()
	if err := xml.Unmarshal([]byte(written(t, r, "junit", report.Style{})), &got); err != nil || len(got.Cases) != r.Summary.Edges.Total {
		t.Fatalf("got %d cases and %v", len(got.Cases), err)
	}
	for _, p := range r.Packages {
		for _, e := range p.Edges {
			c := got.Cases[0]
			got.Cases = got.Cases[1:]
			if passed := c.Failure == nil && c.Skipped == nil; (c.Failure != nil) != e.Fails || passed != (e.Verdict == ok || e.Verdict == maybe) {
				t.Errorf("the %s edge gave %+v", e.Verdict, c)
			}
		}
	}
}

func TestLargeReportsStayWithinTheirReadersLimits(t *testing.T) {
	var packages []report.Package
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
		packages = append(packages, dense(strings.Repeat(name, 200), 26, 1))
	}
	r := reportOf(packages...)
	comment := written(t, r, "markdown", report.Style{})
	if len(comment) > 65536 || strings.Count(comment, "<details") != strings.Count(comment, "</details>") {
		t.Errorf("the comment has %d bytes, or an open fold", len(comment))
	}
	says(t, comment, true, "Left out to fit a GitHub comment: the details of")

	annotations := written(t, r, "github", report.Style{})
	if got := strings.Count(annotations, "::error "); got != 50 {
		t.Errorf("got %d annotations", got)
	}
	says(t, annotations, true, "Not shown: 8,400 more annotations")

	graph := written(t, reportOf(packages[0]), "mermaid", report.Style{})
	if chosen, other := strings.Count(graph, "==>"), strings.Count(graph, "-->"); chosen != 25 || other != 275 {
		t.Errorf("got %d chosen and %d other arrows", chosen, other)
	}
	says(t, graph, true, "Not drawn: 25")
}
