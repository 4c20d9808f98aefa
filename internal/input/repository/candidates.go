package repository

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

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
	spot := func(path string, inside bool) Spot {
		if parent := disk.Parent(path); versionLike.MatchString(disk.Base(parent)) && disk.Parent(parent) == filepath.Clean(h.dir) {
			return Spot{path, parent, inside}
		}
		return Spot{path, path, inside}
	}
	if i := slices.IndexFunc(paths, func(path string) bool { return r.disk.Same(path, candidate.Path) }); i >= 0 {
		return spot(paths[i], true)
	}
	for _, f := range reader.Folders(ctx, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.Contains(path, candidate.Version) })) {
		if f.Name == candidate.Name {
			return spot(f.Path, false)
		}
	}
	path := filepath.Join(h.dir, cmp.Or(candidate.Version, candidate.Name))
	for r.disk.Exists(path) {
		path += "-candidate"
	}
	return spot(path, false)
}
