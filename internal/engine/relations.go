package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

// fewPackages is how many packages are still audited faster by searching for their neighbours than by reading all.
const fewPackages = 8

// surroundings is what stands around a package: the other packages.
type surroundings struct {
	// before is nil unless the baseline is a catalog.
	now, before *dependencies.Index
	// affected names the packages around on whose edges a change bears.
	affected func() []string
	// outlines are the packages that now holds.
	outlines func() []*catalog.Package
	memory   *dependencies.Memory
}

// bearsAnewOn reports whether the other packages no longer do the same to one.
func (s *surroundings) bearsAnewOn(p *catalog.Package) bool {
	return s.now.Of(p).Digest() != s.before.Of(p).Digest()
}

// disturbedBy reports whether an edited package would do to another that may require it what it does on neither side of the change.
func (s *surroundings) disturbedBy(edited *catalog.Package) bool {
	others := lists.Filter(s.outlines(), func(p *catalog.Package) bool { return p.Name != edited.Name })
	index := sync.OnceValue(func() *dependencies.Index { return s.memory.Index(withOwn(others, cmp.Or(edited.Published, edited))) })
	return slices.ContainsFunc(others, func(p *catalog.Package) bool {
		if !slices.ContainsFunc(p.Bundles, func(b catalog.Bundle) bool { return len(b.Requires) > 0 }) {
			return false
		}
		effect := index().Of(p).Digest()
		return effect != s.now.Of(p).Digest() && (s.before == nil || effect != s.before.Of(p).Digest())
	})
}

// indexOfAll may be shared by the runs that have the same catalog.
func (r *run) indexOfAll(ctx context.Context, c, otherSide *source.Catalog) *dependencies.Index {
	return r.indexes.Get(c, func() *dependencies.Index { return r.indexed.Index(known(ctx, c.Outlines(ctx, c.Around()), otherSide)) })
}

// known takes from the other side of a change each package that cannot be read, which is not the same as gone.
// It leaves out the bundles that nothing publishes yet, as they meet no requirement.
func known(ctx context.Context, outlines []*catalog.Package, otherSide *source.Catalog) []*catalog.Package {
	return lists.Map(outlines, func(p *catalog.Package) *catalog.Package {
		if otherSide == nil || !p.Opaque() || !slices.Contains(otherSide.Around(), p.Name) {
			return cmp.Or(p.Published, p)
		}
		return append(otherSide.Outlines(ctx, []string{p.Name}), p)[0] // there is none if ctx has ended
	})
}

// everything is the surroundings that hold every package.
func (r *run) everything(ctx context.Context) *surroundings {
	s := &surroundings{now: r.indexOfAll(ctx, r.catalog, r.before())}
	s.memory, s.outlines = r.indexed, sync.OnceValue(func() []*catalog.Package { return r.catalog.Outlines(ctx, r.catalog.Around()) })
	if r.before() != nil {
		s.before = r.indexOfAll(ctx, r.before(), nil)
	}
	s.affected = sync.OnceValue(func() []string { return s.among(r.catalog.Outlines(ctx, r.catalog.Names())) })
	return s
}

func (s *surroundings) among(outlines []*catalog.Package) []string {
	return lists.Map(lists.Filter(outlines, s.bearsAnewOn), func(p *catalog.Package) string { return p.Name })
}

// searches reports whether the run finds a package's neighbours by searching the files of the others.
func (r *run) searches() bool { return r.few && r.catalog.IsBuilt() }

// versions is the package on each side of a change, or else by itself.
func (j *job) versions() []*catalog.Package {
	if j.run.before() == nil {
		return []*catalog.Package{j.listed}
	}
	return []*catalog.Package{j.listed, j.former.listing()}
}

// searchAhead looks in one pass for the names that the jobs on a package would each look for. The catalog remembers what it finds.
func searchAhead(ctx context.Context, jobs []*job) {
	if len(jobs) > 1 && jobs[0].run.searches() {
		names := lists.Map(jobs, func(j *job) []string { return j.run.indexed.FirstSought(j.versions()) })
		jobs[0].run.catalog.Mentioning(ctx, sortedSet(slices.Concat(names...)))
	}
}

// surround reads of a repository only the packages that can bear on this one.
func (j *job) surround(ctx context.Context) *surroundings {
	r := j.run
	if !r.searches() {
		return r.whole()
	}
	versions := j.versions()
	others, bounded := j.neighbours(ctx, r.catalog, versions)
	if !bounded {
		return r.whole()
	}
	s := &surroundings{now: r.indexed.Index(known(ctx, withOwn(others, j.listed), r.before()))}
	s.affected, s.memory, s.outlines = func() []string { return s.among(others) }, r.indexed, func() []*catalog.Package { return others }
	if r.before() == nil {
		return s
	}
	earlier, bounded := j.neighbours(ctx, r.before(), versions)
	if !bounded {
		return r.whole()
	}
	s.before = r.indexed.Index(withOwn(earlier, j.former.listing()))
	return s
}

func (j *job) neighbours(ctx context.Context, c *source.Catalog, versions []*catalog.Package) (outlines []*catalog.Package, bounded bool) {
	return j.run.indexed.Neighbours(versions, func(names []string) []*catalog.Package {
		found := sets.New(c.Mentioning(ctx, names)...)
		return c.Outlines(ctx, sets.List(found.Delete(j.listed.Name)))
	})
}

// withOwn keeps the order of names, which the messages follow.
func withOwn(others []*catalog.Package, own *catalog.Package) []*catalog.Package {
	return slices.SortedFunc(slices.Values(append(slices.Clip(others), own)), func(a, b *catalog.Package) int { return cmp.Compare(a.Name, b.Name) })
}
