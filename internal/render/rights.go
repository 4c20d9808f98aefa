package render

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/install/rights"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/screen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func isRoutine(f *result.Finding) bool { return rule.IsRoutine(f.Rule) }

// rightsLine tells once of all the upgrades for which the installing account may need more rights.
func (v *packageView) rightsLine(style Style) string {
	edges := lists.Filter(v.edges, func(e *edgeView) bool { return slices.ContainsFunc(e.causes(), isRoutine) })
	if len(edges) == 0 {
		return ""
	}
	return "Under OLM v1, the installing account may need more rights (" + string(rule.InstallerLacksRights) + ") on " + v.edgeWords(edges, style) +
		". The explain command prints the rules to apply."
}

// manifests prints what an admin can apply for an edge. It is long, so it follows all of the edge's findings.
func (t *terminal) manifests(e *edgeView) {
	for _, f := range lists.Filter(e.meaning.Reasons, func(f *result.Finding) bool { return f.Manifest != "" }) {
		t.Heading("The rules that the installing account needs")
		t.Say(2, screen.Plain, "Put the namespace and the name of the ClusterExtension's service account in place of %s and %s, and apply this before the upgrade:",
			rights.AnyNamespace, rights.AnyAccount)
		t.snippet(f.Manifest)
	}
}
