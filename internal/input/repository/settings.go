package repository

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// settingPath is the file of a fixed name in dir or, failing that, one that was meant to have the name.
func settingPath(d disk.Disk, dir, name string) string {
	if !d.Exists(filepath.Join(dir, name)) {
		_, files, _ := d.Names(dir)
		if i := slices.IndexFunc(files, func(file string) bool { return isNearMiss(file, name) }); i >= 0 {
			name = files[i]
		}
	}
	return filepath.Join(dir, name)
}

// isNearMiss allows a typo for every six letters, so that cr.yaml is not taken for ci.yaml.
func isNearMiss(file, name string) bool {
	stem, extension, _ := strings.Cut(strings.ToLower(file), ".")
	wanted, _, _ := strings.Cut(name, ".")
	return levenshtein.ComputeDistance(stem, wanted) <= len(wanted)/6 &&
		(extension == "" || extension == "json" || levenshtein.ComputeDistance(extension, "yaml") <= 2)
}

// misnamed refuses a near miss, since to pass over it would hide edges.
func misnamed(path, name string) error {
	if filepath.Base(path) == name {
		return nil
	}
	return fmt.Errorf("%s: only a file named %s is read; rename it", path, name)
}

// IsReleaseConfig reports whether a file is a bundle's release-config.yaml.
func IsReleaseConfig(file string) bool { return filepath.Base(file) == releaseFile }

// SettingsOf is the ci.yaml of the package in a folder.
func SettingsOf(dir string) string { return filepath.Join(dir, ciFile) }
