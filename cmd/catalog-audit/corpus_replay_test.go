package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// With -v, this prints each pull request that does not pass, and the figures of docs/performance.md.
func TestCorpusNewestBundlesAsPullRequests(t *testing.T) {
	needCorpus(t)
	root := t.TempDir()
	fixture.Link(t, filepath.Join(os.Getenv("CORPUS"), "repository"), root)
	fixture.Git(t, root, "init", "--quiet", "--initial-branch", "main")
	published := fixture.Commit(t, root)
	operators, _ := filepath.Glob(filepath.Join(root, "operators", "*"))
	counts := map[string]int{}
	for _, dir := range operators {
		pkg, version := filepath.Base(dir), newestFolder(dir)
		if version == "" {
			continue
		}
		t.Run(pkg, func(t *testing.T) {
			defer reopenPullRequest(t, root, published, pkg, version)()
			counts["replayed"]++
			got, text := checkSinceMain(t, root)
			if counts[string(got.Summary.Outcome)]++; got.Summary.Outcome == result.Pass {
				return
			}
			t.Log("\n", text)
			if len(got.Edits)+len(got.Unmended) == 0 && got.Summary.Outcome == result.Fail {
				t.Error("it fails, with no edit and no word that none helps")
			}
			for _, edit := range slices.DeleteFunc(got.Edits, func(e result.Edit) bool { return e.Patch == "" }) {
				patch := filepath.Join(t.TempDir(), "edit.patch")
				if err := os.WriteFile(patch, []byte(edit.Patch), 0o644); err != nil {
					t.Fatal(err)
				}
				fixture.Git(t, root, "apply", "--index", patch)
				after, text := checkSinceMain(t, root)
				switch passes := after.Summary.Outcome == result.Pass; {
				case len(edit.Render) > 0:
					counts["mended once rendered again"]++
				case passes != (edit.Remaining == 0):
					t.Errorf("the edit was to leave %d things failing, and gives:\n%s", edit.Remaining, text)
				case passes:
					counts["mended"]++
				}
			}
		})
	}
	t.Log(counts)
	if blocked := counts["replayed"] - counts[string(result.Pass)]; counts["replayed"] == len(operators) && (blocked == 0 || blocked > len(operators)/4 || counts["mended"] == 0) {
		t.Errorf("want some pull requests blocked, but a quarter at most, and some mended; got %v", counts)
	}
}

// newestFolder is the name of an operator's bundle folder with the highest version.
func newestFolder(dir string) (name string) {
	var highest semver.Version
	found, _ := filepath.Glob(filepath.Join(dir, "*", "manifests"))
	for _, manifests := range found {
		folder := filepath.Base(filepath.Dir(manifests))
		if version, _ := semver.ParseTolerant(folder); name == "" || version.GT(highest) {
			name, highest = folder, version
		}
	}
	return name
}

// reopenPullRequest commits the repository without a bundle, and gives the work tree what the bundle's author sent:
// its folder, and unless a release-config.yaml leaves that to the pipeline, the templates and catalogs that list it.
func reopenPullRequest(t *testing.T, root, published, pkg, version string) (undo func()) {
	// Each git command is given the package's paths, as the whole work tree takes seconds.
	own, _ := fs.Glob(os.DirFS(root), "catalogs/*/"+pkg)
	own = append(own, "operators/"+pkg)
	restore := func(paths ...string) {
		fixture.Git(t, root, append([]string{"restore", "--source", published, "--staged", "--worktree", "--"}, paths...)...)
	}
	folder, sent := filepath.Join("operators", pkg, version), own
	if _, err := os.Stat(filepath.Join(root, folder, "release-config.yaml")); err == nil {
		sent = []string{folder}
	}
	if err := os.RemoveAll(filepath.Join(root, folder)); err != nil {
		t.Fatal(err)
	}
	fixture.Unlist(t, root, pkg, version)
	fixture.Git(t, root, append([]string{"add", "--update", "--"}, own...)...)
	fixture.Git(t, root, "update-ref", "HEAD", fixture.Git(t, root, "commit-tree", "-m", "before", fixture.Git(t, root, "write-tree")))
	restore(sent...)
	return func() { restore(own...) }
}

// checkSinceMain returns the report, and what the terminal shows.
func checkSinceMain(t *testing.T, root string) (*result.Report, string) {
	saved := filepath.Join(t.TempDir(), "report.json")
	cmd := exec.CommandContext(t.Context(), "catalog-audit", "check", ".", "--since", "main", "--offline", "--no-cache", "-o", "table", "-o", "json="+saved)
	cmd.Dir = root
	text, _ := cmd.CombinedOutput() // the report has the outcome
	data, err := os.ReadFile(saved)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	audited, err := report.Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if err := markdownHasEveryFact(audited); err != nil {
		t.Error(err)
	}
	return audited, string(text)
}
