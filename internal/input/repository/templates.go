package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

// templateText is empty if the release has no template, or it has not been written yet.
func (o *Operator) templateText(release string) (path string, data []byte, err error) {
	c, _ := o.ci()
	if c.templates[release] == "" {
		return "", nil, nil
	}
	path = c.templatePath(c.templates[release])
	if o.repo.disk.Exists(path) {
		data, err = o.repo.disk.ReadFile(path, catalog.MaxDocumentSize)
	}
	return path, data, err
}

// templateNames lists the package's templates, whether or not ci.yaml maps them.
func (o *Operator) templateNames() (names []string) {
	c, _ := o.ci()
	if c.path == "" || c.isFound || !o.repo.disk.IsFolder(c.templatePath("")) {
		return nil
	}
	_ = fs.WalkDir(o.repo.disk(c.templatePath("")), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && isData(name) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// whyUnmapped says why a template stands for none of the repository's catalogs.
func (o *Operator) whyUnmapped(name string) string {
	c, _ := o.ci()
	switch _, listed := c.schemas[name]; {
	case o.repo.root == "":
		return "only the bundle folders were read"
	case !listed:
		return "no catalog_mapping in " + ciFile + " names it"
	case !c.fbc:
		return ciFile + " does not set fbc.enabled"
	}
	return ciFile + " maps it to no release that has a folder in " + catalogsDir + "/"
}

// fromTemplate is what a release's template renders to, which may be empty. It is shared.
func (o *Operator) fromTemplate(ctx context.Context, release string) *catalog.Package {
	return o.renders.Get(release, func() *catalog.Package { return o.render(ctx, release, true) })
}

func (o *Operator) render(ctx context.Context, release string, mayPull bool) *catalog.Package {
	path, data, err := o.templateText(release)
	if err == nil && data == nil {
		return &catalog.Package{Name: o.name}
	}
	var packages []*catalog.Package
	var t *template.Template
	if err == nil {
		t, err = template.Parse(path, data)
	}
	if err == nil {
		packages, err = t.Render(ctx, o.Resolve(ctx, t.Images(), release, mayPull))
	}
	if err == nil && (len(packages) > 1 || packages[0].Name != o.name) {
		i := slices.IndexFunc(packages, func(p *catalog.Package) bool { return p.Name != o.name })
		if len(packages[i].Bundles) == 0 && len(packages[i].Notices) > 0 { // no image was resolved, so the name is a guess
			packages[i].Name = o.name
			return packages[i]
		}
		err = fmt.Errorf("%s: it defines the package %s, but lies in the folder of %s", path, packages[i].Name, o.name)
	}
	if err != nil {
		return catalog.Unreadable(o.name, filepath.ToSlash(path), err)
	}
	return packages[0]
}

// ahead names the bundles at which a template differs from its catalog. Of a semver template
// only the members count, as the edges depend on the release of opm that rendered it.
func ahead(made, rendered *catalog.Package) []string {
	if made.Built == nil || made.Built.Mode != template.Semver {
		return made.Differences(rendered)
	}
	return made.WithoutEdges().Differences(rendered.WithoutEdges())
}

// Resolve matches images to bundles through the rendered catalogs, a release's own
// first, and then the package's folders. If mayPull is set, the Reader gets the rest.
func (o *Operator) Resolve(ctx context.Context, images []string, release string, mayPull bool) map[string]template.Resolved {
	answers := map[string]template.Resolved{}
	open := slices.Clone(images)
	settle := func(find func(image string) *catalog.Bundle) {
		open = slices.DeleteFunc(open, func(image string) bool {
			b := find(image)
			if b != nil {
				answers[image] = template.Resolved{Package: o.name, Bundle: *b}
			}
			return b != nil
		})
	}
	for _, from := range slices.Concat([]string{release}, o.repo.Releases) {
		settle(func(image string) *catalog.Bundle {
			bundles := o.rendered(ctx, from).Bundles
			if i := slices.IndexFunc(bundles, func(b catalog.Bundle) bool { return catalog.SameImage(b.Image, image) }); i >= 0 {
				return &bundles[i]
			}
			return nil
		})
	}
	if len(open) > 0 {
		folders, _ := o.folders()
		settle(Tagged(folders))
	}
	for _, image := range open {
		answers[image] = template.Resolved{Err: errors.New("no rendered catalog or bundle folder has it")}
	}
	if mayPull && len(open) > 0 {
		maps.Copy(answers, o.reader.Resolve(ctx, open))
	}
	return answers
}

// Tagged returns a function that finds the bundle which an image's tag names: as its folder, or else as its version.
// The image must be named after the package, so that a tag alone is never enough.
func Tagged(folders []*Folder) func(image string) *catalog.Bundle {
	dashes := strings.NewReplacer("+", "-", "_", "-")
	plain := func(text string) string { return dashes.Replace(strings.TrimPrefix(text, "v")) }
	byFolder, byVersion := map[string][]*Folder{}, map[string][]*Folder{}
	for _, f := range folders {
		folder, version := plain(disk.Base(f.Path)), plain(f.Version)
		byFolder[folder], byVersion[version] = append(byFolder[folder], f), append(byVersion[version], f)
	}
	return func(image string) *catalog.Bundle {
		_, tag := template.SplitImage(image)
		for _, labelled := range [][]*Folder{byFolder[plain(tag)], byVersion[plain(tag)]} {
			matches := slices.DeleteFunc(slices.Clone(labelled), func(f *Folder) bool { return tag == "" || f.Name == "" || !NamedAfter(image, f.Package) })
			if len(matches) > 0 && !slices.ContainsFunc(matches, func(f *Folder) bool { return f.Name != matches[0].Name }) {
				return &matches[0].Listed
			}
		}
		return nil
	}
}

// NamedAfter allows for names such as widgets-bundle and widgets/bundle for the package widgets-operator.
func NamedAfter(image, pkg string) bool {
	_, path, _ := strings.Cut(image, "/")
	return pkg != "" && strings.Contains(cmp.Or(path, image), strings.TrimSuffix(pkg, "-operator"))
}

// Around opens the repository that a template lies in, and names the template's package. There may be none.
func Around(ctx context.Context, d disk.Disk, path string, t *template.Template) (r *Repository, pkg string, err error) {
	dir := disk.Parent(path)
	for range templateDepth {
		if parent := disk.Parent(dir); disk.Base(parent) == operatorsDir {
			r, err = Open(ctx, d, disk.Parent(parent), disk.Base(dir))
			if err != nil || len(r.Names()) == 0 {
				return nil, "", err
			}
			return r, r.Names()[0], nil
		}
		if len(CatalogFolders(d, filepath.Join(dir, catalogsDir))) > 0 {
			r, err = Open(ctx, d, dir, strings.Fields(t.Package)...)
			if err != nil {
				return nil, "", err
			}
			return r.withOwnerOf(t)
		}
		dir = disk.Parent(dir)
	}
	return nil, "", nil
}

// templateDepth is how many folders above a template are searched.
const templateDepth = 3

// withOwnerOf goes by the images of a template that does not name its package.
func (r *Repository) withOwnerOf(t *template.Template) (*Repository, string, error) {
	names := r.Names()
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool {
			return !slices.ContainsFunc(t.Images(), func(image string) bool { return NamedAfter(image, name) })
		})
	}
	if len(names) != 1 {
		return nil, "", nil
	}
	return r, names[0], nil
}
