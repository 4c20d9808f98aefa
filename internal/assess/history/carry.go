package history

import "slices"

const (
	// maxVersions is how many versions fit in a versionSet.
	maxVersions = 64
	// maxStates bounds the distinct storedVersions lists kept for one bundle and CRD.
	maxStates = 64
)

// versionSet holds one bit for each version being followed.
type versionSet uint64

// state is one value that storedVersions may have at a bundle.
type state struct {
	stored  versionSet
	origins nodeSet // the fresh installs that lead to it
	pending bool    // it has changed since it was last carried on
}

// flow carries stored versions of one CRD along the graph.
//
// It starts only at bundles that store a followed version. That misses nothing:
// whatever came before such a bundle can only add versions, and so forbid more.
type flow struct {
	*graph
	stores, drops  []versionSet
	deletes, keeps []bool
	states         [][]*state
}

// carry returns the states of each node, or false if they pass a bound. With
// keep, the CRD outlives a bundle that lacks it.
func (l *lineage) carry(versions []string, keep bool) ([][]*state, bool) {
	if len(versions) > maxVersions {
		return nil, false
	}
	f := l.newFlow(versions, keep)
	for n, crd := range l.crds {
		if bit := slices.IndexFunc(versions, crd.stores); bit >= 0 {
			f.stores[n] = 1 << bit
			f.stateAt(n, f.stores[n]).origins.add(n)
		}
	}
	ok := f.settle()
	return f.states, ok
}

// newFlow is a flow in which nothing is stored yet.
func (l *lineage) newFlow(versions []string, keep bool) *flow {
	size := len(l.bundles)
	f := &flow{l.graph, make([]versionSet, size), make([]versionSet, size), make([]bool, size), make([]bool, size), make([][]*state, size)}
	for n, crd := range l.crds {
		f.deletes[n], f.keeps[n] = !keep && l.isGap(n), l.isGap(n) || crd != nil && crd.Keep
		for bit, version := range versions {
			if crd.drops(version) {
				f.drops[n] |= 1 << bit
			}
		}
	}
	return f
}

// settle sweeps until nothing changes. Without cycles, the first sweep does all the work.
func (f *flow) settle() bool {
	for busy := true; busy; {
		busy = false
		for _, n := range f.order {
			for _, s := range f.states[n] {
				if !s.pending {
					continue
				}
				busy, s.pending = true, false
				if !f.spread(n, s) {
					return false
				}
			}
		}
	}
	return true
}

// spread carries a state over every edge that allows it.
func (f *flow) spread(from int, s *state) bool {
	for _, to := range f.out[from] {
		if f.deletes[to] && !f.keeps[from] || s.stored&f.drops[to] != 0 {
			continue
		}
		if next := f.stateAt(to, s.stored|f.stores[to]); next.origins.merge(s.origins) {
			next.pending = true
		}
		if len(f.states[to]) > maxStates {
			return false
		}
	}
	return true
}

func (f *flow) stateAt(n int, stored versionSet) *state {
	if i := slices.IndexFunc(f.states[n], func(s *state) bool { return s.stored == stored }); i >= 0 {
		return f.states[n][i]
	}
	s := &state{stored: stored, origins: f.newSet(), pending: true}
	f.states[n] = append(f.states[n], s)
	return s
}
