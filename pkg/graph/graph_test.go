package graph

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// numbered returns bundles named a, b, c and so on, of versions 1.0.0 and up.
func numbered(count int) []Bundle {
	var bundles []Bundle
	for i := range count {
		bundles = append(bundles, Bundle{Name: string(rune('a' + i)), Version: fmt.Sprintf("%d.0.0", i+1)})
	}
	return bundles
}

func stable(entries ...Entry) []Channel { return []Channel{{Name: "stable", Entries: entries}} }

func allOpen(_, _ string) State { return Open }

func TestProblems(t *testing.T) {
	a, ba := Entry{Name: "a"}, Entry{Name: "b", Replaces: "a"}
	for name, c := range map[string]struct {
		bundles  []Bundle
		channels []Channel
		want     string
	}{
		"sound":               {numbered(2), stable(a, ba), ""},
		"dangling":            {numbered(1), stable(Entry{Name: "a", Replaces: "gone"}), ""},
		"skipRange, no chain": {numbered(2), stable(a, Entry{Name: "b", SkipRange: "<2.0.0"}), "several-heads:"},
		"ring":                {numbered(2), stable(Entry{Name: "a", Replaces: "b"}, ba), "no-head:"},
		"ring under the head": {numbered(3), stable(Entry{Name: "a", Replaces: "b"}, ba, Entry{Name: "c", Replaces: "b"}), "cycle:b"},
		"behind a skip":       {numbered(3), stable(a, ba, Entry{Name: "c", Replaces: "b", Skips: []string{"b"}}), "off-chain:a"},
		"bad range":           {numbered(1), stable(Entry{Name: "a", SkipRange: "<v1"}), "invalid-range:a"},
		"empty alternative":   {numbered(1), stable(Entry{Name: "a", SkipRange: "<0.1.0 || || <0.2.0"}), "invalid-range:a"},
		"no bundle":           {numbered(1), stable(a, ba), "missing-bundle:b"},
		"entry thrice":        {numbered(1), stable(a, a, a), "duplicate-entry:a"},
		"channel twice":       {numbered(1), append(stable(a), stable(a)...), "duplicate-channel:"},
		"empty":               {nil, stable(), "empty-channel:"},
		"bad version":         {[]Bundle{{Name: "a", Version: "v1"}}, stable(a), "invalid-version:a"},
		"one version twice":   {[]Bundle{{Name: "a", Version: "1.0.0"}, {Name: "b", Version: "1.0.0"}}, stable(a, ba), "duplicate-version:b"},
		"two releases":        {[]Bundle{{Name: "a", Version: "1.0.0"}, {Name: "b", Version: "1.0.0", Release: "2"}}, stable(a, ba), ""},
		"unlisted":            {numbered(2), stable(a), "no-channel:b"},
	} {
		var got []string
		for _, p := range New(c.bundles, c.channels).Problems() {
			got = append(got, p.Kind+":"+p.Bundle)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRepairRange(t *testing.T) {
	for text, want := range map[string]string{
		">=v1.2.0, <v1.3.0": ">=1.2.0 <1.3.0",
		"'>= 1.2 <2'":       ">=1.2.0 <2.0.0",
		">=1.0.0-0<1.1.0":   ">=1.0.0-0 <1.1.0",
		"~1.2.3 || ^0.4.1":  ">=1.2.3 <1.3.0 || >=0.4.1 <0.5.0",
		"^0.0.3":            ">=0.0.3 <0.0.4",
		"~1":                ">=1.0.0 <2.0.0",
		"<widgets.v1.0.0":   "",
		">=01.0.0":          "",
	} {
		if got, _ := repairRange(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestBundleOrder(t *testing.T) {
	want := []Bundle{
		{Name: "z", Version: "latest"},
		{Name: "y", Version: "1.9.0"},
		{Name: "x", Version: "1.10.0-rc.1"},
		{Name: "v", Version: "1.10.0"},
		{Name: "w", Version: "1.10.0+007"}, // no release, for its leading zeros
		{Name: "u", Version: "1.10.0+2"},
		{Name: "t", Version: "1.10.0", Release: "10"},
	}
	shuffled := append(append([]Bundle{}, want[4:]...), want[:4]...)
	if diff := cmp.Diff(want, New(shuffled, nil).Bundles()); diff != "" {
		t.Error(diff)
	}
}

func TestEntryWithoutBundleIsNotDangling(t *testing.T) {
	g := New(numbered(2), stable(
		Entry{Name: "a"}, Entry{Name: "lost", Replaces: "a"},
		Entry{Name: "b", Replaces: "lost", Skips: []string{"gone", "gone"}},
	))
	channels, via := []string{"stable"}, []Via{Replaces}
	if diff := cmp.Diff([]Edge{{"a", "lost", channels, via}, {"lost", "b", channels, via}}, g.Edges()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Reference{{"stable", "b", "gone", Skips}}, g.Dangling()); diff != "" {
		t.Error(diff)
	}
}

func TestRoutesOfUnknownNames(t *testing.T) {
	r := New(numbered(1), stable(Entry{Name: "a"})).Routes("fast", V1, allOpen)
	for _, from := range []string{"a", "gone"} {
		_, chosen := r.Choice(from)
		_, found := r.Path(from)
		_, stuck := r.Obstacle(from)
		if chosen || found || stuck || r.Head() != "" || r.Stranded() != nil || r.Reachable("gone") != nil {
			t.Errorf("a channel that does not exist has answers for %s", from)
		}
	}
}

func BenchmarkSkipRangeOverEverything(b *testing.B) {
	bundles := numbered(500)
	entries := []Entry{{Name: bundles[0].Name}}
	for i, bundle := range bundles[1:] {
		entries = append(entries, Entry{Name: bundle.Name, Replaces: bundles[i].Name, SkipRange: "<" + bundle.Version})
	}
	for b.Loop() {
		g := New(bundles, stable(entries...))
		g.Edges()
		routes := g.Routes("stable", V1, allOpen)
		for _, name := range routes.Entries() {
			routes.Path(name)
		}
	}
}

func TestTies(t *testing.T) {
	bundles := []Bundle{
		{Name: "a", Version: "1.0.0"}, {Name: "b", Version: "1.0.0+1"}, {Name: "c", Version: "1.0.0+2", Deprecated: true},
		{Name: "d", Version: "2.0.0+01"}, {Name: "e", Version: "2.0.0+02"}, // which are no releases, for their zeros
		{Name: "f", Version: "3.0.0"}, {Name: "g", Version: "3.0.0"},
	}
	stable := Channel{Name: "stable"}
	for _, b := range bundles {
		stable.Entries = append(stable.Entries, Entry{Name: b.Name})
	}
	g := New(append(bundles, Bundle{Name: "h", Version: "3.0.0+1"}), []Channel{stable})
	for byBuild, want := range map[bool]string{false: "[[a b] [d e]]", true: "[[d e]]"} {
		if got := fmt.Sprint(g.Ties("stable", byBuild)); got != want {
			t.Errorf("with byBuild %t: got %s, want %s", byBuild, got, want)
		}
	}
}

func TestChannelsOf(t *testing.T) {
	g := New(numbered(5), []Channel{
		{Name: "old", Entries: []Entry{{Name: "b"}}},
		{Name: "fast", Entries: []Entry{{Name: "b"}, {Name: "c", Replaces: "b"}}},
		{Name: "stable", Entries: []Entry{{Name: "d", SkipRange: "<4.0.0"}}},
	})
	for bundle, want := range map[string]string{
		"b": "fast old", // stable offers an upgrade from it, but does not list it
		"a": "stable", "e": "fast old stable", "gone": "fast old stable",
	} {
		if got := strings.Join(g.ChannelsOf(bundle), " "); got != want {
			t.Errorf("the channels of %s are %q, want %q", bundle, got, want)
		}
	}
}
