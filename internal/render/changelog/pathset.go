package changelog

import (
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// pathSet is a set of paths, as a tree of their steps.
type pathSet struct {
	whole bool
	below map[schema.Step]*pathSet
}

func (t *pathSet) add(path schema.Path) {
	for _, step := range path {
		if t.below == nil {
			t.below = map[schema.Step]*pathSet{}
		}
		if t.below[step] == nil {
			t.below[step] = &pathSet{}
		}
		t = t.below[step]
	}
	t.whole = true
}

// find returns nil when the path neither lies beneath one of the set nor leads to one.
func (t *pathSet) find(path schema.Path) *pathSet {
	for _, step := range path {
		if t == nil || t.whole {
			break
		}
		t = t.below[step]
	}
	return t
}

func (t *pathSet) touches(path schema.Path) bool { return t.find(path) != nil }

// removeFrom drops the fields that are in the set. A field with only some members
// in the set gives way to its other members.
func (t *pathSet) removeFrom(fields []unmatched) (left []unmatched) {
	for _, s := range fields {
		if found := t.find(s.path); found == nil {
			left = append(left, s)
		} else if !found.whole {
			left = append(left, t.removeFrom(s.members())...)
		}
	}
	return left
}
