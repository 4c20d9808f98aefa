package source

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
)

// outlineKind is where the cache keeps the outlines of a repository's packages.
const outlineKind = "outline"

// outlines holds a package's channels and bundles, without their content, on each OpenShift release.
type outlines struct {
	// Distinct is short, as most releases have the same.
	Distinct []*catalog.Package
	// ByRelease points into Distinct.
	ByRelease map[string]int
}

// outline reads a package once for all releases, and one that has not changed once for both sides of a change.
func (k *kept) outline(ctx context.Context, pkg, release string, releases []string) *catalog.Package {
	if k.after != nil && !k.changed(pkg) {
		return k.after.outline(ctx, pkg, release, releases)
	}
	all := k.outlines.Get(pkg, func() outlines {
		stamp := k.stamp(pkg).sum
		key := fmt.Sprintf("%s %q", stamp, releases)
		if known := new(outlines); stamp != "" && k.sources.Cache.GetValue(outlineKind, key, known) {
			return *known
		}
		p := k.sources.Package(ctx, pkg)
		read := k.readOutlines(ctx, p, releases)
		if k.stampHeld(ctx, p) && !slices.ContainsFunc(read.Distinct, (*catalog.Package).Opaque) {
			k.sources.Cache.PutValue(outlineKind, key, read)
		}
		return read
	})
	if i, isJudged := all.ByRelease[release]; isJudged {
		return all.Distinct[i]
	}
	return nil
}

func (k *kept) readOutlines(ctx context.Context, p *Package, releases []string) outlines {
	p.lister = manifest.NewParser()
	all := outlines{ByRelease: map[string]int{}}
	for _, release := range releases {
		var outline *catalog.Package
		if (k.before != nil || k.after != nil) && k.changed(p.name) {
			outline = k.build(ctx, p, release, releases).Outline().Seal()
		} else {
			outline = k.operator(ctx, p, releases).Outline(ctx, release).Seal()
		}
		i := slices.IndexFunc(all.Distinct, func(known *catalog.Package) bool {
			return known.Fingerprint == outline.Fingerprint && slices.EqualFunc(known.Bundles, outline.Bundles, sameTraits)
		})
		if i < 0 {
			i, all.Distinct = len(all.Distinct), append(all.Distinct, outline)
		}
		all.ByRelease[release] = i
	}
	return all
}

// sameTraits compares the properties that a fingerprint leaves out.
func sameTraits(a, b catalog.Bundle) bool { return reflect.DeepEqual(a.Traits, b.Traits) }
