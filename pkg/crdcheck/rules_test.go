package crdcheck_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var allAccept = result.Gates{
	Preflight: result.Accepted, APIServer: result.Accepted, OLMv0: result.Accepted, InstallV0: result.Accepted, InstallV1: result.Accepted,
}

// The fixtures pin IDs because users keep them in waivers and baselines. If an
// ID differs, correct the code and not the fixture.
func TestFixtures(t *testing.T) {
	for _, c := range fixture.Cases(t) {
		t.Run(c.Title(), func(t *testing.T) {
			audited := c.Audit(t)
			edge := audited.Edges[len(audited.Edges)-1]
			if want := allAccept.Merge(c.Gates); edge.Gates != want {
				t.Errorf("gates are %+v, want %+v %s", edge.Gates, want, edge.Error)
			}
			var got []fixture.Finding
			explained := allAccept
			for _, f := range audited.Findings {
				if slices.Contains(edge.Findings, f.ID) {
					got, explained = append(got, brief(f)), explained.Merge(f.Gates)
				}
			}
			if diff := cmp.Diff(c.Findings, got); diff != "" {
				t.Errorf("findings (-want +got):\n%s", diff)
			}
			if explained != edge.Gates {
				t.Errorf("the findings account for %+v, but the gates are %+v", explained, edge.Gates)
			}
		})
	}
}

func brief(f result.Finding) fixture.Finding {
	at := strings.TrimSpace(f.Version + " " + f.Path)
	if f.FromVersion != "" {
		at = f.FromVersion + " to " + at
	}
	b := fixture.Finding{ID: f.ID, Rule: f.Rule, At: at, Message: f.Message, Hazard: f.Hazard, Impact: f.Impact}
	if f.Witness != nil {
		b.Outcome = f.Witness.Outcome
	}
	return b
}

func TestEveryRuleHasAFixture(t *testing.T) {
	shown := map[string]bool{}
	for _, c := range fixture.Cases(t) {
		if len(c.Findings) == 0 {
			continue
		}
		shown[c.File] = true
		if !slices.ContainsFunc(c.Findings, func(f fixture.Finding) bool { return f.Rule == c.File }) {
			t.Errorf("%s does not show the rule that its file is named for", c.Title())
		}
	}
	for _, id := range rule.IDs() {
		// Those of a cluster are shown in internal/assess/plan, and the installer's in internal/gate/install/rights.
		if !shown[id] && !rule.TakesCluster(id) && id != string(rule.InstallerLacksRights) {
			t.Errorf("rule %s needs internal/testing/fixture/cases/rules/%[1]s.yaml", id)
		}
		delete(shown, id)
	}
	for id := range shown {
		t.Errorf("%s has a fixture, but is not in the rule table", id)
	}
}

func TestRulesAreDistinctAndExplained(t *testing.T) {
	var previous string
	for _, rule := range crdcheck.Rules() {
		if rule.ID <= previous {
			t.Errorf("%s is out of order, or listed twice", rule.ID)
		}
		previous = rule.ID
		for _, text := range []string{rule.Meaning, rule.Why, rule.Fix} {
			if !strings.HasSuffix(text, ".") {
				t.Errorf("%s: %q is not a sentence", rule.ID, text)
			}
		}
	}
}

func TestCRDComparedWithItselfIsSilent(t *testing.T) {
	// These describe one CRD rather than a change, so they hold with no change too.
	standing := []string{string(rule.ServedDisagree), string(rule.PassesByChance), string(rule.PreflightCrashes)}
	for _, c := range fixture.Cases(t) {
		for _, release := range c.Releases() {
			if release.NoCRD {
				continue
			}
			manifest := release.CRDManifest(t)
			onInstall := check(t, crdcheck.Upgrade{New: parse(t, manifest)}, crdcheck.Options{}).Findings
			same := crdcheck.Upgrade{Old: parse(t, manifest), New: parse(t, manifest)}
			sound := len(onInstall) == 0 && len(release.Versions) == 0
			for _, f := range check(t, same, crdcheck.Options{Enable: []string{string(rule.FrozenSchemaChanged)}}).Findings {
				known := slices.ContainsFunc(onInstall, func(g *result.Finding) bool { return g.Rule == f.Rule })
				if sound || !known && !slices.Contains(standing, f.Rule) {
					t.Errorf("%s: %s: %s", c.Title(), f.Rule, f.Message)
				}
			}
		}
	}
}

func parse(t testing.TB, manifest []byte) []*crdcheck.CRD {
	t.Helper()
	if manifest == nil {
		return nil
	}
	parsed, err := crdcheck.Parse(manifest)
	if err != nil {
		t.Fatal(err)
	}
	return []*crdcheck.CRD{parsed}
}

func check(t testing.TB, upgrade crdcheck.Upgrade, options crdcheck.Options) crdcheck.Result {
	t.Helper()
	results := checkAll(t, []crdcheck.Upgrade{upgrade}, options)
	if results[0].Err != nil {
		t.Fatal(results[0].Err)
	}
	return results[0]
}
