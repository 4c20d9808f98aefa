package source

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
)

// kept is a repository or a folder of bundles: packages as their maintainers keep them.
type kept struct {
	*repository.Repository
	sources *Sources
	side    side
	// Where one is compared with another, the later has before, and the earlier has after.
	before, after *kept

	changes   memo.Table[string, bool]
	outlines  memo.Table[string, map[string]*catalog.Package] // by package, then release
	searching sync.Mutex
	mentions  map[string][]string // packages, by a name that they mention
}

// CompareWith lets a repository take in what has changed since its baseline, though it is not rendered yet.
func (s *Source) CompareWith(baseline *Source) {
	if s.kept != nil && baseline.kept != nil {
		s.kept.before, baseline.kept.after = baseline.kept, s.kept
	}
}

// DropOthersReleases is for a user who names a target: one package's folder then need not keep to the releases that its neighbours map.
func (s *Source) DropOthersReleases() {
	if s != nil && s.kept != nil && s.kept.OffersOnlyOthers() {
		s.Releases = nil
	}
}

// SetAside keeps the candidates that lie among a source's bundle folders from counting as published.
func (s *Source) SetAside(candidates []string) {
	if s.kept == nil || len(candidates) == 0 {
		return
	}
	var onDisk []os.FileInfo
	for _, name := range candidates {
		if info, err := os.Stat(name); err == nil {
			onDisk = append(onDisk, info)
		}
	}
	s.kept.SetAside(func(path string) bool {
		folder, err := os.Stat(path)
		return err == nil && slices.ContainsFunc(onDisk, func(candidate os.FileInfo) bool { return os.SameFile(folder, candidate) })
	})
}

func (k *kept) operator(ctx context.Context, p *Package) *repository.Operator {
	return p.operators.Get(k, func() *repository.Operator { return k.Operator(ctx, p.name, reader{p, k.side}) })
}

func (k *kept) build(ctx context.Context, p *Package, release string, releases []string) *catalog.Package {
	switch {
	case k.before != nil:
		return k.operator(ctx, p).Since(ctx, k.before.operator(ctx, p), release, releases)
	case k.after != nil:
		return k.operator(ctx, p).Baseline(ctx, release)
	}
	return k.operator(ctx, p).Package(ctx, release)
}

// changed reports whether a package may differ between two that are compared.
func (k *kept) changed(pkg string) bool {
	switch {
	case k.before != nil:
		return k.before.changed(pkg)
	case k.after == nil || k.side.revision == nil:
		return true
	}
	return k.changes.Get(pkg, func() bool { return slices.ContainsFunc(k.placesOnEitherSide(pkg), k.side.differs) })
}

func (k *kept) placesOnEitherSide(pkg string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(k.Places(pkg), k.after.Places(pkg)))))
}

// outline reads a package once for all releases, and one that has not changed once for both sides.
func (k *kept) outline(ctx context.Context, pkg, release string, releases []string) *catalog.Package {
	if k.after != nil && !k.changed(pkg) {
		return k.after.outline(ctx, pkg, release, releases)
	}
	return k.outlines.Get(pkg, func() map[string]*catalog.Package {
		p, all := k.sources.Package(ctx, pkg), map[string]*catalog.Package{}
		p.lister = manifest.NewParser()
		var previous *catalog.Package
		for _, release := range releases {
			var outline *catalog.Package
			if (k.before != nil || k.after != nil) && k.changed(pkg) {
				outline = k.build(ctx, p, release, releases).Outline().Seal()
			} else {
				outline = k.operator(ctx, p).Outline(ctx, release).Seal()
			}
			if previous == nil || previous.Fingerprint != outline.Fingerprint { // most releases have the same
				previous = outline
			}
			all[release] = previous
		}
		return all
	})[release]
}

// mentioning searches only for the names that it has not searched for yet.
func (k *kept) mentioning(ctx context.Context, names []string) []string {
	if k.side.revision != nil { // what has not changed is as it is now
		return slices.Concat(k.after.mentioning(ctx, names), slices.DeleteFunc(k.Around(), func(pkg string) bool { return !k.changed(pkg) }))
	}
	k.searching.Lock()
	defer k.searching.Unlock()
	if k.mentions == nil {
		k.mentions = map[string][]string{}
	}
	fresh := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return k.mentions[name] != nil })
	all := k.Around()
	found := make([][]string, len(all))
	if len(fresh) > 0 && parallel.For(ctx, k.sources.Jobs, len(all), func(i int) { found[i] = k.Mentions(all[i], fresh, k.listing(all[i])) }) != nil {
		return nil
	}
	var packages []string
	for _, name := range fresh {
		k.mentions[name] = []string{}
	}
	for i, pkg := range all {
		for _, name := range found[i] {
			k.mentions[name] = append(k.mentions[name], pkg)
		}
	}
	for _, name := range names {
		packages = append(packages, k.mentions[name]...)
	}
	return packages
}

// listing is the quickest disk from which to list a package's files.
func (k *kept) listing(pkg string) disk.Disk {
	if k.before != nil && !k.changed(pkg) {
		return k.before.side.disk()
	}
	return k.side.disk()
}

// Around is Names, with the rest of the repository if the source is one package of it.
func (c *Catalog) Around() []string {
	if c.source.kept == nil {
		return c.Names()
	}
	return c.source.kept.Around()
}

// Home is the folder of a package's ci.yaml, if the source is a repository that has the package.
func (c *Catalog) Home(pkg string) string {
	if c.source.kept == nil {
		return ""
	}
	return c.source.kept.Home(pkg)
}

// predates reports whether a baseline offers other releases, but not yet one that the source has.
func (k *kept) predates(release string) bool {
	return k.after != nil && len(k.Offered()) > 0 && !slices.Contains(k.Offered(), release) && slices.Contains(k.after.Offered(), release)
}

// Mentioning lists, in any order, at least the packages that have, provide or require any of some package names and API groups.
func (c *Catalog) Mentioning(ctx context.Context, names []string) []string {
	k := c.source.kept
	if k == nil {
		return c.Names()
	}
	if k.before != nil && k.before.side.revision != nil { // the same on both sides
		k = k.before
	}
	around := c.Around()
	return slices.DeleteFunc(k.mentioning(ctx, names), func(pkg string) bool { return !slices.Contains(around, pkg) })
}

// keptOn is what is kept for one release.
type keptOn struct {
	*kept
	release   string
	releases  []string // all that are judged
	outlineOf func(pkg string) *catalog.Package
}

func (k *kept) on(ctx context.Context, release string, releases []string) keptOn {
	return keptOn{k, release, releases, func(pkg string) *catalog.Package { return k.outline(ctx, pkg, release, releases) }}
}

func (k keptOn) Channels(pkg string) []string    { return k.outlineOf(pkg).ChannelNames() }
func (k keptOn) BundleNames(pkg string) []string { return k.outlineOf(pkg).BundleNames() }

func (k keptOn) Outlines(ctx context.Context, names []string) []*catalog.Package {
	all := make([]*catalog.Package, len(names))
	if parallel.For(ctx, k.sources.Jobs, len(names), func(i int) { all[i] = k.outlineOf(names[i]) }) != nil {
		return nil
	}
	return all
}

func (k keptOn) read(ctx context.Context, into *Package) (*catalog.Package, error) {
	return k.build(ctx, into, k.release, k.releases), context.Cause(ctx)
}
