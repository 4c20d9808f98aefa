package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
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
		live := p.liveCRD(s, f.CRD)
		if live == nil {
			continue // an earlier step creates it
		}
		if err := p.Trials.Doom(ctx, p.Cluster.Source, live.CRD, f); err != nil {
			p.missObjects(s, f.CRD, err, true)
		}
	}
}

// liveCRD is the cluster's CRD of a name, or nil if it has none. If that could not be read, the catalog's stands in.
func (p *planner) liveCRD(s *step, name string) *gate.InstalledCRD {
	live, err := p.Cluster.CRD(name)
	if err != nil {
		return crd.Named(s.old.CRDs, name)
	}
	return live
}

// versionsToSave lists the API versions through which to read the objects of a finding today, so that no field is missed:
// those in which they may be stored, and the finding's own. If the cluster serves none of these, it lists all that it does serve.
func (p *planner) versionsToSave(s *step, f result.Finding) (served []string) {
	live := p.liveCRD(s, f.CRD)
	if live == nil {
		return nil
	}
	for _, v := range live.Head().Spec.Versions {
		if v.Served {
			served = append(served, v.Name)
		}
	}
	if full := lists.Filter(served, func(v string) bool { return v == f.Version || v == live.Storage() || slices.Contains(live.Stored, v) }); len(full) > 0 {
		return full
	}
	return served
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
		var waivers, losers, commands []string
		for _, f := range lists.Filter(s.Findings, func(f result.Finding) bool { return f.LosesData() }) {
			waivers = append(waivers, `{finding: "`+f.ID+`"}`)
			if len(f.Objects) > 0 {
				losers = appendNew(losers, f.CRD+" "+lists.Some(lists.Map(f.Objects, result.Object.String)))
			}
			for _, version := range p.versionsToSave(s, f) {
				commands = appendNew(commands, p.Kubectl.Save(f.CRD, version))
			}
		}
		which := ""
		if len(losers) > 0 {
			which = " (" + strings.Join(losers, "; ") + ")"
		}
		if len(waivers) > 0 {
			saves = append(saves, result.Remedy{Commands: commands, Action: "Save the objects that lose data in the upgrade to " + s.To + which + ". Look in the operator's release notes for what replaces that data. " +
				"To accept the loss, add " + strings.Join(waivers, " and ") + ", with a reason, to the waivers of your config file, such as .catalog-audit.yaml"})
		}
	}
	p.Installed.Remedies = append(saves, p.Installed.Remedies...)
}
