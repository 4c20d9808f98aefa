package plan

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// reclaim frees an operator that has a CSV which its Subscription does not name. It says so once, however often it is called.
// before is the bundle to which that opens the way, if there is one.
func (p *planner) reclaim(before string) {
	o := p.Operator
	tell := func(action string, commands ...string) {
		if !slices.ContainsFunc(p.Installed.Remedies, func(r result.Remedy) bool { return r.Action == action }) {
			p.Installed.Remedies = append(p.Installed.Remedies, result.Remedy{Before: before, Action: action, Commands: commands})
		}
	}
	if o.Astray {
		tell("Point the Subscription back at "+o.Bundle+", which keeps running. OLM then goes on from there", p.Kubectl.PointBack(p.subscription(), o.Named, o.Bundle))
	}
	if len(o.Strays) > 0 {
		tell("OLM resolves nothing in " + o.Namespace + " until you remove " + strings.Join(o.Strays, " and ") + ", which no Subscription names. No command is safe on every cluster: " +
			"deleting a CSV deletes the objects that only it owns, and switches off any conversion webhook that it defines")
	}
}
