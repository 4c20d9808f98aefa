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
	channel func() *Index
	// upgrades lists all that it can move on to.
	upgrades func() []*release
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

// NewRoute leaves out the bundle that runs.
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
	from, to, i := a.releases[hop.From], a.releases[hop.To], a.peerIndex(route.pkg)
	if from == nil || to == nil || i < 0 {
		return false
	}
	// Most peers have nothing to do with the edge, and need not move for it.
	if now := a.peers[i]; !to.takes(from, now.release) && now.accepts(to, []*release{from}) && (len(to.requirements) == 0 || to.accepts(now.release, now.upgrades())) {
		return false
	}
	held := a.peers[i]
	held.upgrades = func() []*release { return route.releases }
	return a.stallsWith(hop, i, held)
}

// BarredBy names a bundle of a peer's route that OLM may install before an edge, and that then stalls it.
// always means that the edge stalls beside each bundle of the peer that fits its source. So it is for two that go
// in step, where the peer's last release requires the source and no later one.
func (a *Among) BarredBy(hop result.Hop, route Route) (bundle string, always bool) {
	from, to, i := a.releases[hop.From], a.releases[hop.To], a.peerIndex(route.pkg)
	if from == nil || to == nil || i < 0 {
		return "", false
	}
	ours, theirs := slices.Collect(maps.Values(a.releases)), append([]*release{a.peers[i].release}, route.releases...)
	fits := func(own, other *release) bool { return own.accepts(other, theirs) && other.accepts(own, ours) }
	always = !fits(from, theirs[0]) && a.leftBehind(theirs[0], from)
	for _, later := range lists.Filter(route.releases, func(later *release) bool { return fits(from, later) }) {
		if fits(to, later) || !a.stallsWith(hop, i, a.peers[i].at(later)) {
			always = false
		} else if bundle == "" {
			bundle = later.name
		}
		if bundle != "" && !always {
			break
		}
	}
	return bundle, always && bundle != ""
}

// leftBehind reports whether a peer's bundle cannot stay beside another, even with a third package to help.
// OLM has then upgraded the peer by the time that the other runs.
func (a *Among) leftBehind(old, beside *release) bool {
	return slices.ContainsFunc(slices.Concat(old.requirements, beside.requirements), func(need requirement) bool {
		return !need.opaque && !need.matches(beside) && !a.peerMeets(need) && len(a.absentProviders(need, beside)) == 0
	})
}

// makesRoomFor reports whether a peer has an upgrade that no longer provides what another bundle does.
func (p peer) makesRoomFor(other *release) bool {
	return slices.ContainsFunc(p.upgrades(), func(next *release) bool { return next.kinds.Intersection(other.kinds).Len() == 0 })
}

// inTheWay is the finding for an edge that adds a kind which the peer provides.
func (p peer) inTheWay(from, to *release) result.Finding {
	effect := "must first upgrade to a release that gives it up"
	switch {
	case p.channel() == nil:
		effect += ", and its catalog was not seen"
	case !p.makesRoomFor(to):
		return clash(from, to, p.release, "is in the same namespace, so the upgrade stalls or fails")
	}
	f := clash(from, to, p.release, effect)
	f.Gates = conditionalUnderV0
	return f
}

// accepts reports whether a bundle meets each requirement that some version of its package meets.
func (r *release) accepts(provider *release, versions []*release) bool {
	return !slices.ContainsFunc(r.requirements, func(need requirement) bool {
		return !need.matches(r) && !need.matches(provider) && slices.ContainsFunc(versions, need.matches)
	})
}

// takes reports whether an upgrade to this bundle adds a kind that another provides.
func (r *release) takes(from, owner *release) bool {
	for kind := range r.kinds {
		if owner.kinds.Has(kind) && !from.kinds.Has(kind) {
			return true
		}
	}
	return false
}
