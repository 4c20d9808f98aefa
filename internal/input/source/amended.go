package source

import (
	"context"
	"maps"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// amendment edits a package, or its outline, after it is read from a catalog.
type amendment func(ctx context.Context, from *Catalog, p *catalog.Package)

func (s *Source) amend(pkg string, edit amendment) {
	if s.amendments == nil {
		s.amendments = map[string][]amendment{}
	}
	s.amendments[pkg] = append(s.amendments[pkg], edit)
}

// amended is a catalog with its source's amendments, which may be to packages that it lacks.
type amended struct {
	*Catalog
	outlineOf func(pkg string) *catalog.Package
}

func withAmendments(ctx context.Context, plain *Catalog) *Catalog {
	if len(plain.source.amendments) == 0 {
		return plain
	}
	a := amended{Catalog: plain}
	a.outlineOf = func(pkg string) *catalog.Package { return a.Outlines(ctx, []string{pkg})[0] }
	return &Catalog{a, plain.Origin, plain.source, plain.release}
}

func (a amended) Names() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(a.Catalog.Names(), maps.Keys(a.source.amendments)))))
}

func (a amended) Channels(pkg string) []string    { return a.outlineOf(pkg).ChannelNames() }
func (a amended) BundleNames(pkg string) []string { return a.outlineOf(pkg).BundleNames() }

func (a amended) Outlines(ctx context.Context, names []string) []*catalog.Package {
	outlines := map[string]*catalog.Package{}
	for _, p := range a.Catalog.Outlines(ctx, lists.Filter(names, a.mayHave)) {
		outlines[p.Name] = p
	}
	return lists.Map(names, func(name string) *catalog.Package {
		p := outlines[name]
		if p == nil {
			p = &catalog.Package{Name: name}
		}
		if len(a.source.amendments[name]) > 0 {
			p = a.edit(ctx, p.Clone()).Outline()
		}
		return p
	})
}

func (a amended) read(ctx context.Context, into *Package) (*catalog.Package, error) {
	p, err := a.readAny(ctx, into)
	if err != nil || len(a.source.amendments[into.name]) == 0 {
		return p, err
	}
	return a.edit(ctx, p), nil
}

func (a amended) edit(ctx context.Context, p *catalog.Package) *catalog.Package {
	for _, edit := range a.source.amendments[p.Name] {
		edit(ctx, a.Catalog, p)
	}
	return p.Seal()
}
