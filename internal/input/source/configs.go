package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Files is the source's view of the files.
func (s *Source) Files() disk.Disk { return s.view.Disk }

// WaiverFile is the path of the file in which a package's own waivers belong, whether it exists or not. It is
// empty unless the source is a repository with a folder for the package. Its waivers then belong in the config file.
func (s *Source) WaiverFile(pkg string) string {
	if home := s.home(pkg); s.Origin.Kind == result.FromRepository && home != "" && s.view.IsFolder(home) {
		return filepath.Join(home, catalog.ConfigFile)
	}
	return ""
}

// StrayConfigs lists the files that are named as a config file is, or nearly so, and that are no package's WaiverFile.
// It looks at the top of the source, in the folders of some packages, and wherever a change has been made.
func (s *Source) StrayConfigs(packages []string) (paths []string) {
	top := s.Origin.Source
	if s.Origin.Kind == result.FromImage || !s.view.IsFolder(top) {
		return nil
	}
	folders := []string{top}
	if s.earlier != nil && s.earlier.view != nil {
		folders = append(folders, s.foldersUnder(top, s.view.differsFrom(s.earlier.view))...)
	}
	for _, pkg := range packages {
		for _, dir := range s.sources.bundleDirs {
			folders = append(folders, filepath.Join(dir, pkg))
		}
		if s.WaiverFile(pkg) != "" {
			home := s.home(pkg)
			folders = slices.Concat(folders, s.kept.Places(pkg), []string{disk.Parent(home), disk.Parent(disk.Parent(home))},
				s.foldersUnder(home, func(path string) bool { return filepath.Dir(path) == filepath.Clean(home) }))
		}
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		paths = append(paths, ConfigsIn(s.view.Disk, dir)...)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		return s.kept != nil && slices.ContainsFunc(s.kept.Around(), func(pkg string) bool { return s.view.Same(s.WaiverFile(pkg), path) })
	})
}

// foldersUnder lists the wanted folders under dir, and looks only into those. It follows no link.
func (s *Source) foldersUnder(dir string, wanted func(path string) bool) (folders []string) {
	entries, _ := s.view.ReadDir(dir) // whatever reads the folder for the audit reports a fault
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && wanted(path) {
			folders = append(append(folders, path), s.foldersUnder(path, wanted)...)
		}
	}
	return folders
}

// configVersion matches a line that every config file has, and no report does.
var configVersion = regexp.MustCompile(`(?m)^version:`)

// ConfigsIn lists the files of a folder that have the config file's name, or were meant to have it.
func ConfigsIn(d disk.Disk, dir string) (paths []string) {
	entries, _ := d.ReadDir(dir) // a folder that is absent holds none
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		name, hidden := strings.CutPrefix(strings.ToLower(entry.Name()), ".")
		stem, extension, _ := strings.Cut(name, ".")
		if entry.IsDir() || levenshtein.ComputeDistance(stem, "catalog-audit") > 2 || !slices.Contains([]string{"yaml", "yml", "json", ""}, extension) {
			continue
		}
		// Without the dot, it may well be a report or the program itself.
		if text, _ := d.ReadFile(path, 1<<20); hidden || configVersion.Match(text) {
			paths = append(paths, path)
		}
	}
	return paths
}
