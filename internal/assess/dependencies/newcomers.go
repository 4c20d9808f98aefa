package dependencies

import (
	"cmp"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Newcomer is a bundle that classic OLM installs because an upgrade requires it.
type Newcomer struct {
	Package, Bundle string
	// Need is the requirement that it meets.
	Need string
	// Certain means that OLM has no other to prefer.
	Certain bool
	// Clashes are with the operators that are installed.
	Clashes []result.Finding
}

// Newcomers lists what an edge brings into the namespace, and what those bring in turn.
func (a *Among) Newcomers(hop result.Hop) (all []Newcomer) {
	from, to := a.releases[hop.From], a.releases[hop.To]
	if from == nil || to == nil || a.Stalls(hop) {
		return nil
	}
	planned := []*release{to}
	for i := 0; i < len(planned); i++ {
		for _, need := range planned[i].requirements {
			if need.opaque || from.requires(need) || slices.ContainsFunc(planned, need.matches) || a.peerMeets(need) || a.peerWillMeet(need) {
				continue
			}
			providers := lists.Filter(a.absentProviders(need, planned[i]), func(r *release) bool {
				return !slices.ContainsFunc(planned, func(other *release) bool { return other.pkg == r.pkg })
			})
			if len(providers) == 0 {
				continue
			}
			chosen, certain := a.visible().choose(providers)
			planned = append(planned, chosen)
			all = append(all, Newcomer{chosen.pkg, chosen.name, need.text, certain, a.rivalries(&release{}, chosen)})
		}
	}
	return all
}

// choose takes the latest of the default channel, as OLM does. Its order among other channels, packages and catalogs is not modelled.
func (v Visible) choose(providers []*release) (chosen *release, certain bool) {
	preferred := lists.Filter(providers, func(r *release) bool { return v.inDefault.Has([2]string{r.pkg, r.name}) })
	certain = v.All && v.copies[providers[0].pkg] == 1 && (len(preferred) > 0 || len(providers) == 1) &&
		!slices.ContainsFunc(providers, func(r *release) bool { return r.pkg != providers[0].pkg })
	if len(preferred) == 0 {
		preferred = providers
	}
	return slices.MaxFunc(preferred, func(a, b *release) int {
		first, _ := semver.Parse(a.version) // an invalid one comes last
		second, _ := semver.Parse(b.version)
		return cmp.Or(cmp.Compare(b.pkg, a.pkg), first.Compare(second))
	}), certain
}
