package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestAConfigThatWasOnlyFoundWritesOnlyInsideItsFolder(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	top := t.TempDir()
	here := filepath.Join(top, "repo")
	for _, dir := range []string{"repo/.git/hooks", "repo/reports", "repo/cache/v1/results", "outside/deep"} {
		must(os.MkdirAll(filepath.Join(top, dir), 0o755))
	}
	t.Chdir(here)
	for link, target := range map[string]string{
		"in": "reports", "out": "../outside", "deep": "../outside/deep", "hooks": ".git/hooks", "dangling": "../outside/new", "cache/v1/results/00": top,
	} {
		must(os.Symlink(target, link))
	}
	settle := func(setting string, args ...string) error {
		must(os.WriteFile(".catalog-audit.yaml", fmt.Appendf(nil, "version: 1\ndefaults:\n  %s\n", setting), 0o644))
		a, cmd := &app{stderr: io.Discard}, &cobra.Command{Use: "check"}
		flags, _ := declareCheck(cmd)
		must(cmd.ParseFlags(args))
		_, err := a.settle(cmd, flags)
		return err
	}

	for _, setting := range []string{
		"output: json", "output: json=-", "output: json=a", "output: json=in/a", "output: json=reports/../a", "output: json=" + here + "/a",
		"cache-dir: new/cache/", "cache-dir: in", "cache-dir: .",
	} {
		if err := settle(setting); err != nil {
			t.Errorf("%s: %v", setting, err)
		}
	}
	for _, setting := range []string{
		"output: json=../a", "output: json=" + top + "/a", "output: json=out/a", "output: json=deep/../a", "output: json=dangling",
		"output: [table, json=.git/config]", "output: json=.GIT/config", "output: json=hooks/pre-commit", "output: json=new/../out/a",
		"cache-dir: ..", "cache-dir: out/new/cache", "cache-dir: new/../out", "cache-dir: dangling/", "cache-dir: .git/cache", "cache-dir: cache",
	} {
		if err := settle(setting); err == nil || !strings.HasPrefix(err.Error(), ".catalog-audit.yaml:3: ") || !strings.Contains(err.Error(), "would write outside") {
			t.Errorf("%s: got %v, want it refused", setting, err)
		}
		// Both cures that the error names work.
		must(settle(setting, "--config", ".catalog-audit.yaml"))
		must(settle(setting, "--output", "json=../a", "--cache-dir", top))
	}
}
