package repository

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// rename lists a package under the name that its bundles give it, where its folder has another.
func (r *Repository) rename(ctx context.Context, folder string) {
	h := r.homes[folder]
	name := packageIn(ctx, r.disk, h.dir)
	if other, taken := r.homes[name]; !taken || !r.disk.Exists(other.dir) {
		delete(r.homes, folder)
		r.homes[name] = h
	}
}

// packageIn is the package that most bundles in a folder name. It reads them all
// only if the first does not name the folder itself.
func packageIn(ctx context.Context, d disk.Disk, dir string) string {
	name := filepath.Base(dir)
	versions, _, _ := d.Names(dir)
	if len(versions) > 0 {
		if first, _ := manifest.Find(ctx, d, filepath.Join(dir, versions[0])); len(first) > 0 && first[0].Package == name {
			return name
		}
	}
	found, _ := manifest.Find(ctx, d, dir) // the package reports a fault
	votes := map[string]int{}
	for _, f := range found {
		votes[f.Package]++
	}
	for _, other := range slices.Sorted(maps.Keys(votes)) {
		if other != "" && votes[other] > votes[name] {
			name = other
		}
	}
	return name
}

// LikelyHolders guesses which packages hold a bundle, such as cass-operator.v1.10.1: those that have it in a folder named
// 1.10.1 or v1.10.1, or else those whose names start with cass-operator. It reads only folders of that version.
func (r *Repository) LikelyHolders(bundle string) []string {
	stem, version, _ := strings.Cut(bundle, ".")
	if slices.Contains(r.Names(), stem) && r.holdsFolder(stem, bundle, version) {
		return []string{stem}
	}
	likely := lists.Filter(r.Names(), func(pkg string) bool { return r.holdsFolder(pkg, bundle, version) })
	if len(likely) > 0 {
		return likely
	}
	return lists.Filter(r.Names(), func(pkg string) bool { return strings.HasPrefix(pkg, stem) })
}

func (r *Repository) holdsFolder(pkg, bundle, version string) bool {
	version = strings.TrimPrefix(version, "v")
	return version != "" && slices.ContainsFunc([]string{version, "v" + version}, func(name string) bool {
		listing, _ := manifest.NewParser().List(r.disk(filepath.Join(r.homes[pkg].dir, filepath.Base(name)))) // one that cannot be listed has no name
		return listing.Name == bundle
	})
}

// catalogOf is a package's folder in a release's catalog. It is named as the one in operators/, or as the package.
func (r *Repository) catalogOf(pkg, release string) string {
	dir := filepath.Join(r.catalogDir(release), filepath.Base(r.homes[pkg].dir))
	if filepath.Base(dir) == pkg || r.disk.Exists(dir) {
		return dir
	}
	return filepath.Join(r.catalogDir(release), pkg)
}
