package history

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// ships returns a bundle with one CRD, which stores the first version.
func ships(name string, versions ...string) Bundle {
	return Bundle{Name: name, CRDs: []CRD{{Name: "widgets", Storage: versions[0], Versions: versions}}}
}

func chain(bundles []Bundle) []Edge {
	var edges []Edge
	for i, b := range bundles[1:] {
		edges = append(edges, Edge{From: bundles[i].Name, To: b.Name})
	}
	return edges
}

func TestLastEdgeOfAChain(t *testing.T) {
	a, b, c := ships("a", "v1"), ships("b", "v2", "v1"), ships("c", "v2")
	lost := []Loss{{CRD: "widgets", Version: "v1", StoredBy: []string{"a"}}}
	lostInV0 := []Loss{{CRD: "widgets", Version: "v1", StoredBy: []string{"a"}, OnlyV0: true}}
	for name, test := range map[string]struct {
		bundles []Bundle
		want    []Loss
	}{
		"stored two bundles back": {[]Bundle{a, b, c}, lost},
		"the source's own":        {[]Bundle{a, c}, nil},
		"through an unread one":   {[]Bundle{a, {Name: "x", Unread: true}, b, c}, lost},
		"through a gap":           {[]Bundle{a, {Name: "x"}, b, c}, lostInV0},
		"out of a gap":            {[]Bundle{a, {Name: "x"}, c}, lostInV0},
		"stopped on the way":      {[]Bundle{a, ships("x", "v2"), b, c}, nil},
	} {
		losses := Losses(test.bundles, chain(test.bundles))
		if diff := cmp.Diff(test.want, losses[len(losses)-1]); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestHistoryFromOutside(t *testing.T) {
	first, both, last := ships("a", "v2", "v1"), ships("b", "v2", "v1"), ships("c", "v2")
	first.Outside = "gone"
	lost := Loss{CRD: "widgets", Version: "v1", Outside: "gone"}
	lostInV0 := Loss{CRD: "widgets", Version: "v1", Outside: "gone", OnlyV0: true}
	for name, test := range map[string]struct {
		bundles []Bundle
		refused bool // the first edge
		want    []Loss
	}{
		"at once":            {[]Bundle{first, last}, false, []Loss{lost}},
		"later":              {[]Bundle{first, both, last}, false, []Loss{lost}},
		"through a gap":      {[]Bundle{first, {Name: "x"}, both, last}, false, []Loss{lostInV0}},
		"stopped on the way": {[]Bundle{first, ships("x", "v2"), both, last}, false, nil},
		"refused on the way": {[]Bundle{first, both, last}, true, nil},
		"the source's own":   {[]Bundle{first, ships("x", "v1", "v2"), last}, false, nil},
		"known for sure":     {[]Bundle{first, ships("x", "v1", "v2"), both, last}, false, []Loss{{CRD: "widgets", Version: "v1", StoredBy: []string{"x"}}}},
	} {
		edges := chain(test.bundles)
		edges[0].Refused = test.refused
		if diff := cmp.Diff(test.want, Losses(test.bundles, edges)[len(edges)-1]); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestNameWithoutBundleIsUnread(t *testing.T) {
	bundles := []Bundle{ships("a", "v1"), {Name: "x", Unread: true}, ships("b", "v2", "v1"), ships("c", "v2")}
	edges := chain(bundles)
	if diff := cmp.Diff(Losses(bundles, edges), Losses(slices.Delete(bundles, 1, 2), edges)); diff != "" {
		t.Error(diff)
	}
}

// everyPair returns bundles that each store a new version, a last one that
// drops them all, and an edge from each to every later one.
func everyPair(count, versionCount int) ([]Bundle, []Edge) {
	var bundles []Bundle
	var versions []string
	var edges []Edge
	for i := range count {
		if i < versionCount {
			versions = append([]string{fmt.Sprintf("v%03d", i)}, versions...)
		}
		if i == count-1 {
			versions = []string{"last"}
		}
		for _, from := range bundles {
			edges = append(edges, Edge{From: from.Name, To: fmt.Sprint(i)})
		}
		bundles = append(bundles, ships(fmt.Sprint(i), versions...))
	}
	return bundles, edges
}

func TestNothingIsMissedPastTheBounds(t *testing.T) {
	for _, count := range []int{30, maxVersions + 10} {
		losses := Losses(everyPair(count, count))
		if got, want := len(losses[len(losses)-1]), count-2; got != want {
			t.Errorf("%d bundles: the last edge loses %d versions, want %d", count, got, want)
		}
	}
}

func BenchmarkEveryPair(b *testing.B) {
	bundles, edges := everyPair(500, 4)
	for b.Loop() {
		Losses(bundles, edges)
	}
}

// model enumerates every walk for one CRD.
type model struct {
	bundles []Bundle
	edges   []Edge
	crd     string
}

func (m model) lookup(name string) (crd *CRD, unread bool) {
	b := m.bundles[name[0]-'a']
	for _, c := range b.CRDs {
		if c.Name == m.crd && !b.Unread {
			return &c, false
		}
	}
	return nil, b.Unread
}

// fact says that a cluster at a bundle stores a version because it went through another.
type fact struct{ at, version, by string }

// walk follows a cluster that has arrived at a bundle with the given facts.
func (m model) walk(at string, held []fact, v0, kept bool, seen map[string]bool, facts map[fact]bool) {
	crd, unread := m.lookup(at)
	switch {
	case crd != nil:
		if slices.ContainsFunc(held, func(f fact) bool { return !slices.Contains(crd.Versions, f.version) }) {
			return
		}
		if f := (fact{version: crd.Storage, by: at}); !slices.Contains(held, f) {
			held = append(slices.Clone(held), f)
		}
	case !unread && !v0 && !kept:
		held = nil
	}
	kept = !unread && (crd == nil || crd.Keep)
	key := fmt.Sprint(at, held)
	if seen[key] {
		return
	}
	seen[key] = true
	for _, f := range held {
		facts[fact{at, f.version, f.by}] = true
	}
	for _, e := range m.edges {
		if e.From == at && !e.Refused {
			m.walk(e.To, held, v0, kept, seen, facts)
		}
	}
}

func (m model) facts(v0 bool) map[fact]bool {
	facts, seen := map[fact]bool{}, map[string]bool{}
	for _, b := range m.bundles {
		m.walk(b.Name, nil, v0, false, seen, facts)
	}
	return facts
}

func (m model) storedBy(facts map[fact]bool, at, version string) []string {
	var names []string
	for _, b := range m.bundles {
		if facts[fact{at, version, b.Name}] {
			names = append(names, b.Name)
		}
	}
	return names
}

func (m model) addLosses(losses [][]Loss, versions []string) {
	v1, v0 := m.facts(false), m.facts(true)
	for i, e := range m.edges {
		source, _ := m.lookup(e.From)
		target, _ := m.lookup(e.To)
		for _, v := range versions {
			if target == nil || slices.Contains(target.Versions, v) || source != nil && source.Storage == v {
				continue
			}
			if by := m.storedBy(v1, e.From, v); by != nil {
				losses[i] = append(losses[i], Loss{CRD: m.crd, Version: v, StoredBy: by})
			} else if by := m.storedBy(v0, e.From, v); by != nil {
				losses[i] = append(losses[i], Loss{CRD: m.crd, Version: v, StoredBy: by, OnlyV0: true})
			}
		}
	}
}

func drawGraph(t *rapid.T, crds, versions []string) ([]Bundle, []Edge) {
	oneIn := func(n int) bool { return rapid.IntRange(0, n-1).Draw(t, "die") == n/2 }
	bundles := make([]Bundle, rapid.IntRange(3, 6).Draw(t, "bundles"))
	for i := range bundles {
		bundles[i] = Bundle{Name: string(rune('a' + i)), Unread: oneIn(8)}
		for _, name := range crds {
			listed := rapid.Permutation(versions).Draw(t, "versions")[rapid.IntRange(0, 2).Draw(t, "dropped"):]
			if !oneIn(6) {
				bundles[i].CRDs = append(bundles[i].CRDs, CRD{name, listed[0], listed, oneIn(4)})
			}
		}
	}
	var edges []Edge
	for _, from := range bundles {
		for _, to := range bundles {
			if from.Name != to.Name && oneIn(3) {
				edges = append(edges, Edge{from.Name, to.Name, oneIn(6)})
			}
		}
	}
	return bundles, edges
}

func TestLossesMatchBruteForce(t *testing.T) {
	crds, versions := []string{"gadgets", "widgets"}, []string{"v1", "v2", "v3"}
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			bundles, edges := drawGraph(t, crds, versions)
			want := make([][]Loss, len(edges))
			for _, crd := range crds {
				model{bundles, edges, crd}.addLosses(want, versions)
			}
			if diff := cmp.Diff(want, Losses(bundles, edges)); diff != "" {
				t.Fatalf("%+v\n%+v\n%s", bundles, edges, diff)
			}
		}
	})
}
