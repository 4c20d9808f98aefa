package repository

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Flags is what a user says of a candidate's place. Each field that is set overrides the bundle's
// own files. It is nil for a bundle that is no candidate.
type Flags struct {
	Channels  []string
	Replaces  string
	Skips     []string
	SkipRange string
}

func (f *Flags) channels() []string {
	if f == nil {
		return nil
	}
	return f.Channels
}

func (f *Flags) setsEdges() bool {
	return f != nil && (f.Replaces+f.SkipRange != "" || len(f.Skips) > 0)
}

// applied is an entry with the flags' edges, which no file declares.
func (f *Flags) applied(p *catalog.Package, entry catalog.Entry) catalog.Entry {
	if !f.setsEdges() {
		return entry
	}
	entry.File, entry.Line, entry.Assumed = "", 0, entry.Assumed && f.Replaces == ""
	entry.Replaces, entry.SkipRange = cmp.Or(FullName(p, f.Replaces), entry.Replaces), cmp.Or(f.SkipRange, entry.SkipRange)
	if len(f.Skips) > 0 {
		entry.Skips = lists.Map(f.Skips, func(name string) string { return FullName(p, name) })
	}
	return entry
}

// override also changes the edges that a semver template or mode has generated.
func (f *Flags) override(p *catalog.Package, bundle string) {
	if !f.setsEdges() {
		return
	}
	for channel, entry := range p.Entries(bundle) {
		p.Put(channel, f.applied(p, entry))
	}
}

// FullName turns a version that fits one bundle into that bundle's name. Anything else it returns as it is.
func FullName(p *catalog.Package, name string) string {
	fitting := lists.Filter(p.Bundles, func(b catalog.Bundle) bool { return b.Version == strings.TrimPrefix(name, "v") })
	if name == "" || len(fitting) != 1 || p.Holds(name) {
		return name
	}
	return fitting[0].Name
}

// flagged gives the folders as if each candidate's annotations and CSV said what its flags do, for the index builder reads nothing else.
func flagged(folders []*Folder) []*Folder {
	if !slices.ContainsFunc(folders, func(f *Folder) bool { return f.Flags != nil }) {
		return folders
	}
	all := &catalog.Package{Bundles: lists.Map(folders, func(f *Folder) catalog.Bundle { return f.Listed })}
	return lists.Map(folders, func(f *Folder) *Folder {
		edited, entry := *f, f.Flags.applied(all, f.entry())
		edited.Replaces, edited.Skips, edited.SkipRange = entry.Replaces, entry.Skips, entry.SkipRange
		if channels := f.Flags.channels(); len(channels) > 0 {
			edited.Channels, edited.OpenShift = channels, ""
		}
		return &edited
	})
}
