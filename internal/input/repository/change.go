package repository

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// change is a package on one release, as a pull request would leave it.
type change struct {
	now, before *Operator
	release     string
	*catalog.Package
	// was is the package before the change.
	was *catalog.Package
	old map[string]*Folder
}

// Since is Package as it will be once the pipeline has acted on all that differs from before:
// a template is rendered, and a new bundle folder gets its place. Release is one of judged.
func (o *Operator) Since(ctx context.Context, before *Operator, release string, judged []string) *catalog.Package {
	c := change{now: o, before: before, release: release, Package: o.published(ctx, release, true), was: before.published(ctx, release, true)}
	if !c.Opaque() && o.fromCatalogs(ctx, true) {
		c.takeTemplate(ctx)
		c.placeFolders(ctx)
	}
	if !c.Opaque() {
		c.noteUnmapped(ctx)
		c.noteUnadmitted(ctx, judged)
		c.noteCopies()
	}
	if c.was.Opaque() && len(c.was.Bundles) == 0 && !c.Opaque() {
		c.unjudged("", 0, "bundles that the change removes were not checked, as the baseline cannot be read: %s", c.was.Notices[0].Message)
	}
	o.Bind(c.Package)
	c.keepRemovedFolders()
	return c.Seal()
}

func (c *change) unjudged(file string, line int, format string, args ...any) {
	c.Notices = append(c.Notices, catalog.Notice{Kind: rule.Unjudged, File: filepath.ToSlash(file), Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *change) templateChanged(release string) bool {
	_, is, err := c.now.templateText(release)
	_, was, _ := c.before.templateText(release)
	return err != nil || is != nil && !bytes.Equal(is, was)
}

// takeTemplate judges a changed template in place of a catalog that has not followed it yet.
func (c *change) takeTemplate(ctx context.Context) {
	is, was := c.now.rendered(ctx, c.release), c.before.rendered(ctx, c.release)
	switch {
	case is.Empty() && !was.Empty(): // withdrawn, whatever ci.yaml says
		c.Package = is.Clone()
		return
	case is.Empty() || !c.templateChanged(c.release):
		return
	}
	switch made := c.now.fromTemplate(ctx, c.release); {
	case is.Fingerprint == was.Fingerprint:
		c.Package = made.Clone()
	case len(made.Notices) > 0:
		c.Notices = append(c.Notices, made.Notices...)
	case ahead(made, is) != "":
		c.unjudged(made.Built.File, 0, "the template %s and the rendered catalog have both changed, and they differ at %s; only the catalog was judged. Render it again",
			filepath.Base(made.Built.File), ahead(made, is))
	}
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

// keepRemovedFolders reads a bundle from the folder that it had, as long as the catalog names the same image.
func (c *change) keepRemovedFolders() {
	c.before.Bind(c.was)
	for i := range c.Bundles {
		b := &c.Bundles[i]
		at := slices.IndexFunc(c.was.Bundles, func(was catalog.Bundle) bool { return was.Name == b.Name })
		if at < 0 || len(b.Folders) > 0 || len(c.was.Bundles[at].Folders) == 0 || !catalog.SameImage(b.Image, c.was.Bundles[at].Image) {
			continue
		}
		b.Folders = c.was.Bundles[at].Folders
		c.Notices = append(c.Notices, catalog.Notice{
			Kind: rule.FolderRemoved, Bundle: b.Name, Message: "the folder of " + b.Name + " is gone, but the catalog still offers it",
		})
	}
}
