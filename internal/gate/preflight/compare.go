package preflight

import (
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/validations"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// compare finds the failures at and beneath a path of the old schema. A nil
// next means that the new schema lacks the path.
func (c *Checker) compare(old, next *schema.Node) *Failures {
	if old == nil || old.Shape == schema.ShapeOf(next) {
		return nil
	}
	return c.trees.Get(digests{old.Shape, schema.ShapeOf(next)}, func() *Failures {
		failures := c.compareOne(old, next)
		before, after := children(old), children(next)
		descend, flat := c.compare, pathsCollide(before, after)
		if flat {
			before, after, descend = descendants(old), descendants(next), c.compareOne
		}
		counterparts := make(map[string]*schema.Node, len(after))
		for _, child := range after {
			counterparts[child.segment] = child.node
		}
		for _, child := range before {
			failures = failures.with(child.segment, descend(child.node, counterparts[child.segment]))
		}
		return failures.flattened(flat)
	})
}

func (c *Checker) compareOne(old, next *schema.Node) *Failures {
	key := localKey(old, next)
	if key[0] == key[1] {
		return nil
	}
	failed := c.nodes.Get(key, func() []failure { return c.runChecks(old, next) })
	if len(failed) == 0 {
		return nil
	}
	return &Failures{old: old, next: next, here: failed}
}

func localKey(old, next *schema.Node) digests {
	if next == nil {
		return digests{old.Local}
	}
	return digests{old.Local, next.Local}
}

// runChecks is validations.CompareProperties without its deep copies, and
// without the text of the "unhandled" error, which is slow to make.
func (c *Checker) runChecks(old, next *schema.Node) []failure {
	var failed []failure
	if next == nil {
		failed = append(failed, failure{check: fieldRemoval, text: "removed field"})
		next = &schema.Node{}
	}
	// Each comparator blanks its keyword, so these must be copies.
	a, b := old.Keywords, next.Keywords
	a.Items, b.Items = nil, nil
	a.OneOf, b.OneOf = schema.BranchProps(old.OneOf), schema.BranchProps(next.OneOf)
	for _, check := range c.nodeChecks {
		outcome := check.Compare(&a, &b)
		for _, text := range outcome.Errors {
			failed = append(failed, failure{outcome.Name, text})
		}
	}
	if !equality.Semantic.DeepEqual(&a, &b) || !sameAttached(old, next) {
		failed = append(failed, failure{check: unhandled})
	}
	return failed
}

// sameAttached compares the subtrees that crdify leaves on a node and that no
// comparator claims.
func sameAttached(a, b *schema.Node) bool {
	same := func(a, b *schema.Node) bool { return schema.HashOf(a) == schema.HashOf(b) }
	return same(a.Values, b.Values) && same(a.Not, b.Not) &&
		slices.EqualFunc(a.AllOf, b.AllOf, same) && slices.EqualFunc(a.AnyOf, b.AnyOf, same)
}

// unhandledText is crdify's own wording of the "unhandled" error for two nodes.
func (c *Checker) unhandledText(old, next *schema.Node) string {
	return c.texts.Get(localKey(old, next), func() string {
		a, b := old.LocalProps(), &v1.JSONSchemaProps{}
		if next != nil {
			b = next.LocalProps()
		}
		a.Items, b.Items = nil, nil
		for _, outcome := range validations.CompareProperties(a, b, config.EnforcementPolicyError, c.nodeChecks...) {
			if outcome.Name == unhandled && len(outcome.Errors) > 0 {
				return outcome.Errors[0]
			}
		}
		return ""
	})
}
