package olm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// blocker is something on a cluster that stops the last upgrade of widgets, and that an admin can clear.
type blocker struct {
	Name     string                   `json:"name"`
	Releases []fixture.Release        `json:"releases"`
	Mode     v1alpha1.InstallModeType `json:"mode"`
	// Resources are applied under the first release. Mended is what they must be in the end, if that differs.
	Resources []*unstructured.Unstructured `json:"resources"`
	Mended    []*unstructured.Unstructured `json:"mended"`
	Rule      string                       `json:"rule"`
	// Stuck is part of what the report says once OLM has given up.
	Stuck string `json:"stuck"`
	// Mishap is a script that someone runs then.
	Mishap string `json:"mishap"`
	// Editor stands in for the admin, in kubectl edit and on saved objects.
	Editor string `json:"editor"`
	// LosesChannel has the Subscription name a channel that is gone, after the upgrade.
	LosesChannel bool `json:"losesChannel"`
	// Kinds are those of the commands that are printed.
	Kinds []string `json:"kinds"`
}

// TestThePlanClearsAFailedUpgrade goes the whole way: a prediction, OLM's failure, the printed commands, and OLM's success.
func TestThePlanClearsAFailedUpgrade(t *testing.T) {
	t.Parallel()
	for _, b := range readCases[blocker](t, "testdata/blockers.yaml") {
		t.Run(b.Name, func(t *testing.T) {
			t.Parallel()
			if b.Mended == nil {
				b.Mended = b.Resources
			}
			u := lastUpgrade(writeCatalog(t, fixture.Catalog{fixture.PackageName: b.Releases}), len(b.Releases))
			a := newAdmin(t, u.catalog)
			o := a.bringTo(u, b)
			lines := a.fail(o, u, b)

			held := a.noteHoldings(o.Name, b)
			a.withOneObjectLocked(lines, b, held.check)
			for i := range lines {
				a.withEachFault(lines[i:i+1], lines[i+1:], a.expirePlans, held.check)
				a.twice(lines[i:i+1], held.check)
			}
			a.awaitUpgrade(o, u.to, held.check)

			// Now the saved objects come back, and nothing else may change.
			a.shell(`for file in ./*.widgets.example.com.yaml; do [ ! -e "$file" ] || eval "$KUBE_EDITOR" "$file"; done`)
			const state = `kubectl get deployments,configmaps,rolebindings,subscriptions -n "$NS" -o 'jsonpath={.items[*].metadata.uid} {..installedCSV}'`
			before := a.shell(state)
			for range 2 {
				t.Log(a.shell("set -e\n" + strings.Join(lines, "\n")))
			}
			if after := a.shell(state); after != before {
				t.Errorf("after the upgrade, the commands changed %s to %s", before, after)
			}
			held.checkMended()
			if b.LosesChannel {
				a.loseChannel(held.check)
			}
			a.await(func(o result.Installed) bool { return o.Status == result.UpToDate && o.Bundle == u.to })
			a.requireReplayed(b.Kinds...)
			a.requireOnlyReads()
		})
	}
}

// bringTo installs the first release, applies the objects, and upgrades to the start of u.
func (a *admin) bringTo(u upgrade, b blocker) operator {
	a.Helper()
	o, err := upgrade{catalog: u.catalog, from: fixture.BundleName(0)}.prepare(a.T, a.on, setting{mode: b.Mode}, longGrace)
	must(a, err)
	a.environment = append(a.environment, "NS="+o.Name, "KUBE_EDITOR="+b.Editor)
	for _, resource := range b.Resources {
		a.apply(resource)
		if status, has := resource.Object["status"]; has {
			text, err := json.Marshal(status)
			must(a, err)
			a.shell(`kubectl patch -f "$FILE" -n "$NS" --subresource=status --type=merge -p "{\"status\": $STATUS}"`, "FILE="+a.written(resource), "STATUS="+string(text))
		}
	}
	for i := 1; i < len(b.Releases)-1; i++ {
		must(a, o.reach(a.Context(), u.narrowed(fixture.BundleName(i-1), fixture.BundleName(i)), fixture.BundleName(i), longGrace))
	}
	return o
}

func (a *admin) written(object *unstructured.Unstructured) string {
	a.Helper()
	text, err := object.MarshalJSON()
	must(a, err)
	file := filepath.Join(a.TempDir(), "object.json")
	must(a, os.WriteFile(file, text, 0o600))
	return file
}

func (a *admin) apply(object *unstructured.Unstructured) {
	a.Helper()
	a.shell(`kubectl apply -n "$NS" -f "$FILE"`, "FILE="+a.written(object))
}

// fail lets OLM fail as predicted, and returns the commands that are then printed.
func (a *admin) fail(o operator, u upgrade, b blocker) []string {
	a.Helper()
	r := a.audit()
	if got := r.Installed[0]; got.Verdict != result.Rejected || got.Next != u.to || !slices.ContainsFunc(r.Packages[0].Findings, func(f result.Finding) bool { return f.Rule == b.Rule }) {
		a.Fatalf("%s is not predicted: %+v\n%+v", b.Rule, got, r.Packages[0].Findings)
	}
	if strings.HasPrefix(b.Kinds[0], "Recreate") {
		const objects = `kubectl get deployments,configmaps -n "$NS" -o name`
		before := a.shell(objects)
		if a.shell(strings.Join(linesOf(r.Installed[0]), "\n")); a.shell(objects) != before {
			a.Fatal("an object was deleted before the upgrade had begun")
		}
	}
	if err := o.reach(a.Context(), u.catalog, u.to, shortGrace); !isRefusal(err) {
		a.Fatalf("OLM does not refuse the upgrade: %v", err)
	}
	stuck := a.await(func(now result.Installed) bool {
		a.expirePlans()
		return now.Status == result.Stuck && strings.Contains(now.Why, b.Stuck)
	})
	if b.Mishap != "" {
		a.shell(b.Mishap)
		stuck = a.audit().Installed[0]
	}
	if stuck.Bundle != u.from || stuck.Verdict != result.Rejected {
		a.Fatalf("after the failure: %+v", stuck)
	}
	return linesOf(stuck)
}

// expirePlans spares the minute for which OLM retries an InstallPlan, and returns once no plan is being carried out.
func (a *admin) expirePlans() {
	a.Helper()
	a.shell(`while plan=$(kubectl get installplans -n "$NS" -o 'jsonpath={range .items[?(@.spec.approved==true)]}{.metadata.name} {.status.phase}{"\n"}{end}' | grep -E 'Installing|RequiresApproval'); do
		kubectl patch "installplan/${plan%% *}" -n "$NS" --subresource=status --type=merge -p '{"status": {"startTime": "2020-01-01T00:00:00Z"}}' || exit
		[ $((tries += 1)) -lt 100 ] || exit; sleep 1; done`)
}

// withOneObjectLocked runs a migration as a user who may rewrite only the last of the objects, and may change the stored versions.
func (a *admin) withOneObjectLocked(lines []string, b blocker, check func()) {
	a.Helper()
	if b.Kinds[0] != "Migrate" {
		return
	}
	a.shell(`kubectl apply -f "$TESTS/testdata/migrator.yaml"`)
	output, err := a.try(`kubectl() { command kubectl --as=migrator "$@"; }` + "\n" + lines[0])
	if err == nil || !strings.Contains(output, "forbidden") || !strings.Contains(output, "/second patched") {
		a.Errorf("one object should be refused, and one rewritten: %v\n%s", err, output)
	}
	check()
}

func (a *admin) awaitUpgrade(o operator, to string, check func()) {
	a.Helper()
	a.eventually("OLM to upgrade", func() bool {
		// OLM can write an old status over the patched one. The report then says what to do.
		if now := a.audit().Installed[0]; now.Status == result.Stuck && strings.Contains(now.Why, "not referenced by a subscription") {
			a.twice(linesOf(now), check)
		}
		a.shell(`for plan in $(kubectl get installplans -n "$NS" -o name); do kubectl patch "$plan" -n "$NS" --type=merge -p '{"spec": {"approved": true}}'; done`)
		check()
		return o.Runs(to)
	})
	a.await(func(now result.Installed) bool { return now.Status == result.UpToDate })
}

func (a *admin) loseChannel(check func()) {
	a.Helper()
	a.shell(`kubectl patch subscription/widgets -n "$NS" --type=merge -p '{"spec": {"channel": "gone", "installPlanApproval": "Automatic"}}'`)
	a.twice(linesOf(a.audit().Installed[0]), check)
	got := a.shell(`kubectl get subscription/widgets -n "$NS" -o 'jsonpath={.spec.channel} {.spec.installPlanApproval}'`)
	if want := fmt.Sprint(fixture.Channel, " Manual"); got != want {
		a.Errorf("the Subscription has %q, want %q", got, want)
	}
}
