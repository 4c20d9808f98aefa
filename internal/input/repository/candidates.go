package repository

import (
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// setAside takes out the candidates that would push published bundles off the chain, and so excuse themselves.
// That cannot happen in semver mode, or where no other folder is for the release.
func (o *Operator) setAside(folders []*Folder, c ci, release string) (kept, aside []*Folder) {
	if o.repo.aside == nil || c.mode == semverMode {
		return folders, nil
	}
	published := lists.Filter(folders, func(f *Folder) bool {
		admitted, _ := Admits(f.OpenShift, release)
		return admitted && !o.repo.aside(f.Path)
	})
	for _, f := range folders {
		buildsOn := func(other *Folder) bool { return other.entry().BuildsOn(f.Name) }
		if len(published) > 0 && o.repo.aside(f.Path) && !slices.ContainsFunc(published, buildsOn) {
			aside = append(aside, f)
		} else {
			kept = append(kept, f)
		}
	}
	return kept, aside
}

// ModeIsSet reports whether a package is built from folders, in a mode that its ci.yaml names.
func ModeIsSet(p *catalog.Package) bool {
	return p.Built != nil && !p.Built.Assumed && (p.Built.Mode == semverMode || p.Built.Mode == replacesMode)
}

// Chain is chainByVersion for one more bundle. It edits the entry that comes after, and returns the bundle's own.
// In any other mode it changes nothing.
func Chain(p *catalog.Package, channel, version string, entry catalog.Entry) catalog.Entry {
	if !ModeIsSet(p) || p.Built.Mode != semverMode {
		return entry
	}
	entry.Replaces, entry.Skips = "", nil
	for _, b := range slices.SortedFunc(slices.Values(p.Bundles), func(a, b catalog.Bundle) int { return compareVersions(a.Version, b.Version) }) {
		other, listed := p.Entries(b.Name)[channel]
		switch {
		case !listed || b.Name == entry.Name:
		case compareVersions(b.Version, version) <= 0:
			entry.Replaces = b.Name
		default:
			other.Replaces = entry.Name
			p.Put(channel, other)
			return entry
		}
	}
	return entry
}

// Inherit is chainFromHead for one more entry: the channel gains what that replaces and skips in other channels.
// In any other mode it changes nothing.
func Inherit(p *catalog.Package, channel string, entry catalog.Entry) {
	if p.Built == nil || p.Built.Mode != replacesMode {
		return
	}
	for _, name := range append([]string{entry.Replaces}, entry.Skips...) {
		entries := p.Entries(name)
		if _, listed := entries[channel]; listed || len(entries) == 0 {
			continue
		}
		// An entry that is only skipped in one channel may have its edges in another.
		channels := slices.Sorted(maps.Keys(entries))
		inherited := entries[channels[max(0, slices.IndexFunc(channels, func(c string) bool { return entries[c].Replaces != "" }))]]
		if name != entry.Replaces {
			inherited.Replaces, inherited.Skips = "", nil
		}
		p.Put(channel, inherited)
		Inherit(p, channel, inherited)
	}
}
