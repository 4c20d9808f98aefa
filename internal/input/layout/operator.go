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
	// CRDs are files that define each of its CRDs once. They are listed only if it has no bundle.
	CRDs []string
	// Archived are the other bundles, which each keep one version.
	Archived []string
	// Loose are all the files that define CRDs outside a bundle, such as a chart's, or those that a bundle is generated from.
	Loose []CRDFile
}

// CRDFile is a file that defines CRDs.
type CRDFile struct {
	Path  string
	Names []string
}

// IsGenerated reports whether a file lies in config/crd, where kubebuilder writes the CRDs of an operator's own code.
func IsGenerated(path string) bool {
	return strings.Contains("/"+filepath.ToSlash(path), "/config/crd/")
}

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
	own := t.variants(all)
	// Beside code, a variant that replaces another has only been regenerated first.
	hasCode := t.disk.Exists(filepath.Join(t.Root, "go.mod")) || t.disk.Exists(filepath.Join(t.Root, "config", "crd"))
	switch {
	case len(all) == 1 && len(own) == 0 && slices.ContainsFunc(t.holding(holdsCRD), func(f file) bool { return !Within(all[0], f.path) }):
		own = all // its folder is renamed for each release, and the CRDs around it are its source
	case len(all) > 0 && !hasCode && (len(own) == 0 || t.formGraph(own)):
		return Operator{}
	}
	o := Operator{Bundles: own, Archived: lists.Filter(all, func(dir string) bool { return !slices.Contains(own, dir) })}
	if len(own) == 0 {
		o.CRDs = t.crds()
	}
	for _, f := range t.holding(holdsCRD) {
		if dir := filepath.Dir(f.path); !slices.Contains(all, dir) && (filepath.Base(dir) != manifest.ManifestsDir || !slices.Contains(all, filepath.Dir(dir))) {
			o.Loose = append(o.Loose, CRDFile{f.path, f.crds})
		}
	}
	return o
}

// variants leaves out the bundles that lie among versions. Beside one with no version, a name such as ocp-4.18 is that of a platform.
func (t *Tree) variants(bundles []string) (own []string) {
	for _, siblings := range lists.Group(bundles, filepath.Dir) {
		versioned := lists.Filter(siblings, t.isVersioned)
		if len(versioned) < len(siblings) && !slices.ContainsFunc(versioned, func(dir string) bool { return ReleaseNamed(disk.Base(dir)) == "" }) {
			own = append(own, siblings...)
		}
	}
	slices.Sort(own)
	return own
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
	if own := lists.Filter(files, func(f file) bool { return IsGenerated(f.path) }); len(own) > 0 {
		files = own
	}
	folders := lists.Group(files, func(f file) string { return filepath.Dir(f.path) })
	isBases := func(folder []file) bool { return filepath.Base(filepath.Dir(folder[0].path)) == "bases" }
	slices.SortStableFunc(folders, func(a, b []file) int { return cmp.Or(sorting.TrueFirst(isBases(a), isBases(b)), len(b)-len(a)) })
	taken := map[string]bool{}
	for _, folder := range folders {
		fresh := lists.Filter(folder, func(f file) bool {
			return !slices.ContainsFunc(f.crds, func(name string) bool { return taken[name] })
		})
		for _, f := range fresh {
			paths = append(paths, f.path)
			for _, name := range f.crds {
				taken[name] = true
			}
		}
	}
	return paths
}
