package view

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func isRoutine(f *result.Finding) bool { return rule.IsRoutine(f.Rule) }

// rightsLine tells once of all the upgrades for which the installing account may need more rights.
func (v *Package) rightsLine(style render.Style) string {
	edges := lists.Filter(v.Upgrades, func(e *Edge) bool { return slices.ContainsFunc(e.Causes(), isRoutine) })
	if len(edges) == 0 {
		return ""
	}
	return "Under OLM v1, the installing account may need more rights (" + string(rule.InstallerLacksRights) + ") on " + v.EdgeWords(edges, style) +
		". The explain command prints the rules to apply."
}
