package preflight

import (
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/crdify/pkg/validations"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// HasAmbiguousPath reports whether crdify gives one path to two parts of a schema.
func HasAmbiguousPath(n *schema.Node) bool {
	below := new(Checker).children(nested{node: n})
	return pathsCollide(below, nil) || slices.ContainsFunc(below, func(c nested) bool { return HasAmbiguousPath(c.node) })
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

// NodeChecks lists the comparators that the checker's engine has.
func (c *Checker) NodeChecks() []validations.Comparator[v1.JSONSchemaProps] { return c.nodeChecks }
