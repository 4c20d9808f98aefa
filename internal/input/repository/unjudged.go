package repository

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	openshift "github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// noteUnmapped reports a template that has changed, or gains a bundle, but stands for none of the repository's catalogs.
func (c *change) noteUnmapped(ctx context.Context) {
	ci, _ := c.now.ci()
	inUse := c.now.fromCatalogs(ctx, true)
	var changed []string
	for _, name := range c.now.templateNames() {
		if c.fileChanged(name) {
			changed = append(changed, name)
		}
	}
	for release, name := range ci.templates {
		if c.templateChanged(release) {
			changed = append(changed, name)
		}
	}
	proposals, _ := c.proposals()
	for _, p := range proposals {
		if inUse && p.moved && p.config != nil { // a package of folders has placed it already
			for _, place := range p.config.placements {
				changed = append(changed, place.Template)
			}
		}
	}
	mapped := map[string]bool{}
	for _, name := range changed {
		mapped[name] = inUse && slices.ContainsFunc(c.now.repo.Offered(), func(release string) bool { return ci.templates[release] == name })
	}
	for _, name := range slices.Sorted(maps.Keys(mapped)) {
		if !mapped[name] {
			c.unjudged("", ci.path, 0, "the change to the template %s was not judged, as %s", name, c.now.whyUnmapped(name))
		} else if later := c.unpublishedReleases(name); len(later) > 0 {
			c.Notices = append(c.Notices, catalog.Notice{Kind: rule.NotRendered, File: filepath.ToSlash(ci.path), Message: fmt.Sprintf(
				"the template %s was not judged on OpenShift %s, for which %s/ has no folder yet; it will be, in the change that adds one", name, openshift.Words(later), catalogsDir)})
		}
	}
}

// unpublishedReleases lists a template's releases that come after the repository's last. Earlier ones have been retired.
func (c *change) unpublishedReleases(template string) (later []string) {
	ci, _ := c.now.ci()
	offered := c.now.repo.Offered()
	for release, name := range ci.templates {
		if name == template && IsOpenShift(offered[len(offered)-1]) && openshift.Compare(release, offered[len(offered)-1]) > 0 {
			later = append(later, release)
		}
	}
	slices.SortFunc(later, openshift.Compare)
	return later
}

func (c *change) fileChanged(template string) bool {
	read := func(o *Operator) ([]byte, error) {
		ci, _ := o.ci()
		if ci.path == "" { // it has no such package
			return nil, nil
		}
		return o.repo.disk.ReadFile(ci.templatePath(template), catalog.MaxDocumentSize)
	}
	is, err := read(c.now)
	was, _ := read(c.before)
	return err != nil || !bytes.Equal(is, was)
}

// noteUnadmitted reports a new bundle that its annotations keep from every release that is judged.
func (c *change) noteUnadmitted(ctx context.Context, judged []string) {
	ci, _ := c.now.ci()
	fromCatalogs := c.now.fromCatalogs(ctx, true)
	proposals, _ := c.proposals()
	for _, p := range proposals {
		takes := func(release string) bool {
			admitted, _ := Admits(p.OpenShift, release)
			return admitted && (!fromCatalogs || c.isMapped(release) || !c.now.rendered(ctx, release).Empty())
		}
		byConfig := p.config != nil && (fromCatalogs || ci.fbc)
		if !p.moved || byConfig || len(p.Flags.channels()) > 0 || p.OpenShift == "" || takes(c.release) || slices.ContainsFunc(judged, takes) || fromCatalogs && c.listedElsewhere(ctx, p.Name) {
			continue
		}
		c.unjudged(p.Name, filepath.Join(p.Path, manifest.AnnotationsFile), 0,
			"%s was not checked: its com.redhat.openshift.versions is %s, and the package was judged on no such release", p.Name, p.OpenShift)
	}
}

// noteCopies reports a new folder whose CSV was never bumped, and so is that of a published one.
func (c *change) noteCopies() {
	const remedy = "give its CSV a name and a version of its own"
	folders, _ := c.now.folders()
	for _, f := range folders {
		if f.Name == "" || c.earlier(f) != nil || !c.Holds(f.Name) {
			continue
		}
		i := slices.IndexFunc(folders, func(other *Folder) bool {
			return other.Name == f.Name && other.Version == f.Version && c.earlier(other) != nil && other != f
		})
		switch {
		case i < 0:
		case folders[i].Stamp == f.Stamp:
			c.Notices = append(c.Notices, f.notice(rule.NoUpgrade, "the new folder %s is a copy of %s, so it adds no upgrade; "+remedy, filepath.Base(f.Path), filepath.Base(folders[i].Path)))
		default:
			c.unjudged(f.Name, f.Path, 0, "no upgrade to the new folder %s was checked, as it has the CSV name of %s; "+remedy, filepath.Base(f.Path), filepath.Base(folders[i].Path))
		}
	}
}
