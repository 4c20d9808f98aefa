package manifest

import (
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// Folder is a bundle on disk.
type Folder struct {
	Path    string
	Package string // empty when the annotations cannot be read
}

// Find lists the bundle folders at any depth under root, root included, sorted by
// path. A bundle folder holds a manifests folder, and beside it a metadata folder
// or in it a file named like a CSV; or it holds such a file directly. Find follows
// a link only to a bundle folder, and does not look into hidden folders.
func Find(ctx context.Context, d disk.Disk, root string) ([]Folder, error) {
	f := finder{disk: d, parser: NewParser()}
	if err := f.walk(ctx, root, true); err != nil {
		return nil, err
	}
	err := parallel.For(ctx, runtime.GOMAXPROCS(0), len(f.found), func(i int) { f.found[i].Package = f.packageOf(f.found[i].Path) })
	slices.SortFunc(f.found, func(a, b Folder) int { return strings.Compare(a.Path, b.Path) })
	return f.found, err
}

type finder struct {
	disk   disk.Disk
	parser *Parser
	found  []Folder
}

func (f *finder) walk(ctx context.Context, dir string, descend bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := f.disk.ReadDir(dir)
	if err != nil {
		return err
	}
	standard := f.isBundle(dir, entries)
	if standard || slices.ContainsFunc(entries, namedLikeCSV) {
		f.found = append(f.found, Folder{Path: dir})
	}
	for _, entry := range entries {
		name := entry.Name()
		if !descend || strings.HasPrefix(name, ".") || standard && (name == ManifestsDir || name == MetadataDir) {
			continue
		}
		if child := filepath.Join(dir, name); f.isFolder(child, entry) {
			if err := f.walk(ctx, child, entry.IsDir()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *finder) isBundle(dir string, entries []fs.DirEntry) bool {
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name && f.isFolder(filepath.Join(dir, name), e) })
	}
	if !holds(ManifestsDir) {
		return false
	}
	if holds(MetadataDir) {
		return true
	}
	manifests, _ := f.disk.ReadDir(filepath.Join(dir, ManifestsDir)) // the walk reports a folder that it cannot read
	return slices.ContainsFunc(manifests, namedLikeCSV)
}

func (f *finder) isFolder(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	return f.disk.IsFolder(path)
}

func namedLikeCSV(entry fs.DirEntry) bool {
	return !entry.IsDir() && strings.Contains(entry.Name(), ".clusterserviceversion.")
}

func (f *finder) packageOf(dir string) string {
	files := NewFiles(f.disk(dir))
	defer files.Release()
	data, err := files.Read(files.Lookup(AnnotationsFile))
	if err != nil {
		return ""
	}
	return f.parser.Parse(data).Annotations().Package
}
