package catalog

import (
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

// Entries returns a bundle's entry in each channel that has one.
func (p *Package) Entries(bundle string) map[string]Entry {
	entries := map[string]Entry{}
	for _, channel := range p.Channels {
		if i := slices.IndexFunc(channel.Entries, func(e Entry) bool { return e.Name == bundle }); i >= 0 {
			entries[channel.Name] = channel.Entries[i]
		}
	}
	return entries
}

// Put adds an entry to a channel, which may be new, in place of any of that name.
func (p *Package) Put(channel string, entry Entry) {
	i, found := slices.BinarySearchFunc(p.Channels, channel, func(c Channel, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		p.Channels = slices.Insert(p.Channels, i, Channel{Name: channel})
	}
	entries := &p.Channels[i].Entries
	*entries = append(slices.DeleteFunc(*entries, func(e Entry) bool { return e.Name == entry.Name }), entry)
}

// Holds reports whether the package has a bundle of that name.
func (p *Package) Holds(bundle string) bool {
	return slices.ContainsFunc(p.Bundles, func(b Bundle) bool { return b.Name == bundle })
}

// SameEdges reports whether two entries declare the same.
func (e Entry) SameEdges(other Entry) bool {
	return e.Replaces == other.Replaces && e.SkipRange == other.SkipRange &&
		slices.Equal(slices.Sorted(slices.Values(e.Skips)), slices.Sorted(slices.Values(other.Skips)))
}

// BuildsOn reports whether an entry replaces or skips a bundle by name.
func (e Entry) BuildsOn(bundle string) bool {
	return e.Replaces == bundle || slices.Contains(e.Skips, bundle)
}

// WithoutEdges returns a copy whose entries have only their names.
func (p *Package) WithoutEdges() *Package {
	bare := p.Clone()
	for _, channel := range bare.Channels {
		for i, e := range channel.Entries {
			channel.Entries[i] = Entry{ChannelEntry: declcfg.ChannelEntry{Name: e.Name}}
		}
	}
	return bare
}

// ChannelNames are sorted. A nil package has none.
func (p *Package) ChannelNames() (names []string) {
	for i := 0; p != nil && i < len(p.Channels); i++ {
		names = append(names, p.Channels[i].Name)
	}
	return names
}

// BundleNames are sorted. A nil package has none.
func (p *Package) BundleNames() (names []string) {
	for i := 0; p != nil && i < len(p.Bundles); i++ {
		names = append(names, p.Bundles[i].Name)
	}
	return names
}

// Relocate renames the file of every entry and notice.
func (p *Package) Relocate(rename func(file string) string) {
	for i := range p.Notices {
		p.Notices[i].File = rename(p.Notices[i].File)
	}
	for _, channel := range p.Channels {
		for i := range channel.Entries {
			channel.Entries[i].File = rename(channel.Entries[i].File)
		}
	}
}

// Extends reports whether a package has all the bundles and entries of another, unchanged.
func (p *Package) Extends(before *Package) bool {
	for _, was := range before.Bundles {
		if is := p.Bundle(was.Name); is == nil || is.Fingerprint != was.Fingerprint || was.Candidate {
			return false
		}
	}
	return p.KeepsEntriesOf(before)
}

// KeepsEntriesOf reports whether a package has all the entries of another, with the same edges.
func (p *Package) KeepsEntriesOf(before *Package) bool {
	return !slices.ContainsFunc(before.Channels, func(was Channel) bool {
		is := p.channel(was.Name)
		return is == nil || slices.ContainsFunc(was.Entries, func(e Entry) bool { return !is.has(e) })
	})
}

func (c *Channel) has(entry Entry) bool {
	return slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Name == entry.Name && e.SameEdges(entry) })
}

// Differences names, in order, the bundles whose entries or images differ between two packages.
func (p *Package) Differences(other *Package) (names []string) {
	for _, pair := range [][2]*Package{{p, other}, {other, p}} {
		for _, b := range pair[0].Bundles {
			if twin := pair[1].Bundle(b.Name); twin == nil || !SameImage(b.Image, twin.Image) {
				names = append(names, b.Name)
			}
		}
		for _, channel := range pair[0].Channels {
			twin := pair[1].channel(channel.Name)
			for _, e := range channel.Entries {
				if twin == nil || !twin.has(e) {
					names = append(names, e.Name)
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Silent reports whether an entry declares no edge.
func (e Entry) Silent() bool { return e.SameEdges(Entry{}) }
