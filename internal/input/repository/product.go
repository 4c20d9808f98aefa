package repository

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/template"
)

// Shelf is a rendered catalog that has been opened. It may hold several packages.
type Shelf struct {
	*catalog.Catalog
	// Path is its folder or its file, and Dir the folder from which the names of its files start.
	Path, Dir string
	// Releases are those that it serves. A catalog for plain Kubernetes has a name of its own instead.
	Releases []string
	// Shared lists the files of its bundles that lie elsewhere.
	Shared []string
}

// Places lists all that it is read from.
func (s *Shelf) Places() []string { return append([]string{s.Path}, s.Shared...) }

func (s *Shelf) holds(pkg string) bool { return slices.Contains(s.Names(), pkg) }

// shelfOf is nil unless a release has a package in a catalog that is not the package's own folder in catalogs/.
func (r *Repository) shelfOf(pkg, release string) *Shelf {
	if i := slices.IndexFunc(r.shelves[release], func(s *Shelf) bool { return s.holds(pkg) }); i >= 0 {
		return r.shelves[release][i]
	}
	return nil
}

// Match is what a template of a product stands for.
type Match struct {
	Path     string
	Releases []string
	// Err says why it stands for no catalog, if so.
	Err error
}

// OfProduct is the repository of some catalogs that were found, with their templates and bundle folders.
func OfProduct(ctx context.Context, d disk.Disk, root string, shelves []*Shelf, found layout.Product) (*Repository, []Match) {
	r := &Repository{disk: d, root: root, homes: map[string]home{}, shelves: map[string][]*Shelf{}, mapped: func() []string { return nil }}
	for _, s := range shelves {
		for _, release := range s.Releases {
			r.shelves[release] = append(r.shelves[release], s)
		}
		for _, name := range s.Names() {
			r.addFound(name)
		}
	}
	matches := r.matchTemplates(found.Templates, shelves)
	for _, h := range r.homes {
		r.Releases = slices.AppendSeq(r.Releases, maps.Keys(h.ci.templates))
	}
	r.Releases = sortedReleases(slices.AppendSeq(r.Releases, maps.Keys(r.shelves)))
	for _, dir := range found.Bundles {
		folders, _ := manifest.Find(ctx, d, dir) // one that cannot be read names no package
		for _, f := range lists.Filter(folders, func(f manifest.Folder) bool { return f.Path == dir }) {
			if h, known := r.homes[f.Package]; known {
				h.bundles = append(h.bundles, dir)
				r.homes[f.Package] = h
			}
		}
	}
	return r, matches
}

// addFound gives a package the home that it would have in operators/, which is where a candidate's folder goes.
func (r *Repository) addFound(pkg string) {
	if _, known := r.homes[pkg]; !known {
		dir := filepath.Join(r.root, operatorsDir, pkg)
		r.homes[pkg] = home{dir: dir, bundles: []string{}, ci: &ci{path: filepath.Join(dir, ciFile), isFound: true, fbc: true, templates: map[string]string{}, schemas: map[string]string{}}}
	}
}

// fit is a package on a release, as what a template may render to.
type fit struct {
	pkg, release string
	// distance counts first the folders that the two do not share, and then the images.
	distance [2]int
}

// matchTemplates does what catalog_mapping does in a ci.yaml. Where two templates fit one catalog, the nearer has it.
func (r *Repository) matchTemplates(templates []layout.Place, shelves []*Shelf) []Match {
	matches, nearest := make([]Match, len(templates)), map[[2]string]fit{}
	for i, place := range templates {
		matches[i].Path = place.Path
		data, err := r.disk.ReadFile(place.Path, catalog.MaxDocumentSize)
		var t *template.Template
		if err == nil {
			t, err = template.Parse(place.Path, data)
		}
		if err != nil {
			matches[i].Err = err
			continue
		}
		for _, f := range fitsOf(place, t, shelves) {
			key := [2]string{f.pkg, f.release}
			if earlier, taken := nearest[key]; !taken || slices.Compare(f.distance[:], earlier.distance[:]) < 0 {
				r.addFound(f.pkg)
				c := r.homes[f.pkg].ci
				nearest[key], c.templates[f.release], c.schemas[place.Path] = f, place.Path, t.Schema()
			}
		}
	}
	for i := range matches {
		m := &matches[i]
		for key := range nearest {
			if r.homes[key[0]].ci.templates[key[1]] == m.Path {
				m.Releases = sortedReleases(append(m.Releases, key[1]))
			}
		}
		if m.Err == nil && len(m.Releases) == 0 {
			m.Err = errors.New("it is the template of none of the catalogs that were found")
		}
	}
	return matches
}

// fitsOf lists the catalogs of a template's own releases, or if it has none, the nearest.
func fitsOf(place layout.Place, t *template.Template, shelves []*Shelf) (fits []fit) {
	images := sets.New(lists.Map(t.Images(), contentOf)...)
	pkg := t.Package // a semver template names none, and then has that of a catalog with its images
	for _, s := range shelves {
		shared := layout.Common([]string{place.Path, s.Path})
		for _, p := range s.Outlines() {
			rendered := sets.New(lists.Map(p.Bundles, func(b catalog.Bundle) string { return contentOf(b.Image) })...)
			if t.Package != p.Name && (t.Package != "" || !slices.ContainsFunc(t.Images(), func(image string) bool { return rendered.Has(contentOf(image)) || NamedAfter(image, p.Name) })) {
				continue
			}
			pkg = cmp.Or(pkg, p.Name)
			for _, release := range s.Releases {
				if len(place.Releases) == 0 || slices.Contains(place.Releases, release) {
					fits = append(fits, fit{p.Name, release, [2]int{-len(shared), images.SymmetricDifference(rendered).Len()}})
				}
			}
		}
	}
	for _, release := range place.Releases {
		if pkg != "" && !slices.ContainsFunc(fits, func(f fit) bool { return f.release == release }) { // it is not rendered, or only when the image is built
			fits = append(fits, fit{pkg: pkg, release: release})
		}
	}
	if len(place.Releases) > 0 {
		for i := range fits { // a template that names the release comes before any that does not
			fits[i].distance[0] -= catalog.MaxFiles
		}
		return fits
	}
	return lists.Filter(fits, func(f fit) bool {
		return !slices.ContainsFunc(fits, func(other fit) bool { return slices.Compare(other.distance[:], f.distance[:]) < 0 })
	})
}

// contentOf is an image's digest, if it has one, since a product often renders a catalog and then renames the registry in it.
func contentOf(image string) string { return image[strings.LastIndexByte(image, '@')+1:] }
