package report_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func TestColourAddsNothingButColour(t *testing.T) {
	escape := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for _, r := range []*report.Report{sample(), gated(), pair()} {
		coloured := written(t, r, "table", report.Style{Width: 80, Color: true})
		if plain := written(t, r, "table", report.Style{Width: 80}); plain == coloured || escape.ReplaceAllString(coloured, "") != plain {
			t.Errorf("with colour:\n%s\nwithout:\n%s", coloured, plain)
		}
	}
}

func TestTheTableFitsTheTerminal(t *testing.T) {
	long := dense(strings.Repeat("long-", 10)+"name", 30, 1)
	for _, r := range []*report.Report{sample(), gated(), reportOf(long), reportOf(long, gadgets(), gizmos(), widgets(), dense("cogs", 2, 1))} {
		for line := range strings.Lines(written(t, r, "table", report.Style{Width: 80})) {
			if len(line) > 81 && !strings.HasPrefix(line, "  catalog-audit ") {
				t.Errorf("too wide: %q", line)
			}
		}
	}
}

func TestALargePackageIsFolded(t *testing.T) {
	r := reportOf(dense("cogs", 40, 2))
	brief := written(t, r, "table", report.Style{})
	if lines := strings.Count(brief, "\n"); lines > 120 {
		t.Errorf("got %d lines", lines)
	}
	says(t, brief, true, "780 of 780 upgrades would be rejected", "Not shown: 58 findings (58 field-removed). --all shows them.")
	all := written(t, r, "table", report.Style{All: true})
	if edges, findings := strings.Count(all, " rejected  "), strings.Count(all, "the field was removed"); edges != 780 || findings != 78 {
		t.Errorf("--all shows %d edges and %d findings", edges, findings)
	}
}

func TestManyAcceptedPackagesAreFolded(t *testing.T) {
	packages := []report.Package{gizmos()}
	for i := range 25 {
		packages = append(packages, dense(fmt.Sprint("quiet", i), 2, 0))
	}
	brief := written(t, reportOf(packages...), "table", report.Style{})
	says(t, brief, true, "25 packages in which every upgrade is accepted", "catalog-audit check 'my catalog' --package gizmos")
	says(t, brief, false, "quiet7")
	says(t, written(t, reportOf(packages...), "table", report.Style{All: true}), true, "quiet7")
}

func TestAGateThatDoesNotCountIsNoReason(t *testing.T) {
	for name, switchOff := range map[string]func(*report.Report){
		"OLM v0":        func(r *report.Report) { r.Settings.OLM = "v0" },
		"preflight off": func(r *report.Report) { r.Packages[0].PreflightOff = true },
	} {
		t.Run(name, func(t *testing.T) {
			p := widgets()
			p.Edges[2].Verdict, p.Edges[2].Fails, p.Edges[2].Harmless = ok, false, false
			r := only(p, 2)
			switchOff(r)
			table := written(t, r, "table", report.Style{})
			says(t, table, true, "1 finding matters only to the preflight, which does not count here")
			says(t, table, false, "Findings", "How to fix")
			says(t, explained(t, r), true, "rejected by the preflight (does not count)")
			says(t, explained(t, r), false, "What stops it", "enforcement")
			for _, format := range []string{"markdown", "csv", "sarif", "junit", "github"} {
				says(t, written(t, r, format, report.Style{}), false, "cel-rule-removed")
			}
		})
	}
}

func TestACandidateIsShownAlone(t *testing.T) {
	r := gated()
	r.Baseline, r.Settings.Candidates, r.Packages = nil, []string{"gizmos.v1.1.0"}, []report.Package{gizmos()}
	r.Packages[0].Bundles[1].Candidate, r.Packages[0].Edges[1].Fails = true, false
	table := written(t, r, "table", report.Style{})
	says(t, table, true, "Candidate gizmos.v1.1.0: no CRD change stops the one new upgrade", "not counted: 2 upgrades (1 rejected, 1 accepted)")
	says(t, table, false, "scope-changed")
}

func TestWitnessesCanBePasted(t *testing.T) {
	p := widgets()
	update := strings.Replace(widgetObject, `"off"`, `"yes"`, 1)
	p.Findings[2].Witness.Update = json.RawMessage(update)
	_, text, _ := strings.Cut(explained(t, only(p, 4)), "# Apply this first.\n")
	text, _, _ = strings.Cut(text, "\n\n")
	documents := strings.Split(text, "\n---\n")
	for i, want := range []string{widgetObject, update} {
		if got, err := yaml.YAMLToJSON([]byte(documents[i])); err != nil || string(got) != want {
			t.Errorf("kubectl would read %s, %v; want %s", got, err, want)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("disk full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsAnError(t *testing.T) {
	results := map[string]error{
		"explain": report.WriteEdge(fullDisk{}, pair(), report.Style{}),
		"path":    report.WriteRoutes(fullDisk{}, routes(), report.Style{}),
	}
	for _, format := range report.Formats() {
		results[format.Name] = report.Write(fullDisk{}, sample(), format.Name, report.Style{})
	}
	for name, err := range results {
		if !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	broken := sample()
	broken.Packages[1].Findings = []crdcheck.Finding{{ID: "g6", Old: json.RawMessage("{")}}
	for want, err := range map[string]error{
		"choose from table, json": report.Write(io.Discard, sample(), "xml", report.Style{}),
		"one edge":                report.WriteEdge(io.Discard, sample(), report.Style{}),
		`finding "g6"`:            report.Write(io.Discard, broken, "table", report.Style{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkWrite writes 3,160 edges that hold 850,000 finding IDs between them.
func BenchmarkWrite(b *testing.B) {
	r := reportOf(dense("cogs", 80, 10))
	for _, format := range textFormats() {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if err := report.Write(io.Discard, r, format, report.Style{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
