package repository

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// proposal is a bundle folder that is new, or has changed.
type proposal struct {
	*Folder
	config *ReleaseConfig
	// moved means that it is new, or that its release-config.yaml has changed.
	moved bool
}

// proposals returns them in version order, so that each may replace the one before.
func (c *change) proposals() (proposals []proposal, faults []catalog.Notice) {
	folders, _ := c.now.folders()
	for _, f := range folders {
		old := c.earlier(f)
		moved := old == nil || old.Name != f.Name || c.now.configText(f) != c.before.configText(old)
		if !moved && old.Stamp == f.Stamp {
			continue
		}
		switch config, err := c.now.config(f); {
		case err != nil:
			faults = append(faults, unreadable(releaseConfigPath(c.now.repo.disk, f.Path), err))
		case f.Name == "":
			faults = append(faults, unreadable(f.Path, f.unplaceable()))
		default:
			proposals = append(proposals, proposal{f, config, moved})
		}
	}
	slices.SortStableFunc(proposals, func(a, b proposal) int { return compareVersions(a.Version, b.Version) })
	return proposals, faults
}

// configText is a folder's release-config.yaml, or why that cannot be read.
func (o *Operator) configText(f *Folder) string {
	return o.texts.Get(f, func() string {
		path := releaseConfigPath(o.repo.disk, f.Path)
		data, err := o.repo.disk.ReadFile(path, catalog.MaxDocumentSize)
		return fmt.Sprint(filepath.Base(path), o.repo.disk.Exists(path), err == nil) + string(data)
	})
}

func (c *change) placeFolders(ctx context.Context) {
	proposals, faults := c.proposals()
	c.Notices = append(c.Notices, faults...)
	if c.Opaque() && len(c.Bundles) == 0 {
		return
	}
	for _, p := range proposals {
		i := slices.IndexFunc(c.Bundles, func(b catalog.Bundle) bool { return b.Name == p.Name })
		switch {
		case i >= 0 && c.Bundles[i].Version != p.Version && p.moved:
			c.Problems = append(c.Problems, nameTaken(p.Folder, "version "+c.Bundles[i].Version))
		case i < 0 && (c.was.Holds(p.Name) || !p.moved && !isNewest(c.Package, p.Folder)): // pruned
		case p.config != nil && (p.moved || i < 0):
			c.placeByConfig(ctx, p)
		case i < 0:
			c.placeByCSV(ctx, p.Folder)
		}
	}
}

func (c *change) placeByConfig(ctx context.Context, p proposal) {
	places := p.config.For(c.release)
	if len(places) == 0 {
		return
	}
	listed, edited := c.Entries(p.Name), c.Clone()
	if err := Place(ctx, edited, p.Listed, places); err != nil {
		c.Notices = append(c.Notices, unreadable(p.config.Path, err))
		return
	}
	for channel, entry := range edited.Entries(p.Name) {
		was, existed := c.was.Entries(p.Name)[channel]
		if is, found := listed[channel]; found && !is.SameEdges(entry) && (!existed || !was.SameEdges(is)) {
			c.unjudged(entry.File, entry.Line, "%s and the catalog have both changed, and give %s different edges in %s; only the catalog's were judged",
				releaseFile, p.Name, channel)
			return
		}
	}
	c.Package = edited
	c.add(p.Folder, places[0].Default)
}

// placeByCSV is for a bundle that a later pull request will add to the templates.
func (c *change) placeByCSV(ctx context.Context, f *Folder) {
	admitted, _ := Admits(f.OpenShift, c.release)
	if !admitted || c.Empty() && !c.isMapped(c.release) || c.listedElsewhere(ctx, f.Name) {
		return
	}
	channels := slices.DeleteFunc(slices.Clone(f.Channels), func(name string) bool {
		return !slices.ContainsFunc(c.Channels, func(channel catalog.Channel) bool { return channel.Name == name })
	})
	entry := f.entry()
	silent := entry.SameEdges(catalog.Entry{})
	switch {
	case len(f.Channels) > 0 && (!silent || len(c.Channels) == 0):
		channels = f.Channels
	case len(channels) == 0 && c.DefaultChannel != "":
		channels = []string{c.DefaultChannel}
	case len(channels) == 0:
		c.Notices = append(c.Notices, unreadable(f.Path, cmp.Or(f.unplaceable(), fmt.Errorf("%s: the package has no default channel to put it in", f.Path))))
		return
	}
	for _, channel := range channels {
		if silent {
			entry.Replaces = c.Head(channel)
			entry.Assumed = entry.Replaces != ""
		}
		c.Put(channel, entry)
	}
	c.Notices = append(c.Notices, f.notice(rule.NotRendered,
		"%s is in no catalog or template and has no %s, so nothing publishes it yet; it was judged where its CSV and annotations would put it", f.Name, releaseFile))
	c.add(f, "")
}

func (c *change) isMapped(release string) bool {
	ci, _ := c.now.ci()
	return ci.templates[release] != ""
}

// listedElsewhere reports whether the maintainers have chosen other releases for a bundle.
func (c *change) listedElsewhere(ctx context.Context, name string) bool {
	ci, _ := c.now.ci()
	return slices.ContainsFunc(c.now.repo.Releases, func(release string) bool { return c.now.rendered(ctx, release).Holds(name) }) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(ci.templates)), func(release string) bool {
			return c.templateChanged(release) && c.now.fromTemplate(ctx, release).Holds(name)
		})
}

// add is addTo that also tells of edges which lead nowhere.
func (c *change) add(f *Folder, defaultChannel string) {
	f.addTo(c.Package, defaultChannel)
	entries := c.Entries(f.Name)
	channels := slices.Sorted(maps.Keys(entries))
	if slices.ContainsFunc(channels, func(channel string) bool { return arrives(c.Package, entries[channel]) }) {
		return
	}
	for _, channel := range channels {
		if e := entries[channel]; !e.SameEdges(catalog.Entry{}) && len(c.Bundles) > 1 {
			c.unjudged(e.File, e.Line, "the edges of %s match no bundle of the catalog, so no upgrade to it was checked", f.Name)
			return
		}
	}
}
