package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/image/filetree"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// openProduct opens the catalogs that are found in a folder.
func (s *Sources) openProduct(ctx context.Context, from *view, origin result.Catalog) (*Source, error) {
	tree, err := s.scan(ctx, from, origin.Source)
	if err != nil {
		return nil, err
	}
	found := tree.Product(s.layout.Declared)
	shelves, errs := make([]*repository.Shelf, len(found.Catalogs)), make([]error, len(found.Catalogs))
	if err := parallel.For(ctx, s.Jobs, len(shelves), func(i int) { shelves[i], errs[i] = openShelf(ctx, from.Disk, found.Catalogs[i]) }); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	for _, shelf := range shelves {
		if err := addSharedBundles(ctx, from.Disk, tree.Root, shelf, found); err != nil {
			return nil, err
		}
	}
	// The change may be what tells the releases, so the earlier side does without those catalogs.
	untold := nameCatalogs(tree.Root, shelves, found.Catalogs)
	if len(untold) > 0 && !from.isPast {
		return nil, s.untoldError(untold, shelves)
	}
	shelves = lists.Filter(shelves, func(shelf *repository.Shelf) bool { return !slices.Contains(untold, shelf) })
	repo, matches := repository.OfProduct(ctx, from.Disk, tree.Root, shelves, found)
	if len(repo.Names()) == 0 && !from.isPast {
		return nil, fmt.Errorf("%s holds no rendered catalog that is not ignored, and no template that names its package and a release; to check a template, name its file", origin.Source)
	}
	opened := s.ofKept(from, repo, origin)
	for _, shelf := range shelves {
		opened.note(result.Found{Kind: result.FoundCatalog, Path: shelf.Path, OpenShift: shelf.Releases}, nil)
	}
	for _, m := range matches {
		opened.note(result.Found{Kind: result.FoundTemplate, Path: m.Path, OpenShift: m.Releases}, m.Err)
	}
	for _, fragment := range found.Fragments {
		opened.strays = append(opened.strays, Stray{Path: fragment.Path, Why: "it is a part of none of the catalogs that were found"})
	}
	for i, stray := range opened.strays {
		opened.strays[i].feeds = fedBy(stray.Path, found, shelves)
	}
	opened.product = found
	own := tree.Operator()
	for _, path := range own.CRDs {
		opened.note(result.Found{Kind: result.FoundCRDs, Path: path}, errors.New("it holds CRDs beside the catalogs; check it by itself, with its folder as SOURCE"))
	}
	for _, dir := range own.Bundles {
		opened.strays = append(opened.strays, Stray{Path: dir, Why: "it is a bundle beside the catalogs; check it by itself, with that folder as SOURCE"})
	}
	return opened, nil
}

// fedBy lists the places of the catalogs that may be made from a template or a fragment: those of its releases, or all if it shows none.
func fedBy(path string, found layout.Product, shelves []*repository.Shelf) (places []string) {
	var releases []string
	for _, place := range slices.Concat(found.Templates, found.Fragments) {
		if place.Path == filepath.FromSlash(path) {
			releases = place.Releases
		}
	}
	for _, shelf := range shelves {
		if len(releases) == 0 || overlap(releases, shelf.Releases) {
			places = append(places, shelf.Places()...)
		}
	}
	return places
}

// lostCatalogs lists the files that defined a package before the change, and are still there, but in no catalog or template.
func (s *Source) lostCatalogs() (lost []Stray) {
	places := slices.Concat(s.product.Catalogs, s.product.Templates)
	for _, path := range s.earlier.product.Defining {
		if s.view.Exists(path) && !slices.ContainsFunc(places, func(place layout.Place) bool { return layout.Within(place.Path, path) }) {
			lost = append(lost, Stray{Path: path, Why: "it was a catalog, and now lacks its olm.package, its channels or its bundles; render it again, or delete it"})
		}
	}
	return lost
}

// note lists something that was found, or else why it is not judged.
func (s *Source) note(found result.Found, err error) {
	found.Path, found.OpenShift = filepath.ToSlash(found.Path), lists.Filter(found.OpenShift, repository.IsOpenShift)
	if err != nil {
		found.NotJudged, s.strays = err.Error(), append(s.strays, Stray{Path: found.Path, Why: err.Error()})
	}
	s.Found = append(s.Found, found)
}

func openShelf(ctx context.Context, d disk.Disk, place layout.Place) (_ *repository.Shelf, err error) {
	shelf := &repository.Shelf{Path: place.Path, Dir: place.Path, Releases: place.Releases}
	if !d.IsFolder(place.Path) {
		shelf.Dir = filepath.Dir(place.Path)
	}
	if place.Files != nil {
		d = onlyFiles(d, place.Files)
	}
	shelf.Catalog, err = catalog.Open(ctx, d(shelf.Dir))
	return shelf, within(shelf.Dir, err)
}

// addSharedBundles completes a catalog that has only its package and its channels. Some products keep each
// olm.bundle once for all releases, and add those that the channels list when the image is built.
func addSharedBundles(ctx context.Context, d disk.Disk, root string, shelf *repository.Shelf, found layout.Product) (err error) {
	lacking := map[string]bool{}
	for _, p := range lists.Filter(shelf.Outlines(), func(p *catalog.Package) bool { return len(p.Bundles) == 0 }) {
		for _, channel := range p.Channels {
			for _, entry := range channel.Entries {
				lacking[entry.Name] = true
			}
		}
	}
	for i := 0; i < len(found.Fragments) && len(lacking) > 0; i++ {
		data, _ := d.ReadFile(found.Fragments[i].Path, catalog.MaxDocumentSize)
		fragment, err := catalog.OpenFile(ctx, found.Fragments[i].Path, data)
		if err != nil { // the bundle that it was meant to hold is then reported as missing
			continue
		}
		if all := fragment.Outlines(); len(all) == 1 && len(all[0].Channels) == 0 && len(all[0].Bundles) == 1 && lacking[all[0].Bundles[0].Name] {
			delete(lacking, all[0].Bundles[0].Name)
			shelf.Shared = append(shelf.Shared, found.Fragments[i].Path)
		}
	}
	if len(shelf.Shared) == 0 {
		return nil
	}
	own := found.Catalogs[slices.IndexFunc(found.Catalogs, func(place layout.Place) bool { return place.Path == shelf.Path })].Files
	if own == nil {
		own = []string{shelf.Path}
	}
	shelf.Dir = root
	shelf.Catalog, err = catalog.Open(ctx, onlyFiles(d, slices.Concat(own, shelf.Shared))(root))
	return within(root, err)
}

// onlyFiles is a disk that has nothing but some files or folders of another.
func onlyFiles(d disk.Disk, paths []string) disk.Disk {
	var overlay disk.Overlay
	for _, path := range paths {
		overlay.Copy(path, d, path)
	}
	return overlay.On(func(string) fs.FS { return filetree.FromBytes(nil) })
}

// nameCatalogs gives a name to each catalog that is for no release, and returns those whose release must be told. Catalogs of different
// packages, none of which shows a release, are one catalog for any target.
func nameCatalogs(root string, shelves []*repository.Shelf, places []layout.Place) (untold []*repository.Shelf) {
	var unknown []*repository.Shelf
	for i, shelf := range shelves {
		switch {
		case places[i].Plain:
			name, _ := filepath.Rel(root, shelf.Path)
			shelf.Releases = []string{"./" + filepath.ToSlash(name)}
		case len(shelf.Releases) == 0:
			shelf.Releases, unknown = []string{"."}, append(unknown, shelf)
		}
	}
	if len(unknown) < len(shelves) {
		untold = unknown
	}
	return lists.Filter(shelves, func(a *repository.Shelf) bool {
		return slices.Contains(untold, a) || slices.ContainsFunc(shelves, func(b *repository.Shelf) bool {
			return a != b && overlap(a.Releases, b.Releases) && overlap(a.Names(), b.Names())
		})
	})
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// UntoldError says that the config file must tell the releases of some catalogs.
type UntoldError struct {
	Message string
	// Config holds the lines to add. Its paths are quoted, so it is safe to print as it is.
	Config string
}

func (e *UntoldError) Error() string { return e.Message + "\n" + e.Config }

// untoldError gives each catalog a release that no other has, so that the lines work as they are.
func (s *Sources) untoldError(untold, all []*repository.Shelf) error {
	free := lists.Filter(release.OpenShifts(), func(name string) bool {
		return !slices.ContainsFunc(all, func(shelf *repository.Shelf) bool { return slices.Contains(shelf.Releases, name) })
	})
	cause := "neither the path nor a Containerfile tells which OpenShift releases these catalogs are for: "
	if repository.IsOpenShift(untold[0].Releases[0]) {
		cause = "these catalogs hold one package for one OpenShift release: "
	}
	var lines strings.Builder
	if !s.workTree.Exists(".catalog-audit.yaml") {
		lines.WriteString("\nversion: 1")
	}
	lines.WriteString("\nsources:")
	for i, shelf := range untold {
		fmt.Fprintf(&lines, "\n  - path: %+q", filepath.ToSlash(shelf.Path))
		if i < len(free) {
			fmt.Fprintf(&lines, "\n    openshift: %q # put its releases here", free[max(len(free)-len(untold), 0)+i])
		}
	}
	return &UntoldError{
		Message: cause + lists.Some(lists.Map(untold, func(shelf *repository.Shelf) string { return shelf.Path })) +
			". Add the lines below to .catalog-audit.yaml, with releases such as 4.18 or 4.18-4.20. " +
			"Leave out openshift for a catalog of plain Kubernetes, or write ignore: true for one that is not published.",
		Config: lines.String(),
	}
}

func isPartOf(ctx context.Context, d disk.Disk, found layout.Product, file string) bool {
	return slices.ContainsFunc(slices.Concat(found.Catalogs, found.Templates), func(place layout.Place) bool {
		names, _ := catalog.FileNames(ctx, d(place.Path)) // a file has none
		if place.Files == nil {
			place.Files = append(lists.Map(names, func(name string) string { return filepath.Join(place.Path, name) }), place.Path)
		}
		return slices.ContainsFunc(place.Files, func(path string) bool { return d.Same(path, file) })
	})
}
