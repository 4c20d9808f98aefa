package preflight

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
)

// Blames reports whether a change between two root schemas is among the reasons
// for their failures.
func (c *Checker) Blames(f *Failures, change *schemadiff.Change) bool {
	path := change.Path
	if change.Kind == schemadiff.RequiredAdded || change.Kind == schemadiff.RequiredRemoved {
		path = path[:len(path)-1]
	}
	at := place{under: f}
	for _, step := range path {
		// A map's value schema is part of the map's own node, so any edit fails it.
		attached := step.Kind == schema.IntoValues || step.Kind == schema.IntoItems && c.engine.ItemsAttached
		if attached && at.failures().hasOnNode(unhandled) {
			return true
		}
		at = at.step(c.segmentOf(step))
		if at.under == nil {
			return false
		}
	}
	if c.engine.SharedPaths && isBranching(change.Keyword) {
		return at.failsInBranch()
	}
	switch change.Kind {
	case schemadiff.FieldAdded, schemadiff.RequiredRemoved:
		return false
	case schemadiff.EnumValueAdded:
		return c.engine.NoEnumAdditions && at.failures().hasOnNode("enum")
	case schemadiff.DescriptionEdited:
		return c.engine.Literal && at.failures().hasOnNode(unhandled)
	case schemadiff.FieldRemoved, schemadiff.TypeChanged:
		return at.failures() != nil
	case schemadiff.AlternativesChanged, schemadiff.ValuesChanged, schemadiff.KeywordChanged:
		if at.beneath(change.Keyword) {
			return true
		}
		fallthrough
	default:
		return at.failures().hasOnNode(c.checkOf(change.Keyword))
	}
}

// isBranching reports the keywords whose schemas may share their node's path.
func isBranching(keyword string) bool {
	switch keyword {
	case "allOf", "anyOf", "oneOf", "not", "patternProperties", "additionalItems", "definitions", "dependencies":
		return true
	}
	return false
}

// hasOnNode leaves out the failures of a branch that stands in for its node.
func (f *Failures) hasOnNode(check string) bool { return f.has(check) && !f.branch }

func (p place) beneath(keyword string) bool {
	return p.anyBeneath(func(path string, _ *Failures) bool {
		return path == "."+keyword || strings.HasPrefix(path, "."+keyword+"[")
	})
}

// failsInBranch reports a failure on a schema that a branch put at or beneath the path.
func (p place) failsInBranch() bool {
	here := p.failures()
	return here != nil && here.branch || p.anyBeneath(func(_ string, f *Failures) bool { return f.branch && !f.ownBranch })
}

func (p place) anyBeneath(wanted func(path string, f *Failures) bool) bool {
	if p.under == nil {
		return false
	}
	for path, f := range p.under.children {
		if rest, found := strings.CutPrefix(path, p.rest); found && rest != "" && wanted(rest, f) {
			return true
		}
	}
	return false
}

// checkOf names the check that claims a keyword.
func (c *Checker) checkOf(keyword string) string {
	if slices.Contains(c.checkNames, keyword) {
		return keyword
	}
	return unhandled
}
