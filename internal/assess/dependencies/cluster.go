package dependencies

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Neighbour is another installed operator that shares a namespace with the one in question, or serves one in common.
type Neighbour struct {
	Package       string
	Bundle        catalog.Bundle
	SameNamespace bool
	// Channel holds what its Subscription offers, and gives nil if that is not known.
	// It is called only if it matters, as a catalog may have to be pulled.
	Channel func() *Index
}

// Among is Relations on a real cluster, where it is known what else is installed.
type Among struct {
	// visible is called only if a bundle requires something, as catalogs may have to be pulled.
	visible  func() Visible
	releases map[string]*release
	// peers are resolved together with the package. Rivals only must not provide its APIs.
	peers  []peer
	rivals []*release
}

// NewAmong takes a package with its installed bundle.
func NewAmong(p *catalog.Package, neighbours []Neighbour, visible func() Visible) *Among {
	a := &Among{visible: visible, releases: map[string]*release{}}
	for _, b := range p.Bundles {
		a.releases[b.Name] = releaseOf(p.Name, b)
	}
	for _, n := range neighbours {
		if n.SameNamespace {
			a.peers = append(a.peers, peer{channel: n.Channel}.at(releaseOf(n.Package, n.Bundle)))
		} else {
			a.rivals = append(a.rivals, releaseOf(n.Package, n.Bundle))
		}
	}
	return a
}

// Findings says what the installed operators and the visible catalogs do to an edge.
func (a *Among) Findings(hop result.Hop) []result.Finding {
	from, to := a.releases[hop.From], a.releases[hop.To]
	if from == nil || to == nil {
		return nil
	}
	findings := a.stalling(from, to)
	for _, fault := range to.faults {
		findings = append(findings, invalid(fault))
	}
	for _, need := range to.requirements {
		if need.opaque && !from.requires(need) {
			findings = append(findings, unmet(need, notProvided))
		}
	}
	for _, peer := range a.peers {
		if to.takes(from, peer.release) && peer.makesRoomFor(to) {
			findings = append(findings, peer.inTheWay(from, to))
		}
	}
	return append(findings, a.rivalries(from, to)...)
}

func (a *Among) rivalries(from, to *release) (findings []result.Finding) {
	for _, rival := range a.rivals {
		if to.apis.Difference(from.apis).Intersection(rival.apis).Len() > 0 {
			findings = append(findings, clash(from, to, rival, "serves the same namespaces, so the new CSV fails"))
		}
	}
	return findings
}

// Stalls reports whether classic OLM passes over an edge, and tries the next successor.
func (a *Among) Stalls(hop result.Hop) bool {
	from, to := a.releases[hop.From], a.releases[hop.To]
	return from != nil && to != nil && len(a.stalling(from, to)) > 0
}

func (a *Among) stalling(from, to *release) (findings []result.Finding) {
	for _, need := range to.requirements {
		if need.opaque || from.requires(need) || a.supplied(need, to) {
			continue
		}
		f := unmet(need, notProvided)
		if a.visible().All && !slices.ContainsFunc(a.peers, func(p peer) bool { return p.channel() == nil && a.visible().provides(p.pkg, need) }) {
			f.Gates.InstallV0 = result.Rejected
			f.Message = "the new bundle requires " + need.text + ", which nothing installed meets, and which OLM cannot install or upgrade to; " + silently
		}
		findings = append(findings, f)
	}
	for _, peer := range a.peers {
		if to.takes(from, peer.release) && !peer.makesRoomFor(to) {
			findings = append(findings, peer.inTheWay(from, to))
		}
		for _, need := range peer.requirements {
			if a.holdsBack(peer, need, from, to) {
				findings = append(findings, heldBy(peer, need, "the installed "+peer.name))
			}
		}
	}
	return findings
}

// holdsBack reports whether an edge takes away what a peer requires, and would go on requiring.
func (a *Among) holdsBack(dependent peer, need requirement, from, to *release) bool {
	return need.matches(from) && !a.supplied(need, to) && !a.movesAlong(dependent, from, to)
}

func heldBy(dependent peer, need requirement, who string) result.Finding {
	f, upgrades := dropped(dependent.pkg, nil, need), "its catalog was not seen; unless that has an upgrade that fits,"
	if dependent.channel() != nil {
		f.Gates.InstallV0, upgrades = result.Rejected, "it has no upgrade that fits;"
	}
	f.Message = fmt.Sprintf("%s requires %s, which the new bundle does not meet, and %s %s", who, need.text, upgrades, silently)
	return f
}

// supplied reports whether a requirement is met beside a bundle, by what is installed or what OLM can bring.
func (a *Among) supplied(need requirement, beside *release) bool {
	return need.matches(beside) || a.peerMeets(need) ||
		a.peerWillMeet(need) && a.visible().canSupply(need, beside, map[*release]bool{}) || len(a.absentProviders(need, beside)) > 0
}

func (a *Among) peerMeets(need requirement) bool {
	return slices.ContainsFunc(a.peers, func(p peer) bool { return need.matches(p.release) })
}

func (a *Among) peerWillMeet(need requirement) bool {
	return slices.ContainsFunc(a.peers, func(p peer) bool { return slices.ContainsFunc(p.upgrades(), need.matches) })
}

// absentProviders lists the bundles that OLM can add to the namespace for a requirement.
func (a *Among) absentProviders(need requirement, beside *release) []*release {
	installable := map[*release]bool{}
	return lists.Filter(a.visible().providersOf(need), func(provider *release) bool { return a.canAdd(provider, beside, installable) })
}

// canAdd reports whether OLM can install a provider, and what that requires. A peer can only move along its channel.
func (a *Among) canAdd(provider, beside *release, installable map[*release]bool) bool {
	taken := provider.excludes
	if taken(beside) || !a.visible().canTake(provider) || slices.ContainsFunc(a.peers, func(p peer) bool { return taken(p.release) && (p.pkg == provider.pkg || !p.makesRoomFor(provider)) }) {
		return false
	}
	if _, known := installable[provider]; !known {
		installable[provider] = true // for bundles that require each other
		installable[provider] = !slices.ContainsFunc(provider.requirements, func(own requirement) bool {
			return !own.opaque && !own.matches(provider) && !own.matches(beside) && !a.peerMeets(own) && !a.peerWillMeet(own) &&
				!slices.ContainsFunc(a.visible().providersOf(own), func(next *release) bool { return !taken(next) && a.canAdd(next, beside, installable) })
		})
	}
	return installable[provider]
}

// movesAlong reports whether a dependent's upgrades lead it to a bundle that lets the provider go on.
func (a *Among) movesAlong(dependent peer, from, to *release) bool {
	return slices.ContainsFunc(dependent.upgrades(), func(next *release) bool {
		return !slices.ContainsFunc(next.requirements, func(need requirement) bool {
			return !need.opaque && !need.matches(next) && (need.matches(from) || !dependent.requires(need)) && !a.supplied(need, to)
		})
	})
}

func (index *Index) reachable(from *release) sets.Set[*release] {
	found := sets.New[*release]()
	for queue := []*release{from}; len(queue) > 0 && index.successors[from.pkg] != nil; queue = queue[1:] {
		for _, next := range index.successorsOf(queue[0]) {
			if !found.Has(next) && index.canTake(next) {
				found.Insert(next)
				queue = append(queue, next)
			}
		}
	}
	return found
}

func clash(from, to, owner *release, effect string) result.Finding {
	kinds := sets.New[string]()
	for kind := range to.kinds.Intersection(owner.kinds) {
		if !from.kinds.Has(kind) || to.kinds.Difference(from.kinds).Len() == 0 {
			kinds.Insert(kind.String())
		}
	}
	f := takenOver(owner.pkg, sets.List(kinds))
	f.Gates = result.Gates{InstallV0: result.Rejected}
	f.Message = fmt.Sprintf("the new bundle adds %s, which the installed %s provides; that %s", few(sets.List(kinds)), owner.name, effect)
	return f
}

func (index *Index) provides(pkg string, need requirement) bool {
	return slices.ContainsFunc(index.providersOf(need), func(provider *release) bool { return provider.pkg == pkg })
}
