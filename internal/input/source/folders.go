package source

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// findFolders looks for bundle folders at any depth under each root.
func findFolders(ctx context.Context, from *view, roots []string) (map[string][]string, error) {
	folders := map[string][]string{}
	for _, root := range roots {
		found, err := manifest.Find(ctx, from.Disk, root)
		if err != nil {
			return nil, fmt.Errorf("looking for bundle folders: %w", err)
		}
		if len(found) == 0 && from.under == nil {
			return nil, fmt.Errorf("%s holds no bundle folder; each has manifests/ and metadata/", root)
		}
		for _, folder := range found {
			folders[folder.Package] = append(folders[folder.Package], folder.Path)
		}
	}
	return folders, nil
}

// folder is a bundle folder that has been read, well or not.
type folder struct {
	path    string
	content *bundle.Bundle
	err     error
	// isDraft means that it is the unreleased bundle of an operator's own repository.
	isDraft bool
}

// mayBe is false for a folder of another version. Build metadata may be added when a bundle is published.
func (f folder) mayBe(listed catalog.Bundle) bool {
	mine, err := semver.ParseTolerant(f.content.Version)
	theirs, listedErr := semver.ParseTolerant(listed.Version)
	return err != nil || listedErr != nil || mine.Equals(theirs)
}

func readFolder(reader *bundle.Reader, path string, files fs.FS) folder {
	content, err := reader.Read(files)
	return folder{path: path, content: content, err: within(path, err)}
}

// readFolders groups folders by CSV name. Those too broken to have one are under "".
func readFolders(ctx context.Context, reader *bundle.Reader, paths []string, jobs int) map[string][]folder {
	read := make([]folder, len(paths))
	if parallel.For(ctx, jobs, len(paths), func(i int) { read[i] = readFolder(reader, paths[i], os.DirFS(paths[i])) }) != nil {
		return nil
	}
	byName := map[string][]folder{}
	for _, f := range read {
		var name string
		if f.content != nil {
			name = f.content.Name
		}
		byName[name] = append(byName[name], f)
	}
	return byName
}

// choose picks among folders whose CSVs have the same name. The catalog's
// version rules a folder out. The image's tag is only a hint, so a folder that
// it passes over stays a rival.
func choose(folders []folder, listed catalog.Bundle) (Found, string) {
	plausible := preferring(preferring(folders, func(f folder) bool { return f.mayBe(listed) }), func(f folder) bool { return f.content.Version == listed.Version })
	tagged := preferring(plausible, func(f folder) bool { return strings.HasSuffix(listed.Image, ":"+filepath.Base(f.path)) })
	chosen := tagged[0]
	if chosen.err != nil {
		return Found{Err: chosen.err}, chosen.path
	}
	found := Found{Bundle: chosen.content, isDraft: chosen.isDraft}
	for _, other := range folders {
		switch {
		case other == chosen, other.err == nil && sameFolders(chosen.content, other.content):
		case !slices.Contains(plausible, other):
			found.tell("%s was used for %s, and not %s, whose version is not the catalog's", chosen.path, listed.Name, other.path)
		case other.err != nil:
			return Found{Err: fmt.Errorf("%s holds this bundle, but so does a folder that could not be read, %w", chosen.path, other.err)}, chosen.path
		case slices.Contains(tagged, other):
			return Found{Err: fmt.Errorf("%s and %s both hold this bundle, and they differ; remove one", chosen.path, other.path)}, chosen.path
		default:
			found.Rivals = append(found.Rivals, other.content)
			found.tell("%s and %s both hold %s, and they differ; the first was used, as its name is the image's tag. Remove one", chosen.path, other.path, listed.Name)
		}
	}
	return found, chosen.path
}

// preferring keeps the folders that fit, or all of them if none does.
func preferring(folders []folder, fits func(folder) bool) []folder {
	if !slices.ContainsFunc(folders, fits) {
		return folders
	}
	return slices.DeleteFunc(slices.Clone(folders), func(f folder) bool { return !fits(f) })
}

// sameFolders reports whether two folders agree in all that the gates compare.
func sameFolders(a, b *bundle.Bundle) bool {
	return same(a, b) && equality.Semantic.DeepEqual(a.Content, b.Content)
}

// same leaves out what inline objects cannot show: metadata, layout and sizes.
func same(a, b *bundle.Bundle) bool {
	return a.MinKubeVersion == b.MinKubeVersion && a.Content.SameObjects(b.Content) && slices.EqualFunc(a.CRDs, b.CRDs, func(x, y *crdcheck.CRD) bool {
		first, second := (*crd.CRD)(x), (*crd.CRD)(y)
		return first.HeadDigest() == second.HeadDigest() && slices.EqualFunc(first.Versions(), second.Versions(), func(v, w crd.Version) bool {
			return schema.HashOf(v.Schema) == schema.HashOf(w.Schema)
		})
	})
}
