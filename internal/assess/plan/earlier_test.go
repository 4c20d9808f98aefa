package plan_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Each baseline is the report of a milder cluster, and so says what a release without OLM's resolver said of the real one.
func TestAReportOfAnEarlierReleaseStaysQuiet(t *testing.T) {
	widgets := func(releases ...fixture.Release) fixture.Catalog {
		return fixture.Catalog{fixture.PackageName: releases}
	}
	plain, needy := fixture.Release{}, fixture.Release{Properties: []property.Property{property.MustBuildPackageRequired("gadgets", ">=1.0.0")}}
	broken, brokenInFast := fixture.Release{Selector: map[string]string{"app": "other"}}, fixture.Release{Selector: map[string]string{"app": "other"}, Channel: "fast"}
	for name, c := range map[string]struct {
		then, now fixture.Catalog
		operator  fixture.Operator
		want      result.Outcome
	}{
		"a step on which OLM stalls":        {widgets(plain, plain), widgets(plain, needy), fixture.Operator{}, result.Pass},
		"a step in another channel":         {widgets(plain), widgets(plain, brokenInFast), fixture.Operator{Spec: []byte(`{"channel": ""}`)}, result.Pass},
		"a new head that stalls":            {widgets(plain), widgets(plain, needy), fixture.Operator{}, result.Fail},
		"a step that another rule now bars": {widgets(plain, plain), widgets(plain, broken), fixture.Operator{}, result.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := fixture.Cluster{Operators: []fixture.Operator{c.operator}}
			dump, auditOf := scenario{Packages: c.then, Cluster: cluster}.prepare(t)
			saved := auditOf(dump, audit.ClusterOptions{})
			dump, auditOf = scenario{Packages: c.now, Cluster: cluster}.prepare(t)
			for checks, want := range map[int]result.Outcome{rule.Installs: c.want, rule.Revision: result.Fail} {
				r := auditOf(dump, against(t, saved, checks))
				if e := r.Packages[0].Edges[0]; r.Summary.Outcome != want || e.Verdict != result.Rejected || want == result.Pass && len(e.NewlyDetected) == 0 {
					t.Errorf("against a report with the checks of revision %d, want %s:\n%s", checks, want, written(t, r, "table"))
				}
			}
		})
	}
}

// An earlier release saw no bundle and no route for a Subscription that does not name its CSV.
func TestAStuckSubscriptionOfAnEarlierReleaseIsKnown(t *testing.T) {
	dump, auditOf := scenario{
		Packages: fixture.Catalog{fixture.PackageName: {{}, {}}}, Cluster: fixture.Cluster{Operators: []fixture.Operator{{Unnamed: true}}},
	}.prepare(t)
	saved := auditOf(dump, audit.ClusterOptions{})
	saved.Installed[0].Bundle, saved.Packages[0].Problems[0].Bundle, saved.Packages[0].Edges = "", "", nil
	if r := auditOf(dump, against(t, saved, rule.Installs)); r.Summary.Outcome != result.Pass || r.Installed[0].Status != result.Stuck {
		t.Errorf("against the earlier report:\n%s", written(t, r, "table"))
	}
}

// against makes a report the baseline, as if a release with another revision of the checks had saved it.
func against(t *testing.T, saved *result.Report, checks int) (o audit.ClusterOptions) {
	t.Helper()
	saved.Tool.Checks, o.Baseline = checks, filepath.Join(t.TempDir(), "report.json")
	must(t, os.WriteFile(o.Baseline, []byte(written(t, saved, "json")), 0o600))
	return o
}
