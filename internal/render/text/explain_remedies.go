package text

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// whyAndFix explains each rule once. It gives the fix only if the new bundle's author could apply it.
func (x *explainer) whyAndFix(v *view.Package, e *view.Edge) []*doc.Block {
	x.rules = lists.Distinct(x.rules)
	blocks := lists.Map(x.rules[x.advised:], func(id string) *doc.Block {
		mendable := slices.ContainsFunc(e.Meaning.Findings, func(f *result.Finding) bool {
			return f.Rule == id && (!e.Inherits(f) || v.Editable(e.OriginOf(f).Release))
		})
		described := view.FindRule(x.r, id)
		return doc.Section("Rule "+id, doc.Field("Why:", described.Why), doc.Field("Fix:", say.If(mendable, described.Fix)))
	})
	x.advised = len(x.rules)
	return append(blocks, doc.Section("What it inherits", doc.Text(v.InheritedOn(e, e.Causes()))))
}

// switchingOff says whether turning OLM v1's preflight off is a way through, and at what cost.
func switchingOff(e *view.Edge) *doc.Block {
	const heading = "Switching the preflight off"
	switch {
	case !e.Meaning.Counting.Has(result.Preflight) || e.Gates.Preflight != result.Rejected || e.NoCluster:
		return nil
	case e.Gates.APIServer == result.Rejected:
		return doc.Section(heading, doc.Text("It would not help: the API server refuses this upgrade regardless.").In(doc.Bad))
	case e.Gates.InstallV1 == result.Rejected:
		return doc.Section(heading, doc.Text("It would not help: the install fails regardless.").In(doc.Bad))
	case !triage.SwitchClears(&e.Meaning):
		return doc.Section(heading, doc.Text("It would not be enough: the upgrade would still be "+e.Stopped(view.WithoutPreflight(e.Gates), true)+".").In(doc.Bad))
	}
	how := "Setting spec.install.preflight.crdUpgradeSafety.enforcement to None in the ClusterExtension skips the check, at a cost: " + view.SwitchCosts(e)
	if e.Harmless {
		how = "The preflight objects only to harmless changes. To let this upgrade through, add this to the ClusterExtension. " +
			"Remove it afterwards, as it switches off the whole check for later upgrades too."
	}
	return doc.Section(heading, doc.Text(how),
		doc.Text(say.Join(" ", say.If(e.Gates.APIServer.Stops(), "The API server's verdict would still be "+string(e.Gates.APIServer)+"."),
			say.If(e.Gates.InstallV1.Stops(), "The install's verdict would still be "+string(e.Gates.InstallV1)+"."),
			say.If(e.HasHazard(), "The "+say.Agree(len(lists.Filter(e.Meaning.Hazards, e.IsNews)), "hazard", "hazards")+" above would take effect."))).In(doc.Warning),
		doc.Code("yaml", say.If(e.Harmless, "spec:\n  install:\n    preflight:\n      crdUpgradeSafety:\n        enforcement: None\n")))
}

// manifests prints what an admin can apply for an edge. It is long, so it follows all of the edge's findings.
func manifests(e *view.Edge) *doc.Block {
	return doc.Section("The rules that the installing account needs", lists.Map(e.Meaning.Reasons, func(f *result.Finding) *doc.Block {
		return doc.Text(say.If(f.Manifest != "", "Put the namespace and the name of the ClusterExtension's service account in place of "+
			rights.AnyNamespace+" and "+rights.AnyAccount+", and apply this before the upgrade:"), doc.Code("yaml", f.Manifest))
	})...)
}

// waiver prints the narrowest waiver for an edge, on only those OpenShift releases if any are given.
func (x *explainer) waiver(v *view.Package, e *view.Edge, only []string) *doc.Block {
	// A warning needs no waiver, and none helps a change after which opm refuses to serve the catalog.
	if x.r.Catalog.Kind == result.FromPair || e.Waived || e.Verdict != result.Rejected && e.Verdict != result.Conditional ||
		e.Warned != "" || slices.ContainsFunc(v.Problems, func(p result.Problem) bool { return p.New && rule.IsFatal(p.Kind) }) {
		return nil
	}
	yaml := fmt.Sprintf("version: 1\nwaivers:\n  - package: %s\n    from: %s\n    to: %s\n", jsonfmt.YAMLString(v.Name), jsonfmt.YAMLString(e.From), jsonfmt.YAMLString(e.To)) +
		say.If(len(only) > 0, "    openshift: "+jsonfmt.Quote(release.Words(only))+"\n")
	if toWaive := sets.New(e.Meaning.Reasons...).Insert(e.Meaning.Failing(x.r.Settings.FailOn)...); toWaive.Len() == 1 {
		yaml += "    finding: " + jsonfmt.Quote(toWaive.UnsortedList()[0].ID) + "\n"
	} else {
		yaml += "    # Add crd, path, rule or finding to waive only part of it.\n"
	}
	reason := cmp.Or(say.If(e.Harmless, "Only harmless changes"), "Known "+say.List(v.RulesOf(e.Meaning.Reasons), 2))
	return doc.Section("Waiving it", doc.Text("A waiver keeps this upgrade from failing the audit. It changes nothing on a cluster. "+
		"Save this as "+cmp.Or(v.WaiverFile, ".catalog-audit.yaml")+", or add its entry to the waivers there:"),
		doc.Code("yaml", yaml+"    reason: "+jsonfmt.Quote(reason)+" # Say why this is acceptable.\n    # expires: YYYY-MM-DD\n"))
}
