package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

type step struct {
	ID, Uses, Run string
	Env           map[string]string
}

func actionSteps(t *testing.T) []step {
	var action struct{ Runs struct{ Steps []step } }
	check(t, yaml.Unmarshal([]byte(readFile(t, repository, "action.yml")), &action))
	return action.Runs.Steps
}

func actionStep(t *testing.T, id string) step {
	steps := actionSteps(t)
	return steps[slices.IndexFunc(steps, func(s step) bool { return s.ID == id })]
}

func TestActionStepsArePlainScripts(t *testing.T) {
	for _, s := range actionSteps(t) {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("%s: an expression reaches the shell directly", s.ID)
		}
		if s.Uses != "" {
			t.Errorf("%s may change the caller's job, and no test would notice", s.Uses)
		}
	}
}

// newRunner holds a copy of the action whose program is a small one that builds quickly.
func newRunner(t *testing.T) *pipeline {
	t.Parallel()
	p := &pipeline{T: t, dir: t.TempDir()}
	for name, text := range map[string]string{
		"action/go.mod":                    "module m\n\ngo 1.26.3\n",
		"action/cmd/catalog-audit/main.go": `package main; func main() { println("built") }`,
		"action/scripts/build-action":      readFile(t, repository, "scripts/build-action"),
		"old/go":                           "#!/bin/sh\necho\n", // what Go 1.20 answers to: go env GOTOOLCHAIN
		"env":                              "",
		"path":                             "",
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o755))
	}
	p.env = []string{
		"GITHUB_ACTION_PATH=" + p.dir + "/action", "RUNNER_TEMP=" + p.dir, "GITHUB_ENV=" + p.dir + "/env", "GITHUB_PATH=" + p.dir + "/path",
		"GOPROXY=off", "GOOS=plan9", "GOFLAGS=-no-such-flag", // the last two as a caller's job might set them
	}
	return p
}

func (p *pipeline) buildAction(wantCode int) string {
	p.Helper()
	out := p.run(wantCode, "bash", "-eo", "pipefail", "-c", actionStep(p.T, "build").Run)
	if left := readFile(p.T, p.dir, "env") + readFile(p.T, p.dir, "path"); left != "" {
		p.Errorf("left in the caller's job: %s", left)
	}
	if wantCode == 0 {
		p.requireText(p.run(0, p.dir+"/catalog-audit/catalog-audit"), "built")
	}
	return out
}

func TestActionBuildsWithTheRunnersGo(t *testing.T) { newRunner(t).buildAction(0) }

func TestActionDownloadsGoWhereTheRunnersIsTooOld(t *testing.T) {
	p := newRunner(t)
	realGo, err := exec.LookPath("go")
	check(t, err)
	check(t, os.MkdirAll(p.dir+"/go/bin", 0o755))
	check(t, os.WriteFile(p.dir+"/go/bin/go", []byte("#!/bin/sh\nexec '"+realGo+"' \"$@\"\n"), 0o755))
	archive := registry.Gzip([]byte(p.run(0, "tar", "-cf", "-", "go")))
	var damaged atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.HasPrefix(r.URL.Path, "/go1.26.3."):
			http.NotFound(w, r)
		case strings.HasSuffix(r.URL.Path, ".tar.gz.sha256"):
			_, _ = fmt.Fprintf(w, "%x", sha256.Sum256(archive))
		case damaged.Load():
			_, _ = w.Write(archive[1:])
		default:
			_, _ = w.Write(archive)
		}
	}))
	defer server.Close()
	p.env = append(p.env, "PATH="+p.dir+"/old:"+os.Getenv("PATH"), "GO_DOWNLOAD_BASE_URL="+server.URL, "no_proxy=127.0.0.1")

	p.buildAction(0)
	damaged.Store(true)
	p.requireText(p.buildAction(2), "does not match its checksum")
}
