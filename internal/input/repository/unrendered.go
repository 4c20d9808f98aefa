package repository

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

const remedy = ", so that was not checked; --since judges a change before it is rendered"

// byTemplate reports whether a template is what a package publishes on a release. A product builds each release's image by itself, and
// may render one only then. In operators/, one pipeline commits all of a package's catalogs, so a release with none has not got it yet.
func (o *Operator) byTemplate(ctx context.Context, release string) bool {
	if c, _ := o.ci(); c.isFound {
		return c.templates[release] != "" && o.rendered(ctx, release).Empty()
	}
	return o.onlyTemplates(ctx)
}

// noteAhead tells of the templates and bundle folders that a package does not show yet.
func (o *Operator) noteAhead(ctx context.Context, p *catalog.Package, release string, judged []string) {
	o.notePending(ctx, p, release, judged)
	switch {
	case p.Opaque():
	case o.byTemplate(ctx, release):
		o.noteNewFolders(ctx, p, release, "template")
	case o.fromCatalogs(ctx, false):
		o.noteUnrendered(ctx, p, release)
		o.noteNewFolders(ctx, p, release, "rendered catalog")
	default:
		o.noteUnusedTemplates(p)
	}
}

// noteUnrendered tells of a template that a rendered catalog does not show yet.
func (o *Operator) noteUnrendered(ctx context.Context, p *catalog.Package, release string) {
	made := o.render(ctx, release, false)
	p.Notices = append(p.Notices, slices.DeleteFunc(slices.Clone(made.Notices), func(n catalog.Notice) bool { return n.Kind != rule.UnknownKey })...)
	switch {
	case made.Opaque():
		made.Notices[0].Kind = rule.NotRendered
		p.Notices = append(p.Notices, made.Notices[0])
	case made.Empty() || len(ahead(made, p)) == 0:
		return
	case len(p.Bundles) == 0:
		p.Notices = append(p.Notices, catalog.Notice{Kind: rule.NotRendered, File: made.Built.File,
			Message: "the template " + filepath.Base(made.Built.File) + " has no rendered catalog" + remedy})
	default:
		// A bundle that the catalog lacks says most.
		differing := ahead(made, p)
		bundle := differing[max(0, slices.IndexFunc(differing, func(name string) bool { return !p.Holds(name) }))]
		p.Notices = append(p.Notices, catalog.Notice{Kind: rule.NotRendered, Bundle: bundle, File: made.Built.File,
			Message: "the template " + filepath.Base(made.Built.File) + " differs from the rendered catalog at " + bundle + remedy})
	}
	ci, _ := o.ci()
	p.Pending = append(p.Pending, o.withHash(ci.templates[release]))
}

// noteUnusedTemplates tells of the templates of a package that was built from its folders instead.
func (o *Operator) noteUnusedTemplates(p *catalog.Package) {
	if o.repo.root == "" {
		return
	}
	c, _ := o.ci()
	kind := rule.NotRendered
	if folders, _ := o.folders(); c.fbc || len(folders) == 0 {
		kind = rule.Unjudged
	}
	for _, name := range o.templateNames() {
		p.Notices = append(p.Notices, catalog.Notice{
			Kind: kind, File: filepath.ToSlash(c.templatePath(name)),
			Message: "the template " + name + " has no rendered catalog and was not judged, as " + o.whyUnmapped(name),
		})
	}
}

// noteNewFolders tells of the bundles that are ahead of the source of a package's graph.
func (o *Operator) noteNewFolders(ctx context.Context, p *catalog.Package, release, source string) {
	folders, _ := o.folders()
	for _, f := range folders {
		if f.Name != "" && isNewest(p, f) && o.isMeantFor(ctx, p, f, release) {
			p.Notices = append(p.Notices, f.notice(rule.NotRendered, "%s has a folder, but is not in the %s"+remedy, f.Name, source))
		}
	}
}

func (o *Operator) isMeantFor(ctx context.Context, p *catalog.Package, f *Folder, release string) bool {
	if config, _ := o.config(f); config != nil {
		return len(config.For(release)) > 0
	}
	admitted, _ := Admits(f.OpenShift, release)
	return admitted && len(p.Bundles) > 0 && !slices.ContainsFunc(o.repo.Releases, func(other string) bool { return o.rendered(ctx, other).Holds(f.Name) })
}

// isNewest reports whether a folder's version is above all that a package has.
func isNewest(p *catalog.Package, f *Folder) bool {
	return !slices.ContainsFunc(p.Bundles, func(b catalog.Bundle) bool { return compareVersions(b.Version, f.Version) >= 0 })
}

// notePending records the folders that are not published as they ask to be, and the templates that are for no catalog.
func (o *Operator) notePending(ctx context.Context, p *catalog.Package, release string, judged []string) {
	ci, _ := o.ci()
	folders, _ := o.folders()
	fromCatalogs := o.fromCatalogs(ctx, o.onlyTemplates(ctx))
	for _, f := range folders {
		isOn := func(other string) bool {
			admitted, _ := Admits(f.OpenShift, other)
			return !fromCatalogs && admitted || o.rendered(ctx, other).Holds(f.Name)
		}
		config, err := o.config(f)
		if cmp.Or(f.Err, f.AnnotationsErr, err) != nil || !p.Holds(f.Name) && (!slices.ContainsFunc(judged, isOn) || config != nil && len(config.For(release)) > 0) {
			p.Pending = append(p.Pending, filepath.ToSlash(o.relative(f)))
		}
	}
	for _, name := range o.templateNames() {
		switch {
		case !slices.ContainsFunc(o.repo.Offered(), func(release string) bool { return ci.templates[release] == name }):
			p.Pending = append(p.Pending, o.withHash(name))
		case o.onlyTemplates(ctx): // it is judged, but the package may have had rendered catalogs
			p.Pending = append(p.Pending, path.Join(templatesDir, name))
		}
	}
}

func (o *Operator) withHash(template string) string {
	ci, _ := o.ci()
	text, _ := o.repo.disk.ReadFile(ci.templatePath(template), catalog.MaxDocumentSize) // a notice tells of a fault
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%s@%x", path.Join(templatesDir, template), sum[:8])
}
