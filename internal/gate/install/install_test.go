package install_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func lastEdge(p *result.Package) *result.Edge { return &p.Edges[len(p.Edges)-1] }

func findingsOn(p *result.Package, e *result.Edge) []*result.Finding {
	return result.Platform{}.Interpreter(p.Findings).Meaning(e).Findings
}

func TestEveryTwinPasses(t *testing.T) {
	for _, c := range fixture.InstallCases(t) {
		t.Run(c.Title(), func(t *testing.T) {
			p := c.Passing().Audit(t)
			isNews := func(f *result.Finding) bool { return f.Rule != string(rule.PermissionsGained) || f.Rule == c.File }
			if e := lastEdge(p); e.Gates.InstallV0 != result.Accepted || e.Gates.InstallV1 != result.Accepted || slices.ContainsFunc(findingsOn(p, e), isNews) {
				t.Errorf("got %+v with %+v", e.Gates, p.Findings)
			}
		})
	}
}

// quickCases leaves out those whose size makes them slow.
func quickCases(t *testing.T) []fixture.Case {
	return slices.DeleteFunc(fixture.InstallCases(t), func(c fixture.Case) bool { return len(c.New.Ballast) > 3 })
}

func quotes(f *result.Finding, olm graph.OLM) bool {
	return slices.ContainsFunc(f.Detail, func(line string) bool {
		quote, found := strings.CutPrefix(line, map[graph.OLM]string{graph.V0: "Classic OLM", graph.V1: "OLM v1"}[olm]+" reports: ")
		return found && quote != ""
	})
}

func TestFindingsQuoteTheirOLMAndCanBeWaived(t *testing.T) {
	for _, c := range quickCases(t) {
		for olm, gate := range map[graph.OLM]result.Gate{"v0": result.InstallV0, "v1": result.InstallV1} {
			if !c.Gates.At(gate).Stops() {
				continue
			}
			t.Run(c.Title()+"/"+string(olm), func(t *testing.T) {
				options := audit.Options{OLM: olm, KubeVersion: c.KubeVersion, FailOn: result.FailOnConditional}
				p := c.Catalog().Audit(t, options)
				if e := lastEdge(p); !e.Fails || e.Verdict != c.Gates.At(gate) {
					t.Errorf("got %+v, want it to fail as %s", e, c.Gates.At(gate))
				}
				for _, f := range slices.DeleteFunc(slices.Clone(findingsOn(p, lastEdge(p))), func(f *result.Finding) bool { return !f.Gates.At(gate).Stops() }) {
					if !quotes(f, olm) || rule.Sought(result.Tool{}, f) {
						t.Errorf("%s quotes %q, and the first release must not count as having looked for it", f.Rule, f.Detail)
					}
					options.Waivers = append(options.Waivers, result.Waiver{Finding: f.ID, Reason: "known"})
				}
				if e := lastEdge(c.Catalog().Audit(t, options)); e.Fails || !e.Waived {
					t.Errorf("with waivers, got %+v", e)
				}
			})
		}
	}
}

func TestDiffRunsTheInstallGates(t *testing.T) {
	for _, c := range slices.DeleteFunc(quickCases(t), func(c fixture.Case) bool { return len(c.Earlier) > 0 }) {
		t.Run(c.Title(), func(t *testing.T) {
			_, bundles := c.Catalog().Write(t, t.TempDir())
			folder := func(version string) string { return filepath.Join(bundles, fixture.PackageName, version) }
			r, err := audit.Diff(t.Context(), folder("1.0.0"), folder("2.0.0"), audit.Options{KubeVersion: c.KubeVersion, Access: audit.Access{NoCache: true}})
			if err != nil {
				t.Fatal(err)
			}
			want := c.Gates.Merge(result.Gates{InstallV0: result.Accepted, InstallV1: result.Accepted})
			if got := r.Packages[0].Edges[0].Gates; got.InstallV0 != want.InstallV0 || got.InstallV1 != want.InstallV1 {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestDiffCallsANewDependencyConditional(t *testing.T) {
	needsGadgets := fixture.Release{CSV: json.RawMessage(`{"spec": {"customresourcedefinitions": {"required": [{"name": "gadgets.example.com", "version": "v1", "kind": "Gadget"}]}}}`)}
	_, bundles := fixture.Catalog{fixture.PackageName: {{}, needsGadgets, needsGadgets}}.Write(t, t.TempDir())
	for pair, want := range map[[2]string]result.Verdict{{"1.0.0", "2.0.0"}: result.Conditional, {"2.0.0", "3.0.0"}: result.Accepted} {
		folder := filepath.Join(bundles, fixture.PackageName)
		r, err := audit.Diff(t.Context(), filepath.Join(folder, pair[0]), filepath.Join(folder, pair[1]), audit.Options{OLM: "v0", Access: audit.Access{NoCache: true}})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Packages[0].Edges[0].Verdict; got != want {
			t.Errorf("%v is %s, want %s", pair, got, want)
		}
	}
}

func TestBareCRDsHaveNoInstallVerdict(t *testing.T) {
	_, bundles := fixture.Catalog{fixture.PackageName: {{}}}.Write(t, t.TempDir())
	whole := filepath.Join(bundles, fixture.PackageName, "1.0.0")
	bare := filepath.Join(whole, "manifests", "crd.json")
	for _, pair := range [][2]string{{bare, bare}, {bare, whole}, {whole, bare}} {
		r, err := audit.Diff(t.Context(), pair[0], pair[1], audit.Options{Access: audit.Access{NoCache: true}})
		if err != nil {
			t.Fatal(err)
		}
		if e := r.Packages[0].Edges[0]; e.Gates.InstallV0 != "" || e.Gates.InstallV1 != "" || e.Verdict != result.Accepted {
			t.Errorf("%v: got %+v", pair, e)
		}
	}
}

func TestNoSecretDataIsReported(t *testing.T) {
	secret := func(password string) fixture.Release {
		return fixture.Release{Objects: []json.RawMessage{json.RawMessage(
			`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "token"}, "immutable": true, "stringData": {"password": "` + password + `"}}`)}}
	}
	reported := func(old, next string) string {
		p := fixture.Audit(t, []fixture.Release{secret(old), secret(next)}, audit.Options{})
		text, err := json.Marshal(p.Findings)
		if err != nil || len(p.Findings) != 1 {
			t.Fatalf("got %s, %v", text, err)
		}
		return string(text)
	}
	if one, other := reported("a", "b"), reported("c", "d"); one != other {
		t.Errorf("the finding depends on the data:\n%s\n%s", one, other)
	}
}
