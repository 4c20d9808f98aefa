package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/pkg/bundle"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// findFolders looks for bundle folders at any depth under each root.
func findFolders(ctx context.Context, roots []string) (map[string][]string, error) {
	folders := map[string][]string{}
	for _, root := range roots {
		found, err := manifest.Find(ctx, root)
		if err != nil {
			return nil, fmt.Errorf("looking for bundle folders: %w", err)
		}
		if len(found) == 0 {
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
}

// readFolders groups folders by CSV name. Those too broken to have one are under "".
func readFolders(ctx context.Context, reader *bundle.Reader, paths []string, jobs int) map[string][]folder {
	read := make([]folder, len(paths))
	if parallel.For(ctx, jobs, len(paths), func(i int) {
		content, err := reader.Read(os.DirFS(paths[i]))
		read[i] = folder{paths[i], content, within(paths[i], err)}
	}) != nil {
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

// choose picks among folders whose CSVs have the same name, and never guesses
// between ones that differ.
func choose(folders []folder, listed catalog.Bundle) (*bundle.Bundle, error) {
	for _, fits := range []func(folder) bool{
		func(f folder) bool { return f.content.Version == listed.Version },
		func(f folder) bool { return strings.HasSuffix(listed.Image, ":"+filepath.Base(f.path)) },
	} {
		if slices.ContainsFunc(folders, fits) {
			folders = slices.DeleteFunc(slices.Clone(folders), func(f folder) bool { return !fits(f) })
		}
	}
	first := folders[0]
	for _, other := range folders[1:] {
		if err := errors.Join(first.err, other.err); err != nil {
			return nil, err
		}
		if !slices.EqualFunc(first.content.CRDs, other.content.CRDs, sameCRD) {
			return nil, fmt.Errorf("%s and %s both hold this bundle, with different CRDs; remove one", first.path, other.path)
		}
	}
	return first.content, first.err
}

func sameCRD(a, b *crdcheck.CRD) bool { return (*crd.CRD)(a).Digest() == (*crd.CRD)(b).Digest() }
