package repository

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	libsemver "github.com/operator-framework/operator-registry/pkg/lib/semver"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// Folder is a bundle folder that has been read, well or not.
type Folder struct {
	manifest.Listing
	Path  string
	Files fs.FS
	Err   error
	// Listed is its olm.bundle, which names no image, and no folder until it is bound.
	Listed catalog.Bundle
	// Flags is nil unless the folder is a candidate.
	Flags *Flags
}

// NewFolder makes the olm.bundle that opm would render of a folder.
func NewFolder(path string, files fs.FS, listing manifest.Listing, err error) *Folder {
	f := &Folder{Listing: listing, Path: path, Files: files, Err: err}
	if listing.Name != "" {
		f.Listed = Render(listing, "")
	}
	return f
}

// AsCandidate is the folder as a candidate for a package, which its annotations need not name.
func (f *Folder) AsCandidate(pkg string, flags *Flags) *Folder {
	listing := f.Listing
	listing.Package = cmp.Or(listing.Package, pkg)
	candidate := NewFolder(f.Path, f.Files, listing, f.Err)
	candidate.Flags, candidate.Listed.Candidate, candidate.Listed.Folders = flags, true, []catalog.Folder{f.place()}
	return candidate
}

// Render makes the olm.bundle that opm would, less the bundle's objects.
func Render(listing manifest.Listing, image string) catalog.Bundle {
	b := catalog.NewBundle(declcfg.Bundle{Name: listing.Name, Package: cmp.Or(listing.Package, "unknown"), Image: image, Properties: listing.Properties})
	if listing.RequirementsErr != nil {
		b.Defect = "what it requires is not known: " + listing.RequirementsErr.Error()
	}
	return b
}

func (f *Folder) place() catalog.Folder {
	return catalog.Folder{Path: f.Path, Files: f.Files, Stamp: f.Stamp}
}

func (f *Folder) csv() string { return filepath.ToSlash(filepath.Join(f.Path, f.File)) }

func (f *Folder) entry() catalog.Entry {
	return catalog.Entry{
		ChannelEntry: declcfg.ChannelEntry{Name: f.Name, Replaces: f.Replaces, Skips: f.Skips, SkipRange: f.SkipRange}, File: f.csv(), Line: f.Line,
	}
}

func (f *Folder) notice(kind, format string, args ...any) catalog.Notice {
	return catalog.Notice{Kind: kind, Bundle: f.Name, Message: fmt.Sprintf(format, args...), File: f.csv(), Line: f.Line}
}

// unplaceable says why a folder can have no place in a graph, if so.
func (f *Folder) unplaceable() error {
	switch {
	case f.Name == "":
		return cmp.Or(f.Err, fmt.Errorf("%s: its CSV has no name", f.Path))
	case f.AnnotationsErr != nil:
		return fmt.Errorf("%s: %w", f.Path, f.AnnotationsErr)
	case f.Package == "" || len(f.Channels) == 0:
		return fmt.Errorf("%s: %s must name the bundle's package and its channels", f.Path, manifest.AnnotationsFile)
	}
	return nil
}

func unreadable(path string, err error) catalog.Notice {
	return catalog.Notice{Kind: rule.Unreadable, Message: err.Error(), File: filepath.ToSlash(path)}
}

// compareVersions orders as the index builder does, which takes build metadata into account.
func compareVersions(a, b string) int {
	x, _ := semver.Parse(a)
	y, _ := semver.Parse(b)
	order, _ := libsemver.BuildIdCompare(x, y)
	return order
}

// Bind gives each bundle that has none the folders that hold its name.
func Bind(p *catalog.Package, folders []*Folder) {
	places := map[string][]catalog.Folder{}
	for _, f := range folders {
		places[f.Name] = append(places[f.Name], f.place())
	}
	for i := range p.Bundles {
		if b := &p.Bundles[i]; len(b.Folders) == 0 {
			b.Folders = places[b.Name]
		}
	}
}

var versionLike = regexp.MustCompile(`^v?\d+\.\d`)

// outermost passes over a copy that was left within a bundle's folder, as nothing publishes it.
func outermost(ctx context.Context, d disk.Disk, dir string) ([]manifest.Folder, error) {
	found, err := manifest.Find(ctx, d, dir)
	bundles := map[string]bool{}
	for _, f := range found {
		bundles[f.Path] = f.Path != dir && f.Package != ""
	}
	return slices.DeleteFunc(found, func(f manifest.Folder) bool { return bundles[filepath.Dir(f.Path)] }), err
}

// findBundles also takes a folder that is named as a version but holds no bundle, so that it is reported.
func findBundles(ctx context.Context, d disk.Disk, dir string) ([]string, error) {
	found, err := outermost(ctx, d, dir)
	var paths []string
	for _, f := range found {
		paths = append(paths, f.Path)
	}
	names, _, _ := d.Names(dir)
	for _, name := range names {
		path := filepath.Join(dir, name)
		holds := func(bundle string) bool {
			return bundle == path || strings.HasPrefix(bundle, path+string(filepath.Separator))
		}
		if versionLike.MatchString(name) && !slices.ContainsFunc(paths, holds) {
			if entries, _ := d.ReadDir(path); len(entries) > 0 {
				paths = append(paths, path)
			}
		}
	}
	return paths, err
}
