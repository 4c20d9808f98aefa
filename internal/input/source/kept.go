package source

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/base/parallel"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
)

// kept is a repository or a folder of bundles: packages as their maintainers keep them.
type kept struct {
	*repository.Repository
	// name is the folder as the user gave it.
	name    string
	sources *Sources
	view    *view
	// Where one is compared with another, the later has before, and the earlier has after.
	before, after *kept
	// sameSource means that those two are views of one folder, which tell what has changed.
	sameSource bool

	changes  memo.Table[string, bool]
	stamps   memo.Table[string, packageStamp]
	outlines memo.Table[string, outlines] // by package
	mentions *mentions
}

// mentions remembers which packages of a repository mention a name.
type mentions struct {
	mu       sync.Mutex
	packages map[string][]string
}

// follow lets a repository take in what has changed since another, though that is not rendered yet.
func (k *kept) follow(before *kept, sameSource bool) {
	k.before, before.after = before, k
	k.sameSource, before.sameSource = sameSource, sameSource
}

// DropOthersReleases is for a user who names a target: one package's folder then need not keep to the releases that its neighbours map.
func (s *Source) DropOthersReleases() {
	if s != nil && s.kept != nil && s.kept.OffersOnlyOthers() {
		s.Releases = nil
	}
}

// operator is a package on one side of a change.
type operator struct {
	*repository.Operator
	// mended lists the files and folders whose syntax the change mends, by their paths on the later side.
	mended []string
}

// operator lets the earlier side read a file as the change mends it, if that changes nothing but its
// syntax. Otherwise the change would seem to add all that the file declares.
func (k *kept) operator(ctx context.Context, p *Package, releases []string) operator {
	return p.operators.Get(k, func() operator {
		o, files := operator{Operator: k.Operator(ctx, p.name, reader{p, k.view})}, k.view
		for count := -1; k.after != nil && count < len(o.mended); { // one file may hide the fault of the next
			count = len(o.mended)
			var overlay disk.Overlay
			for _, path := range slices.Sorted(maps.Keys(o.Unreadable(ctx, releases))) {
				if later := k.pathIn(k.after, path); !slices.Contains(o.mended, later) && borrowMends(&overlay, files.Disk, path, k.after.view.Disk, later) {
					o.mended = append(o.mended, later)
				}
			}
			if count < len(o.mended) {
				files = files.with(&overlay)
				o.Operator = k.On(files.Disk).Operator(ctx, p.name, reader{p, files})
			}
		}
		return o
	})
}

// pathIn is the same place on the other side of a change.
func (k *kept) pathIn(other *kept, path string) string {
	relative, _ := filepath.Rel(k.name, path)
	return filepath.Join(other.name, relative)
}

func (k *kept) build(ctx context.Context, p *Package, release string, releases []string) *catalog.Package {
	o, otherSide := k.operator(ctx, p, releases), cmp.Or(k.before, k.after)
	if otherSide == nil {
		return o.AsItIs(ctx, release, releases)
	}
	other, base := otherSide.operator(ctx, p, releases), cmp.Or(k.before, k).operator(ctx, p, releases)
	built := o.Build(ctx, release, base.Operator, releases)
	if built.Empty() || built.Opaque() {
		return built
	}
	// A bundle that only one side cannot read leaves open what the change does, even if it has no edge.
	var notices []catalog.Notice
	unreadable, known := o.Unreadable(ctx, nil), other.Unreadable(ctx, nil)
	for _, path := range slices.Sorted(maps.Keys(unreadable)) {
		if _, both := known[k.pathIn(otherSide, path)]; !both {
			notices = append(notices, unreadable[path])
		}
	}
	for _, path := range other.mended {
		notices = append(notices, catalog.Notice{
			Kind: rule.BaselineUnreadable, File: filepath.ToSlash(path),
			Message: "the change mends the syntax of " + filepath.ToSlash(path) + ", and the upgrades that it declares count as old",
		})
	}
	if len(notices) == 0 {
		return built
	}
	built.Notices = append(built.Notices, notices...)
	return built.Seal()
}

// changed reports whether a package may differ between two that are compared.
func (k *kept) changed(pkg string) bool {
	switch {
	case k.before != nil:
		return k.before.changed(pkg)
	case !k.sameSource:
		return true
	}
	return k.changes.Get(pkg, func() bool {
		places := slices.Compact(slices.Sorted(slices.Values(slices.Concat(k.Places(pkg), k.after.Places(pkg)))))
		return slices.ContainsFunc(places, k.view.differsFrom(k.after.view))
	})
}

// mentioning searches only for the names that it has not searched for yet.
func (k *kept) mentioning(ctx context.Context, names []string) []string {
	if k.after != nil && k.sameSource { // what has not changed is as it is now
		return slices.Concat(k.after.mentioning(ctx, names), slices.DeleteFunc(k.Around(), func(pkg string) bool { return !k.changed(pkg) }))
	}
	k.mentions.mu.Lock()
	defer k.mentions.mu.Unlock()
	if k.mentions.packages == nil {
		k.mentions.packages = map[string][]string{}
	}
	known, all := k.mentions.packages, k.Around()
	fresh := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return known[name] != nil })
	found := make([][]string, len(all))
	if len(fresh) > 0 && parallel.For(ctx, k.sources.Jobs, len(all), func(i int) { found[i] = k.Mentions(all[i], fresh) }) != nil {
		return nil
	}
	var packages []string
	for _, name := range fresh {
		known[name] = []string{}
	}
	for i, pkg := range all {
		for _, name := range found[i] {
			known[name] = append(known[name], pkg)
		}
	}
	for _, name := range names {
		packages = append(packages, known[name]...)
	}
	return packages
}

// Around is Names, with the rest of the repository if the source is one package of it.
func (c *Catalog) Around() []string {
	if c.source.kept == nil {
		return c.Names()
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.source.kept.Around(), c.Names()))))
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
	if k.before != nil && k.sameSource { // the same on both sides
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
