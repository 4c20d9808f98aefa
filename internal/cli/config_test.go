package cli

import (
	"io"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestAConfigOfFormat1KeepsItsMeaning(t *testing.T) {
	pinned, err := os.ReadFile("testdata/config-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		".catalog-audit.yaml": string(pinned), "auth.json": "{}",
		"extension.yaml": "kind: ClusterExtension\nspec: {source: {catalog: {packageName: gizmos}}, install: {preflight: {crdUpgradeSafety: {enforcement: None}}}}",
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	a, cmd := &app{stderr: io.Discard}, &cobra.Command{Use: "check"}
	flags, out := declareCheck(cmd)
	got, err := a.settle(cmd, flags)
	if err != nil {
		t.Fatal(err)
	}
	got.Warn = nil
	want := audit.Options{
		Packages: []string{"widgets", "gadgets"}, Channels: []string{"stable"}, Edges: []graph.Via{graph.Replaces, graph.Skips, graph.SkipRange},
		OLM: graph.V0, KubeVersion: "1.20", FailOn: result.FailOnHazard, SkipProofs: true, Baseline: "last.json",
		Enable: []string{"frozen-schema-changed", "frozen-schema-changed"}, PreflightOff: []string{"gizmos", "gadgets"},
		Candidates: []audit.Candidate{{
			Source: "bundle", Channels: []string{"fast"}, Replaces: "widgets.v1.0.0", Skips: []string{"widgets.v1.0.1"}, SkipRange: ">=1.0.0 <1.1.0",
		}},
		ConfigFile: ".catalog-audit.yaml",
		Waivers: []result.Waiver{{
			Package: "widgets", From: "widgets.v1.0.0", To: "widgets.v1.1.0", CRD: "widgets.example.com", Path: ".spec.ports[].**",
			Rule: "field-removed", Finding: "0123456789ab", Reason: "No release ever read this field.", Expires: "2030-06-30",
		}},
		Access: audit.Access{
			BundleDirs: []string{"operators"}, Offline: true, SkipTLSVerify: true, AuthFile: "auth.json", CertDir: "certs", NoCache: true, Jobs: 3,
			CacheDir: "cache", Remap: map[string]string{"registry.example.com/prod": "registry.example.com/staging"},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"table", "html=report.html"}, out.given); diff != "" || !out.all {
		t.Errorf("all is %v, and the outputs differ by:\n%s", out.all, diff)
	}
}
