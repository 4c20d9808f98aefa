package report_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestColourAddsNothingButColour(t *testing.T) {
	escape := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for _, r := range []*result.Report{sample(), gated(), pair()} {
		coloured := written(t, r, "table", report.Style{Width: 80, Color: true})
		if plain := written(t, r, "table", report.Style{Width: 80}); plain == coloured || escape.ReplaceAllString(coloured, "") != plain {
			t.Errorf("with colour:\n%s\nwithout:\n%s", coloured, plain)
		}
	}
}

func TestTheTableFitsTheTerminal(t *testing.T) {
	long := dense(strings.Repeat("long-", 10)+"name", 30, 1)
	for _, r := range []*result.Report{sample(), gated(), reportOf(long), reportOf(long, gadgets(), gizmos(), widgets(), dense("cogs", 2, 1))} {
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
	says(t, brief, true, "780 of 780 upgrades would be rejected", "1.0.0 through 1.38.0 1.1.0 through 1.39.0 780 rejected",
		"the 39 upgrades to 1.39.0 from 1.0.0 through 1.38.0. Cause: cogs.example.com v1 .spec.field76, .spec.field77: the field was removed",
		"Not shown: 27 causes (field-removed). --all shows them.")
	all := written(t, r, "table", report.Style{All: true})
	if edges, findings := strings.Count(all, " rejected  field-removed"), strings.Count(all, "the field was removed"); edges != 780 || findings != 78 {
		t.Errorf("--all shows %d edges and %d findings", edges, findings)
	}
}

func TestManyAcceptedPackagesAreFolded(t *testing.T) {
	packages := []result.Package{gizmos()}
	for i := range 25 {
		packages = append(packages, dense(fmt.Sprint("quiet", i), 2, 0))
	}
	brief := written(t, reportOf(packages...), "table", report.Style{})
	says(t, brief, true, "25 untroubled packages", "catalog-audit check 'my catalog' --package gizmos")
	says(t, brief, false, "quiet7")
	says(t, written(t, reportOf(packages...), "table", report.Style{All: true}), true, "quiet7")
}

func TestTotalsLeadAndOnlyATerminalShortensThePackageList(t *testing.T) {
	var packages []result.Package
	for i := range 30 {
		packages = append(packages, dense(fmt.Sprint("busy", i), 2, 1))
	}
	r := reportOf(packages...)
	head, list, _ := strings.Cut(written(t, r, "table", report.Style{Width: 80}), "Packages, worst first")
	says(t, head, true, "30 upgrades: 30 rejected.", "field-removed 30 30")
	says(t, list, true, "busy19 1", "Not shown: 10 packages.")
	says(t, list, false, "busy20 1")
	says(t, written(t, r, "table", report.Style{}), true, "busy29 1")
}

// A folded row must never seem to cover an edge of another verdict.
func TestFoldedRowsTellTheTruth(t *testing.T) {
	row := regexp.MustCompile(`(?m)^\| (1\.[^|]*) \| (1\.[^|]*) \|(?: (\d*) \|)? (accepted|rejected)`)
	minor := regexp.MustCompile(`1\.(\d)\.0`)
	bounds := func(text string) (first, last int) {
		found := minor.FindAllStringSubmatch(text, -1)
		return int(found[0][1][0] - '0'), int(found[len(found)-1][1][0] - '0')
	}
	seeded.Check(t, func(rt *rapid.T) {
		p := dense("cogs", 6, 1)
		p.Edges = nil
		link(&p, 0, 1)
		verdicts := map[[2]int]result.Verdict{{0, 1}: ok}
		for to := 2; to < len(p.Bundles); to++ {
			for from := range to {
				if kind := rapid.IntRange(0, 2).Draw(rt, "absent, accepted or rejected"); kind > 0 {
					verdicts[[2]int{from, to}] = link(&p, from, to, make([]int, kind-1)...).Verdict
				}
			}
		}
		// A change lists its edges where a catalog might draw a grid. With no findings to tell, the whole list fits.
		for i := range p.Edges {
			p.Edges[i].Change, p.Edges[i].Findings = result.New, nil
		}
		text, total := written(t, changeOf(p), "markdown", report.Style{}), 0
		for _, cells := range row.FindAllStringSubmatch(text, -1) {
			count, _ := strconv.Atoi(cells[3])
			total += max(count, 1)
			firstFrom, lastFrom := bounds(cells[1])
			firstTo, lastTo := bounds(cells[2])
			for hop, verdict := range verdicts {
				inside := firstFrom <= hop[0] && hop[0] <= lastFrom && firstTo <= hop[1] && hop[1] <= lastTo
				if inside && string(verdict) != cells[4] {
					rt.Fatalf("the row %q covers the %s edge %v", cells[0], verdict, hop)
				}
			}
		}
		if total != len(p.Edges) {
			rt.Fatalf("the rows count %d of %d edges:\n%s", total, len(p.Edges), text)
		}
	})
}

func TestProblemsOfOneKindAreFolded(t *testing.T) {
	p := gadgets()
	for _, channel := range []string{"fast", "slow"} {
		p.Problems = append(p.Problems, result.Problem{Kind: "invalid-range", Channel: channel, Bundle: "gadgets.v0.2.0", Message: "also wrong in " + channel})
	}
	for _, format := range []string{"table", "markdown"} {
		says(t, written(t, reportOf(p), format, report.Style{}), true, "2 more of this kind, for 0.2.0 in channels fast and slow.")
		says(t, written(t, reportOf(p), format, report.Style{All: true}), true, "also wrong in fast", "also wrong in slow")
	}
}

func TestExplainNamesEveryFindingThatMayDoHarm(t *testing.T) {
	p := dense("cogs", 2, 60)
	for i := range 45 {
		p.Findings[i].Rule, p.Findings[i].Impact = "description-edited", result.Harmless
	}
	text := explained(t, reportOf(p))
	for i := 45; i < 60; i++ {
		says(t, text, true, fmt.Sprint(".spec.field", i))
	}
	says(t, text, true, "1. cogs.example.com v1 .spec.field45", "2. cogs.example.com v1 .spec.field0", ".spec.field3 and 41 more")
}

func TestThePrintedWaiverCanBePasted(t *testing.T) {
	for _, edge := range []int{2, 4} {
		r := only(widgets(), edge)
		text, file := explained(t, r), filepath.Join(t.TempDir(), config.DefaultName)
		if err := os.WriteFile(file, []byte(text[strings.Index(text, "version: 1\n"):]), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := config.Load(file, nil)
		if e := r.Packages[0].Edges[0]; err != nil || len(got.Waivers) != 1 || got.Waivers[0].From != e.From || got.Waivers[0].To != e.To {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestSuggestedCommandsKeepTheCluster(t *testing.T) {
	r := sample()
	r.Settings.OLM, r.Settings.KubeVersion = "v0", "1.21"
	says(t, written(t, r, "github", report.Style{}), true, "gizmos.v1.0.0 gizmos.v1.2.0 --package gizmos --olm v0 --kube-version 1.21")
}

func TestAGateThatDoesNotCountIsNoReason(t *testing.T) {
	for name, switchOff := range map[string]func(*result.Report){
		"OLM v0":        func(r *result.Report) { r.Settings.OLM = "v0" },
		"preflight off": func(r *result.Report) { r.Packages[0].PreflightOff = true },
	} {
		t.Run(name, func(t *testing.T) {
			p := widgets()
			p.Edges[2].Verdict, p.Edges[2].Fails, p.Edges[2].Harmless = ok, false, false
			r := only(p, 2)
			switchOff(r)
			table := written(t, r, "table", report.Style{})
			says(t, table, true, "1 finding matters only to the preflight, which does not count here")
			says(t, table, false, "Cause:", "Fix:")
			says(t, explained(t, r), true, "rejected by the preflight (does not count)")
			says(t, explained(t, r), false, "What stops it", "enforcement")
			for _, format := range []string{"csv", "sarif", "junit", "github"} {
				says(t, written(t, r, format, report.Style{}), false, "cel-rule-removed")
			}
		})
	}
}

func TestABundleStrandedInTwoChannelsIsToldOnce(t *testing.T) {
	r := gated()
	p := &r.Packages[1]
	again := p.Stranded[3]
	again.Channel = "fast"
	p.Stranded = append(p.Stranded, again)
	for _, format := range []string{"table", "markdown"} {
		says(t, written(t, r, format, report.Style{}), true, "1 bundle is newly stranded", "channels stable and fast", "1 stranded bundle fail")
	}
}

func TestACandidateIsShownAlone(t *testing.T) {
	r := gated()
	r.Baseline, r.Settings.Candidates, r.Packages = nil, []string{"gizmos.v1.1.0"}, []result.Package{gizmos()}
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
	broken.Packages[1].Findings = []result.Finding{{ID: "g6", Old: json.RawMessage("{")}}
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
