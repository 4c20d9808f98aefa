package cli

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// A folderReader reports whether reading a folder as one kind of input uses an
// existing file. It ignores errors: the command itself will meet and report them.
type folderReader func(ctx context.Context, folder, file string) bool

// sourceReads is for a catalog, or for any other folder that can be a SOURCE.
func sourceReads(ctx context.Context, folder, file string) bool {
	switch kind, isFound := source.KindOfFolder(ctx, disk.Now, folder); kind {
	case result.FromCatalogs, result.FromOperator:
		return isBundleFile(file) || isFound(file)
	case result.FromRepository, result.FromBundles:
		if repository.IsSetting(file) || isBundleFile(file) {
			return true
		}
		fallthrough
	case result.FromReleases:
		return inReleaseFolder(folder, file)
	default:
		return catalogReads(ctx, folder, file)
	}
}

// inReleaseFolder reports whether a file lies in a catalog such as v4.18, under the folder or in its repository.
func inReleaseFolder(folder, file string) bool {
	return slices.ContainsFunc([]string{".", "catalogs", "../catalogs", "../../catalogs"}, func(above string) bool {
		dir := filepath.Join(folder, above)
		releases := repository.ReleaseFolders(disk.Now, dir)
		if above != "." {
			releases = repository.CatalogFolders(disk.Now, dir)
		}
		return slices.ContainsFunc(releases, func(release string) bool {
			return holds(repository.ReleaseFolder(dir, release), file, anyName)
		})
	})
}

func catalogReads(ctx context.Context, folder, file string) bool {
	names, _ := catalog.FileNames(ctx, os.DirFS(folder))
	return slices.ContainsFunc(names, func(name string) bool { return sameFile(filepath.Join(folder, name), file) }) ||
		holds(folder, file, func(name string) bool { return path.Base(name) == ".indexignore" })
}

// bundleReads is for a bundle folder, or a folder of CRDs.
func bundleReads(_ context.Context, folder, file string) bool {
	return isBundleFile(file) && holds(folder, file, anyName)
}

// bundlesRead is for a folder with bundle folders at any depth.
func bundlesRead(ctx context.Context, root, file string) bool {
	if !isBundleFile(file) {
		return false // which spares an earlier report the search through thousands of folders
	}
	found, _ := manifest.Find(ctx, disk.Now, root)
	return slices.ContainsFunc(found, func(f manifest.Folder) bool { return holds(f.Path, file, anyName) })
}

func extensionsRead(_ context.Context, folder, file string) bool {
	return holds(folder, file, endsIn(".yaml", ".yml", ".json")) && declares(file, "ClusterExtension")
}

func certificatesRead(_ context.Context, folder, file string) bool {
	return holds(folder, file, endsIn(".crt", ".cert", ".key"))
}

// layoutReads is for the folder of an oci: reference.
func layoutReads(_ context.Context, folder, file string) bool {
	return holds(folder, file, func(name string) bool {
		return name == "index.json" || name == "oci-layout" || strings.HasPrefix(name, "blobs/")
	})
}

// isBundleFile reports whether a file is in a bundle's manifests or metadata
// folder, or else holds a CRD or a CSV. Bundles are read from nothing else.
func isBundleFile(file string) bool {
	resolved, _ := filepath.Abs(file)
	if target, err := filepath.EvalSymlinks(resolved); err == nil {
		resolved = target
	}
	for dir := filepath.Dir(resolved); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		manifests, metadata := filepath.Join(dir, "..", manifest.ManifestsDir), filepath.Join(dir, "..", manifest.MetadataDir)
		if (dir == manifests || dir == metadata) && isFolder(manifests) && isFolder(metadata) {
			return true
		}
	}
	return declares(file, manifest.KindCRD, manifest.KindCSV)
}

// declares looks for a kind in the text, so that a manifest with a syntax error counts too.
func declares(file string, kinds ...string) bool {
	data, _ := os.ReadFile(file)
	if text, err := textfile.Decode(data); err == nil {
		data = text
	}
	return regexp.MustCompile(`kind["']?\s*:\s*["']?(` + strings.Join(kinds, "|") + `)\b`).Match(data)
}

// holds reports whether the file, or a link to it, is under the folder by a name that counts.
func holds(folder, file string, counts func(name string) bool) bool {
	found := false
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case counts(name) && sameFile(filepath.Join(folder, name), file):
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func anyName(string) bool { return true }

func endsIn(extensions ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(extensions, strings.ToLower(path.Ext(name))) }
}
