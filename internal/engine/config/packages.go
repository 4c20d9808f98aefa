package config

import (
	"path/filepath"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// PackageWaivers reads the file in a package's folder, which may be absent. It holds nothing but waivers, since the
// package's contributors must not choose how it is checked. A waiver that names no package, or the folder, is for pkg.
func PackageWaivers(files disk.Disk, path, pkg string) ([]result.Waiver, error) {
	file, err := find(files, path, nil, true)
	if err != nil {
		return nil, err
	}
	for i := range file.Waivers {
		w := &file.Waivers[i]
		w.File = filepath.ToSlash(path)
		if w.Package == "" || w.Package == disk.Base(filepath.Dir(path)) {
			w.Package = pkg
		}
	}
	return file.Waivers, nil
}
