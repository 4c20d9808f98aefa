package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/input/image/filetree"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

// reader reads the bundles from which a graph is built. The Package keeps
// their content, so that judging does not read them again.
type reader struct {
	*Package
	view *view
}

// folderAt tells a folder from what it is in another view.
type folderAt struct {
	path string
	view *view
}

func (r reader) Folders(ctx context.Context, paths []string) []*repository.Folder {
	folders := make([]*repository.Folder, len(paths))
	if parallel.For(ctx, r.Jobs, len(paths), func(i int) { folders[i] = r.folder(paths[i]) }) != nil {
		return nil
	}
	return folders
}

func (r reader) folder(path string) *repository.Folder {
	from := r.view.at(path)
	return r.listed.Get(folderAt{path, from}, func() *repository.Folder {
		files := from.Disk(path)
		if r.lister != nil {
			if listing, ok := r.lister.List(files); ok {
				return repository.NewFolder(path, files, listing, nil)
			}
		}
		read := readFolder(r.parser, path, files)
		if _, ofDisk := errors.AsType[syscall.Errno](read.err); ofDisk {
			r.unstamped.Store(true)
		}
		listing := read.content.Listing()
		r.contents.Get([2]string{path, listing.Stamp}, func() folder { return read })
		return repository.NewFolder(path, files, listing, read.err)
	})
}

// ownFolders reads the folders that came with a bundle's catalog.
func (p *Package) ownFolders(listed catalog.Bundle) []folder {
	var folders []folder
	for _, f := range listed.Folders {
		folders = append(folders, p.contents.Get([2]string{f.Path, f.Stamp}, func() folder { return readFolder(p.parser, f.Path, f.Files) }))
	}
	return folders
}

// Rendered parses a catalog's folder once for all views that agree on it, and once for all OpenShift releases that have the same text.
func (r reader) Rendered(ctx context.Context, folder string) (*catalog.Package, error) {
	from := r.view.at(folder)
	p, err := r.rendered.Get(folderAt{folder, from}, func() func() (*catalog.Package, error) {
		name, text := onlyFileIn(from.Disk, folder)
		if text == nil {
			return sync.OnceValues(func() (*catalog.Package, error) { return r.parse(ctx, from.Disk(folder)) })
		}
		return r.parsed.Get(fmt.Sprintf("%s %x", name, sha256.Sum256(text)), func() func() (*catalog.Package, error) {
			p, err := r.parse(ctx, filetree.FromBytes(map[string][]byte{name: text}))
			return func() (*catalog.Package, error) { return p, err }
		})
	})()
	if err != nil {
		return nil, err
	}
	return p.Clone(), nil
}

// onlyFileIn reads a folder that holds one file and nothing else, as the catalog of one package nearly always does. Otherwise text is nil.
func onlyFileIn(d disk.Disk, folder string) (name string, text []byte) {
	entries, err := d.ReadDir(folder)
	if err != nil || len(entries) != 1 {
		return "", nil
	}
	name = entries[0].Name()
	if text, err = d.ReadFile(filepath.Join(folder, name), catalog.MaxDocumentSize); err != nil {
		return "", nil // whoever opens the folder reports it
	}
	return name, text
}

func (r reader) parse(ctx context.Context, files fs.FS) (*catalog.Package, error) {
	opened, err := catalog.Open(ctx, files)
	if err != nil {
		return nil, err
	}
	if names := opened.Names(); len(names) > 1 || names[0] != r.name {
		return nil, fmt.Errorf("it defines %s, but may hold only the package %s", strings.Join(names, " and "), r.name)
	}
	return opened.Package(r.name)
}

func (r reader) CSVOf(ctx context.Context, b catalog.Bundle) manifest.Listing {
	found := r.Bundle(ctx, b)
	if found.Err != nil {
		return manifest.Listing{}
	}
	return manifest.Listing{Replaces: found.Replaces, Skips: found.Skips, SkipRange: found.SkipRange}
}

// Resolve looks among the --bundles folders, and then in the cache and the registries.
// It takes all images at once, since rendering asks for one after another.
func (r reader) Resolve(ctx context.Context, images []string) map[string]template.Resolved {
	resolved := make([]template.Resolved, len(images))
	var tagged tagFinders
	err := parallel.For(ctx, r.Pulls, len(images), func(i int) { resolved[i] = r.resolve(ctx, images[i], &tagged) })
	answers := map[string]template.Resolved{}
	for i, name := range images {
		answers[name] = resolved[i]
		if err != nil {
			answers[name] = template.Resolved{Err: err}
		}
	}
	return answers
}

// tagFinders holds, for each package, the function that finds one of its --bundles folders by an image's tag.
type tagFinders = memo.Table[string, func(image string) *catalog.Bundle]

func (r reader) resolve(ctx context.Context, name string, tagged *tagFinders) template.Resolved {
	for _, pkg := range slices.Sorted(maps.Keys(r.folders)) {
		if r.name != "" && pkg != r.name || !repository.NamedAfter(name, pkg) {
			continue
		}
		find := tagged.Get(pkg, func() func(string) *catalog.Bundle {
			return repository.Tagged(reader{r.Package, r.workTree}.Folders(ctx, r.folders[pkg]))
		})
		if b := find(name); b != nil {
			return template.Resolved{Package: pkg, Bundle: *b}
		}
	}
	found := r.pull(ctx, name)
	switch {
	case errors.Is(found.Err, image.ErrOffline):
		return template.Resolved{Err: errors.New("no rendered catalog, bundle folder or cache entry has it, and --offline forbids pulling it")}
	case found.Bundle == nil || found.Name == "":
		return template.Resolved{Err: found.Err}
	case found.Package == "":
		return template.Resolved{Err: fmt.Errorf("the annotations of %s name no package", found.Name)}
	}
	return template.Resolved{Package: found.Package, Bundle: repository.Render(found.Listing(), name)}
}
