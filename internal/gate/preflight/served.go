package preflight

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/crd"
)

// servedPairs compares every two served versions of next, lower to higher.
func (c *Checker) servedPairs(old, next *crd.CRD) []ServedPair {
	var pairs []ServedPair
	versions := served(next)
	for i, lower := range versions {
		for _, higher := range versions[i+1:] {
			var known *Failures
			if a, b := old.Version(lower.Name), old.Version(higher.Name); !c.engine.Unforgiving && a != nil && b != nil && a.Served && b.Served {
				known = c.compareRoots(a.Schema, b.Schema)
			}
			pair := ServedPair{Lower: lower.Name, Higher: higher.Name}
			pair.Failures, pair.ByChance = c.forgive(c.compareRoots(lower.Schema, higher.Schema), place{under: known})
			if pair.Failures != nil || pair.ByChance != nil {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

// forgive drops each failure that the old CRD gave too, in the same words.
func (c *Checker) forgive(now *Failures, before place) (left, byChance *Failures) {
	if now == nil {
		return nil, nil
	}
	known := before.failures()
	for _, f := range now.here {
		switch {
		case f.check == fieldRemoval && !c.engine.Literal: // not among the checks on served pairs
		case !known.has(f.check) || !c.sameWords(f, now, known):
			left = left.add(now, f)
		case f.check == required && now.newlyRequired().Len() > 1:
			byChance = byChance.add(now, f)
		}
	}
	for segment, child := range now.children {
		childLeft, childByChance := c.forgive(child, before.step(segment))
		left, byChance = left.with(segment, childLeft), byChance.with(segment, childByChance)
	}
	return left.flattened(now.flat), byChance.flattened(now.flat)
}

func (c *Checker) sameWords(f failure, now, known *Failures) bool {
	switch {
	case c.localKey(now.old, now.next) == c.localKey(known.old, known.next):
		return true
	case f.check == required:
		// crdify lists these names in map order, so the words may agree
		// exactly when the names do.
		return now.newlyRequired().Equal(known.newlyRequired())
	case f.check == unhandled:
		return c.unhandledText(now.old, now.next) == c.unhandledText(known.old, known.next)
	}
	return slices.Contains(known.here, f)
}

func (f *Failures) newlyRequired() sets.Set[string] {
	return sets.New(f.next.Keywords.Required...).Delete(f.old.Keywords.Required...)
}
