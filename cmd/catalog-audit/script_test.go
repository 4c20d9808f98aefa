package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/xeipuuv/gojsonschema"

	"github.com/catalog-audit/catalog-audit/internal/testing/fbc"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const repository = "../.."

// TestMain puts catalog-audit on the PATH of every test here.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"catalog-audit": main})
}

// TestScripts runs the transcripts. Each starts beside a copy of the repository's
// testdata, so demo is the demo catalog and bundles holds its bundle folders.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolated(env.WorkDir)...)
			return errors.Join(
				os.CopyFS(env.WorkDir, os.DirFS(repository+"/testdata/catalogs")),
				os.CopyFS(filepath.Join(env.WorkDir, "repository"), os.DirFS(repository+"/testdata/repository")),
				os.CopyFS(filepath.Join(env.WorkDir, "cluster"), os.DirFS(repository+"/testdata/cluster")),
				os.CopyFS(filepath.Join(env.WorkDir, "bundles"), os.DirFS(repository+"/testdata/bundles")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "edit": edit, "copy": copyTree, "rename": rename, "render": renderBundles, "edges": listEdges, "paste-waiver": pasteWaiver,
			"registry": func(ts *testscript.TestScript, _ bool, args []string) { useRegistry(t, ts, args) },
		},
	})
}

// isolated keeps a run from the user's cache, logins and cluster, and sends whatever
// would leave loopback to a closed port.
func isolated(home string) []string {
	return []string{
		"HOME=" + home, "XDG_CACHE_HOME=" + filepath.Join(home, ".cache"), "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"),
		"XDG_RUNTIME_DIR=" + home, "KUBECONFIG=", "KUBERNETES_SERVICE_HOST=", "HTTP_PROXY=127.0.0.1:1", "HTTPS_PROXY=127.0.0.1:1",
	}
}

// exits CODE ARGS... runs catalog-audit, and requires that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if code := exitCode(ts.Exec("catalog-audit", args[1:]...)); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// edit FILE OLD NEW replaces text that must be there. \n stands for a line break.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text, breaks := ts.ReadFile(args[0]), strings.NewReplacer(`\n`, "\n")
	old, next := breaks.Replace(args[1]), breaks.Replace(args[2])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, next)), 0o644))
}

// edges FILE prints a line for each edge of a saved report: any OpenShift releases, versions,
// verdict, gates, effect on the run, change since the baseline, and rules. It also holds
// the report to the published schema, and its Markdown to its terminal text.
func listEdges(ts *testscript.TestScript, _ bool, args []string) {
	schema, err := os.ReadFile(repository + "/docs/report.schema.json")
	ts.Check(err)
	validity, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(schema), gojsonschema.NewStringLoader(ts.ReadFile(args[0])))
	ts.Check(err)
	if !validity.Valid() {
		ts.Fatalf("%s breaks the schema: %v", args[0], validity.Errors())
	}
	saved, err := report.Read(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	ts.Check(markdownHasEveryFact(saved))
	for _, p := range saved.Packages {
		for _, e := range p.Edges {
			effect := "-"
			if e.Fails {
				effect = "fails"
			} else if e.Waived {
				effect = "waived"
			} else if e.Warned != "" {
				effect = "warned:" + string(e.Warned)
			}
			line := fmt.Sprintf("%s %s %s (%s %s %s) %s %s", e.From, e.To, e.Verdict, e.Gates.Preflight, e.Gates.APIServer, e.Gates.OLMv0, effect, e.Change)
			if len(p.OpenShift) > 0 {
				line = strings.Join(p.OpenShift, ",") + " " + line
			}
			for _, f := range findingsOf(&p, &e) {
				line += " " + f.Rule
			}
			_, _ = fmt.Fprintln(ts.Stdout(), strings.Join(strings.Fields(strings.ReplaceAll(line, p.Name+".v", "")), " "))
		}
	}
}

func findingsOf(p *result.Package, e *result.Edge) []result.Finding {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(f result.Finding) bool { return !slices.Contains(e.Findings, f.ID) })
}

// paste-waiver FILE saves the config that the last command printed.
func pasteWaiver(ts *testscript.TestScript, _ bool, args []string) {
	config := regexp.MustCompile(`(?m)^version: 1\n(.+\n)+`).FindString(ts.ReadFile("stdout"))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(config), 0o644))
}

// copy FROM TO copies a folder.
func copyTree(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// rename DIR OLD NEW replaces a word, capitalized or not, in the text of every file under a folder.
func rename(ts *testscript.TestScript, _ bool, args []string) {
	capitalized := func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
	words := strings.NewReplacer(args[1], args[2], capitalized(args[1]), capitalized(args[2]))
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.WriteFile(path, []byte(words.Replace(ts.ReadFile(path))), 0o644)
	}))
}

// render FILE DIR... writes olm.bundle objects with the bundles inline.
func renderBundles(ts *testscript.TestScript, _ bool, args []string) {
	writeBlobs(ts, args[0], args[1:], func(string) string { return "" })
}

func writeBlobs(ts *testscript.TestScript, file string, dirs []string, imageOf func(dir string) string) {
	var blobs []byte
	for _, dir := range dirs {
		blob, err := fbc.Render(ts.MkAbs(dir), imageOf(ts.MkAbs(dir)))
		ts.Check(err)
		blobs = append(blobs, blob...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(file), blobs, 0o644))
}

// useRegistry drives a script's own registry:
//
//	registry start [secure]       sets $REGISTRY, and $CERTS and $LOGIN if secure
//	registry catalog NAME:TAG DIR pushes a catalog
//	registry bundle NAME:TAG DIR  pushes a bundle
//	registry render FILE DIR...   pushes bundles, and writes olm.bundle objects for them
//	registry flaky                answers a fifth of the requests badly
//	registry counts               prints the traffic since last asked
//	registry stop
func useRegistry(t *testing.T, ts *testscript.TestScript, args []string) {
	if args[0] == "start" {
		var options registry.Options
		if len(args) > 1 {
			options = registry.Options{TLS: true, User: "alice", Password: "hunter2"}
		}
		r := registry.Start(t, options)
		registries.Store(ts, r)
		ts.Setenv("REGISTRY", r.Host)
		ts.Setenv("CERTS", r.CertDir)
		ts.Setenv("LOGIN", r.AuthFile)
		return
	}
	started, _ := registries.Load(ts)
	switch r := started.(*registry.Registry); args[0] {
	case "catalog":
		r.PushCatalog(args[1], registry.ReadDir(t, ts.MkAbs(args[2])))
	case "bundle":
		r.PushBundle(args[1], registry.ReadDir(t, ts.MkAbs(args[2])))
	case "render":
		writeBlobs(ts, args[1], args[2:], func(dir string) string {
			return r.PushBundle("bundles:"+filepath.Base(dir), registry.ReadDir(t, dir))
		})
	case "flaky":
		r.SetFaults(registry.Faults{Rate: 0.2, Seed: 1, RetryAfter: "0"})
	case "counts":
		counts := r.TakeCounts()
		_, _ = fmt.Fprintf(ts.Stdout(), "manifests=%d blobs=%d faults=%d\n", counts.Manifests, counts.Blobs, counts.Faults)
	case "stop":
		r.Stop()
	default:
		ts.Fatalf("unknown registry command %q", args[0])
	}
}

var registries sync.Map // by script
