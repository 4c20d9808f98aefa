package source

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Source is what a user has named as a catalog. It may hold another for each OpenShift release.
type Source struct {
	Origin result.Catalog
	// Releases lists those for which it has catalogs of its own, in order.
	Releases []string
	// Others names its catalogs that are for no release of OpenShift, as catalogs/latest is.
	Others []string
	// Found lists what a search of the source found, if it needed one.
	Found []result.Found

	sources *Sources
	view    *view
	// One of these three is set.
	only      packages
	ofRelease func(ctx context.Context, release string) (packages, error)
	kept      *kept
	// edited holds the --bundles folders of the packages in which git shows a change to one.
	edited map[string][]string
	// amendments put candidates in, or take them out, by package.
	amendments map[string][]amendment
	// earlier is the same source before a change, if that is all that it is compared with.
	earlier *Source
	strays  []Stray
	// product is what the search found, if the source is a product's catalogs.
	product layout.Product
	// variants holds, by package, what the work tree of an operator's own repository has.
	variants map[string]*variant
}

// Catalog is what a Source offers on one release.
type Catalog struct {
	packages
	Origin result.Catalog
	source *Source
	// release is empty for a target that is not OpenShift, and if the catalog serves all targets.
	release string
}

// Release is the OpenShift release that the path of a catalog tells, as v4.18/catalog does. It may be empty.
func (s *Source) Release() string {
	if s.only == nil && !s.hasOneCatalog() || s.Origin.Kind == result.FromStdin {
		return ""
	}
	name := s.Origin.Source
	if s.Origin.Kind != result.FromImage && !filepath.IsAbs(name) { // the release's folder may be the current one, or just above
		here, _ := filepath.Abs(".")
		name = filepath.Join(disk.Base(disk.Parent(here)), disk.Base(here), name)
	}
	if s.Origin.Kind == result.FromFolder || s.Origin.Kind == result.FromCatalogs {
		return cmp.Or(repository.ReleaseIn(name), layout.ReleaseNamed(filepath.Base(name)))
	}
	return repository.ReleaseIn(name)
}

// hasOneCatalog reports whether a repository's one catalog is for no release, and so serves any target.
func (s *Source) hasOneCatalog() bool { return len(s.Releases) == 0 && len(s.Others) == 1 }

// home is the folder of a package's ci.yaml, if the source is a repository that has the package.
func (s *Source) home(pkg string) string {
	if s.kept == nil {
		return ""
	}
	return s.kept.Home(pkg)
}

// IsBuilt reports whether each package is worked out when it is read.
func (c *Catalog) IsBuilt() bool { return c.source.kept != nil }

type packages interface {
	// Names, Channels and BundleNames are sorted.
	Names() []string
	Channels(pkg string) []string
	BundleNames(pkg string) []string
	// Size is about how many bundles a package has. It reads no file.
	Size(pkg string) int
	// Outlines gives the channels and bundles of some packages, without their content.
	Outlines(ctx context.Context, names []string) []*catalog.Package
	read(ctx context.Context, into *Package) (*catalog.Package, error)
}

// Catalogs returns one for each release. The release "" stands for a target that is not OpenShift, and so does each of Others.
func (s *Source) Catalogs(ctx context.Context, releases []string) (all []*Catalog, err error) {
	if s.only != nil && len(s.amendments) == 0 {
		return slices.Repeat([]*Catalog{{s.only, s.Origin, s, ""}}, len(releases)), nil
	}
	if s.hasOneCatalog() {
		releases = slices.Repeat(s.Others, len(releases))
	}
	for _, release := range releases {
		c := &Catalog{s.only, s.Origin, s, release}
		switch {
		case s.ofRelease != nil:
			c.packages, err = s.ofRelease(ctx, release)
		case s.kept != nil && s.kept.predates(release): // no cluster has had any of its packages there
			c.packages, c.source = built{}, &Source{Origin: s.Origin, only: built{}}
		case s.kept != nil:
			c.packages = s.kept.on(ctx, release, releases)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, withAmendments(ctx, c))
	}
	return all, nil
}

// Has reports whether the catalog lists a package. A repository lists each of its packages on every release.
func (c *Catalog) Has(pkg string) bool {
	_, found := slices.BinarySearch(c.Names(), pkg)
	return found
}

// In reads the package as a catalog has it. The result is the caller's own, and is
// empty if there is no such package. Its entries name files that the user can open.
func (p *Package) In(ctx context.Context, c *Catalog) (*catalog.Package, error) {
	listed, err := c.readAny(ctx, p)
	if paths := c.source.edited[p.name]; err == nil && len(paths) > 0 {
		repository.Bind(listed, reader{p, c.source.view}.Folders(ctx, paths))
		listed.Seal()
	}
	return listed, err
}

// mayHave allows for a source that is one package of a repository, and so has the others around it.
func (c *Catalog) mayHave(pkg string) bool { return c.IsBuilt() || c.Has(pkg) }

func (c *Catalog) readAny(ctx context.Context, into *Package) (*catalog.Package, error) {
	if !c.mayHave(into.name) {
		return &catalog.Package{Name: into.name}, nil
	}
	return c.read(ctx, into)
}

// rendered is a File-Based Catalog.
type rendered struct {
	*catalog.Catalog
	at result.Catalog
}

func (r rendered) Size(pkg string) int { return len(r.BundleNames(pkg)) }

func (r rendered) Outlines(_ context.Context, names []string) []*catalog.Package {
	return slices.DeleteFunc(r.Catalog.Outlines(), func(p *catalog.Package) bool { return !slices.Contains(names, p.Name) })
}

func (r rendered) read(_ context.Context, into *Package) (*catalog.Package, error) {
	p, err := r.Package(into.name)
	if err == nil {
		p.Relocate(r.file)
	}
	return p, err
}

// file is empty for an image or standard input.
func (r rendered) file(within string) string {
	switch r.at.Kind {
	case result.FromFolder:
		return path.Join(filepath.ToSlash(r.at.Source), within)
	case result.FromFile:
		return path.Clean(filepath.ToSlash(r.at.Source))
	default:
		return ""
	}
}

// built holds packages that were made in memory, by name.
type built map[string]*catalog.Package

func (b built) Names() []string                 { return slices.Sorted(maps.Keys(b)) }
func (b built) Channels(pkg string) []string    { return b[pkg].ChannelNames() }
func (b built) BundleNames(pkg string) []string { return b[pkg].BundleNames() }
func (b built) Size(pkg string) int             { return len(b.BundleNames(pkg)) }

func (b built) Outlines(_ context.Context, names []string) (all []*catalog.Package) {
	for _, name := range names {
		all = append(all, b[name])
	}
	return all
}

func (b built) read(_ context.Context, into *Package) (*catalog.Package, error) {
	return b[into.name].Clone(), nil
}
