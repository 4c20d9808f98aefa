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

// Next lists what an edge brings, and what those bring in turn. It has a finding if no bundles meet all requirements together.
func (seen *Arrivals) Next(a *Among, hop result.Hop) (all []Newcomer, findings []result.Finding) {
	from, to := a.releases[hop.From], a.releases[hop.To]
	if from == nil || to == nil || a.Stalls(hop) {
		return nil, nil
	}
	s := search{Among: a, earlier: lists.Map(seen.inOrder(), func(n Newcomer) *release { return n.release })}
	all, failed := s.meet(a.openNeeds(from, to), []*release{to})
	if failed != nil {
		f := unmet(*failed, notTogether)
		if s.tries < maxTries && a.visible().All {
			f.Gates.InstallV0 = result.Rejected
			f.Message = "the new bundle requires " + failed.text + ", and no bundle that provides it fits its other dependencies too; " + silently
		}
		return nil, []result.Finding{f}
	}
	if seen.byPackage == nil {
		seen.byPackage = map[string]Newcomer{}
	}
	for i := range all {
		n := &all[i]
		if earlier, found := seen.byPackage[n.Package]; found {
			n.Earlier = earlier.Bundle
			n.CutOff = !slices.ContainsFunc(a.visible().asPeer(earlier.release).upgrades(), n.meets)
		}
		seen.byPackage[n.Package] = *n
	}
	return all, nil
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
		p := a.visible().asPeer(n.release)
		for _, need := range p.requirements {
			if a.holdsBack(p, need, from, to) {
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
