package layout

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// Operator is what an operator's own repository holds of the version that is being worked on.
type Operator struct {
	// Bundles are folders, one for each variant.
	Bundles []string
	// CRDs are the files that define its CRDs. They are listed only if it has no bundle.
	CRDs []string
}

// IsEmpty reports whether there is nothing of an operator.
func (o Operator) IsEmpty() bool { return len(o.Bundles)+len(o.CRDs) == 0 }

// csvFile tells the CSV of a bundle from one within an installer's manifests.
var csvFile = regexp.MustCompile(`(?i)clusterserviceversion|csv`)

var version = regexp.MustCompile(`\d\.\d`)

// isVersioned reports whether a folder keeps one version for good, as 1.2.0 and widgets.v1.2.0/bundle do.
func (t *Tree) isVersioned(dir string) bool {
	return slices.ContainsFunc(t.upFrom(dir), func(path string) bool { return (path != t.Root || path == dir) && version.MatchString(disk.Base(path)) })
}

// Operator is empty for a folder of bundle folders, whose bundles are the versions of a package side by side.
func (t *Tree) Operator() Operator {
	all := lists.Filter(t.bundles, func(dir string) bool { return !t.isAside(dir) })
	if len(all) == 0 { // the annotations may be added only when the image is built
		for _, f := range t.holding(holdsCSV) {
			dir := filepath.Dir(f.path)
			if filepath.Base(dir) == manifest.ManifestsDir && dir != t.Root {
				dir = filepath.Dir(dir)
			}
			if csvFile.MatchString(filepath.Base(f.path)) && slices.ContainsFunc(t.files, func(other file) bool { return other.has(holdsCRD) && filepath.Dir(other.path) == filepath.Dir(f.path) }) {
				all = append(all, dir)
			}
		}
		all = slices.Compact(all)
	}
	archives := map[string]bool{}
	for _, dir := range lists.Filter(all, t.isVersioned) {
		archives[filepath.Dir(dir)] = true
	}
	own := lists.Filter(all, func(dir string) bool { return !t.isVersioned(dir) && !archives[filepath.Dir(dir)] })
	switch {
	case len(all) == 0:
		return Operator{CRDs: t.crds()}
	case len(all) == 1 && len(own) == 0 && slices.ContainsFunc(t.holding(holdsCRD), func(f file) bool { return !Within(all[0], f.path) }):
		return Operator{Bundles: all} // its folder is renamed for each release, and the CRDs around it are its source
	case len(own) == 0 && (t.disk.Exists(filepath.Join(t.Root, "go.mod")) || t.disk.Exists(filepath.Join(t.Root, "config", "crd"))):
		return Operator{CRDs: t.crds()} // the bundles are of past releases
	case t.formGraph(own):
		return Operator{}
	}
	return Operator{Bundles: own}
}

// formGraph reports whether one of some bundles replaces or skips another.
func (t *Tree) formGraph(bundles []string) bool {
	if len(bundles) < 2 {
		return false
	}
	parser := manifest.NewParser()
	all := lists.Map(bundles, func(dir string) manifest.Listing {
		listing, _ := parser.List(t.disk(dir)) // one that cannot be listed has no edges
		return listing
	})
	return slices.ContainsFunc(all, func(to manifest.Listing) bool {
		return slices.ContainsFunc(all, func(from manifest.Listing) bool {
			return from.Name != "" && from.Name != to.Name && (to.Replaces == from.Name || slices.Contains(to.Skips, from.Name))
		})
	})
}

// crds takes each CRD from one folder, since a chart or an installer often holds a copy. Where kubebuilder's
// config/crd is there, it has all that are the operator's own.
func (t *Tree) crds() (paths []string) {
	files := lists.Filter(t.holding(holdsCRD), func(f file) bool { return !t.isVersioned(filepath.Dir(f.path)) || filepath.Dir(f.path) == t.Root })
	if own := lists.Filter(files, func(f file) bool { return strings.Contains("/"+filepath.ToSlash(f.path), "/config/crd/") }); len(own) > 0 {
		files = own
	}
	folders := lists.Group(files, func(f file) string { return filepath.Dir(f.path) })
	isBases := func(folder []file) bool { return filepath.Base(filepath.Dir(folder[0].path)) == "bases" }
	slices.SortStableFunc(folders, func(a, b []file) int { return cmp.Or(sorting.TrueFirst(isBases(a), isBases(b)), len(b)-len(a)) })
	taken := map[string]bool{}
	for _, folder := range folders {
		fresh := lists.Filter(folder, func(f file) bool {
			return !slices.ContainsFunc(f.plurals, func(plural string) bool { return taken[plural] })
		})
		for _, f := range fresh {
			paths = append(paths, f.path)
			for _, plural := range f.plurals {
				taken[plural] = true
			}
		}
	}
	return paths
}
