package dependencies

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Neighbour is another installed operator that shares a namespace with the one in question, or serves one in common.
type Neighbour struct {
	Package       string
	Bundle        catalog.Bundle
	SameNamespace bool
}

// Visible is what classic OLM can install in a namespace.
type Visible struct {
	*Index
	// All means that it holds every catalog that OLM would look in.
	All bool
}

// Among is Relations on a real cluster, where it is known what else is installed.
type Among struct {
	// visible is called only if a bundle requires something, as catalogs may have to be pulled.
	visible  func() Visible
	releases map[string]*release
	// peers are resolved together with the package. Rivals only must not provide its APIs.
	peers, rivals []*release
}

// NewAmong takes a package with its installed bundle.
func NewAmong(p *catalog.Package, neighbours []Neighbour, visible func() Visible) *Among {
	a := &Among{visible: visible, releases: map[string]*release{}}
	for _, b := range p.Bundles {
		a.releases[b.Name] = releaseOf(p.Name, b)
	}
	for _, n := range neighbours {
		if n.SameNamespace {
			a.peers = append(a.peers, releaseOf(n.Package, n.Bundle))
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
		if a.visible().All {
			f.Gates.InstallV0 = result.Rejected
			f.Message = "the new bundle requires " + need.text + ", which nothing installed meets, and which OLM cannot install or upgrade to; " + silently
		}
		findings = append(findings, f)
	}
	for _, peer := range a.peers {
		if to.kinds.Difference(from.kinds).Intersection(peer.kinds).Len() > 0 {
			findings = append(findings, clash(from, to, peer, "is in the same namespace, so the upgrade stalls or fails"))
		}
		for _, need := range peer.requirements {
			if need.matches(from) && !a.supplied(need, to) && !a.movesAlong(peer, from, to) {
				f := dropped(peer.pkg, nil, need)
				f.Gates.InstallV0 = result.Rejected
				f.Message = fmt.Sprintf("the installed %s requires %s, which the new bundle does not meet, and it has no upgrade that fits; %s", peer.name, need.text, silently)
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// supplied reports whether a requirement is met beside a bundle, by what is installed or what OLM can bring.
func (a *Among) supplied(need requirement, beside *release) bool {
	if need.matches(beside) || slices.ContainsFunc(a.peers, need.matches) {
		return true
	}
	index := a.visible().Index
	// A package that is installed can only move forward.
	within := func(provider *release) bool {
		i := slices.IndexFunc(a.peers, func(peer *release) bool { return peer.pkg == provider.pkg })
		return provider.pkg != beside.pkg && (i < 0 || index.reachable(a.peers[i]).Has(provider))
	}
	return slices.ContainsFunc(index.providersOf(need), within) && index.canSupply(need, beside, map[*release]bool{})
}

// movesAlong reports whether a dependent's upgrades lead it to a bundle that lets the provider go on.
func (a *Among) movesAlong(dependent, from, to *release) bool {
	return slices.ContainsFunc(a.visible().reachable(dependent).UnsortedList(), func(next *release) bool {
		return !slices.ContainsFunc(next.requirements, func(need requirement) bool {
			return !need.opaque && !need.matches(next) && (need.matches(from) || !dependent.requires(need)) && !a.supplied(need, to)
		})
	})
}

func (index *Index) reachable(from *release) sets.Set[*release] {
	found := sets.New[*release]()
	for queue := []*release{from}; len(queue) > 0 && index.successors[from.pkg] != nil; queue = queue[1:] {
		for _, next := range index.successorsOf(queue[0]) {
			if !found.Has(next) {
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
