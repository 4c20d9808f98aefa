package olm

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// namespaceCase is several operators that start at their first releases, in one namespace.
type namespaceCase struct {
	Name     string          `json:"name"`
	Packages fixture.Catalog `json:"packages"`
	// Subscribed lists the packages in the order in which they are installed. NoChannel leaves the channel out of their Subscriptions.
	Subscribed []string `json:"subscribed"`
	NoChannel  bool     `json:"noChannel"`
	// Ends has the bundles that run once OLM does no more. Stalls has those that the audit rejects.
	Ends   []string `json:"ends"`
	Stalls []string `json:"stalls"`
}

// TestNamespaces follows the printed plan from top to bottom, and then sees that OLM has nothing left to offer.
func TestNamespaces(t *testing.T) {
	t.Parallel()
	for _, n := range readCases[namespaceCase](t, "testdata/namespaces.yaml") {
		t.Run(n.Name, func(t *testing.T) {
			t.Parallel()
			a := newAdmin(t, writeCatalog(t, n.Packages))
			subscription := n.install(a)
			must(t, subscription.Serve(t.Context(), sourceName, a.served()))
			var report *result.Report
			// OLM fails to resolve for a moment, while it connects to the new catalog.
			a.eventually("no operator to be stuck", func() bool {
				report = ask[*result.Report](t, "cluster", a.dir, "--bundles", a.bundles, "--kubeconfig", a.on.Kubeconfig)
				stuck := filter(report.Installed, func(o result.Installed) bool { return o.Status == result.Stuck })
				for _, o := range stuck {
					_, err := subscription.Next(t.Context())
					t.Log(o.Why, err)
				}
				return len(stuck) == 0
			})
			var stalls []string
			for _, o := range report.Installed {
				for _, step := range filter(o.Route, func(s result.Step) bool { return s.Verdict != result.Accepted }) {
					stalls = append(stalls, strings.TrimSuffix(step.To+" "+string(step.Verdict), " rejected"))
				}
			}
			if !slices.Equal(stalls, n.Stalls) {
				t.Errorf("the audit stops at %q, want %q", stalls, n.Stalls)
			}
			for _, step := range filter(report.Plan, func(s result.PlanStep) bool { return len(s.Commands) > 0 }) {
				_, err := subscription.Next(t.Context()) // this stands in for the resync by which OLM makes up for a missed event
				must(t, err)
				// OLM may take a CSV back to Installing for a moment, after it has deleted the one replaced.
				a.twice(step.Commands, func() { a.eventually(step.Bundle+" to run", func() bool { return subscription.Runs(step.Bundle) }) })
			}
			a.requireReplayed(planKind)
			if more, err := subscription.Next(t.Context()); more != nil || err != nil {
				t.Errorf("after the plan, OLM offers %+v, and reports %v", more, err)
			}
			for _, bundle := range n.Ends {
				a.eventually(bundle+" to run", func() bool { return subscription.Runs(bundle) })
			}
		})
	}
}

// install subscribes to each operator while the catalog has only the first releases.
func (n namespaceCase) install(a *admin) (last *cluster.Subscription) {
	a.Helper()
	namespace, err := a.on.NewNamespace(a.Context(), "AllNamespaces")
	must(a, err)
	var first []string
	for pkg := range maps.Keys(n.Packages) {
		first = append(first, fixture.BundleNameIn(pkg, 0))
	}
	must(a, namespace.Serve(a.Context(), sourceName, a.narrowed(first...).served()))
	channel := fixture.Channel
	if n.NoChannel {
		channel = ""
	}
	for _, pkg := range n.Subscribed {
		last, err = namespace.Subscribe(a.Context(), sourceName, pkg, channel, "")
		must(a, err)
		plan, err := last.Next(a.Context())
		if must(a, err); plan == nil {
			a.Fatalf("OLM does not install %s", pkg)
		}
		must(a, plan.Approve(a.Context(), longGrace))
	}
	return last
}
