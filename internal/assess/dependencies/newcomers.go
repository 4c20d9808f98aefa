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
		n.release, n.meets = chosen, need.matches
		if earlier := seen.byPackage[chosen.pkg]; earlier != nil {
			n.Earlier = earlier.name
			n.CutOff = !slices.ContainsFunc(a.visible().upgradesOf(earlier), need.matches)
		}
		if seen.byPackage == nil {
			seen.byPackage = map[string]*release{}
		}
		seen.byPackage[chosen.pkg] = chosen
		all, planned, needs = append(all, n), append(planned, chosen), append(needs, chosen.requirements...)
	}
	return all
}

// Clashes finds the kinds that an edge adds, and that an earlier edge's newcomer provides.
func (seen *Arrivals) Clashes(a *Among, hop result.Hop) (findings []result.Finding) {
	from, to := a.releases[hop.From], a.releases[hop.To]
	for _, pkg := range slices.Sorted(maps.Keys(seen.byPackage)) {
		if from != nil && to != nil && to.takes(from, seen.byPackage[pkg]) {
			f := clash(from, to, seen.byPackage[pkg], "comes with an earlier step, and stays in the way unless it upgrades or is removed")
			f.Gates = conditionalUnderV0
			findings = append(findings, f)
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
