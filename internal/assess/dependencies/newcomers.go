package dependencies

import (
	"maps"
	"slices"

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

	release *release
	meets   func(*release) bool
}

// Accepts reports whether another newcomer would do in place of this one.
func (n Newcomer) Accepts(other Newcomer) bool { return n.meets(other.release) }

// Arrivals follows what the edges of one route bring into the namespace.
type Arrivals struct{ byPackage map[string]Newcomer }

func (seen *Arrivals) inOrder() []Newcomer {
	return lists.Map(slices.Sorted(maps.Keys(seen.byPackage)), func(pkg string) Newcomer { return seen.byPackage[pkg] })
}

// Next lists what an edge brings, and what those bring in turn. Its findings are for requirements that it cannot meet together.
func (seen *Arrivals) Next(a *Among, hop result.Hop) (all []Newcomer, findings []result.Finding) {
	from, to := a.releases[hop.From], a.releases[hop.To]
	if from == nil || to == nil || a.Stalls(hop) {
		return nil, nil
	}
	planned := []*release{to}
	met := func(need requirement) bool {
		return need.opaque || slices.ContainsFunc(planned, need.matches) || a.peerMeets(need) || a.peerWillMeet(need) ||
			slices.ContainsFunc(seen.inOrder(), func(n Newcomer) bool { return need.matches(n.release) })
	}
	for needs := a.openNeeds(from, to); len(needs) > 0; needs = needs[1:] {
		need := needs[0]
		if met(need) {
			continue
		}
		providers := lists.Filter(a.absentProviders(need, to), func(r *release) bool { return !slices.ContainsFunc(planned, r.excludes) })
		providers = a.leavingRoom(providers, slices.DeleteFunc(slices.Clone(needs[1:]), met), to)
		if len(providers) == 0 {
			return all, []result.Finding{unmet(need, notTogether)}
		}
		n := a.newcomer(need, providers, planned)
		if earlier, found := seen.byPackage[n.Package]; found {
			n.Earlier = earlier.Bundle
			n.CutOff = !slices.ContainsFunc(a.visible().asPeer(earlier.release).upgrades(), need.matches)
		}
		if seen.byPackage == nil {
			seen.byPackage = map[string]Newcomer{}
		}
		seen.byPackage[n.Package] = n
		all, planned, needs = append(all, n), append(planned, n.release), append(needs, n.release.requirements...)
	}
	return all, nil
}

// leavingRoom keeps the providers beside which each of some other requirements can still be met.
func (a *Among) leavingRoom(providers []*release, others []requirement, to *release) []*release {
	for _, need := range others {
		theirs := a.absentProviders(need, to)
		providers = lists.Filter(providers, func(r *release) bool {
			return need.matches(r) || slices.ContainsFunc(theirs, func(other *release) bool { return !r.excludes(other) })
		})
	}
	return providers
}

// newcomer is OLM's choice among providers. It resolves by API version, and so may choose one whose CRD another CSV owns.
func (a *Among) newcomer(need requirement, providers, planned []*release) Newcomer {
	chosen, certain := a.visible().choose(providers)
	n := Newcomer{Package: chosen.pkg, Bundle: chosen.name, Need: need.text, Certain: certain, release: chosen, meets: need.matches}
	nothing := &release{}
	n.Clashes = a.rivalries(nothing, chosen)
	for _, p := range a.peers {
		if chosen.takes(nothing, p.release) {
			n.Clashes = append(n.Clashes, p.inTheWay(nothing, chosen))
		}
	}
	for _, other := range planned {
		if chosen.takes(nothing, other) {
			n.Clashes = append(n.Clashes, clash(nothing, chosen, other, "is in the same InstallPlan, so one of the two CSVs fails"))
		}
	}
	return n
}

// Clashes finds what an earlier edge's newcomers do to this one: they provide a kind that it adds, or require what it drops.
func (seen *Arrivals) Clashes(a *Among, hop result.Hop) (findings []result.Finding) {
	from, to := a.releases[hop.From], a.releases[hop.To]
	if from == nil || to == nil {
		return nil
	}
	for _, n := range seen.inOrder() {
		if to.takes(from, n.release) {
			f := clash(from, to, n.release, "comes with an earlier step, and stays in the way unless it upgrades or is removed")
			f.Gates = conditionalUnderV0
			findings = append(findings, f)
		}
		for _, need := range n.release.requirements {
			if p := a.visible().asPeer(n.release); a.holdsBack(p, need, from, to) {
				f := heldBy(p, need, n.Bundle+", which comes with an earlier step,")
				if !n.Certain {
					f.Gates = conditionalUnderV0
				}
				findings = append(findings, f)
			}
		}
	}
	return findings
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
