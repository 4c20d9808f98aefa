package layout

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	openshift "github.com/catalog-audit/catalog-audit/internal/gate/release"
)

const indexIgnore = ".indexignore"

// Declared is an item of the config file's sources.
type Declared struct {
	// Path is a path or a glob, from the working directory.
	Path string
	// OpenShift lists releases. With none, the catalogs are for plain Kubernetes.
	OpenShift []string
	// Ignore leaves all that is there out of the audit.
	Ignore bool
}

// Place is a catalog or a template.
type Place struct {
	// Path is a folder or a file.
	Path string
	// Files is set for a catalog that shares its folder with other things, and lists its own.
	Files []string
	// Releases is empty if nothing tells them, or if Plain is set.
	Releases []string
	// Plain means that the config file says that it is for plain Kubernetes.
	Plain bool
}

// Product is the catalogs that a product keeps.
type Product struct {
	Catalogs, Templates []Place
	// Fragments are the files with catalog objects that belong to neither.
	Fragments []Place
	// Defining lists the files that hold an olm.package, other than templates and fragments.
	Defining []string
	// Bundles are the folders that each keep one version.
	Bundles []string
	// IsOne means that the folder that was searched is itself one catalog, and no repository around some.
	IsOne bool
}

// AreReleaseFolders reports whether each folder in the root may be one catalog: it has nothing but objects and packages' folders.
func (p Product) AreReleaseFolders(t *Tree) bool {
	return len(p.Templates)+len(p.Fragments)+len(p.Bundles)+len(t.holding(holdsRecipe)) == 0 && !slices.ContainsFunc(p.Catalogs, func(c Place) bool {
		above := t.upFrom(c.Path)
		return len(above) > 3 || len(above) == 3 && !t.namesPackage(c.Path)
	})
}

// releaseWord matches the releases that have had catalogs as files, as in v4.18, catalog-4-18 and Dockerfile-5.0.catalog.
var releaseWord = regexp.MustCompile(`(?:^|[^\d.]|\D\.)(?:(4)[._-]([6-9]|[1-9]\d)|(5)[._-](1?\d))(?:$|[^\d.]|\.\D)`)

// ReleaseNamed finds an OpenShift release in the name of a file or a folder. It is empty if there is none.
func ReleaseNamed(name string) string {
	parts := releaseWord.FindStringSubmatch(name)
	if parts == nil {
		return ""
	}
	return parts[1] + parts[3] + "." + parts[2] + parts[4]
}

// releaseOf reads a path from the root on. A name that is only a release counts before one that may hold a product's version.
func (t *Tree) releaseOf(path string) (release string) {
	for _, above := range t.upFrom(path) {
		name := filepath.Base(above)
		named := ReleaseNamed(name)
		if named != "" && (name == named || name == "v"+named) {
			return named
		}
		if above != t.Root {
			release = cmp.Or(release, named)
		}
	}
	return release
}

// Product finds the catalogs and the templates.
func (t *Tree) Product(declared []Declared) Product {
	p := Product{Bundles: lists.Filter(t.bundles, t.isVersioned)}
	recipes := map[string][]file{} // by what they copy
	for _, f := range t.holding(holdsRecipe) {
		for _, path := range t.copies(f) {
			recipes[path] = append(recipes[path], f)
		}
	}
	objects, homes := t.holding(holdsObjects), t.homes(recipes)
	for _, path := range slices.Sorted(maps.Keys(recipes)) {
		if damaged := lists.Filter(t.damagedAt(path, recipes[path], homes), func(f file) bool { return !t.ignores(f.path) }); len(damaged) > 0 {
			homes[path] = true
			objects = append(objects, lists.Filter(damaged, func(f file) bool { return f.holds == 0 })...)
		}
	}
	owned := map[string][]file{}
	isDeclared := t.hasIgnored
	add := func(to *[]Place, place Place) {
		i := slices.IndexFunc(declared, func(d Declared) bool { return d.covers(place) })
		if i >= 0 {
			place.Releases, place.Plain, isDeclared = declared[i].OpenShift, len(declared[i].OpenShift) == 0, true
		}
		*to = append(*to, place)
	}
	for _, f := range objects {
		above := t.upFrom(f.path)
		i := slices.IndexFunc(above, func(path string) bool { return homes[path] })
		if i < 0 {
			add(&p.Fragments, Place{Path: f.path, Releases: nonEmpty(t.releaseOf(f.path))})
			continue
		}
		owned[above[i]] = append(owned[above[i]], f)
		if f.has(holdsPackage) {
			p.Defining = append(p.Defining, f.path)
		}
	}
	for _, f := range objects {
		for _, home := range lists.Filter(t.upFrom(f.path), func(path string) bool { return len(owned[path]) > 0 && owned[path][0].path == f.path }) {
			add(&p.Catalogs, t.catalogAt(home, owned[home], recipes))
		}
	}
	for _, f := range t.holding(holdsTemplate | holdsOldTemplate) {
		add(&p.Templates, Place{Path: f.path, Releases: nonEmpty(t.releaseOf(f.path))})
	}
	p.IsOne = len(t.paths) == 1 && !isDeclared && t.isOne(p, recipes)
	return p
}

func nonEmpty(texts ...string) []string {
	return lists.Filter(texts, func(text string) bool { return text != "" })
}

// holding lists the files that hold some content, less those that are aside. A package may have any name, even "test".
func (t *Tree) holding(some content) []file {
	packages := map[string]bool{}
	for _, f := range t.files {
		packages[filepath.Dir(f.path)] = packages[filepath.Dir(f.path)] || f.namesFolder
	}
	return lists.Filter(t.files, func(f file) bool {
		dir := filepath.Dir(f.path)
		if packages[dir] && dir != t.Root {
			dir = filepath.Dir(dir)
		}
		return f.has(some) && (slices.Contains(t.paths, f.path) || !t.isAside(dir))
	})
}

// homes finds for each package the folder, or the file, that is its catalog.
func (t *Tree) homes(recipes map[string][]file) map[string]bool {
	under, defining := map[string]content{}, map[string]int{}
	for _, f := range t.holding(holdsObjects) {
		for _, path := range t.upFrom(f.path) {
			under[path] |= f.holds
			if f.has(holdsPackage) {
				defining[path]++
			}
		}
	}
	isWhole := func(path string) bool { return under[path]&holdsChannel != 0 && under[path]&holdsBundle != 0 }
	// A release's folder may leave its bundles to files that all releases share.
	isCatalog := func(dir string) bool {
		return isWhole(dir) || under[dir]&holdsChannel != 0 && ReleaseNamed(filepath.Base(dir)) != ""
	}
	homes := map[string]bool{}
	for _, f := range t.holding(holdsPackage) {
		above := t.upFrom(f.path)
		if len(above) == 1 || slices.Contains(t.paths, f.path) || isWhole(f.path) && (ReleaseNamed(filepath.Base(f.path)) != "" && !f.namesFolder || recipes[f.path] != nil) {
			homes[f.path] = true
			continue
		}
		home := above[1]
		if !isCatalog(home) && len(above) > 2 && defining[above[2]] == defining[home] { // as with packages/ beside channels/
			home = above[2]
		}
		// A Containerfile or an .indexignore shows where a catalog starts, and all from there on is read as opm would.
		marked := slices.IndexFunc(above[1:], func(dir string) bool {
			return (recipes[dir] != nil || t.disk.Exists(filepath.Join(dir, indexIgnore))) && t.releaseOf(dir) == t.releaseOf(above[1])
		})
		if marked >= 0 {
			home = above[1+marked]
		}
		homes[home] = homes[home] || marked >= 0 || isCatalog(home)
	}
	return homes
}

// damagedAt lists the files of a path that Containerfiles copy, if they copy no package: an empty file, say, as a failed
// opm render leaves it. The path is a catalog all the same. One with no file yet, or with a template, is rendered when the image is built.
func (t *Tree) damagedAt(copied string, by []file, homes map[string]bool) (files []file) {
	for _, recipe := range by { // beside a package, it may hold the bundles that releases share
		for _, path := range t.copies(recipe) {
			for home, is := range homes {
				if is && (Within(path, home) || Within(home, path)) {
					return nil
				}
			}
		}
	}
	if !slices.ContainsFunc(t.paths, func(named string) bool { return Within(named, copied) }) {
		return nil
	}
	var buffer bytes.Buffer
	parent, isDamaged := filepath.Dir(copied), true
	start := filepath.Base(copied)
	if t.disk.IsFolder(copied) {
		parent, start = copied, "."
	}
	_ = fs.WalkDir(t.disk(parent), start, func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || !isData(name) || e.Name()[0] == '.' { // whoever opens the catalog reports a fault
			return nil
		}
		path := filepath.Join(parent, name)
		f := sniff(t.disk(filepath.Dir(path)), path, &buffer)
		files = append(files, f)
		if isDamaged = !f.has(holdsPackage | holdsTemplate | holdsOldTemplate); !isDamaged {
			return fs.SkipAll
		}
		return nil
	})
	if !isDamaged {
		return nil
	}
	return files
}

func (t *Tree) catalogAt(home string, own []file, recipes map[string][]file) Place {
	place, named := Place{Path: home}, home
	if own[0].namesFolder && filepath.Dir(own[0].path) == home && home != t.Root { // a package's name may hold a version of its own
		named = filepath.Dir(home)
	}
	place.Releases = nonEmpty(t.releaseOf(named))
	var bases []string
	for _, path := range t.upFrom(home) {
		for _, f := range recipes[path] {
			if path == home || t.releaseOf(path) == t.releaseOf(named) {
				place.Releases, bases = append(place.Releases, nonEmpty(t.releaseOf(f.path))...), append(bases, nonEmpty(f.recipe.baseRelease())...)
			}
		}
	}
	if len(place.Releases) == 0 { // the base image comes last, since catalogs for old releases are often built on a newer one
		place.Releases = bases
	}
	slices.SortFunc(place.Releases, openshift.Compare)
	place.Releases = slices.Compact(place.Releases)

	inside := lists.Filter(t.files, func(f file) bool { return Within(home, f.path) })
	isShared := len(inside) > len(own) || home == t.Root && len(t.paths) == 1
	if home == own[0].path || isShared && recipes[home] == nil && !t.disk.Exists(filepath.Join(home, indexIgnore)) {
		place.Files = lists.Map(own, func(f file) string { return f.path })
	}
	return place
}

// isOne is true unless something shows that the root is a repository: releases, a Containerfile that copies a part of it,
// templates beside catalogs, or files of other kinds around a catalog that lies deeper than a package's folder would.
func (t *Tree) isOne(p Product, recipes map[string][]file) bool {
	hasOwnRelease := func(place Place) bool {
		return len(place.Releases) > 0 && t.releaseOf(place.Path) != t.releaseOf(t.Root)
	}
	isCopied := func(place Place) bool { return place.Path != t.Root && recipes[place.Path] != nil }
	switch {
	case t.disk.Exists(filepath.Join(t.Root, indexIgnore)):
		return true
	case slices.ContainsFunc(p.Catalogs, func(c Place) bool { return hasOwnRelease(c) && !t.isPackageFolder(c.Path) || isCopied(c) }):
		return false
	case len(p.Catalogs) == 0:
		return !slices.ContainsFunc(p.Templates, hasOwnRelease)
	case len(p.Templates)+len(p.Bundles) > 0:
		return false
	case slices.ContainsFunc(p.Catalogs, func(c Place) bool { return c.Path == t.Root || t.isPackageFolder(c.Path) }):
		return true
	}
	entries, _ := t.disk.ReadDir(t.Root)
	for _, e := range entries {
		path := filepath.Join(t.Root, e.Name())
		if !slices.ContainsFunc(t.files, func(f file) bool { return f.has(holdsObjects) && Within(path, f.path) }) && e.Name() != ".catalog-audit.yaml" {
			return false
		}
	}
	return true
}

// isPackageFolder reports whether a folder lies directly in the root, and is named after its package.
func (t *Tree) isPackageFolder(dir string) bool {
	return filepath.Dir(dir) == t.Root && t.namesPackage(dir)
}

func (t *Tree) namesPackage(dir string) bool {
	return slices.ContainsFunc(t.files, func(f file) bool { return f.namesFolder && filepath.Dir(f.path) == dir })
}

// covers reports whether the item names a place, one of its files, or a folder above it.
func (d Declared) covers(place Place) bool {
	pattern, _ := filepath.Abs(d.Path)
	for _, path := range append([]string{place.Path}, place.Files...) {
		for path, _ = filepath.Abs(path); path != filepath.Dir(path); path = filepath.Dir(path) {
			if matched, _ := filepath.Match(pattern, path); matched || path == pattern {
				return true
			}
		}
	}
	return false
}
