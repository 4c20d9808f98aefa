package view

import (
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Inherits reports a finding that came with a bundle which the edge passes over.
func (e *Edge) Inherits(f *result.Finding) bool {
	origin := e.OriginOf(f)
	return !origin.Standing && origin.Release != e.To
}

// ByOrigin sorts findings by whether the new bundle brought them, or a bundle that the edge skips, or the old bundle had them too.
func (e *Edge) ByOrigin(findings []*result.Finding) (own, inherited, standing []*result.Finding) {
	for _, f := range findings {
		switch origin := e.OriginOf(f); {
		case origin.Standing:
			standing = append(standing, f)
		case origin.Release == e.To:
			own = append(own, f)
		default:
			inherited = append(inherited, f)
		}
	}
	return own, inherited, standing
}

// InheritedOn is the one line for those of an edge's findings that came with published bundles.
func (v *Package) InheritedOn(e *Edge, findings []*result.Finding) string {
	findings = lists.Filter(findings, func(f *result.Finding) bool { return e.Inherits(f) && !v.Editable(e.OriginOf(f).Release) })
	if len(findings) == 0 {
		return ""
	}
	bundles := lists.Map(findings, func(f *result.Finding) string { return e.OriginOf(f).Release })
	return "It inherits " + say.Count(len(findings), "finding") + " (" + say.List(v.RulesOf(findings), 2) + ") from " + v.BundleWords(bundles, render.Style{}) + ", which " +
		say.Agree(len(lists.Distinct(bundles)), "is", "are") + " published already."
}

// FromWords is empty for what the target itself introduced.
func (v *Package) FromWords(e *Edge, f *result.Finding) string {
	if origin := e.OriginOf(f); origin.Standing {
		return "already true of " + v.Label(e.From)
	} else if origin.Release != e.To {
		return "inherited from " + v.Label(origin.Release)
	}
	return ""
}
