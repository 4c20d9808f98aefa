package report_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func readSARIF(t *testing.T, r *result.Report) *sarif.Run {
	t.Helper()
	return validSARIF(t, written(t, r, "sarif", report.Style{}))
}

// parseSARIF reads with v3 of go-sarif, which shares no types with the v2 that wrote the text.
func parseSARIF(t *testing.T, text string) *sarif.Report {
	t.Helper()
	log, err := sarif.FromString(text)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func validSARIF(t *testing.T, text string) *sarif.Run {
	t.Helper()
	if strings.Contains(text, `":null`) || strings.Contains(text, `": null`) {
		t.Error("a property is null, which the schema forbids and the library would not notice")
	}
	log := parseSARIF(t, text)
	// The library validates what it would write, and writes these even when they were left to their defaults.
	run := log.Runs[0]
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en-US", "en-US", []string{"\n"}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	return run
}

func TestSARIFIsValidAndPointsAtFailures(t *testing.T) {
	for _, r := range append(hostileReports(), reportOf()) {
		readSARIF(t, r)
		validSARIF(t, written(t, r, "sarif", report.Style{All: true}))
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
	r.Catalog = result.Catalog{Source: "docker://registry.example:5000/catalog:1", Kind: result.FromImage}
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
	var packages []result.Package
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
		packages = append(packages, dense(strings.Repeat(name, 200), 26, 1))
	}
	r := reportOf(packages...)
	comment := written(t, r, "markdown", report.Style{})
	if len(comment) > 65536 || strings.Count(comment, "<details") != strings.Count(comment, "</details>") {
		t.Errorf("the comment has %d bytes, or an open fold", len(comment))
	}
	says(t, comment, true, "package reports (")

	graph := written(t, reportOf(packages[0]), "mermaid", report.Style{})
	if chosen, other := strings.Count(graph, "==>"), strings.Count(graph, "-->"); chosen != 25 || other != 275 {
		t.Errorf("got %d chosen and %d other arrows", chosen, other)
	}
	says(t, graph, true, "Not drawn: 25")
}

func TestSARIFHoldsWaivedUpgradesOnlyWithAll(t *testing.T) {
	const waived = "from widgets.v1.3.0 to widgets.v2.1.0"
	text := written(t, sample(), "sarif", report.Style{})
	says(t, text, false, waived, `"suppressions"`)
	says(t, *validSARIF(t, text).Invocations[0].ToolExecutionNotifications[0].Message.Text, true, "1 waived upgrade. --all includes it.")

	var reasons []string
	for _, result := range validSARIF(t, written(t, sample(), "sarif", report.Style{All: true})).Results {
		for _, suppression := range result.Suppressions {
			says(t, *result.Message.Text, true, waived)
			reasons = append(reasons, *suppression.Justification)
		}
	}
	if diff := cmp.Diff([]string{"No customer uses mode off"}, reasons); diff != "" {
		t.Error(diff)
	}
}

// crowded has an error for each of the 66 edges of every package. Only the last
// package has a proven break, on 11 edges, and only the first is harmless.
func crowded(count int) []result.Package {
	var packages []result.Package
	for i := range count {
		packages = append(packages, dense(fmt.Sprintf("p%03d", i), 12, 1))
	}
	for i := range packages[0].Edges {
		packages[0].Edges[i].Harmless = true
	}
	packages[count-1].Findings[0].Impact = result.Breaking
	return packages
}

func TestGitHubGetsTheTenGravestAnnotationsOfEachLevel(t *testing.T) {
	tolerated := dense("tolerated", 6, 1)
	for i := range tolerated.Edges {
		tolerated.Edges[i].Fails = false
	}
	r := reportOf(append(crowded(3), tolerated, gadgets())...)
	text := written(t, r, "github", report.Style{})
	for pattern, want := range map[string]int{
		`::error `: 10, `::error .*title=p002 `: 10, `::error .*title=p002 1\.2\.0 .*Also rejected.*from 1\.1\.0 and 1\.0\.0`: 1, `::warning `: 8, `::warning .*title=gadgets .*unknown::`: 2,
	} {
		if got := len(regexp.MustCompile(pattern).FindAllString(text, -1)); got != want {
			t.Errorf("got %d of %s, want %d", got, pattern, want)
		}
	}
	says(t, text, true, "Not shown: 23 more annotations (23 errors).")
	if got := strings.Count(written(t, r, "github", report.Style{All: true}), "::error "); got != 198 {
		t.Errorf("got %d errors with --all", got)
	}
}

func TestSARIFKeepsTheGravestResultsThatGitHubTakes(t *testing.T) {
	r := reportOf(append(crowded(379), gadgets())...) // 25,014 errors and 3 warnings
	run := parseSARIF(t, written(t, r, "sarif", report.Style{})).Runs[0]
	if len(run.Results) != 25_000 {
		t.Fatalf("got %d results", len(run.Results))
	}
	const count = "18 more results (15 errors and 3 warnings)"
	says(t, *run.Results[0].Message.Text, true, count)
	says(t, *run.Invocations[0].ToolExecutionNotifications[0].Message.Text, true, count)
	says(t, *run.Results[1].Message.Text, true, "from p378.v1.0.0 ")
	says(t, *run.Results[24_999].Message.Text, true, "from p000.")
	if got := strings.Count(written(t, r, "sarif", report.Style{All: true}), `"ruleId"`); got != 25_017 {
		t.Errorf("got %d results with --all", got)
	}
}

func TestSARIFFitsGitHubsFileSize(t *testing.T) {
	p, random := dense("noisy", 12, 1), rand.NewChaCha8([32]byte{})
	for i := range p.Edges {
		noise := make([]byte, 160_000) // 66 of these cannot be packed into 10 MB
		_, _ = random.Read(noise)
		p.Edges[i].Error = base64.StdEncoding.EncodeToString(noise)
	}
	text := written(t, reportOf(p), "sarif", report.Style{})
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil || packed.Len() > 10_000_000 {
		t.Errorf("got %d bytes and %v", packed.Len(), err)
	}
	results := parseSARIF(t, text).Runs[0].Results
	says(t, *results[0].Message.Text, true, fmt.Sprintf("limits: %d more results", len(p.Edges)-len(results[1:])))
}
