package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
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

// KindOfFolder says how a folder is read as a source.
func KindOfFolder(ctx context.Context, d disk.Disk, dir string) result.SourceKind {
	switch _, _, isRepository := repository.Locate(ctx, d, dir); {
	case isRepository:
		return result.FromRepository
	case repository.HoldsOnlyBundles(ctx, d, dir):
		return result.FromBundles
	case repository.HoldsOnlyReleases(d, dir):
		return result.FromReleases
	}
	return result.FromFolder
}
