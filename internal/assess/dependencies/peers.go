package dependencies

import (
	"maps"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// peer is another operator of the namespace.
type peer struct {
	*release
	// channel holds what its Subscription offers. It gives nil if that is not known.
	channel func() *Index
	// upgrades lists all that it can move on to.
	upgrades func() []*release
}

func peerOf(n Neighbour) peer {
	p := peer{channel: sync.OnceValue(func() *Index {
		if offered := n.Offered(); offered != nil {
			return NewIndex([]*catalog.Package{offered}, nil)
		}
		return nil
	})}
	return p.at(releaseOf(n.Package, n.Bundle))
}

// at is the peer once it runs another bundle.
func (p peer) at(r *release) peer {
	p.release, p.upgrades = r, sync.OnceValue(func() []*release {
		if p.channel() == nil {
			return nil
		}
		return p.channel().reachable(r).UnsortedList()
	})
	return p
}

// Route is the bundles to which another operator is going to upgrade, in order.
type Route struct {
	pkg      string
	releases []*release
}

// NewRoute takes the bundles that come before any step that is rejected.
func NewRoute(pkg string, bundles []catalog.Bundle) Route {
	return Route{pkg, lists.Map(bundles, func(b catalog.Bundle) *release { return releaseOf(pkg, b) })}
}

// stallsWith reports whether an edge that is open would stall if a peer stood otherwise.
func (a *Among) stallsWith(hop result.Hop, i int, other peer) bool {
	changed := *a
	changed.peers = slices.Clone(a.peers)
	changed.peers[i] = other
	return changed.Stalls(hop) && !a.Stalls(hop)
}

func (a *Among) peerIndex(pkg string) int {
	return slices.IndexFunc(a.peers, func(p peer) bool { return p.pkg == pkg })
}

// Outruns reports whether an edge needs a peer to get further than its route.
func (a *Among) Outruns(hop result.Hop, route Route) bool {
	i := a.peerIndex(route.pkg)
	if i < 0 {
		return false
	}
	held := a.peers[i]
	held.upgrades = func() []*release { return route.releases }
	return a.stallsWith(hop, i, held)
}

// BarredBy names a bundle of a peer's route that OLM may install before an edge, and that then stalls it.
func (a *Among) BarredBy(hop result.Hop, route Route) string {
	from, to, i := a.releases[hop.From], a.releases[hop.To], a.peerIndex(route.pkg)
	if from == nil || to == nil || i < 0 {
		return ""
	}
	ours, theirs := slices.Collect(maps.Values(a.releases)), append([]*release{a.peers[i].release}, route.releases...)
	for _, later := range route.releases {
		fitNow := from.accepts(later, theirs) && later.accepts(from, ours)
		fitThen := to.accepts(later, theirs) && later.accepts(to, ours)
		if fitNow && !fitThen && a.stallsWith(hop, i, a.peers[i].at(later)) {
			return later.name
		}
	}
	return ""
}

// accepts reports whether a bundle meets each requirement that some version of its package meets.
func (r *release) accepts(provider *release, versions []*release) bool {
	return !slices.ContainsFunc(r.requirements, func(need requirement) bool {
		return !need.matches(r) && !need.matches(provider) && slices.ContainsFunc(versions, need.matches)
	})
}
