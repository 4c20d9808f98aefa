package olm

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// admin runs the program as a user who has only the example's role, and kubectl with all rights.
type admin struct {
	*testing.T
	on *cluster.Cluster
	catalog
	// home is where the commands run and leave their files, and environment is what they run with.
	home        string
	environment []string
	// readOnly is the program's kubeconfig, in which the administrator's context has the reader's rights.
	readOnly string
	// replayed holds the kinds of command that were run.
	replayed sets.Set[string]
}

func newAdmin(t *testing.T, c catalog) *admin {
	t.Helper()
	a := &admin{T: t, on: lease(t), catalog: c, home: t.TempDir(), replayed: sets.New[string]()}
	here, err := os.Getwd()
	must(t, err)
	a.environment = []string{"KUBECONFIG=" + a.on.Kubeconfig, "KUBECACHEDIR=" + t.TempDir(), "TESTS=" + here}
	a.readOnly = filepath.Join(t.TempDir(), "kubeconfig")
	a.shell(`cp "$KUBECONFIG" "$COPY" && kubectl config set-context test --user "$READER" --kubeconfig "$COPY"`, "COPY="+a.readOnly, "READER="+cluster.Reader)
	a.shell(`kubectl apply -f "$TESTS/../../examples/cluster-role.yaml" && kubectl create clusterrolebinding reader --clusterrole catalog-audit --user "$READER"`, "READER="+cluster.Reader)
	return a
}

// try runs a script as if it were pasted: the shell goes on after a line that fails.
func (a *admin) try(script string, environment ...string) (string, error) {
	sh := exec.CommandContext(a.Context(), "sh", "-c", script)
	sh.Dir, sh.Env = a.home, slices.Concat(os.Environ(), a.environment, environment)
	output, err := sh.CombinedOutput()
	return string(output), err
}

func (a *admin) shell(line string, environment ...string) string {
	a.Helper()
	output, err := a.try(line, environment...)
	if err != nil {
		a.Fatalf("%s: %v\n%s", line, err, output)
	}
	return output
}

// audit also requires that a dump of the cluster gives the same report, but for the context that the commands name.
func (a *admin) audit() *result.Report {
	a.Helper()
	saved := filepath.Join(a.TempDir(), "cluster.yaml")
	live := askWith[*result.Report](a.T, []string{"KUBECONFIG=" + a.readOnly}, "cluster", a.dir, "--bundles", a.bundles, "--context", "test", "--save", saved)
	anyContext := cmp.Comparer(func(x, y string) bool {
		return strings.ReplaceAll(x, " --context=test", "") == strings.ReplaceAll(y, " --context=test", "")
	})
	if diff := cmp.Diff(live, ask[*result.Report](a.T, "cluster", a.dir, "--bundles", a.bundles, "--from", saved), anyContext); diff != "" {
		a.Errorf("the dump gives another report (-cluster +dump):\n%s", diff)
	}
	if len(live.Installed) != 1 || len(live.Cluster.Unseen)+len(live.Installed[0].Unseen) > 0 {
		a.Fatalf("the role does not show the one operator whole: %+v %+v", live.Cluster, live.Installed)
	}
	return live
}

func (a *admin) await(wanted func(result.Installed) bool) (last result.Installed) {
	a.Helper()
	a.eventually("the audit", func() bool {
		last = a.audit().Installed[0]
		a.Logf("%s is %s, %s: %.200s", last.Bundle, last.Status, last.Verdict, last.Why)
		return wanted(last)
	})
	return last
}

func (a *admin) eventually(what string, done func() bool) {
	a.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(3 * time.Second) {
		if time.Now().After(deadline) {
			a.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (a *admin) requireOnlyReads() {
	a.Helper()
	log, err := os.ReadFile(a.on.AuditLog)
	must(a, err)
	if !strings.Contains(string(log), "/widgets") {
		a.Error("the audit log has no request for widgets")
	}
	for line := range strings.Lines(string(log)) {
		var event struct{ Verb, RequestURI string }
		must(a, json.Unmarshal([]byte(line), &event))
		if event.Verb != "get" && event.Verb != "list" || strings.Contains(event.RequestURI, "secrets") {
			a.Errorf("the program asked to %s %s", event.Verb, event.RequestURI)
		}
	}
}
