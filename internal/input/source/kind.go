package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/git"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// classify tells a path from an image. What exists on disk is never an image,
// and a mistyped path is never sent to a registry.
func classify(name string) (result.SourceKind, error) {
	if name == "-" {
		return result.FromStdin, nil
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return result.FromFolder, nil
	case err == nil:
		return result.FromFile, nil
	case image.IsReference(name):
		return result.FromImage, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such file or folder (to name an image, start with docker://)", name)
	}
	return "", err
}

// Layout is what a user says of a repository, where its files do not tell.
type Layout struct {
	// More names further sources, beside the first.
	More []string
	// Declared are the config file's sources.
	Declared []layout.Declared
	// Mode is the updateGraph of the packages whose ci.yaml names none.
	Mode string
}

// together gives several sources one name: that of the nearest folder that holds them all.
func (s *Sources) together(first string) (string, error) {
	if len(s.layout.More) == 0 {
		return first, nil
	}
	paths := lists.Map(append([]string{first}, s.layout.More...), filepath.Clean)
	for _, path := range paths {
		if _, err := s.workTree.Stat(path); err != nil {
			return "", fmt.Errorf("several SOURCEs must all be files or folders: %w", err)
		}
	}
	root := layout.Common(paths)
	if slices.ContainsFunc(paths, func(path string) bool { return !layout.Within(root, path) }) {
		return "", errors.New("several SOURCEs must lie under one folder; give each by its absolute path")
	}
	if !slices.Contains(paths, root) {
		s.parts = map[string][]string{root: slices.Compact(slices.Sorted(slices.Values(paths)))}
	}
	return root, nil
}

// pastLink follows a link to a part of a repository, since the rest of that lies around the link's target.
func (s *Sources) pastLink(ctx context.Context, name string) string {
	if info, err := os.Lstat(filepath.Clean(name)); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return name
	}
	target, err := filepath.EvalSymlinks(name)
	if root, _, found := repository.Locate(ctx, s.workTree.Disk, target); err != nil || !found || root == target {
		return name
	}
	return target
}

// scan searches a folder once in each view, or only those of its parts that the user named.
func (s *Sources) scan(ctx context.Context, from *view, dir string) (*layout.Tree, error) {
	return s.trees.Get(folderAt{dir, from}, func() func() (*layout.Tree, error) {
		tracked := sync.OnceValue(func() []string { return git.CloneOf(dir).IgnoredButTracked(ctx) })
		paths := s.parts[dir]
		if paths == nil {
			paths = []string{dir}
		}
		return sync.OnceValues(func() (*layout.Tree, error) {
			return layout.Scan(ctx, from.Disk, paths, s.layout.Declared, func(path string) bool {
				return slices.ContainsFunc(tracked(), func(file string) bool { return layout.Within(path, file) })
			})
		})
	})()
}

// KindOfFolder says how a folder is read as a source. holds reports whether a file is a part of a catalog or a template that is found there.
func KindOfFolder(ctx context.Context, d disk.Disk, dir string) (kind result.SourceKind, holds func(file string) bool) {
	s, files := &Sources{}, &view{Disk: d}
	return s.kindOf(ctx, files, dir, true), func(file string) bool {
		tree, err := s.scan(ctx, files, dir)
		return err == nil && isPartOf(ctx, d, tree.Product(nil), file)
	}
}

// kindOf tries the layouts, from the one with the plainest signs to a single catalog. An operator's own repository
// is no catalog until it has a release to compare with, so only some callers allow it.
func (s *Sources) kindOf(ctx context.Context, from *view, dir string, mayBeOperator bool) result.SourceKind {
	// The source of several operators may lie in a folder named operators too.
	root, _, isRepository := s.locate(ctx, from, dir)
	if isRepository && (!mayBeOperator || repository.KeepsVersions(from.Disk, root)) {
		return result.FromRepository
	}
	tree, err := s.scan(ctx, from, dir)
	if err != nil { // it was interrupted, which the caller meets next
		return result.FromFolder
	}
	found, own := tree.Product(s.layout.Declared), tree.Operator()
	hasCatalogs := len(found.Catalogs)+len(found.Templates) > 0
	// CRDs alone are a weak sign, as a product may keep one for its scripts. Catalogs count first, unless the CRDs come from the code here.
	crdsLead := !hasCatalogs || found.IsOne && len(found.Catalogs) == 0 || !found.IsOne && slices.ContainsFunc(own.CRDs, layout.IsGenerated)
	switch {
	case isRepository && len(own.Bundles) == 0:
		return result.FromRepository
	case from.Exists(filepath.Join(dir, ".indexignore")) && hasCatalogs && found.IsOne:
		return result.FromFolder
	case mayBeOperator && (len(own.Bundles) > 0 || len(own.CRDs) > 0 && crdsLead):
		return result.FromOperator
	case len(found.Catalogs) == 0 && s.parts[dir] == nil && repository.HoldsOnlyBundles(ctx, from.Disk, dir):
		return result.FromBundles
	case s.parts[dir] == nil && len(s.layout.Declared) == 0 && found.AreReleaseFolders(tree) && repository.HoldsOnlyReleases(from.Disk, dir):
		return result.FromReleases
	case !found.IsOne:
		return result.FromCatalogs
	}
	return result.FromFolder
}

// locate finds the repository that a folder is or lies in, and the folders in operators/ that the user has limited it to.
func (s *Sources) locate(ctx context.Context, from *view, dir string) (root string, only []string, found bool) {
	for _, part := range s.parts[dir] {
		if root, name, _ := repository.Locate(ctx, from.Disk, part); name == "" || filepath.Clean(root) != disk.Parent(dir) {
			return "", nil, false
		}
		only = append(only, disk.Base(part))
	}
	root, name, found := repository.Locate(ctx, from.Disk, dir)
	if name != "" {
		only = []string{name}
	}
	return root, only, found
}

// nothingFound says what was looked for, in a folder that is no catalog either.
func (s *Sources) nothingFound(ctx context.Context, from *view, dir string, err error) error {
	tree, _ := s.scan(ctx, from, dir)
	if tree == nil || from.isPast {
		return within(dir, err)
	}
	switch found := tree.Product(nil); {
	case len(found.Catalogs) == 0 && len(found.Templates) > 0 && !errors.Is(err, catalog.ErrTemplate):
		return fmt.Errorf("found no rendered catalog in %q, and no release in the path of a template; to check one, name its file, such as %s", dir, found.Templates[0].Path)
	case !tree.IsEmpty():
		return within(dir, err)
	}
	return fmt.Errorf("found nothing to check in %q. Looked, at any depth, for catalogs (olm.package objects), opm templates, operators/ with ci.yaml files, "+
		"bundles (manifests/ and metadata/) and CRDs, but not in hidden folders, vendored code, test data, or what .gitignore excludes. Read as one catalog: %w", dir, err)
}
