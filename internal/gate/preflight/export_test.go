package preflight

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// HasAmbiguousPath reports whether crdify gives one path to two parts of a schema.
func HasAmbiguousPath(n *schema.Node) bool {
	nested := children(n)
	return pathsCollide(nested, nil) || slices.ContainsFunc(nested, func(c child) bool { return HasAmbiguousPath(c.node) })
}

// Each calls visit with crdify's path and check for every failure.
func (f *Failures) Each(path string, visit func(path, check string)) {
	if f == nil {
		return
	}
	for _, failed := range f.here {
		visit(path, failed.check)
	}
	for segment, child := range f.children {
		child.Each(path+segment, visit)
	}
}
