package repository

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

// Reader reads the bundles and catalogs of one package.
type Reader interface {
	// Folders reads each folder once.
	Folders(ctx context.Context, paths []string) []*Folder
	// Rendered reads a catalog that holds only this package. The caller may edit the result.
	Rendered(ctx context.Context, folder string) (*catalog.Package, error)
	// Resolve finds the bundles of images elsewhere than in the repository.
	Resolve(ctx context.Context, images []string) map[string]template.Resolved
	// CSVOf reads a bundle from wherever its content is. The result is empty if it cannot be read.
	CSVOf(ctx context.Context, b catalog.Bundle) manifest.Listing
}

// Operator is one package of a repository. It keeps all that it has read, so drop it when done.
type Operator struct {
	repo   *Repository
	name   string
	reader Reader

	ci       func() (ci, error)
	paths    func() ([]string, error) // of the bundle folders
	folders  func() ([]*Folder, error)
	catalogs memo.Table[string, *catalog.Package] // by release
	renders  memo.Table[string, *catalog.Package] // by release
	texts    memo.Table[*Folder, string]          // of release-config.yaml
	configs  memo.Table[*Folder, func() (*ReleaseConfig, error)]
}

// Operator starts on a package, which the repository may lack.
func (r *Repository) Operator(ctx context.Context, name string, reader Reader) *Operator {
	h, known := r.homes[name]
	paths := sync.OnceValues(func() ([]string, error) { return r.bundlesOf(ctx, name) })
	return &Operator{
		repo: r, name: name, reader: reader, paths: paths,
		ci: sync.OnceValues(func() (ci, error) {
			if !known {
				return ci{}, nil
			}
			return r.ciOf(h)
		}),
		folders: sync.OnceValues(func() ([]*Folder, error) {
			found, err := paths()
			folders := reader.Folders(ctx, found)
			for i, f := range folders {
				if flags := r.candidates[f.Path]; flags != nil {
					folders[i] = f.AsCandidate(name, flags)
				}
			}
			return folders, err
		}),
	}
}

// AsItIs is the package on a release: by its rendered catalog if it has any, else by its template, and otherwise by its
// folders. What is ahead of that is only named. With no release, every folder counts. judged are all releases that are judged.
func (o *Operator) AsItIs(ctx context.Context, release string, judged []string) *catalog.Package {
	p := o.published(ctx, release, false)
	o.noteAhead(ctx, p, release, judged)
	return o.finish(p, release)
}

// Build is the package once the pipeline has acted on all that differs from base, which for the earlier
// side of a change is o itself. A template stands in for a catalog that is not rendered.
func (o *Operator) Build(ctx context.Context, release string, base *Operator, judged []string) *catalog.Package {
	c := change{now: o, before: base, release: release, Package: o.published(ctx, release, true)}
	if base != o {
		c.was = base.published(ctx, release, true)
		c.apply(ctx, judged)
		o.Bind(c.Package)
		c.keepRemovedFolders()
	}
	return o.finish(c.Package, release)
}

func (o *Operator) finish(p *catalog.Package, release string) *catalog.Package {
	ci, _ := o.ci()
	p.Notices = append(p.Notices, ci.notices...)
	if name := ci.templates[release]; name != "" {
		p.Template = filepath.ToSlash(ci.templatePath(name))
	}
	return o.Bind(p)
}

// Outline is AsItIs without its remarks and its bundles' content.
func (o *Operator) Outline(ctx context.Context, release string) *catalog.Package {
	return o.published(ctx, release, false).Outline()
}

// Unreadable tells of the files and folders that cannot be read, among the package's bundles and all that it is built from on some releases.
func (o *Operator) Unreadable(ctx context.Context, releases []string) map[string]catalog.Notice {
	byPath := map[string]catalog.Notice{}
	folders, _ := o.folders()
	for _, f := range folders {
		if err := cmp.Or(f.Err, f.AnnotationsErr); err != nil {
			byPath[f.Path] = unreadable(f.Path, err)
		}
	}
	for _, release := range releases {
		for _, n := range o.published(ctx, release, true).Notices {
			if n.Kind == rule.Unreadable && n.File != "" {
				byPath[filepath.FromSlash(n.File)] = n
			}
		}
	}
	return byPath
}

func (o *Operator) csvOf(ctx context.Context, b catalog.Bundle) manifest.Listing {
	folders, _ := o.folders()
	if i := slices.IndexFunc(folders, func(f *Folder) bool { return f.Name == b.Name }); i >= 0 {
		return folders[i].Listing
	}
	return o.reader.CSVOf(ctx, b)
}

// Bind gives a package's bundles this operator's folders, and seals it.
func (o *Operator) Bind(p *catalog.Package) *catalog.Package {
	folders, _ := o.folders()
	Bind(p, folders)
	if p.Published != nil {
		o.Bind(p.Published)
	}
	return p.Seal()
}

// published returns a package that the caller may edit.
func (o *Operator) published(ctx context.Context, release string, orTemplate bool) *catalog.Package {
	c, errCI := o.ci()
	_, err := o.paths()
	orTemplate = orTemplate || o.byTemplate(ctx, release)
	switch {
	case errCI != nil:
		return catalog.Unreadable(o.name, filepath.ToSlash(c.path), errCI)
	case err != nil:
		return catalog.Unreadable(o.name, "", err)
	case !o.fromCatalogs(ctx, orTemplate):
		folders, _ := o.folders()
		return o.fromFolders(ctx, folders, c, release)
	}
	p := o.rendered(ctx, release)
	if p.Empty() && orTemplate {
		p = o.fromTemplate(ctx, release)
	}
	return p.Clone()
}

// fromCatalogs reports whether the package is published from files, and not by the index builder.
func (o *Operator) fromCatalogs(ctx context.Context, orTemplate bool) bool {
	c, _ := o.ci()
	return orTemplate && c.fbc && len(c.templates) > 0 && o.repo.root != "" ||
		slices.ContainsFunc(o.repo.Releases, func(release string) bool { return !o.rendered(ctx, release).Empty() })
}

// onlyTemplates reports whether the package has a template for one of the repository's releases, and no rendered catalog.
func (o *Operator) onlyTemplates(ctx context.Context) bool {
	c, _ := o.ci()
	return c.fbc && !o.fromCatalogs(ctx, false) && slices.ContainsFunc(o.repo.Offered(), func(release string) bool {
		return c.templates[release] != "" && o.repo.disk.Exists(c.templatePath(c.templates[release]))
	})
}

// rendered is the package in catalogs/, which may be empty. It is shared.
func (o *Operator) rendered(ctx context.Context, release string) *catalog.Package {
	return o.catalogs.Get(release, func() *catalog.Package {
		dir, shelf := o.repo.catalogOf(o.name, release), o.repo.shelfOf(o.name, release)
		var p *catalog.Package
		var err error
		switch _, known := o.repo.homes[o.name]; {
		case shelf != nil:
			dir = shelf.Dir
			p, err = shelf.Package(o.name)
		case !known || !slices.Contains(o.repo.Releases, release) || len(o.repo.shelves[release]) > 0 || o.repo.homes[o.name].ci != nil || !o.repo.disk.Exists(dir):
			return &catalog.Package{Name: o.name}
		default:
			p, err = o.readCatalog(ctx, dir)
		}
		if err != nil {
			return catalog.Unreadable(o.name, filepath.ToSlash(dir), within(dir, err))
		}
		p.Relocate(func(file string) string { return filepath.ToSlash(filepath.Join(dir, file)) })
		return p
	})
}

func (o *Operator) readCatalog(ctx context.Context, dir string) (*catalog.Package, error) {
	if entries, err := o.repo.disk.ReadDir(dir); err == nil && len(entries) == 0 { // as git would have it
		return &catalog.Package{Name: o.name}, nil
	}
	return o.reader.Rendered(ctx, dir)
}

func within(place string, err error) error { return fmt.Errorf("%s: %w", place, err) }

// config is nil for a folder that has no release-config.yaml.
func (o *Operator) config(f *Folder) (*ReleaseConfig, error) {
	return o.configs.Get(f, func() func() (*ReleaseConfig, error) {
		return sync.OnceValues(func() (*ReleaseConfig, error) { return ReadReleaseConfig(o.repo.disk, f.Path, "") })
	})()
}
