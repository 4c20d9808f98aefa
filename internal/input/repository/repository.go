// Package repository builds packages from what their maintainers keep: bundle
// folders, ci.yaml, templates, release-config.yaml, and a rendered catalog for
// each OpenShift release. A package is read only when it is asked for.
package repository

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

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
	// Releases are the OpenShift releases that have a catalog, in order. Before them come the names of any catalogs
	// for plain Kubernetes, such as "latest", each of which counts as a release throughout this package.
	Releases []string

	disk  disk.Disk
	root  string
	homes map[string]home // by package
	// only names the folders in operators/, or else the package, that stand for the source, if any do.
	only []string
	// shelves holds, by release, the catalogs that are not kept as one folder for each package in catalogs/.
	shelves map[string][]*Shelf
	mapped  func() []string
	hub     func() bool
	// mode is the updateGraph that the user has set for the packages whose ci.yaml names none.
	mode string
	// candidates holds the flags of the bundle folders that the user has named as unpublished, by path.
	candidates map[string]*Flags
}

// home is where a package is kept.
type home struct {
	dir string // holds ci.yaml, if there is one
	// bundles is nil until dir has been searched.
	bundles []string
	// ci is set for a package of a product, where the search stands in for a ci.yaml.
	ci *ci
}

// Open lists the packages of the repository at root. If only names folders, the others are just its surroundings.
func Open(ctx context.Context, d disk.Disk, root string, only ...string) (*Repository, error) {
	r := &Repository{disk: d, root: root, only: only, homes: map[string]home{}, shelves: map[string][]*Shelf{}}
	r.hub = sync.OnceValue(r.isHub)
	r.mapped = sync.OnceValue(func() []string { return r.mappedBy(r.Around()) })
	names, _, err := d.Names(filepath.Join(root, operatorsDir))
	if err != nil {
		return nil, err
	}
	r.Releases = CatalogFolders(d, filepath.Join(root, catalogsDir))
	for _, release := range r.Releases {
		dir := r.catalogDir(release)
		folders, files, err := d.Names(dir)
		if err == nil && (slices.ContainsFunc(files, isData) || d.Exists(filepath.Join(dir, ignoreFile))) {
			whole := &Shelf{Path: dir, Dir: dir}
			if whole.Catalog, err = catalog.Open(ctx, d(dir)); err == nil {
				r.shelves[release], folders = []*Shelf{whole}, whole.Names()
			}
		}
		if err != nil {
			return nil, within(dir, err)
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
	r := &Repository{disk: d, homes: map[string]home{}, hub: func() bool { return false }}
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
	if len(r.only) == 0 {
		return r.Around()
	}
	names := slices.DeleteFunc(r.Around(), func(name string) bool { return !slices.Contains(r.only, filepath.Base(r.homes[name].dir)) })
	if _, known := r.homes[r.only[0]]; known && len(names) == 0 {
		return r.only
	}
	return names
}

// Around is Names with the packages that are published beside them.
func (r *Repository) Around() []string { return slices.Sorted(maps.Keys(r.homes)) }

// Home is the folder that holds a package's ci.yaml, or empty for an unknown package, and for one of a product.
func (r *Repository) Home(pkg string) string {
	if r.homes[pkg].ci != nil {
		return ""
	}
	return r.homes[pkg].dir
}

// Size is about how many bundles a package has. It reads no file.
func (r *Repository) Size(pkg string) int {
	h := r.homes[pkg]
	for _, release := range slices.Backward(r.Releases) {
		if shelf := r.shelfOf(pkg, release); shelf != nil {
			return len(shelf.BundleNames(pkg))
		}
	}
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
	places := []string{h.dir}
	if h.bundles != nil {
		places = []string{settingPath(r.disk, h.dir, ciFile), filepath.Join(h.dir, templatesDir)}
		for _, bundle := range h.bundles {
			places = append(places, bundle, releaseConfigPath(r.disk, bundle))
		}
	}
	if h.ci != nil {
		places = slices.AppendSeq(places, maps.Values(h.ci.templates))
	}
	for _, release := range r.Releases {
		if shelf := r.shelfOf(pkg, release); shelf != nil {
			places = append(places, shelf.Places()...)
		} else if h.ci == nil {
			places = append(places, r.catalogOf(pkg, release))
		}
	}
	return places
}

// Basis names all that a package is built from, but for the files at its Places. It is empty if that cannot be
// told: the package then has a catalog in common with others, or candidates.
func (r *Repository) Basis(pkg string) string {
	h, known := r.homes[pkg]
	if !known || h.ci != nil || len(r.shelves)+len(r.candidates) > 0 {
		return ""
	}
	// A ci.yaml may name any of these folders, even one that holds no catalog yet.
	named, _, _ := r.disk.Names(filepath.Join(h.dir, "..", "..", catalogsDir))
	return fmt.Sprintf("%q %q %q %q %q %q %q %t", pkg, r.root, h.dir, r.Releases, r.Offered(), named, r.mode, r.hub())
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
	return len(r.Releases) == 0 && len(r.only) > 0 && len(r.mappedBy(r.Names())) == 0
}

func (r *Repository) mappedBy(packages []string) []string {
	var releases []string
	for _, name := range packages {
		ci, _ := readCI(r.disk, r.homes[name].dir) // the package reports it
		releases = append(releases, slices.Collect(maps.Keys(ci.templates))...)
	}
	return sortedReleases(releases)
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
func (r *Repository) IsWhole() bool { return r.root != "" && len(r.only) == 0 }

// bundlesOf lists the paths of a package's bundle folders.
func (r *Repository) bundlesOf(ctx context.Context, pkg string) ([]string, error) {
	h, known := r.homes[pkg]
	if h.bundles != nil || !known || !r.disk.Exists(h.dir) {
		return h.bundles, nil
	}
	return findBundles(ctx, r.disk, h.dir)
}
