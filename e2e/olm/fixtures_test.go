package olm

import (
	"encoding/json"
	"flag"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var allCRDFixtures = flag.Bool("all", false, "replay every fixture of the CRD gates, which takes long")

func TestInstallFixtures(t *testing.T) {
	t.Parallel()
	replayed := sets.New[string]()
	for _, failing := range fixture.InstallCases(t) {
		for _, c := range []fixture.Case{failing, failing.Passing()} {
			// Many twins are the same upgrade.
			bundles, err := json.Marshal(c.Catalog())
			must(t, err)
			if len(c.Findings) == 0 && replayed.Has(string(bundles)) {
				continue
			}
			replayed.Insert(string(bundles))
			t.Run(c.Title(), func(t *testing.T) {
				t.Parallel()
				on, u := lease(t), upgradeOf(t, c)
				t.Run(result.V0, func(t *testing.T) { u.requireOfClassic(t, on, c) })
				t.Run(result.V1, func(t *testing.T) { u.requireOfV1(t, on, c) })
			})
		}
	}
}

func (u upgrade) requireOfClassic(t *testing.T, on *cluster.Cluster, c fixture.Case) {
	audit := u.audit(t, on, result.V0)
	seen := u.compareOLM(t, on, audit)
	// The case was written for an older Kubernetes release than the server's.
	if c.FailsBelow != "" {
		return
	}
	for _, f := range c.Findings {
		// A hazard that takes OpenShift, or OLM v1, is not in this audit.
		onThisTarget := c.OpenShift == nil && (c.OLM == "" || c.OLM == result.V0)
		if onThisTarget && !hasRule(audit.Meaning(audit.edge(t, u.from, u.to)).Findings, f.Rule) {
			t.Errorf("the audit does not find %s", f.Rule)
		}
	}
	if want := result.Worst(result.Accepted, c.Gates.APIServer, c.Gates.OLMv0, c.Gates.InstallV0); seen != want {
		t.Errorf("it is %s under classic OLM, and the fixture says %s", seen, want)
	}
}

func (u upgrade) requireOfV1(t *testing.T, on *cluster.Cluster, c fixture.Case) {
	var seen result.Verdict
	// The controller takes minutes over the largest release, and a smaller one shows its limit.
	if c.File != string(rule.ReleaseTooLarge) {
		seen = u.compareV1(t, on, u.auditor(t, on))
	}
	// These fixtures are for the newest release, which has more room than the running one.
	if c.File == string(rule.ReleaseTooLarge) || c.File == string(rule.BundleNotUnpacked) {
		seen = u.compareHelm(t, on, result.V1)
	}
	if want := result.Worst(result.Accepted, c.Gates.Preflight, c.Gates.APIServer, c.Gates.InstallV1); c.FailsBelow == "" && seen != "" && seen != want {
		t.Errorf("it is %s under OLM v1, and the fixture says %s", seen, want)
	}
}

// notReplayed says why no cluster here can bear out a rule.
var notReplayed = map[rule.OfBundle]string{
	rule.ImageUnavailable: "no kubelet runs here",
	rule.ImageNotChecked:  "it tells of the audit, and not of a cluster",
	"cel-rule-too-new":    "it takes an older API server than the one that runs here",
}

// It needs no cluster, as the other tests hold each case to the rules that it names.
func TestEveryInstallRuleIsReplayed(t *testing.T) {
	replayed := sets.New(classicRules...)
	for _, c := range fixture.InstallCases(t) {
		for _, f := range c.Findings {
			// Such a case shows nothing on this server.
			if c.FailsBelow == "" {
				replayed.Insert(f.Rule)
			}
		}
	}
	for _, s := range scenarios(t) {
		replayed.Insert(s.Rule)
	}
	if slices.ContainsFunc(readCases[installerCase](t, "testdata/installer.yaml"), func(c installerCase) bool { return c.Verdict == result.Conditional && c.Refusal != "" }) {
		replayed.Insert(string(rule.InstallerLacksRights))
	}
	wanted := sets.New(filter(rule.IDs(), func(id string) bool {
		return !rule.Sought(result.Tool{}, &result.Finding{Rule: id}) && !rule.TakesCluster(id)
	})...)
	for _, c := range fixture.Cases(t) {
		// Such a case shows the rule for which its file is named, unless that is a CRD's.
		if (c.Gates.InstallV0.Stops() || c.Gates.InstallV1.Stops()) && c.Gates.Preflight == "" && c.Gates.APIServer == "" {
			wanted.Insert(c.File)
		}
	}
	for id, why := range notReplayed {
		if replayed.Has(string(id)) || !wanted.Has(string(id)) {
			t.Errorf("%s needs no excuse, and has this one: %s", id, why)
		}
		wanted.Delete(string(id))
	}
	for _, id := range sets.List(wanted.Difference(replayed)) {
		t.Errorf("nothing replays %s: give it a fixture in cases/install, a scenario that names it, or a reason in notReplayed", id)
	}
}

// classicRules show each way in which classic OLM treats a CRD. The API server's
// part in the other rules is tested by the module e2e.
var classicRules = []string{
	"enum-value-removed", "manifest-read-differently", "required-field-added",
	"stored-version-history", "stored-version-removed",
}

func TestCRDFixtures(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.Cases(t) {
		if c.NeedsV1beta1() || !*allCRDFixtures && !slices.Contains(classicRules, c.File) {
			continue
		}
		t.Run(c.Title(), func(t *testing.T) {
			t.Parallel()
			on, u := lease(t), upgradeOf(t, c)
			u.compareOLM(t, on, u.audit(t, on, "v0"))
		})
	}
}

// TestPreflightFixtures takes every change that no gate minds, and the first case of each rule.
func TestPreflightFixtures(t *testing.T) {
	t.Parallel()
	seen := sets.New[string]()
	for _, c := range fixture.Cases(t) {
		if c.NeedsV1beta1() || c.Twin != nil || !*allCRDFixtures && seen.Has(c.File) && len(c.Findings) > 0 {
			continue
		}
		seen.Insert(c.File)
		t.Run(c.Title(), func(t *testing.T) {
			t.Parallel()
			on, u := lease(t), upgradeOf(t, c)
			if u.compareV1(t, on, u.auditor(t, on)) == result.Rejected && (*allCRDFixtures || slices.Contains(switchedRules, c.File)) {
				u.preflightOff = true
				u.compareV1(t, on, u.auditor(t, on))
			}
		})
	}
}

// switchedRules are tried with the preflight off too. That clears the first two, and the API server refuses the others.
var switchedRules = []string{"enum-value-removed", "field-removed", "scope-changed", "stored-version-removed"}

func upgradeOf(t *testing.T, c fixture.Case) upgrade {
	t.Helper()
	return lastUpgrade(writeCatalog(t, c.Catalog()), len(c.Releases()))
}

// lastUpgrade is the one to the last of a fixture's releases.
func lastUpgrade(c catalog, releases int) upgrade {
	u := upgrade{catalog: c, from: fixture.BundleName(releases - 2), to: fixture.BundleName(releases - 1)}
	if releases > 2 {
		u.histories = make([][]string, 1)
		for i := range releases - 2 {
			u.histories[0] = append(u.histories[0], fixture.BundleName(i))
		}
	}
	return u
}
