package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// nameDeleted names the objects that go when OLM v1 deletes a CRD that has left the bundle.
func (p *planner) nameDeleted(ctx context.Context, s *step) {
	for i := range s.Findings {
		f := &s.Findings[i]
		if f.Rule != string(rule.CRDRemoved) || !f.Hazard || s.target.IsClassic() {
			continue
		}
		live, err := p.Cluster.CRD(f.CRD)
		if err != nil {
			live = crd.Named(s.old.CRDs, f.CRD) // the catalog's stands in
		}
		if live == nil {
			continue // an earlier step creates it
		}
		if err := p.Trials.Doom(ctx, p.Cluster.Source, live.CRD, f); err != nil {
			p.missObjects(s, f.CRD, err, true)
		}
	}
}

// isSafe reports whether a route may be advised: it was seen in full, and destroys nothing.
func isSafe(route []*step) bool {
	return !slices.ContainsFunc(route, func(s *step) bool {
		return slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return isMiss(f) || f.LosesData() })
	})
}

// warnOfLosses says how to accept each step that destroys data. The objects must be saved
// now, and not just before that step: once a blocker is cleared, OLM may take the whole route by itself.
func (p *planner) warnOfLosses(route []*step) {
	var saves []result.Remedy
	for _, s := range route {
		var waivers, losers []string
		for _, f := range lists.Filter(s.Findings, func(f result.Finding) bool { return f.LosesData() }) {
			waivers = append(waivers, `{finding: "`+f.ID+`"}`)
			if len(f.Objects) > 0 {
				losers = appendNew(losers, f.CRD+" "+lists.Some(lists.Map(f.Objects, result.Object.String)))
			}
		}
		which := ""
		if len(losers) > 0 {
			which = " (" + strings.Join(losers, "; ") + ")"
		}
		if len(waivers) > 0 {
			saves = append(saves, result.Remedy{Action: "Save the objects that lose data in the upgrade to " + s.To + which + ". Look in the operator's release notes for what replaces that data. " +
				"To accept the loss, add " + strings.Join(waivers, " and ") + ", with a reason, to the waivers of your config file, such as .catalog-audit.yaml"})
		}
	}
	p.Installed.Remedies = append(saves, p.Installed.Remedies...)
}
