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
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// blocker is something on a cluster that stops the upgrade of widgets, and that an admin can clear.
type blocker struct {
	Name      string                       `json:"name"`
	Releases  []fixture.Release            `json:"releases"`
	Mode      v1alpha1.InstallModeType     `json:"mode"`
	Stored    string                       `json:"stored"`
	Resources []*unstructured.Unstructured `json:"resources"`
	Rule      string                       `json:"rule"`
	// Stuck is part of what the report says once OLM has given up.
	Stuck string `json:"stuck"`
	// Editor stands in for the admin in kubectl edit.
	Editor string `json:"editor"`
}

// TestThePlanClearsAFailedUpgrade goes the whole way: a prediction, OLM's failure, the printed commands, and OLM's success.
func TestThePlanClearsAFailedUpgrade(t *testing.T) {
	t.Parallel()
	for _, b := range readCases[blocker](t, "testdata/blockers.yaml") {
		t.Run(b.Name, func(t *testing.T) {
			t.Parallel()
			u := lastUpgrade(writeCatalog(t, fixture.Catalog{fixture.PackageName: b.Releases}), 2)
			a, s := newAdmin(t, u.catalog), setting{mode: b.Mode, resources: b.Resources}
			if b.Stored != "" {
				s.stored = []storedVersion{{fixture.CRDName, b.Stored}}
			}
			o, err := u.prepare(t, a.on, s, longGrace)
			must(t, err)

			r := a.audit()
			if got := r.Installed[0]; got.Verdict != result.Rejected || got.Next != u.to || !slices.ContainsFunc(r.Packages[0].Findings, func(f result.Finding) bool { return f.Rule == b.Rule }) {
				t.Fatalf("%s is not predicted: %+v\n%+v", b.Rule, got, r.Packages[0].Findings)
			}
			if err := o.reach(t.Context(), u.catalog, u.to, longGrace); !isRefusal(err) {
				t.Fatalf("OLM does not refuse the upgrade: %v", err)
			}
			stuck := a.await(func(o result.Installed) bool { return o.Status == result.Stuck && strings.Contains(o.Why, b.Stuck) })
			if stuck.Bundle != u.from || stuck.Verdict != result.Rejected {
				t.Fatalf("after the failure: %+v", stuck)
			}
			a.follow(stuck, b.Editor)
			// OLM takes a failed CSV up again by itself, and may be done by now.
			a.await(func(o result.Installed) bool { return o.Verdict == result.Accepted || o.Bundle == u.to })
			a.eventually("OLM to upgrade", func() bool {
				// OLM can write an old status over the patched one. The report then says what to do.
				if now := a.audit().Installed[0]; now.Status == result.Stuck && strings.Contains(now.Why, "not referenced by a subscription") {
					a.follow(now, b.Editor)
				}
				a.shell(`for plan in $(kubectl get installplans -n "$NS" -o name); do kubectl patch "$plan" -n "$NS" --type=merge -p '{"spec": {"approved": true}}'; done`, "NS="+o.Name)
				return o.Runs(u.to)
			})
			a.await(func(o result.Installed) bool { return o.Status == result.UpToDate && o.Bundle == u.to })
			a.requireOnlyReads()
		})
	}
}

// OLM v1 does not run here, so its objects are written by hand.
func TestAClusterExtensionIsRead(t *testing.T) {
	t.Parallel()
	releases := fixture.Catalog{fixture.PackageName: readCases[blocker](t, "testdata/blockers.yaml")[0].Releases}
	a := newAdmin(t, writeCatalog(t, releases))
	dump := filepath.Join(t.TempDir(), "objects.json")
	must(t, os.WriteFile(dump, releases.Dump(t, fixture.Cluster{Operators: []fixture.Operator{{OLM: result.V1}}}), 0o600))
	a.shell(`kubectl create -f testdata/clusterextensions.yaml && kubectl wait --for=condition=established -f testdata/clusterextensions.yaml && kubectl create -f "$DUMP"`, "DUMP="+dump)

	rejected := a.audit().Installed[0]
	if rejected.OLM != result.V1 || rejected.Bundle != fixture.BundleName(0) || rejected.Verdict != result.Rejected || len(rejected.Remedies) != 1 {
		t.Fatalf("got %+v", rejected)
	}
	commands := rejected.Remedies[0].Commands
	for _, command := range commands[:slices.IndexFunc(commands, func(c string) bool { return strings.HasPrefix(c, "kubectl wait") })] {
		a.shell(command)
	}
	if got := a.audit().Installed[0]; got.Verdict != result.Accepted {
		t.Errorf("with the preflight off: %+v", got)
	}
	a.requireOnlyReads()
}

// admin runs the program as a user who has only the example's role, and kubectl with all rights.
type admin struct {
	*testing.T
	on *cluster.Cluster
	catalog
}

func newAdmin(t *testing.T, c catalog) *admin {
	t.Helper()
	a := &admin{t, lease(t), c}
	a.shell(`kubectl apply -f ../../examples/cluster-role.yaml && kubectl create clusterrolebinding reader --clusterrole catalog-audit --user "$READER" --dry-run=client -o yaml | kubectl apply -f -`,
		"READER="+cluster.Reader)
	return a
}

func (a *admin) shell(command string, environment ...string) {
	a.Helper()
	sh := exec.CommandContext(a.Context(), "sh", "-ec", command)
	sh.Env = slices.Concat(os.Environ(), environment, []string{"KUBECONFIG=" + a.on.Kubeconfig, "KUBECACHEDIR=" + a.TempDir()})
	if output, err := sh.CombinedOutput(); err != nil {
		a.Fatalf("%s: %v\n%s", command, err, output)
	}
}

// audit also requires that a dump of the cluster gives the same report.
func (a *admin) audit() *result.Report {
	a.Helper()
	saved := filepath.Join(a.TempDir(), "cluster.yaml")
	live := ask[*result.Report](a.T, "cluster", a.dir, "--bundles", a.bundles, "--kubeconfig", a.on.Kubeconfig, "--context", cluster.Reader, "--save", saved)
	if diff := cmp.Diff(live, ask[*result.Report](a.T, "cluster", a.dir, "--bundles", a.bundles, "--from", saved)); diff != "" {
		a.Errorf("the dump gives another report (-cluster +dump):\n%s", diff)
	}
	if len(live.Installed) != 1 || len(live.Cluster.Unseen)+len(live.Installed[0].Unseen) > 0 {
		a.Fatalf("the role does not show the one operator whole: %+v %+v", live.Cluster, live.Installed)
	}
	return live
}

func (a *admin) follow(o result.Installed, editor string) {
	a.Helper()
	for _, remedy := range o.Remedies {
		for _, command := range remedy.Commands {
			a.shell(command, "KUBE_EDITOR="+editor)
		}
	}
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
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(10 * time.Second) {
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
