package history

import (
	"slices"
	"sync"
)

// lineage is one CRD across the graph.
type lineage struct {
	*graph
	name    string
	crds    []*CRD // by node; nil where the bundle lacks the CRD or is unread
	hasGaps bool
}

func newLineage(g *graph, shipments []shipment) *lineage {
	l := &lineage{graph: g, name: shipments[0].Name, crds: make([]*CRD, len(g.bundles))}
	for _, s := range shipments {
		l.crds[s.node] = s.CRD
	}
	for n := range l.crds {
		l.hasGaps = l.hasGaps || l.isGap(n)
	}
	return l
}

func (l *lineage) isGap(n int) bool { return l.crds[n] == nil && !l.bundles[n].Unread }

// addLosses appends to each edge's list its losses among the given versions.
func (l *lineage) addLosses(losses [][]Loss, versions []string) {
	underV1, ok := l.carry(versions, false)
	underV0 := underV1
	if ok && l.hasGaps {
		underV0, ok = l.carry(versions, true)
	}
	if !ok {
		// A version followed alone has one state, and forbids fewer paths.
		for i := range versions {
			l.addLosses(losses, versions[i:i+1])
		}
		return
	}
	for _, version := range versions {
		lossAt := make([]func() Loss, len(l.crds))
		for n := range lossAt {
			lossAt[n] = sync.OnceValue(func() Loss { return l.loss(version, underV1[n], underV0[n]) })
		}
		for to, crd := range l.crds {
			if !crd.drops(version) {
				continue
			}
			for _, a := range l.in[to] {
				if !l.crds[a.from].stores(version) && len(lossAt[a.from]().StoredBy) > 0 {
					losses[a.edge] = append(losses[a.edge], lossAt[a.from]())
				}
			}
		}
	}
}

// loss describes dropping a version from a node that has the given states. If
// no state holds the version, StoredBy is empty.
func (l *lineage) loss(version string, underV1, underV0 []*state) Loss {
	if names := l.storedBy(version, underV1); len(names) > 0 {
		return Loss{CRD: l.name, Version: version, StoredBy: names}
	}
	return Loss{CRD: l.name, Version: version, StoredBy: l.storedBy(version, underV0), OnlyV0: true}
}

func (l *lineage) storedBy(version string, states []*state) []string {
	origins := l.newSet()
	for _, s := range states {
		origins.merge(s.origins)
	}
	var names []string
	for n, crd := range l.crds {
		if origins.has(n) && crd.stores(version) {
			names = append(names, l.bundles[n].Name)
		}
	}
	return slices.Clip(names)
}
