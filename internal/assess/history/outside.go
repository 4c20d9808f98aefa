package history

import (
	"maps"
	"slices"
)

// addOutsideLosses covers clusters that come from outside the graph. They may have
// stored any version that the bundle at which they enter lists.
func (l *lineage) addOutsideLosses(losses [][]Loss) {
	entrances := map[string][]int{}
	for n, crd := range l.crds {
		if crd == nil || l.bundles[n].Outside == "" {
			continue
		}
		for _, version := range crd.Versions {
			if !crd.stores(version) {
				entrances[version] = append(entrances[version], n)
			}
		}
	}
	for _, version := range slices.Sorted(maps.Keys(entrances)) {
		underV1, underV0 := l.arrivals(version, entrances[version], false), l.arrivals(version, entrances[version], true)
		for to, crd := range l.crds {
			if !crd.drops(version) {
				continue
			}
			for _, a := range l.in[to] {
				loss := Loss{CRD: l.name, Version: version, Outside: underV1[a.from]}
				if loss.Outside == "" {
					loss.Outside, loss.OnlyV0 = underV0[a.from], true
				}
				if loss.Outside != "" && !l.crds[a.from].stores(version) && !slices.ContainsFunc(losses[a.edge], loss.impliedBy) {
					losses[a.edge] = append(losses[a.edge], loss)
				}
			}
		}
	}
}

func (l Loss) impliedBy(known Loss) bool {
	return known.CRD == l.CRD && known.Version == l.Version && (l.OnlyV0 || !known.OnlyV0)
}

// arrivals names, by node, the first outside bundle from which a cluster gets there with the version stored.
func (l *lineage) arrivals(version string, entrances []int, keep bool) []string {
	f := l.newFlow([]string{version}, keep)
	for _, n := range entrances {
		f.stateAt(n, 1).origins.add(n)
	}
	f.settle() // a version followed alone has one state, so no bound is passed
	names := make([]string, len(l.crds))
	for n, states := range f.states {
		if len(states) > 0 {
			names[n] = l.bundles[entrances[slices.IndexFunc(entrances, states[0].origins.has)]].Outside
		}
	}
	return names
}
