package text

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// whyAndFix gives a rule's fix only if the target's author could apply it.
func (t *terminal) whyAndFix(v *view.Package, e *view.Edge) {
	fresh := t.fixes[t.advised:]
	t.advised = len(t.fixes)
	for _, id := range fresh {
		if described := view.FindRule(t.r, id); described.Why != "" || described.Fix != "" {
			t.Heading("Rule %s", id)
			t.Field(2, "Why:", screen.Plain, described.Why)
			if slices.ContainsFunc(e.Meaning.Findings, func(f *result.Finding) bool {
				return f.Rule == id && (!e.Inherits(f) || v.Editable(e.OriginOf(f).Release))
			}) {
				t.Field(2, "Fix:", screen.Plain, described.Fix)
			}
		}
	}
	if words := v.InheritedOn(e, e.Causes()); words != "" {
		t.Heading("What it inherits")
		t.Say(2, screen.Plain, "%s", words)
	}
}

// preflightSwitch says whether turning OLM v1's check off is a way through, and at what cost.
func (t *terminal) preflightSwitch(e *view.Edge) {
	if !e.Meaning.Counting.Has(result.Preflight) || e.Gates.Preflight != result.Rejected || e.NoCluster {
		return
	}
	t.Heading("Switching the preflight off")
	if e.Gates.APIServer == result.Rejected {
		t.Say(2, screen.Red, "It would not help: the API server refuses this upgrade regardless.")
		return
	}
	if e.Gates.InstallV1 == result.Rejected {
		t.Say(2, screen.Red, "It would not help: the install fails regardless.")
		return
	}
	if !triage.SwitchClears(&e.Meaning) {
		t.Say(2, screen.Red, "It would not be enough: the upgrade would still be %s.", e.Stopped(view.WithoutPreflight(e.Gates), true))
		return
	}
	if e.Harmless {
		t.Say(2, screen.Plain, "The preflight objects only to harmless changes. To let this upgrade through, add this to the "+
			"ClusterExtension. Remove it afterwards, as it switches off the whole check for later upgrades too.")
	} else {
		t.Say(2, screen.Plain, "%s", switchCost(e))
	}
	if e.Gates.APIServer.Stops() {
		t.Say(2, screen.Yellow, "The API server's verdict would still be %s.", e.Gates.APIServer)
	}
	if e.Gates.InstallV1.Stops() {
		t.Say(2, screen.Yellow, "The install's verdict would still be %s.", e.Gates.InstallV1)
	}
	if e.HasHazard() {
		t.Say(2, screen.Yellow, "The %s above would take effect.", say.Agree(len(lists.Filter(e.Meaning.Hazards, e.IsNews)), "hazard", "hazards"))
	}
	if e.Harmless {
		t.snippet("spec:\n  install:\n    preflight:\n      crdUpgradeSafety:\n        enforcement: None\n")
	}
}

func switchCost(e *view.Edge) string {
	return "Setting spec.install.preflight.crdUpgradeSafety.enforcement to None in the ClusterExtension skips the check, at a cost: " + view.SwitchCosts(e)
}

func (t *terminal) waiverFor(v *view.Package, e *view.Edge, only []string) {
	t.section("Waivers that apply", lists.Map(view.WaiversOf(t.r, e.Edge), view.WaiverWords))
	if t.r.Catalog.Kind == result.FromPair || e.Waived || e.Verdict != result.Rejected && e.Verdict != result.Conditional {
		return
	}
	// A warning needs no waiver, and none helps a change after which opm refuses to serve the catalog.
	if e.Warned != "" || slices.ContainsFunc(v.Problems, func(p result.Problem) bool { return p.New && rule.IsFatal(p.Kind) }) {
		return
	}
	t.Heading("Waiving it")
	t.Say(2, screen.Plain, "A waiver keeps this upgrade from failing the audit. It changes nothing on a cluster. "+
		"Save this as %s, or add its entry to the waivers there:", cmp.Or(v.WaiverFile, ".catalog-audit.yaml"))
	yaml := fmt.Sprintf("version: 1\nwaivers:\n  - package: %s\n    from: %s\n    to: %s\n",
		jsonfmt.YAMLString(v.Name), jsonfmt.YAMLString(e.From), jsonfmt.YAMLString(e.To))
	if len(only) > 0 {
		yaml += "    openshift: " + jsonfmt.Quote(release.Words(only)) + "\n"
	}
	if toWaive := sets.New(e.Meaning.Reasons...).Insert(e.Meaning.Failing(t.r.Settings.FailOn)...); toWaive.Len() == 1 {
		yaml += "    finding: " + jsonfmt.Quote(toWaive.UnsortedList()[0].ID) + "\n"
	} else {
		yaml += "    # Add crd, path, rule or finding to waive only part of it.\n"
	}
	reason := "Known " + say.List(v.RulesOf(e.Meaning.Reasons), 2)
	if e.Harmless {
		reason = "Only harmless changes"
	}
	t.snippet(yaml + "    reason: " + jsonfmt.Quote(reason) + " # Say why this is acceptable.\n    # expires: YYYY-MM-DD\n")
}
