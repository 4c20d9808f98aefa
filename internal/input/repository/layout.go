package repository

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// Locate says whether a folder is a repository, its operators folder, or one package in that.
func Locate(ctx context.Context, d disk.Disk, dir string) (root, only string, found bool) {
	parent := disk.Parent(dir)
	switch {
	case d.Exists(filepath.Join(dir, ignoreFile)): // it says that this is a catalog, and which files are not
	case holdsOperators(ctx, d, filepath.Join(dir, operatorsDir)):
		return dir, "", true
	case holdsOnlyCatalogs(d, dir):
		return dir, "", true
	case disk.Base(dir) == operatorsDir && holdsOperators(ctx, d, dir):
		return parent, "", true
	case disk.Base(parent) == operatorsDir && isHome(ctx, d, dir):
		return disk.Parent(parent), disk.Base(dir), true
	}
	return "", "", false
}

// KeepsVersions reports whether a repository has anything that only one of published versions would: catalogs/, or in
// some package's folder a ci.yaml, templates, or a folder that is named as a version.
func KeepsVersions(d disk.Disk, root string) bool {
	names, _, _ := d.Names(filepath.Join(root, operatorsDir))
	return d.Exists(filepath.Join(root, catalogsDir)) || slices.ContainsFunc(names, func(name string) bool {
		folders, files, _ := d.Names(filepath.Join(root, operatorsDir, name))
		return slices.Contains(files, ciFile) || slices.Contains(folders, templatesDir) || slices.ContainsFunc(folders, versionLike.MatchString)
	})
}

func holdsOnlyCatalogs(d disk.Disk, dir string) bool {
	folders, files, _ := d.Names(dir)
	return slices.Equal(folders, []string{catalogsDir}) && !slices.ContainsFunc(files, isData) && len(ReleaseFolders(d, filepath.Join(dir, catalogsDir))) > 0
}

// holdsOperators tells a repository from a catalog that has a folder of that name.
func holdsOperators(ctx context.Context, d disk.Disk, dir string) bool {
	names, _, _ := d.Names(dir)
	return slices.ContainsFunc(names, func(name string) bool { return isHome(ctx, d, filepath.Join(dir, name)) })
}

func isHome(ctx context.Context, d disk.Disk, dir string) bool {
	if d.Exists(filepath.Join(dir, ciFile)) || d.Exists(filepath.Join(dir, templatesDir)) {
		return true
	}
	found, _ := manifest.Find(ctx, d, dir)
	return len(found) > 0 && !slices.ContainsFunc(found, func(f manifest.Folder) bool { return f.Path == dir })
}

// IsSetting reports whether a file is named as a ci.yaml, a release-config.yaml or a template is.
func IsSetting(file string) bool {
	return slices.Contains([]string{ciFile, releaseFile}, filepath.Base(file)) || disk.Base(filepath.Dir(file)) == templatesDir
}

// catalogObject matches a file that may be a part of a File-Based Catalog.
var catalogObject = regexp.MustCompile(`(?i)schema["']?\s*:\s*["']?olm\.(package|channel|bundle|template|semver)\b`)

// HoldsOnlyBundles reports whether there are bundle folders under dir, and no catalog that would go unread beside them.
func HoldsOnlyBundles(ctx context.Context, d disk.Disk, dir string) bool {
	found, _ := manifest.Find(ctx, d, dir)
	bundles := map[string]bool{}
	for _, f := range found {
		bundles[f.Path] = true
	}
	if bundles[dir] || !slices.ContainsFunc(found, func(f manifest.Folder) bool { return d.Exists(filepath.Join(f.Path, manifest.AnnotationsFile)) }) {
		return false
	}
	return !holdsCatalog(d, dir, func(path string) bool { return bundles[path] || filepath.Base(path) == templatesDir })
}

// HoldsOnlyReleases reports whether dir has folders such as v4.18, and no catalog beside them.
func HoldsOnlyReleases(d disk.Disk, dir string) bool {
	isRelease := func(path string) bool {
		return filepath.Dir(path) == filepath.Clean(dir) && releaseFolderName.MatchString(filepath.Base(path))
	}
	// A near miss such as 4.18 counts, so that it is refused and not merged with the others.
	return len(ReleaseFolders(d, dir)) > 0 && (CheckReleaseFolders(d, dir) != nil || !holdsCatalog(d, dir, isRelease))
}

// holdsCatalog searches under dir, less the folders that are hidden or are to be skipped.
func holdsCatalog(d disk.Disk, dir string, skip func(path string) bool) bool {
	entries, _ := d.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		path := filepath.Join(dir, e.Name())
		if strings.HasPrefix(e.Name(), ".") || skip(path) {
			return false
		}
		if e.IsDir() {
			return holdsCatalog(d, path, skip)
		}
		data, err := d.ReadFile(path, catalog.MaxDocumentSize)
		text, _ := textfile.Decode(data)
		return err != nil && isData(path) || catalogObject.Match(text)
	})
}
