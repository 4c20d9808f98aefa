// Package repository builds packages from what their maintainers keep: bundle
// folders, ci.yaml, templates, release-config.yaml, and a rendered catalog for
// each OpenShift release. A package is read only when it is asked for.
package repository

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	openshift "github.com/catalog-audit/catalog-audit/internal/gate/release"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// The fixed names in a repository.
const (
	operatorsDir = "operators"
	catalogsDir  = "catalogs"
	templatesDir = "catalog-templates"
	ignoreFile   = ".indexignore"
	ciFile       = "ci.yaml"
	releaseFile  = "release-config.yaml"
)

// Repository is a repository, a part of one, or a folder of bundle folders. It is safe for concurrent use.
type Repository struct {
	// Releases are the OpenShift releases that have a folder in catalogs/, in order.
	Releases []string

	disk  disk.Disk
	root  string
	homes map[string]home // by package
	// only names the folder in operators/, or else the package, that stands for the source, if one does.
	only string
	// wholes holds the catalogs that are not kept as one folder for each package.
	wholes map[string]*catalog.Catalog
	mapped func() []string
	// candidates holds the flags of the bundle folders that the user has named as unpublished, by path.
	candidates map[string]*Flags
}

// home is where a package is kept.
type home struct {
	dir string // holds ci.yaml, if there is one
	// bundles is nil until dir has been searched.
	bundles []string
}

// Open lists the packages of the repository at root. If only names a folder, the others are just its surroundings.
func Open(ctx context.Context, d disk.Disk, root, only string) (*Repository, error) {
	r := &Repository{disk: d, root: root, only: only, homes: map[string]home{}, wholes: map[string]*catalog.Catalog{}}
	r.mapped = sync.OnceValue(func() []string { return r.mappedBy(r.Around()) })
	names, _, err := d.Names(filepath.Join(root, operatorsDir))
	if err != nil {
		return nil, err
	}
	r.Releases = ReleaseFolders(d, filepath.Join(root, catalogsDir))
	for _, release := range r.Releases {
		dir := r.catalogDir(release)
		folders, files, err := d.Names(dir)
		if err == nil && (slices.ContainsFunc(files, isData) || d.Exists(filepath.Join(dir, ignoreFile))) {
			r.wholes[release], err = catalog.Open(ctx, d(dir))
		}
		if err != nil {
			return nil, within(dir, err)
		}
		if whole := r.wholes[release]; whole != nil {
			folders = whole.Names()
		}
		names = append(names, folders...)
	}
	for _, name := range names {
		r.homes[name] = home{dir: filepath.Join(root, operatorsDir, name)}
	}
	for _, folder := range r.Around() {
		r.rename(ctx, folder)
	}
	return r, nil
}

func isData(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file))
}

// OfBundles groups the bundle folders at any depth under dir by their packages.
func OfBundles(ctx context.Context, d disk.Disk, dir string) (*Repository, error) {
	r := &Repository{disk: d, homes: map[string]home{}}
	if !d.Exists(dir) {
		return r, nil
	}
	found, err := outermost(ctx, d, dir)
	for _, folder := range found {
		// A folder with no readable annotations goes with its neighbours.
		name, parent := folder.Package, filepath.Dir(folder.Path)
		for i := 0; name == "" && i < len(found); i++ {
			if filepath.Dir(found[i].Path) == parent {
				name = found[i].Package
			}
		}
		if name == "" {
			name = disk.Base(parent)
		}
		h := r.homes[name]
		if nearest := homeOf(d, folder.Path); h.dir == "" || !d.Exists(filepath.Join(h.dir, ciFile)) && d.Exists(filepath.Join(nearest, ciFile)) {
			h.dir = nearest
		}
		h.bundles = append(h.bundles, folder.Path)
		r.homes[name] = h
	}
	return r, err
}

// homeOf allows for a bundle that lies one folder below its version's.
func homeOf(d disk.Disk, bundle string) string {
	parent := disk.Parent(bundle)
	if above := disk.Parent(parent); versionLike.MatchString(disk.Base(parent)) && !d.Exists(filepath.Join(parent, ciFile)) && d.Exists(settingPath(d, above, ciFile)) {
		return above
	}
	return parent
}

// Names lists the source's packages, of every release, sorted.
func (r *Repository) Names() []string {
	if r.only == "" {
		return r.Around()
	}
	names := slices.DeleteFunc(r.Around(), func(name string) bool { return filepath.Base(r.homes[name].dir) != r.only })
	if _, known := r.homes[r.only]; known && len(names) == 0 {
		return []string{r.only}
	}
	return names
}

// Around is Names with the packages that are published beside them.
func (r *Repository) Around() []string { return slices.Sorted(maps.Keys(r.homes)) }

// Home is the folder that holds a package's ci.yaml, or empty for an unknown package.
func (r *Repository) Home(pkg string) string { return r.homes[pkg].dir }

// Size is about how many bundles a package has. It reads no file.
func (r *Repository) Size(pkg string) int {
	h := r.homes[pkg]
	if h.bundles != nil {
		return len(h.bundles)
	}
	folders, _, _ := r.disk.Names(h.dir)
	return len(folders)
}

// Places lists all the files and folders from which a package is built.
func (r *Repository) Places(pkg string) []string {
	h, known := r.homes[pkg]
	if !known {
		return nil
	}
	if h.bundles != nil {
		places := []string{settingPath(r.disk, h.dir, ciFile), filepath.Join(h.dir, templatesDir)}
		for _, bundle := range h.bundles {
			places = append(places, bundle, releaseConfigPath(r.disk, bundle))
		}
		return places
	}
	places := []string{h.dir}
	for _, release := range r.Releases {
		if r.wholes[release] != nil {
			places = append(places, r.catalogDir(release))
		} else {
			places = append(places, r.catalogOf(pkg, release))
		}
	}
	return places
}

// Offered lists the releases for which the repository publishes catalogs: those that
// have a folder, or if none has, those to which a package's ci.yaml sends a template.
func (r *Repository) Offered() []string {
	if len(r.Releases) > 0 || r.root == "" {
		return r.Releases
	}
	return r.mapped()
}

// OffersOnlyOthers reports whether nothing but other packages' ci.yaml files names releases.
func (r *Repository) OffersOnlyOthers() bool {
	return len(r.Releases) == 0 && r.only != "" && len(r.mappedBy(r.Names())) == 0
}

func (r *Repository) mappedBy(packages []string) []string {
	var releases []string
	for _, name := range packages {
		ci, _ := readCI(r.disk, r.homes[name].dir) // the package reports it
		releases = append(releases, slices.Collect(maps.Keys(ci.templates))...)
	}
	slices.SortFunc(releases, openshift.Compare)
	return slices.Compact(releases)
}

func (r *Repository) catalogDir(release string) string {
	return ReleaseFolder(filepath.Join(r.root, catalogsDir), release)
}

// On is the repository on a disk that has the same packages, but other content in some of their files.
func (r *Repository) On(d disk.Disk) *Repository {
	other := *r
	other.disk = d
	return &other
}

// IsWhole reports whether the source is a repository with all its packages.
func (r *Repository) IsWhole() bool { return r.root != "" && r.only == "" }

// bundlesOf lists the paths of a package's bundle folders.
func (r *Repository) bundlesOf(ctx context.Context, pkg string) ([]string, error) {
	h, known := r.homes[pkg]
	if h.bundles != nil || !known || !r.disk.Exists(h.dir) {
		return h.bundles, nil
	}
	return findBundles(ctx, r.disk, h.dir)
}

// Strays lists the folders in catalogs/ that hold a catalog, and are named after no OpenShift release.
func (r *Repository) Strays() (paths []string) {
	if !r.IsWhole() {
		return nil
	}
	names, _, _ := r.disk.Names(filepath.Join(r.root, catalogsDir))
	for _, name := range names {
		path := filepath.Join(r.root, catalogsDir, name)
		if releaseOf(name) == "" && holdsCatalog(r.disk, path, func(string) bool { return false }) {
			paths = append(paths, path)
		}
	}
	return paths
}
