// Package changelog writes the migration notes between two releases' CRDs, in Markdown.
package changelog

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// Release is one side of the comparison.
type Release struct {
	Name string
	CRDs []*crd.CRD
}

// Options says how much to write.
type Options struct {
	// All adds new fields and changes that ask nothing of users, and names every
	// place of a change that is repeated.
	All bool
}

// Write writes the notes for users who go from old to next.
func Write(w io.Writer, old, next Release, options Options) error {
	p := page{Options: options, printed: map[string]string{}}
	p.write(old.Name, next.Name, compareReleases(old, next, options))
	_, err := io.WriteString(w, p.String())
	return err
}

// releaseChanges holds every difference between two releases.
type releaseChanges struct {
	removed, added []*crd.CRD
	kinds          []kindChanges // those that break something come first
}

func compareReleases(old, next Release, options Options) releaseChanges {
	r := releaseChanges{removed: byKind(old.CRDs), added: byKind(next.CRDs)}
	r.pair(options, func(a, b *crd.CRD) bool { return a.Name() == b.Name() })
	r.pair(options, func(a, b *crd.CRD) bool { return kindOf(a) == kindOf(b) })
	slices.SortStableFunc(r.kinds, func(a, b kindChanges) int {
		return cmp.Or(sorting.TrueFirst(a.breaks(), b.breaks()), sorting.TrueFirst(a.migrationBreaks(), b.migrationBreaks()), compareKinds(a.next, b.next))
	})
	return r
}

// pair compares the CRDs that have exactly one counterpart, and takes them off the lists.
func (r *releaseChanges) pair(options Options, same func(a, b *crd.CRD) bool) {
	r.removed = slices.DeleteFunc(r.removed, func(old *crd.CRD) bool {
		matches := func(next *crd.CRD) bool { return same(old, next) }
		i := slices.IndexFunc(r.added, matches)
		if i < 0 || slices.ContainsFunc(r.added[i+1:], matches) {
			return false
		}
		if k := compareKind(old, r.added[i], options); !k.empty() {
			r.kinds = append(r.kinds, k)
		}
		r.added = slices.Delete(r.added, i, i+1)
		return true
	})
}

func kindOf(c *crd.CRD) string { return c.Head().Spec.Names.Kind }

func compareKinds(a, b *crd.CRD) int {
	return cmp.Or(strings.Compare(kindOf(a), kindOf(b)), strings.Compare(a.Name(), b.Name()))
}

func byKind(crds []*crd.CRD) []*crd.CRD {
	return slices.SortedStableFunc(slices.Values(crds), compareKinds)
}
