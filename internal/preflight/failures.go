package preflight

import (
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/schema"
	"github.com/catalog-audit/catalog-audit/internal/schemadiff"
)

// The names of crdify's checks that need care of their own.
const (
	fieldRemoval = "existingFieldRemoval"
	required     = "required"
	unhandled    = "unhandled"
)

// Failures holds the failed checks at a schema path and beneath it. Nil holds none.
type Failures struct {
	old, next *schema.Node
	here      []failure
	children  map[string]*Failures
}

type failure struct{ check, text string }

func (f *Failures) add(failed failure) *Failures {
	if f == nil {
		f = &Failures{}
	}
	f.here = append(f.here, failed)
	return f
}

func (f *Failures) with(segment string, child *Failures) *Failures {
	if child == nil {
		return f
	}
	if f == nil {
		f = &Failures{}
	}
	if f.children == nil {
		f.children = map[string]*Failures{}
	}
	f.children[segment] = child
	return f
}

func (f *Failures) child(segment string) *Failures {
	if f == nil {
		return nil
	}
	return f.children[segment]
}

func (f *Failures) has(check string) bool {
	return f != nil && slices.ContainsFunc(f.here, func(failed failure) bool { return failed.check == check })
}

// First names the first failure by crdify's path and check.
func (f *Failures) First() (path, check string) {
	path = "^"
	for len(f.here) == 0 {
		segment := slices.Min(slices.Collect(maps.Keys(f.children)))
		path, f = path+segment, f.children[segment]
	}
	return path, f.here[0].check
}

// CausedBy reports whether a change between the two root schemas is among the
// reasons for these failures.
func (f *Failures) CausedBy(change *schemadiff.Change) bool {
	path := change.Path
	if change.Kind == schemadiff.RequiredAdded || change.Kind == schemadiff.RequiredRemoved {
		path = path[:len(path)-1]
	}
	for _, step := range path {
		// A map's value schema is part of the map's own node, so any edit fails it.
		if step.Kind == schema.IntoValues && f.has(unhandled) {
			return true
		}
		if f = f.child(segmentOf(step)); f == nil {
			return false
		}
	}
	switch change.Kind {
	case schemadiff.FieldAdded, schemadiff.RequiredRemoved:
		return false
	case schemadiff.FieldRemoved, schemadiff.TypeChanged:
		return f != nil
	case schemadiff.AlternativesChanged, schemadiff.ValuesChanged, schemadiff.KeywordChanged:
		if f.beneath(change.Keyword) {
			return true
		}
	}
	return f.has(checkOf(change.Keyword))
}

func (f *Failures) beneath(keyword string) bool {
	if f == nil {
		return false
	}
	for segment := range f.children {
		if segment == "."+keyword || strings.HasPrefix(segment, "."+keyword+"[") {
			return true
		}
	}
	return false
}

// checkOf names the check that claims a keyword.
func checkOf(keyword string) string {
	switch keyword {
	case "type", required, "enum", "default", "pattern", "nullable", "oneOf", "description",
		"minimum", "minLength", "minItems", "minProperties", "maximum", "maxLength", "maxItems", "maxProperties":
		return keyword
	}
	return unhandled
}
