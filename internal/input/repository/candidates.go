package repository

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// Propose marks the bundle folder at a path as a candidate. Call it before any package is read.
func (r *Repository) Propose(path string, flags *Flags) {
	if r.candidates == nil {
		r.candidates = map[string]*Flags{}
	}
	r.candidates[path] = flags
}

// Spot is where a candidate's folder goes.
type Spot struct {
	// Bundle holds manifests/, and Version is the folder that a pull request would add: that one, or the one above it.
	Bundle, Version string
	// Inside means that the candidate lies there already.
	Inside bool
	// Followers are the paths of the folders that replace or skip it.
	Followers []string
}

// SpotFor finds a candidate among a package's folders. Failing that it takes the folder of the bundle that the
// candidate stands in for, or else a new one. source is the repository as the user named it.
func (r *Repository) SpotFor(ctx context.Context, source, pkg string, candidate *Folder, reader Reader) Spot {
	h, known := r.homes[pkg]
	if !known {
		h.dir = filepath.Join(source, pkg)
	}
	if !known && r.root != "" {
		h.dir = filepath.Join(r.root, operatorsDir, pkg)
	}
	paths, _ := r.bundlesOf(ctx, pkg) // the package reports a fault
	// Only a folder that is not named as a lower version can be the candidate's, or follow it.
	near := reader.Folders(ctx, lists.Filter(paths, func(path string) bool {
		version := strings.TrimPrefix(disk.Base(path), "v")
		return r.disk.Same(path, candidate.Path) || !versionLike.MatchString(version) || compareVersions(version, candidate.Version) >= 0
	}))
	spot := Spot{Bundle: filepath.Join(h.dir, candidate.Version)}
	for r.disk.Exists(spot.Bundle) {
		spot.Bundle += "-candidate"
	}
	for _, f := range near {
		if inside := r.disk.Same(f.Path, candidate.Path); inside || !spot.Inside && f.Name == candidate.Name && f.Version == candidate.Version {
			spot.Bundle, spot.Inside = f.Path, inside
		} else if f.entry().BuildsOn(candidate.Name) {
			spot.Followers = append(spot.Followers, f.Path)
		}
	}
	spot.Version = spot.Bundle
	if parent := disk.Parent(spot.Bundle); versionLike.MatchString(disk.Base(parent)) && disk.Parent(parent) == filepath.Clean(h.dir) {
		spot.Version = parent
	}
	return spot
}

// Owner names the package in whose folder a path lies, whatever the annotations there say. It may be empty.
func (r *Repository) Owner(path string) string {
	for dir, depth := path, 0; r.root != "" && depth < 3; dir, depth = disk.Parent(dir), depth+1 {
		for pkg, h := range r.homes {
			if filepath.Base(h.dir) == disk.Base(dir) && r.disk.Same(h.dir, dir) {
				return pkg
			}
		}
	}
	return ""
}
