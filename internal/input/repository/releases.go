package repository

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	openshift "github.com/catalog-audit/catalog-audit/internal/gate/release"

	"github.com/catalog-audit/catalog-audit/internal/input/disk"
)

// releaseName matches an OpenShift release, and allows for a patch number.
var releaseName = regexp.MustCompile(`^[vV]?(\d{1,3})\.(\d{1,3})(\.\d+)?$`)

// releaseFolderName matches the releases that have had catalogs as files.
var releaseFolderName = regexp.MustCompile(`^v(4\.([6-9]|[1-9]\d)|5\.1?\d)$`)

// releaseOf turns "v4.18" into "4.18". It is empty for what names no release.
func releaseOf(name string) string {
	parts := releaseName.FindStringSubmatch(strings.TrimSpace(name))
	if parts == nil {
		return ""
	}
	return parts[1] + "." + parts[2]
}

// ReleaseFolders lists, in order, the releases that have a folder such as v4.18 in dir.
func ReleaseFolders(d disk.Disk, dir string) []string {
	folders, _, _ := d.Names(dir)
	var releases []string
	for _, name := range folders {
		if releaseFolderName.MatchString(name) {
			releases = append(releases, releaseOf(name))
		}
	}
	slices.SortFunc(releases, openshift.Compare)
	return releases
}

// CheckReleaseFolders refuses a near miss such as 4.18, whose catalogs would go unjudged.
func CheckReleaseFolders(d disk.Disk, dir string) error {
	folders, _, _ := d.Names(dir)
	for _, name := range folders {
		if meant := "v" + releaseOf(name); releaseFolderName.MatchString(meant) && !slices.Contains(folders, meant) {
			return fmt.Errorf("%s: a release's folder must be named %s", filepath.Join(dir, name), meant)
		}
	}
	return nil
}

// CheckReleases is CheckReleaseFolders for the catalogs of a repository.
func (r *Repository) CheckReleases() error {
	return CheckReleaseFolders(r.disk, filepath.Join(r.root, catalogsDir))
}

// ReleaseFolder is the folder of a release within dir.
func ReleaseFolder(dir, release string) string {
	if !IsOpenShift(release) {
		return filepath.Join(dir, release)
	}
	return filepath.Join(dir, "v"+release)
}

// IsOpenShift tells a release such as 4.18 from the name of a catalog for plain Kubernetes.
func IsOpenShift(release string) bool { return release != "" && releaseOf(release) == release }

func sortedReleases(releases []string) []string {
	slices.SortFunc(releases, func(a, b string) int { return cmp.Or(openshift.Compare(a, b), strings.Compare(a, b)) })
	return slices.Compact(releases)
}

// CatalogFolders is ReleaseFolders, with the folders of any other name that hold a catalog.
func CatalogFolders(d disk.Disk, dir string) []string {
	folders, _, _ := d.Names(dir)
	return sortedReleases(append(ReleaseFolders(d, dir), slices.DeleteFunc(folders, func(name string) bool {
		return releaseOf(name) != "" || !holdsCatalog(d, filepath.Join(dir, name), func(string) bool { return false })
	})...))
}

// ReleaseIn finds the release in a path such as catalogs/v4.18/widgets or templates/v4.18.yaml, or in an image's tag.
func ReleaseIn(source string) string {
	for _, part := range slices.Backward(strings.FieldsFunc(filepath.ToSlash(source), func(r rune) bool { return strings.ContainsRune("/:@", r) })) {
		if isData(part) {
			part = strings.TrimSuffix(part, filepath.Ext(part))
		}
		if releaseFolderName.MatchString(part) {
			return releaseOf(part)
		}
	}
	return ""
}

// Admits reads com.redhat.openshift.versions. With no annotation, no release, or an error, it admits.
func Admits(annotation, release string) (bool, error) {
	position, err := positionOf(annotation, release)
	return position == 0, err
}

// positionOf is negative for a release before those of the annotation, and positive for one after them.
func positionOf(annotation, release string) (int, error) {
	text := strings.TrimSpace(annotation)
	if text == "" {
		return 0, nil
	}
	var bounds []string
	exact, isExact := strings.CutPrefix(text, "=")
	first, last, isRange := strings.Cut(text, "-")
	switch {
	case isExact:
		bounds = []string{exact, exact}
	case isRange:
		bounds = []string{first, last}
	default: // a list is an old spelling of its lowest and later
		bounds = strings.Split(text, ",")
	}
	for i, bound := range bounds {
		bounds[i] = releaseOf(bound)
	}
	if slices.Contains(bounds, "") || isRange && openshift.Compare(bounds[0], bounds[1]) > 0 {
		return 0, fmt.Errorf("com.redhat.openshift.versions is %q; write v4.18, =v4.18 or v4.18-v4.20", annotation)
	}
	switch {
	case !IsOpenShift(release):
	case openshift.Compare(release, slices.MinFunc(bounds, openshift.Compare)) < 0:
		return -1, nil
	case (isExact || isRange) && openshift.Compare(release, bounds[1]) > 0:
		return 1, nil
	}
	return 0, nil
}
