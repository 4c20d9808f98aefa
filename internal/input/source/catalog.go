package source

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Source is what a user has named as a catalog. It may hold another for each OpenShift release.
type Source struct {
	Origin result.Catalog
	// Releases lists those for which it has catalogs of its own, in order.
	Releases []string

	side side
	// One of these three is set.
	only      packages
	ofRelease func(ctx context.Context, release string) (packages, error)
	kept      *kept
	// edited holds the --bundles folders of the packages in which git shows a change to one.
	edited map[string][]string
}

// Catalog is what a Source offers on one release.
type Catalog struct {
	packages
	Origin result.Catalog
	source *Source
}

// Release is the OpenShift release that the source's name tells, as catalogs/v4.18 does. It may be empty.
func (s *Source) Release() string {
	if s.only == nil {
		return ""
	}
	return repository.ReleaseIn(s.Origin.Source)
}

// Template is the name of the file, if the catalog is a template.
func (c *Catalog) Template() string {
	if c.Origin.Kind != result.FromTemplate {
		return ""
	}
	return filepath.Base(c.Origin.Source)
}

// IsOneOfSeveral reports whether the source has other catalogs for other releases.
func (c *Catalog) IsOneOfSeveral() bool { return c.source.only == nil }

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

// Catalogs returns one for each release. The release "" stands for a target that is not OpenShift.
func (s *Source) Catalogs(ctx context.Context, releases []string) ([]*Catalog, error) {
	if s.only != nil {
		return slices.Repeat([]*Catalog{{s.only, s.Origin, s}}, len(releases)), nil
	}
	var all []*Catalog
	for _, release := range releases {
		if s.kept != nil && s.kept.predates(release) { // no cluster has had any of its packages there
			all = append(all, &Catalog{built{}, s.Origin, &Source{Origin: s.Origin, only: built{}}})
			continue
		}
		if s.kept != nil {
			all = append(all, &Catalog{s.kept.on(ctx, release, releases), s.Origin, s})
			continue
		}
		opened, err := s.ofRelease(ctx, release)
		if err != nil {
			return nil, err
		}
		all = append(all, &Catalog{opened, s.Origin, s})
	}
	return all, nil
}

// Release is the OpenShift release that the catalog is for. One that is named v4.18 is
// that release's, whatever it is judged for. It may be empty.
func (c *Catalog) Release(judgedFor string) string { return cmp.Or(c.source.Release(), judgedFor) }

// Has reports whether the catalog lists a package. A repository lists each of its packages on every release.
func (c *Catalog) Has(pkg string) bool {
	_, found := slices.BinarySearch(c.Names(), pkg)
	return found
}

// In reads the package as a catalog has it. The result is the caller's own, and is
// empty if there is no such package. Its entries name files that the user can open.
func (p *Package) In(ctx context.Context, c *Catalog) (*catalog.Package, error) {
	if !c.Has(p.name) && !c.IsBuilt() {
		return &catalog.Package{Name: p.name}, nil
	}
	listed, err := c.read(ctx, p)
	if paths := c.source.edited[p.name]; err == nil && len(paths) > 0 {
		repository.Bind(listed, reader{p, c.source.side}.Folders(ctx, paths))
		listed.Seal()
	}
	return listed, err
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
