package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// needCorpus skips a test unless $CORPUS and $EXPECTED are set. $EXPECTED is a folder of tab-separated files.
// After a header, each row has a package, an old bundle and a new bundle, and then:
//
//   - In expected-community.tsv and expected-published-v4.16.tsv: the verdicts of the preflight and the API server
//     for a fresh install, and a reason. "accepted" allows conditional, and "-" means no expectation, as for a v1beta1 CRD.
//   - In expected-releases.tsv: the verdict of each preflight, from the code of that release of OLM v1.
//   - In expected-install.tsv, which lists every edge that has one of these causes: selector, some-install-modes or
//     all-install-modes.
func needCorpus(t *testing.T) {
	t.Helper()
	if os.Getenv("CORPUS") == "" || os.Getenv("EXPECTED") == "" {
		t.Skip("run make corpus CORPUS=DIR EXPECTED=DIR")
	}
}

// checkCorpus audits a catalog under $CORPUS, offline.
func checkCorpus(t *testing.T, wantCode int, catalog string, flags ...string) *result.Report {
	t.Helper()
	return onCorpus(t, wantCode, append([]string{"check", catalog}, flags...)...)
}

func onCorpus(t *testing.T, wantCode int, args ...string) *result.Report {
	t.Helper()
	needCorpus(t)
	cmd := exec.CommandContext(t.Context(), "catalog-audit", append(args, "--offline", "--no-cache", "-o", "json")...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = os.Getenv("CORPUS"), &stderr
	out, err := cmd.Output()
	if exitCode(err) != wantCode {
		t.Fatalf("%v: got %v, want exit code %d\n%s", cmd.Args, err, wantCode, &stderr)
	}
	audited, err := report.Read(bytes.NewReader(out))
	if err != nil {
		t.Fatal(err)
	}
	return audited
}

func TestCorpusCommunityVerdicts(t *testing.T) {
	compareVerdicts(t, checkCorpus(t, 1, "catalog", "--bundles", "bundles", "--olm", "v1"), "expected-community.tsv")
}

func TestCorpusPublishedVerdicts(t *testing.T) {
	compareVerdicts(t, checkCorpus(t, 1, "published/v4.16", "--olm", "v1"), "expected-published-v4.16.tsv")
}

// compareVerdicts reads rows of package, from, to, preflight and API server.
func compareVerdicts(t *testing.T, audited *result.Report, file string) {
	expected, err := os.ReadFile(filepath.Join(os.Getenv("EXPECTED"), file))
	if err != nil {
		t.Fatal(err)
	}
	gates := map[[3]string]result.Gates{}
	for _, p := range audited.Packages {
		for _, e := range p.Edges {
			gates[[3]string{p.Name, e.From, e.To}] = e.Gates
		}
	}
	rows := slices.Collect(strings.Lines(string(expected)))[1:]
	for _, row := range rows {
		fields := strings.Split(row, "\t")
		edge := [3]string(fields)
		got, found := gates[edge]
		delete(gates, edge)
		if !found || !agrees(got.Preflight, fields[3]) || !agrees(got.APIServer, fields[4]) {
			t.Errorf("%v: got %+v, want %v", edge, got, fields[3:])
		}
	}
	for edge := range gates {
		t.Errorf("%v is not an expected edge", edge)
	}
	t.Logf("compared %d edges", len(rows))
}

// TestCorpusReleaseVerdicts reads rows of package, from and to, and then the
// preflight's verdict under each release of OLM v1 that the first row names.
func TestCorpusReleaseVerdicts(t *testing.T) {
	needCorpus(t)
	text, err := os.ReadFile(filepath.Join(os.Getenv("EXPECTED"), "expected-releases.tsv"))
	check(t, err)
	rows := slices.Collect(strings.Lines(string(text)))
	for column, name := range strings.Fields(rows[0])[3:] {
		t.Run(name, func(t *testing.T) {
			verdicts := map[[3]string]result.Verdict{}
			for _, p := range checkCorpus(t, 1, "catalog", "--bundles", "bundles", "--olm", "v"+name, "--prove=false").Packages {
				for _, e := range p.Edges {
					verdicts[[3]string{p.Name, e.From, e.To}] = e.Gates.Preflight
				}
			}
			for _, row := range rows[1:] {
				fields := strings.Fields(row)
				if got, want := verdicts[[3]string(fields)], fields[3+column]; !agrees(got, want) {
					t.Errorf("%v: got %q, want %s", fields[:3], got, want)
				}
			}
			t.Logf("compared %d edges", len(rows)-1)
		})
	}
}

// agrees allows for expectations that know only fresh installs, or have none.
func agrees(got result.Verdict, want string) bool {
	return string(got) == want || want == "accepted" && got == result.Conditional || want == "-" && got != result.Unknown
}

func TestCorpusWithoutCRDsIsUnknown(t *testing.T) {
	if edges := checkCorpus(t, 3, "published/v4.20").Summary.Edges; edges.Total == 0 || edges.Unknown != edges.Total {
		t.Errorf("got %+v, want every edge unknown", edges)
	}
}

func TestCorpusIsNoNewsToItself(t *testing.T) {
	if summary := checkCorpus(t, 0, "catalog", "--baseline", "catalog").Summary; summary.UnchangedPackages == 0 || summary.Bundles > 0 {
		t.Errorf("got %+v, want every package unchanged", summary)
	}
}

// With no flags, each edge has the worst verdict of the OLMs that can install its source.
func TestCorpusDefaultFollowsTheOLMsThatCanRunAnEdge(t *testing.T) {
	edges := func(flags ...string) map[[3]string]result.Edge {
		byName := map[[3]string]result.Edge{}
		for _, p := range checkCorpus(t, 1, "catalog", append(flags, "--bundles", "bundles")...).Packages {
			for _, e := range p.Edges {
				byName[[3]string{p.Name, e.From, e.To}] = e
			}
		}
		return byName
	}
	byDefault, classic, v1 := edges(), edges("--olm", "v0", "--prove=false"), edges("--olm", "v1", "--prove=false")
	var onlyClassicRejects, spared int
	for name, e := range byDefault {
		want, fails := classic[name].Verdict, classic[name].Fails
		if !v1[name].Hypothetical {
			want, fails = result.Worst(want, v1[name].Verdict), fails || v1[name].Fails
		}
		if e.Verdict != want || e.Fails != fails {
			t.Errorf("%v is %s and fails: %t; want %s and %t", name, e.Verdict, e.Fails, want, fails)
		}
		if e.Verdict == result.Rejected && v1[name].Verdict != result.Rejected {
			onlyClassicRejects++
		}
		if e.Verdict != result.Rejected && v1[name].Verdict == result.Rejected {
			spared++
		}
	}
	t.Logf("of %d edges, only classic OLM rejects %d, and only an OLM v1 that cannot install the source rejects %d", len(byDefault), onlyClassicRejects, spared)
	if onlyClassicRejects == 0 || spared == 0 || len(byDefault) != len(classic) {
		t.Error("want the same edges under each OLM, and some of both kinds")
	}
}

// The HTML page shows each OLM from a report for either.
func TestCorpusUnderTheOtherOLM(t *testing.T) {
	v1, v0 := checkCorpus(t, 1, "catalog", "--bundles", "bundles", "--olm", "v1"), checkCorpus(t, 1, "catalog", "--bundles", "bundles", "--olm", "v0")
	outline := func(p *result.Package) result.Package {
		kept := result.Package{Channels: p.Channels, Stranded: p.Stranded, Detours: p.Detours}
		for _, e := range p.Edges {
			kept.Edges = append(kept.Edges, result.Edge{From: e.From, To: e.To, Verdict: e.Verdict, Harmless: e.Harmless, Likely: e.Likely, ChosenIn: e.ChosenIn})
		}
		return kept
	}
	for saved, audited := range map[*result.Report]*result.Report{v1: v0, v0: v1} {
		for i := range saved.Packages {
			want := &audited.Packages[i]
			if diff := cmp.Diff(outline(want), outline(survey.Reopen(&saved.Packages[i]).Under(audited.Platform(want))), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s under OLM %s (-audited +worked out):\n%s", want.Name, audited.Settings.OLM, diff)
			}
		}
	}
}

func TestCorpusKnownCases(t *testing.T) {
	const accepted, conditional, rejected = result.Accepted, result.Conditional, result.Rejected
	for _, test := range []struct {
		pkg, from, to, flags string
		gates                result.Gates // empty ones are not compared
		// Exactly one finding of each CRD concerns this, and it has this rule.
		concerns, rule string
	}{
		{"mariadb-operator", "0.20.0", "0.21.0", "", result.Gates{Preflight: rejected}, " .spec.image", "type-changed"},
		{"external-secrets-operator", "0.4.4", "0.5.0", "", result.Gates{Preflight: accepted, APIServer: rejected}, "refuses", "crd-invalid"},
		{"datadog-operator", "1.7.0", "1.8.0", "", result.Gates{APIServer: conditional}, "v1alpha1 is removed", "stored-version-history"},
		{"aws-neuron-operator", "0.0.5", "1.0.0", "", result.Gates{Preflight: rejected, APIServer: rejected, OLMv0: rejected}, "clusters store their objects", "stored-version-removed"},
		{"group-sync-operator", "0.0.7", "0.0.8", "--olm v0 --kube-version 1.21", result.Gates{APIServer: accepted, OLMv0: conditional}, ".reason pattern", "pattern-added"},
	} {
		t.Run(test.pkg, func(t *testing.T) {
			flags := append(strings.Fields(test.flags), "--package", test.pkg, "--bundles", filepath.Join("bundles", test.pkg), "--fail-on", "never")
			p := &checkCorpus(t, 0, "catalog", flags...).Packages[0]
			i := slices.IndexFunc(p.Edges, func(e result.Edge) bool {
				return strings.HasSuffix(e.From, test.from) && strings.HasSuffix(e.To, test.to)
			})
			if i < 0 {
				t.Fatal("no such edge")
			}
			got := p.Edges[i].Gates
			for _, gate := range [][2]result.Verdict{{got.Preflight, test.gates.Preflight}, {got.APIServer, test.gates.APIServer}, {got.OLMv0, test.gates.OLMv0}} {
				if gate[1] != "" && gate[0] != gate[1] {
					t.Errorf("got %+v, want %+v", got, test.gates)
				}
			}
			seen := map[string]bool{}
			for _, f := range findingsOf(p, &p.Edges[i]) {
				if strings.Contains(" "+f.Path+" "+f.Message, test.concerns) && !strings.HasPrefix(f.Path, ".spec.imagePull") {
					if f.Rule != test.rule || seen[f.CRD] {
						t.Errorf("unexpected finding %+v", f)
					}
					seen[f.CRD] = true
				}
			}
			if len(seen) == 0 {
				t.Errorf("no finding concerns %q", test.concerns)
			}
		})
	}
}

// TestCorpusInstallVerdicts reads rows of package, from, to and cause. They list every edge that has one of these causes.
func TestCorpusInstallVerdicts(t *testing.T) {
	audited := checkCorpus(t, 1, "catalog", "--bundles", "bundles", "--olm", "v0", "--prove=false")
	causes := map[[2]string]string{
		{"deployment-selector-changed", "rejected"}: "selector",
		{"install-mode-dropped", "conditional"}:     "some-install-modes",
		{"install-mode-dropped", "rejected"}:        "all-install-modes",
	}
	got := sets.New[string]()
	for i := range audited.Packages {
		p := &audited.Packages[i]
		interpreter := audited.Platform(p).Interpreter(p.Findings)
		for _, e := range p.Edges {
			for _, f := range interpreter.Meaning(&e).Reasons {
				if cause := causes[[2]string{f.Rule, string(f.Gates.InstallV0)}]; cause != "" && !f.Gates.InstallV0.WorseThan(e.Verdict) {
					got.Insert(strings.Join([]string{p.Name, e.From, e.To, cause}, " "))
				}
			}
		}
	}
	expected, err := os.ReadFile(filepath.Join(os.Getenv("EXPECTED"), "expected-install.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	want := sets.New[string]()
	for _, row := range slices.Collect(strings.Lines(string(expected)))[1:] {
		want.Insert(strings.Join(strings.Split(row, "\t")[:4], " "))
	}
	if !got.Equal(want) {
		t.Errorf("missing: %q\nunexpected: %q", sets.List(want.Difference(got)), sets.List(got.Difference(want)))
	}
	t.Logf("compared %d rows", want.Len())
}

func TestCorpusCandidatesLeadWithWhatToChange(t *testing.T) {
	for release, want := range map[string][]string{
		"datadog-operator/1.29.0":          {".spec.config.checks[].containerImage", "Fix: Keep the field"},
		"mariadb-operator/0.21.0":          {".spec.image", "from object to string", "Fix: Keep the type"},
		"clickhouse/0.27.2":                {".spec.reconcile.recovery.from", "Fix: Keep the field"},
		"external-secrets-operator/0.11.0": {"minLength added: 1", "Fix: Keep the old bound"},
		"grafana-operator/5.24.0":          {"The cause came with 5.22.2, which is published already"},
	} {
		t.Run(release, func(t *testing.T) {
			pkg := filepath.Dir(release)
			r := checkCorpus(t, 1, "catalog/"+pkg, "--bundles", "bundles/"+pkg, "--candidate", "bundles/"+release)
			var table strings.Builder
			check(t, report.Write(&table, r, "table", report.Style{}))
			lines := strings.Split(strings.TrimSpace(table.String()), "\n")
			lead := strings.Join(strings.Fields(strings.Join(lines[:12], " ")), " ")
			if len(lines) > 50 || slices.ContainsFunc(want, func(words string) bool { return !strings.Contains(lead, words) }) {
				t.Errorf("want %q in the first 12 of at most 50 lines:\n%s", want, &table)
			}
		})
	}
}

// No catalog of the corpus offers these releases, so their folders are compared.
func TestCorpusRenamedDeployment(t *testing.T) {
	const folder = "repository/operators/grafana-operator/"
	for hop, code := range map[[2]string]int{{"5.6.0", "5.6.1"}: 1, {"5.6.1", "5.6.2"}: 0} {
		p := &onCorpus(t, code, "diff", folder+hop[0], folder+hop[1], "--olm", "v0").Packages[0]
		selector := slices.ContainsFunc(p.Findings, func(f result.Finding) bool { return f.Rule == "deployment-selector-changed" })
		if selector != (code == 1) {
			t.Errorf("%v: got %+v", hop, p.Findings)
		}
	}
}
