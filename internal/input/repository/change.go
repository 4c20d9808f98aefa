package repository

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

// change is a package on one release, as the pipeline will leave it once it has acted on a pull request.
type change struct {
	now, before *Operator
	release     string
	*catalog.Package
	// was is the package before the change.
	was *catalog.Package
	old map[string]*Folder
}

// apply renders a changed template, and gives each new bundle folder its place. The release is one of judged.
func (c *change) apply(ctx context.Context, judged []string) {
	if len(c.Bundles) == 0 && c.Opaque() {
		return
	}
	if c.now.fromCatalogs(ctx, true) {
		c.takeTemplate(ctx)
		c.placeFolders(ctx)
	}
	c.noteUnmapped(ctx)
	c.noteUnadmitted(ctx, judged)
	c.noteCopies()
}

func (c *change) unjudged(bundle, file string, line int, format string, args ...any) {
	c.Notices = append(c.Notices, catalog.Notice{Kind: rule.Unjudged, Bundle: bundle, File: filepath.ToSlash(file), Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *change) templateChanged(release string) bool {
	_, is, err := c.now.templateText(release)
	_, was, _ := c.before.templateText(release)
	return err != nil || is != nil && !bytes.Equal(is, was)
}

// takeTemplate judges a changed template in place of a catalog that has not followed it yet.
func (c *change) takeTemplate(ctx context.Context) {
	is, was := c.now.rendered(ctx, c.release), c.before.rendered(ctx, c.release)
	switch ci, _ := c.now.ci(); {
	case is.Empty() && !was.Empty() && !ci.isFound: // withdrawn, whatever ci.yaml says
		c.Package = is.Clone()
		return
	case is.Empty():
		return
	case !c.templateChanged(c.release) && !c.templateListsCandidate(ctx):
		path, text, _ := c.now.templateText(c.release)
		if _, former, _ := c.before.templateText(c.release); path != "" && text == nil && former != nil {
			c.unjudged("", path, 0, "the template %s is gone, though %s still maps it; restore it, or take its mapping out", filepath.Base(path), ciFile)
		}
		return
	}
	switch made := c.now.fromTemplate(ctx, c.release); {
	case is.Fingerprint == was.Fingerprint:
		c.Package = made.Clone()
		c.keepRenderedEdges(c.before.fromTemplate(ctx, c.release), was)
	case len(made.Notices) > 0:
		c.Notices = append(c.Notices, made.Notices...)
	case len(ahead(made, is)) > 0:
		c.unjudged("", made.Built.File, 0, "the template %s and the rendered catalog have both changed, and they differ at %s; only the catalog was judged. Render it again",
			filepath.Base(made.Built.File), ahead(made, is)[0])
	}
}

// keepRenderedEdges is for a semver template, whose skips differ between releases of opm. Where the change
// makes no difference to an entry, the published one stands, so that the change is not blamed for our opm.
func (c *change) keepRenderedEdges(formerTemplate, rendered *catalog.Package) {
	if c.Built == nil || c.Built.Mode != template.Semver || len(ahead(formerTemplate, rendered)) > 0 {
		return
	}
	for _, b := range formerTemplate.Bundles {
		now, published := c.Entries(b.Name), rendered.Entries(b.Name)
		for channel, was := range formerTemplate.Entries(b.Name) {
			if entry, listed := now[channel]; listed && entry.SameEdges(was) && published[channel].Name != "" {
				entry.ChannelEntry = published[channel].ChannelEntry
				c.Put(channel, entry)
			}
		}
	}
}

// templateListsCandidate reports whether the template is ahead of its catalog by a candidate, and so is a part of that change.
func (c *change) templateListsCandidate(ctx context.Context) bool {
	folders, _ := c.now.folders()
	return slices.ContainsFunc(folders, func(f *Folder) bool {
		return f.Flags != nil && !c.Holds(f.Name) && c.now.render(ctx, c.release, false).Holds(f.Name)
	})
}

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
		moved := old == nil || old.Name != f.Name || f.Flags != nil || c.now.configText(f) != c.before.configText(old)
		if !moved && old.Stamp == f.Stamp {
			continue
		}
		switch config, err := c.now.config(f); {
		case err != nil:
			faults = append(faults, unreadable(releaseConfigPath(c.now.repo.disk, f.Path), err))
		case f.Name == "" || f.AnnotationsErr != nil:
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

// earlier finds a folder as it was, by its path within the package's own.
func (c *change) earlier(f *Folder) *Folder {
	if c.old == nil {
		c.old = map[string]*Folder{}
		folders, _ := c.before.folders()
		for _, old := range folders {
			c.old[c.before.relative(old)] = old
		}
	}
	return c.old[c.now.relative(f)]
}

func (o *Operator) relative(f *Folder) string {
	relative, _ := filepath.Rel(o.repo.homes[o.name].dir, f.Path)
	return relative
}

func (c *change) site(ctx context.Context) Site {
	ci, _ := c.now.ci()
	return Site{
		Package: c.Package, Release: c.release, Schema: ci.schemas[ci.templates[c.release]],
		CSVOf: func(b catalog.Bundle) manifest.Listing { return c.now.csvOf(ctx, b) },
	}
}

// placeFolders adds first the bundles that the pipeline publishes, and then those that wait for someone to list them in a template.
func (c *change) placeFolders(ctx context.Context) {
	proposals, faults := c.proposals()
	c.Notices = append(c.Notices, faults...)
	if len(c.Bundles) == 0 && c.Opaque() {
		return
	}
	var waiting []proposal
	for _, p := range proposals {
		i := slices.IndexFunc(c.Bundles, func(b catalog.Bundle) bool { return b.Name == p.Name })
		switch {
		case i >= 0:
			c.checkListed(ctx, p, c.Bundles[i].Version)
		case c.wasPruned(p):
		case p.config != nil && len(p.config.For(c.release)) > 0:
			c.site(ctx).Add(ctx, p.Folder, p.config)
		case !c.isMeantFor(ctx, p):
		case p.Flags.setsEdges() || len(p.Flags.channels()) > 0 || !c.hasPipeline():
			c.site(ctx).Add(ctx, p.Folder, nil)
		default:
			waiting = append(waiting, p)
		}
	}
	if len(waiting) > 0 {
		c.Published = c.Clone()
	}
	for _, p := range waiting {
		c.Notices = append(c.Notices, p.notice(rule.NotRendered,
			"%s is in no catalog or template and has no %s, so nothing publishes it yet; it was judged where its CSV and annotations would put it", p.Name, releaseFile))
		// A template has no use for the channels in a bundle's annotations, so they may be out of date.
		f := *p.Folder
		if known := lists.Filter(f.Channels, func(name string) bool { return slices.Contains(c.ChannelNames(), name) }); f.entry().Silent() && len(c.Channels) > 0 && c.site(ctx).Schema != template.Semver {
			f.Channels = known
		}
		c.site(ctx).Add(ctx, &f, nil)
	}
}

// wasPruned is for a folder whose bundle the package lacks. An edit to one that has lain there asks for a
// place only if the bundle is the newest, or has a release-config.yaml and is not the oldest.
func (c *change) wasPruned(p proposal) bool {
	backport := p.config != nil && slices.ContainsFunc(c.Bundles, func(b catalog.Bundle) bool { return compareVersions(b.Version, p.Version) < 0 })
	return p.Flags == nil && c.was.Holds(p.Name) || !p.moved && !backport && !isNewest(c.Package, p.Folder)
}

// hasPipeline is false for a package of which the repository had only rendered catalogs.
func (c *change) hasPipeline() bool {
	ci, _ := c.now.ci()
	folders, _ := c.before.folders()
	return len(folders) > 0 || c.now.repo.disk.Exists(ci.path)
}

// checkListed is for a folder whose bundle the catalog or template has, with some version. Those entries stand.
func (c *change) checkListed(ctx context.Context, p proposal, version string) {
	switch {
	case !p.moved:
	case version != p.Version:
		c.Problems = append(c.Problems, nameTaken(p.Folder, "version "+version))
		return
	case p.config != nil && !p.Flags.setsEdges():
		listed := c.Entries(p.Name)
		for _, place := range p.config.For(c.release) {
			differs := func(channel string) bool {
				return listed[channel].Name == "" || !listed[channel].SameEdges(place.Entry(p.Name))
			}
			if i := slices.IndexFunc(place.Channels, differs); i >= 0 && c.site(ctx).Schema != template.Semver {
				c.unjudged(p.Name, place.file, place.line, "%s and the catalog give %s different edges in %s; only the catalog's were judged. Make them agree",
					releaseFile, p.Name, place.Channels[i])
			}
		}
	}
	if p.Flags != nil { // a candidate stands in for the bundle
		c.site(ctx).Add(ctx, p.Folder, nil)
	}
}

// isMeantFor reports whether a bundle that no release-config.yaml sends to this release belongs there.
func (c *change) isMeantFor(ctx context.Context, p proposal) bool {
	if c.Empty() && !c.isMapped(c.release) {
		return false
	}
	admitted, _ := Admits(p.OpenShift, c.release)
	return len(p.Flags.channels()) > 0 || p.config == nil && admitted && !c.listedElsewhere(ctx, p.Name)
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
			return (c.templateChanged(release) || c.now.onlyTemplates(ctx)) && c.now.fromTemplate(ctx, release).Holds(name)
		})
}

// keepRemovedFolders reads a bundle from the folder that it had, as long as the catalog names the same image.
func (c *change) keepRemovedFolders() {
	c.before.Bind(c.was)
	for i := range c.Bundles {
		b := &c.Bundles[i]
		was := c.was.Bundle(b.Name)
		if was == nil || len(b.Folders) > 0 || len(was.Folders) == 0 || !catalog.SameImage(b.Image, was.Image) {
			continue
		}
		b.Folders = was.Folders
		c.Notices = append(c.Notices, catalog.Notice{
			Kind: rule.FolderRemoved, Bundle: b.Name, Message: "the folder of " + b.Name + " is gone, but the catalog still offers it",
		})
	}
}
