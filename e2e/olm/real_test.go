package olm

import (
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// subscribedAtFirst has classic OLM install the first of two releases. The second is not on offer yet.
func subscribedAtFirst(t *testing.T, releases []fixture.Release) (*admin, operator, upgrade) {
	t.Helper()
	u := lastUpgrade(writeCatalog(t, fixture.Catalog{fixture.PackageName: releases}), len(releases))
	a := newAdmin(t, u.catalog)
	return a, a.bringTo(u, blocker{Mode: v1alpha1.InstallModeTypeAllNamespaces}), u
}

func TestASubscriptionThatWasMadeAgainGetsItsCSVBack(t *testing.T) {
	t.Parallel()
	a, o, u := subscribedAtFirst(t, make([]fixture.Release, 2))
	// If OLM is still at work on the old Subscription, it writes that one's status to the new one, which then is not stuck.
	a.eventually("OLM to be stuck on the CSV", func() bool {
		a.shell(`kubectl delete subscription/widgets -n "$NS" && sleep 5`)
		_, err := o.Subscribe(t.Context(), sourceName, fixture.PackageName, fixture.Channel, "")
		must(t, err)
		_, err = o.Next(t.Context())
		return isRefusal(err) && strings.Contains(err.Error(), "is not referenced by a subscription")
	})
	must(t, o.Serve(t.Context(), sourceName, u.served()))
	_, _ = o.Next(t.Context()) // it waits until OLM has seen that catalog
	stuck := a.audit().Installed[0]
	if stuck.Status != result.Stuck || stuck.Bundle != u.from {
		t.Fatalf("got %+v", stuck)
	}
	lines := linesOf(stuck)
	a.withEachFault(lines, nil, func() {}, func() {})
	a.twice(lines, func() {})
	a.awaitUpgrade(o, u.to, func() {})
	if output := a.shell(strings.Join(lines, "\n")); !strings.HasPrefix(output, "Skipped") {
		t.Errorf("after the upgrade, the command says %s", output)
	}
	a.requireReplayed("PointBack")
}

func TestOnlyAnEditOfTheCSVIsAHazard(t *testing.T) {
	t.Parallel()
	a, o, u := subscribedAtFirst(t, readCases[fixture.Release](t, "testdata/real.yaml"))
	requireEdits := func(when, want string) {
		t.Helper()
		got := ""
		for _, f := range a.audit().Packages[0].Findings {
			if f.Rule == string(rule.CSVEdited) {
				_, got, _ = strings.Cut(f.Message, ": ")
			}
		}
		if got != want {
			t.Errorf("%s, the edits are %q, want %q", when, got, want)
		}
	}
	const container = `kubectl get deployment/operator -n "$NS" -o 'jsonpath={.spec.template.spec.containers[0]}'`
	awaitContainer := func(phrase string) {
		a.eventually("the Deployment to have "+phrase, func() bool { return strings.Contains(a.shell(container), phrase) })
	}
	configure := func(config string) {
		a.shell(`kubectl patch subscription/widgets -n "$NS" --type=merge -p "{\"spec\": {\"config\": $CONFIG}}"`, "CONFIG="+config)
	}
	requireEdits("as installed", "")
	configure(`{"env": [{"name": "PROXY", "value": "none"}], "tolerations": [{"key": "spot", "operator": "Exists"}]}`)
	awaitContainer("PROXY")
	requireEdits("with settings in the Subscription", "")

	a.shell(`kubectl patch csv/widgets.v1.0.0 -n "$NS" --type=json -p "$PATCH"`, `PATCH=[
		{"op": "replace", "path": "/spec/install/spec/deployments/0/spec/template/spec/containers/0/resources/limits/memory", "value": "1Gi"},
		{"op": "replace", "path": "/spec/install/spec/deployments/0/spec/template/spec/containers/0/env/0/value", "value": "debug"}]`)
	awaitContainer("debug")
	requireEdits("after two edits", "env LEVEL of container operator/manager, resources of container operator/manager")
	configure(`{"resources": {"limits": {"memory": "1Gi"}}}`)
	requireEdits("with one of them in the Subscription", "env LEVEL of container operator/manager")

	must(t, o.reach(t.Context(), u.catalog, u.to, longGrace))
	awaitContainer("1Gi")
	if now := a.shell(container); strings.Contains(now, "debug") {
		t.Errorf("the upgrade has kept the other edit: %s", now)
	}
}

func TestWhichOperatorConditionBarsAnUpgrade(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status, generation string
		want               result.Verdict
	}{"unknown": {"Unknown", "1", result.Accepted}, "outdated": {"True", "7", result.Rejected}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, o, u := subscribedAtFirst(t, make([]fixture.Release, 2))
			a.shell(`echo '{"apiVersion": "operators.coreos.com/v2", "kind": "OperatorCondition", "metadata": {"name": "widgets.v1.0.0"}, "spec": {}}' | kubectl create -n "$NS" -f - &&
				kubectl patch operatorcondition/widgets.v1.0.0 -n "$NS" --subresource=status --type=merge -p "$PATCH"`,
				`PATCH={"status": {"conditions": [{"type": "Upgradeable", "status": "`+c.status+`", "observedGeneration": `+c.generation+
					`, "reason": "Test", "message": "", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}}`)
			r := a.audit()
			barred := slices.ContainsFunc(r.Packages[0].Findings, func(f result.Finding) bool { return f.Rule == string(rule.NotUpgradeable) })
			if got := r.Installed[0].Verdict; got != c.want || barred != (c.want == result.Rejected) {
				t.Errorf("it is %s, want %s", got, c.want)
			}
			if !barred {
				must(t, o.reach(t.Context(), u.catalog, u.to, longGrace))
				return
			}
			must(t, o.Serve(t.Context(), sourceName, u.served()))
			_, err := o.Next(t.Context())
			must(t, err)
			a.eventually("OLM to keep the new CSV pending", func() bool {
				a.shell(`for plan in $(kubectl get installplans -n "$NS" -o name); do kubectl patch "$plan" -n "$NS" --type=merge -p '{"spec": {"approved": true}}'; done`)
				return strings.Contains(a.shell(`kubectl get csv -n "$NS" -o 'jsonpath={..status.message}'`), "is outdated")
			})
		})
	}
}
