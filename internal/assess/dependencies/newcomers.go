package dependencies

import (
	"cmp"
	"maps"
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
	// Earlier names the bundle of the package that an earlier edge brought, if one did.
	// CutOff means that no upgrades lead from there to this one.
	Earlier string
	CutOff  bool
	// Clashes are with the operators that are installed.
	Clashes []result.Finding
}

// Arrivals follows what the edges of one route bring into the namespace.
type Arrivals struct{ byPackage map[string]*release }

// Next lists what an edge brings, and what those bring in turn.
func (seen *Arrivals) Next(a *Among, hop result.Hop) (all []Newcomer) {
	from, to := a.releases[hop.From], a.releases[hop.To]
	if from == nil || to == nil || a.Stalls(hop) {
		return nil
	}
	planned := []*release{to}
	for needs := a.openNeeds(from, to); len(needs) > 0; needs = needs[1:] {
		need := needs[0]
		if need.opaque || slices.ContainsFunc(slices.AppendSeq(slices.Clone(planned), maps.Values(seen.byPackage)), need.matches) || a.peerMeets(need) || a.peerWillMeet(need) {
			continue
		}
		providers := lists.Filter(a.absentProviders(need, to), func(r *release) bool {
			return !slices.ContainsFunc(planned, func(other *release) bool { return other.pkg == r.pkg })
		})
		if len(providers) == 0 {
			continue
		}
		chosen, certain := a.visible().choose(providers)
		n := Newcomer{Package: chosen.pkg, Bundle: chosen.name, Need: need.text, Certain: certain, Clashes: a.rivalries(&release{}, chosen)}
		if earlier := seen.byPackage[chosen.pkg]; earlier != nil {
			n.Earlier = earlier.name
			n.CutOff = !slices.ContainsFunc(a.visible().reachable(earlier).UnsortedList(), need.matches)
		}
		if seen.byPackage == nil {
			seen.byPackage = map[string]*release{}
		}
		seen.byPackage[chosen.pkg] = chosen
		all, planned, needs = append(all, n), append(planned, chosen), append(needs, chosen.requirements...)
	}
	return all
}

// openNeeds are the new bundle's new requirements, and those of peers that the old bundle met.
func (a *Among) openNeeds(from, to *release) []requirement {
	needs := slices.DeleteFunc(slices.Clone(to.requirements), from.requires)
	for _, p := range a.peers {
		lost := lists.Filter(p.requirements, func(need requirement) bool { return need.matches(from) && !need.matches(to) })
		if len(lost) > 0 && !a.movesAlong(p, from, to) {
			needs = append(needs, lost...)
		}
	}
	return needs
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
