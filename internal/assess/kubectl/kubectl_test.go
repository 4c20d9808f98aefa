package kubectl_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
)

// paste runs a line in a folder, with the body of a shell function in place of kubectl. It returns the calls that were made.
func paste(t *testing.T, dir, server, line string) string {
	t.Helper()
	calls := filepath.Join(t.TempDir(), "calls")
	sh := exec.CommandContext(t.Context(), "sh", "-c", `kubectl() { echo "$*" >> "$CALLS"; `+server+"; }\n"+line)
	sh.Dir, sh.Env = dir, append(os.Environ(), "CALLS="+calls)
	output, _ := sh.CombinedOutput() // Most lines here are meant to fail.
	made, err := os.ReadFile(calls)
	if err != nil {
		t.Fatalf("%s never calls kubectl:\n%s", line, output)
	}
	return string(made)
}

func TestNothingIsDeletedWithoutItsWholeBackup(t *testing.T) {
	dir := t.TempDir()
	line := kubectl.Client{}.SaveAndDelete(kubectl.Custom{CRD: "pumps.plant.test", Version: "v1", Name: "p1", Namespace: "site"}, kubectl.CSV{Namespace: "ops", Name: "pumps.v1"})
	for _, run := range []struct {
		what, get, file string
		deletes         bool
	}{
		{"the answer breaks off", `printf who; false`, "", false},
		{"the first run", `printf whole`, "whole", true},
		{"the deletion had failed", `printf whole`, "whole", true},
		{"the object is gone", `true`, "whole", false},
		{"the server is down", `false`, "whole", false},
		{"the object was made anew", `printf another`, "whole", false},
	} {
		calls := paste(t, dir, `case "$*" in "get csv/"*) echo pumps.v1;; get*) `+run.get+`;; esac`, line)
		if strings.Contains(calls, "delete pumps.v1.plant.test/p1 -n site") != run.deletes {
			t.Errorf("%s: the calls are\n%s", run.what, calls)
		}
		saved, err := os.ReadFile(filepath.Join(dir, "site_p1.pumps.plant.test.yaml"))
		if string(saved) != run.file || (err == nil) != (run.file != "") {
			t.Errorf("%s: the file holds %q, %v", run.what, saved, err)
		}
	}
}

func TestStoredVersionsAreTrimmedOnlyAfterEveryRewrite(t *testing.T) {
	for name, c := range map[string]struct {
		storage, save, list, rewrite string
		rewrites, trims              bool
	}{
		"all goes well":              {"v1beta1", "true", "echo {}", "true", true, true},
		"there are no objects":       {"v1beta1", "true", "true", "false", false, true},
		"a rewrite fails":            {"v1beta1", "true", "echo {}", "false", true, false},
		"the list breaks off":        {"v1beta1", "true", "echo {}; false", "true", false, false},
		"the backup fails":           {"v1beta1", "false", "echo {}", "true", false, false},
		"another version is storage": {"v1", "true", "echo {}", "true", false, false},
	} {
		server := `case "$*" in "get crd/"*storedVersions*) echo v1alpha1 v1beta1;; "get crd/"*) echo ` + c.storage + `;; "get pumps.v1alpha1.plant.test -A"*) ` + c.save +
			`;; "get pumps.v1beta1.plant.test -A"*) ` + c.list + `;; "patch -f"*) ` + c.rewrite + `;; esac`
		calls := paste(t, t.TempDir(), server, kubectl.Client{}.Migrate("pumps.plant.test", "v1beta1", "v1alpha1"))
		if strings.Contains(calls, "patch -f - --type=merge -p {}") != c.rewrites || strings.Contains(calls, `{"status":{"storedVersions":["v1beta1"]}}`) != c.trims {
			t.Errorf("%s: the calls are\n%s", name, calls)
		}
	}
}

// pasteAll pastes every kind of line, with one name for all that it names, and takes each down both of its branches.
// Each must make the same calls once it is folded.
func pasteAll(t *testing.T, k kubectl.Client, name string, check func(line, dir, calls string)) {
	t.Helper()
	custom, csv := kubectl.Custom{CRD: name + "." + name, Version: name, Name: name, Namespace: name, InStatus: true}, kubectl.CSV{Namespace: name, Name: name}
	frozen, subscription, extension := kubectl.Frozen{APIVersion: name + "/v1", Kind: name, Name: name, Namespace: name}, kubectl.Subscription(csv), kubectl.Extension(name)
	for _, line := range []string{
		k.Edit(custom), k.SaveAndDelete(custom, csv), k.Restore(custom, csv), k.Migrate(name, name, name), k.WriteStatus(custom, []byte(name)),
		k.ApproveManually(subscription, name), k.ServeNamespaces(name, name, []string{name}), k.ResumePlan(name, name), k.PointBack(subscription, name, name),
		k.PointBack(subscription, "", name), k.Grant([]byte(name), extension), k.Save(name, name), k.Approve(subscription, name, name, []string{name}, []string{name}),
		k.RecreateDeployment(frozen, csv, csv), k.RecreateInPlan(frozen, subscription), k.RecreateInExtension(frozen, extension),
		k.Pin(extension, name, name), k.PinInChannel(extension, name, name), k.Await(extension, name), k.PreflightOff(extension, name, name), k.PreflightOn(extension, name, name),
	} {
		for _, grep := range []string{"true", "false"} {
			var calls []string
			for _, text := range []string{line, strings.Join(kubectl.Fold(line, 40), "\n")} {
				dir := t.TempDir()
				made := paste(t, dir, `case "$*" in *"-o name"*) ;; *) echo answer;; esac`, "grep() { cat; "+grep+"; }\n"+text)
				check(text, dir, made)
				calls = append(calls, regexp.MustCompile(`retried=\S+`).ReplaceAllString(made, ""))
			}
			if calls[0] != calls[1] {
				t.Errorf("%s\ncalls\n%sand once it is folded\n%s", line, calls[0], calls[1])
			}
		}
	}
}

func TestFoldGivesEachStepALine(t *testing.T) {
	got := kubectl.Fold(`if kubectl get csv/a -n ops | grep -qxF -e 'a && b' && true; then kubectl wait csv/a && true; else echo 'Skipped: a; fi'; fi`, 44)
	want := `if kubectl get csv/a -n ops | grep -qxF \
      -e 'a && b' &&
  true;
then
  kubectl wait csv/a &&
  true;
else
  echo 'Skipped: a; fi';
fi`
	if text := strings.Join(got, "\n"); text != want {
		t.Errorf("the lines are\n%s", text)
	}
}

func TestANameStaysText(t *testing.T) {
	const name = "a'\"; : > planted; $(: > planted) `: > planted` '"
	pasteAll(t, kubectl.Client{Kubeconfig: name, Context: name}, name, func(line, dir, _ string) {
		if _, err := os.Stat(filepath.Join(dir, "planted")); err == nil {
			t.Errorf("a name was run by %s", line)
		}
	})
}

func TestEveryCallReachesTheAuditedCluster(t *testing.T) {
	pasteAll(t, kubectl.Client{Kubeconfig: "fleet.yaml", Context: "staging"}, "pumps", func(line, _, calls string) {
		for call := range strings.Lines(calls) {
			if !strings.Contains(call, " --kubeconfig=fleet.yaml --context=staging") {
				t.Errorf("%s\ncalls the current context with %s", line, call)
			}
		}
	})
}

// A command that is spelt elsewhere would not be run by e2e/olm.
func TestNoOtherPackageSpellsACommandThatWrites(t *testing.T) {
	writes := regexp.MustCompile(`kubectl (patch|delete|replace|edit|annotate|label|scale|create|apply -)`)
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || filepath.Base(filepath.Dir(path)) == "kubectl" {
			return err
		}
		source, err := os.ReadFile(path)
		var tokens scanner.Scanner
		tokens.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
			if writes.MatchString(text) && !strings.Contains(text, "--dry-run=server") {
				t.Errorf("%s has %s", path, text)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
