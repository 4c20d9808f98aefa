package source

import (
	"context"
	"slices"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/version"
)

// packageStamp lets the cache tell, without reading a file, that a package of a repository is as it was in an earlier run.
type packageStamp struct {
	// sum names the program and all that the package is built from. It is empty if that cannot be told.
	sum string
	// places holds the identity of each of the package's places, when sum was taken.
	places []string
}

// Stamp stays the same only while this program would read a repository's package in the same way.
// It is empty for any other source, and whenever it cannot tell. Take it before the package is read.
func (s *Source) Stamp(pkg string) string {
	if s.kept == nil || len(s.amendments) > 0 {
		return ""
	}
	return s.kept.stamp(pkg).sum
}

// StampHeld reports whether the source's Stamp accounts for all that has been read of the package.
func (p *Package) StampHeld(ctx context.Context, s *Source) bool {
	return s.Stamp(p.name) != "" && s.kept.stampHeld(ctx, p)
}

// stamp is only for the work tree as it is on disk: with no edits in memory, nothing that git fills in, and no --bundles.
func (k *kept) stamp(pkg string) packageStamp {
	s := k.sources
	if s.Cache == nil || s.revision != nil || k.view.under != nil || k.before != nil || k.after != nil || len(s.bundleDirs) > 0 {
		return packageStamp{}
	}
	return k.stamps.Get(pkg, func() packageStamp {
		basis, identities := k.Basis(pkg), k.identities(pkg)
		if basis == "" {
			return packageStamp{}
		}
		files := stampOf(k.Places(pkg), time.Now())
		if files == "" || version.Fingerprint() == "" {
			return packageStamp{}
		}
		return packageStamp{version.Fingerprint() + basis + files, identities}
	})
}

// stampHeld looks at the package's places again. If a file changes during a run, the earlier stamp can never
// return, so an entry under it does no harm. But a folder that comes during a run may go again, and leave no trace.
func (k *kept) stampHeld(ctx context.Context, p *Package) bool {
	stamp := k.stamp(p.name)
	return stamp.sum != "" && ctx.Err() == nil && !p.unstamped.Load() && slices.Equal(stamp.places, k.identities(p.name))
}

func (k *kept) identities(pkg string) []string {
	return lists.Map(k.Places(pkg), func(path string) string {
		state, _ := stateOf(path) // a missing file has no identity
		return state.identity
	})
}
