package graph

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

// model answers by brute force. Its bundles come from numbered, so names sort as versions do.
type model struct {
	bundles  []Bundle
	channels []Channel // routes are asked of the first
	olm      OLM
	states   map[Hop]State
}

func drawModel(t *rapid.T) model {
	m := model{bundles: numbered(rapid.IntRange(2, 6).Draw(t, "bundles")), states: map[Hop]State{}}
	m.olm = rapid.SampledFrom([]OLM{V0, V1}).Draw(t, "olm")
	rarely := func() bool { return rapid.IntRange(0, 5).Draw(t, "die") == 3 }
	anyName := func() string { return rapid.SampledFrom(numbered(7)).Draw(t, "name").Name }
	for i, from := range m.bundles {
		m.bundles[i].Deprecated, m.bundles[i].Prohibited = rarely(), rarely()
		for _, to := range m.bundles {
			m.states[Hop{from.Name, to.Name}] = State(rapid.IntRange(0, 3).Draw(t, "state"))
		}
	}
	for _, name := range []string{"alpha", "beta"} {
		c, previous := Channel{Name: name}, ""
		for i, b := range m.bundles {
			if i > 0 && rarely() {
				continue
			}
			e := Entry{Name: b.Name, Replaces: previous}
			if rarely() {
				e.Replaces = anyName()
			}
			if rarely() {
				e.Skips = []string{anyName()}
			}
			if limit := rapid.IntRange(0, 7).Draw(t, "limit"); limit > 0 {
				e.SkipRange = fmt.Sprintf("<%d.0.0", limit)
			}
			c.Entries, previous = append(c.Entries, e), b.Name
		}
		m.channels = append(m.channels, c)
	}
	return m
}

func offers(e Entry, from Bundle, via Via) bool {
	return e.Name != from.Name && map[Via]bool{
		Replaces:  e.Replaces == from.Name,
		Skips:     slices.Contains(e.Skips, from.Name),
		SkipRange: e.SkipRange != "" && from.Version < e.SkipRange[1:],
	}[via]
}

func (m model) edge(from Bundle, to string) Edge {
	edge := Edge{From: from.Name, To: to}
	for _, via := range []Via{Replaces, Skips, SkipRange} {
		for _, c := range m.channels {
			if slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Name == to && offers(e, from, via) }) {
				edge.Channels, edge.Via = append(edge.Channels, c.Name), append(edge.Via, via)
			}
		}
	}
	slices.Sort(edge.Channels)
	edge.Channels, edge.Via = slices.Compact(edge.Channels), slices.Compact(edge.Via)
	return edge
}

func (m model) bundle(name string) Bundle { return m.bundles[name[0]-'a'] }

func (m model) entry(name string) (Entry, bool) {
	for _, e := range m.channels[0].Entries {
		if e.Name == name {
			return e, true
		}
	}
	return Entry{}, false
}

func (m model) skipped(name string) bool {
	return slices.ContainsFunc(m.channels[0].Entries, func(e Entry) bool { return slices.Contains(e.Skips, name) })
}

func (m model) heads() (all, heads []string) {
	for _, e := range m.channels[0].Entries {
		all = append(all, e.Name)
		if !m.skipped(e.Name) && !slices.ContainsFunc(m.channels[0].Entries, func(o Entry) bool { return o.Replaces == e.Name }) {
			heads = append(heads, e.Name)
		}
	}
	return all, heads
}

func (m model) head() string {
	all, heads := m.heads()
	if len(heads) == 0 {
		return slices.Max(all)
	}
	return slices.Max(heads)
}

// targets returns what OLM can upgrade to, its favourite first.
func (m model) targets() []string {
	all, heads := m.heads()
	if m.olm == V1 {
		slices.Reverse(all)
		only := func(deprecated bool) []string {
			return slices.DeleteFunc(slices.Clone(all), func(n string) bool { return m.bundle(n).Deprecated != deprecated })
		}
		return append(only(false), only(true)...)
	}
	if len(heads) != 1 {
		return nil
	}
	var chain []string
	for e, ok := m.entry(heads[0]); ok; e, ok = m.entry(e.Replaces) {
		if slices.Contains(chain, e.Name) {
			return nil
		}
		chain = append(chain, e.Name)
	}
	return slices.DeleteFunc(chain, func(n string) bool { return m.skipped(n) || m.bundle(n).Prohibited })
}

func (m model) offered(from, to string) bool {
	return slices.Contains(m.edge(m.bundle(from), to).Channels, m.channels[0].Name)
}

func (m model) coversItself(name string) bool {
	version, err := semver.Parse(m.bundle(name).Version)
	return err == nil && slices.ContainsFunc(m.channels[0].Entries, func(e Entry) bool {
		covers, err := semver.ParseRange(e.SkipRange)
		return e.Name == name && err == nil && covers(version)
	})
}

func (m model) choice(from string) string {
	for _, to := range m.targets() {
		if to == from && (m.olm == V1 || m.coversItself(from)) {
			break
		}
		if m.offered(from, to) {
			return to
		}
	}
	return ""
}

// walks returns every way to extend a path with no repeat and no Blocked hop, higher bundles first.
func (m model) walks(path []string) [][]string {
	walks, from := [][]string{path}, path[len(path)-1]
	for _, to := range slices.Backward(slices.Sorted(slices.Values(m.targets()))) {
		if !slices.Contains(path, to) && m.offered(from, to) && m.states[Hop{from, to}] != Blocked {
			walks = append(walks, m.walks(append(slices.Clone(path), to))...)
		}
	}
	return walks
}

func (m model) cost(path []string) []int {
	cost := []int{0, 0, 0, len(path)}
	for i, to := range path[1:] {
		state := m.states[Hop{path[i], to}]
		for place, bad := range []bool{state == Unknown, state == Conditional, m.choice(path[i]) != to} {
			if bad {
				cost[place] = 1
			}
		}
	}
	return cost
}

// answers is all that Routes says about one bundle.
type answers struct {
	Choice          string
	Obstacle        Hop
	Path, Reachable []string
}

func (m model) answers(from string) answers {
	a := answers{Choice: m.choice(from)}
	for _, walk := range m.walks([]string{from}) {
		end := walk[len(walk)-1]
		a.Reachable = append(a.Reachable, end)
		if end == m.head() && (a.Path == nil || slices.Compare(m.cost(walk), m.cost(a.Path)) < 0) {
			a.Path = walk
		}
	}
	slices.SortFunc(a.Reachable, strings.Compare)
	a.Reachable = slices.Compact(a.Reachable)
	for seen := map[string]bool{}; !seen[from] && m.choice(from) != ""; from = m.choice(from) {
		seen[from] = true
		if hop := (Hop{from, m.choice(from)}); m.states[hop] == Blocked {
			a.Obstacle = hop
			break
		}
	}
	return a
}

func TestEdgesMatchBruteForce(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		var want []Edge
		for _, to := range m.bundles {
			for _, from := range m.bundles {
				if e := m.edge(from, to.Name); len(e.Via) > 0 {
					want = append(want, e)
				}
			}
		}
		g := New(rapid.Permutation(m.bundles).Draw(t, "order"), rapid.Permutation(m.channels).Draw(t, "order"))
		if diff := cmp.Diff(want, g.Edges()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestRoutesMatchBruteForce(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		for range 10 {
			checkRoutes(t, drawModel(t))
		}
	})
}

func TestWithoutChannelMatchesBruteForce(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		g := New(m.bundles, m.channels)
		entries := slices.Concat(m.channels[0].Entries, m.channels[1].Entries)
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
		m.olm, m.channels = V1, []Channel{{Name: "all", Entries: entries}}
		for _, b := range m.bundles {
			var want []Hop
			for from := b.Name; m.choice(from) != ""; from = m.choice(from) {
				want = append(want, Hop{from, m.choice(from)})
			}
			if diff := cmp.Diff(want, g.WithoutChannel(b.Name)); diff != "" {
				t.Fatalf("from %s in %+v:\n%s", b.Name, m, diff)
			}
		}
	})
}

func TestOLMv1GoesByBuildMetadataAndNotByRelease(t *testing.T) {
	channels := []Channel{{Name: "stable", Entries: []Entry{{Name: "a"}, {Name: "b", Replaces: "a"}, {Name: "c", Replaces: "b", Skips: []string{"a"}}}}}
	for _, test := range []struct {
		b, c Bundle
		want []Hop
	}{
		{Bundle{Version: "2.0.0", Release: "1"}, Bundle{Version: "2.0.0", Release: "2"}, []Hop{{"a", "b"}}},
		{Bundle{Version: "2.0.0+1"}, Bundle{Version: "2.0.0+2"}, []Hop{{"a", "c"}}},
	} {
		test.b.Name, test.c.Name = "b", "c"
		if got := New([]Bundle{{Name: "a", Version: "1.0.0"}, test.b, test.c}, channels).WithoutChannel("a"); !slices.Equal(got, test.want) {
			t.Errorf("with %+v: got %v, want %v", test.c, got, test.want)
		}
	}
}

func checkRoutes(t *rapid.T, m model) {
	r := New(m.bundles, m.channels).Routes("alpha", m.olm, func(from, to string) State { return m.states[Hop{from, to}] })
	var stranded []string
	for _, b := range m.bundles {
		got := answers{Reachable: r.Reachable(b.Name)}
		got.Choice, _ = r.Choice(b.Name)
		got.Obstacle, _ = r.Obstacle(b.Name)
		got.Path, _ = r.Path(b.Name)
		want := m.answers(b.Name)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("from %s in %+v:\n%s", b.Name, m, diff)
		}
		if _, listed := m.entry(b.Name); listed && want.Path == nil {
			stranded = append(stranded, b.Name)
		}
	}
	if !cmp.Equal(stranded, r.Stranded(), cmpopts.EquateEmpty()) || r.Head() != m.head() {
		t.Fatalf("got head %s and stranded %v, want %s and %v", r.Head(), r.Stranded(), m.head(), stranded)
	}
}
