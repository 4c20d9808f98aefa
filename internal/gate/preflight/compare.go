package preflight

import (
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/validations"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// subtree is equal for two subtrees that the engine cannot tell apart.
type subtree struct {
	content, empties schema.Digest
	inBranch         bool
}

func (c *Checker) subtreeOf(n nested) subtree {
	key := subtree{content: schema.ShapeOf(n.node)}
	if c.engine.ReadsDescriptions() {
		key.content = schema.HashOf(n.node)
	}
	if c.engine.Literal {
		key.empties = schema.EmptiesOf(n.node)
	}
	return key
}

// local is equal for two nodes that the engine's comparators cannot tell apart.
type local struct {
	keywords, items schema.Digest
	description     string
	empties         string
}

func (c *Checker) localOf(n *schema.Node) local {
	if n == nil {
		return local{}
	}
	key := local{keywords: n.Local}
	if c.engine.ItemsAttached {
		key.items = schema.HashOf(n.Items)
	}
	if c.engine.Literal {
		key.description, key.empties = n.Keywords.Description, c.emptiesSeen(n)
	}
	return key
}

func (c *Checker) localKey(old, next *schema.Node) [2]local {
	return [2]local{c.localOf(old), c.localOf(next)}
}

// emptiesSeen names the empty keywords, such as required: [], that crdify still sees on a node after
// it has dropped the node's fields and each check has blanked its own keyword.
func (c *Checker) emptiesSeen(n *schema.Node) string {
	if n.Empties == (schema.Digest{}) {
		return ""
	}
	seen := slices.DeleteFunc(n.EmptyKeywords(), func(keyword string) bool { return keyword == "properties" || c.checkOf(keyword) != unhandled })
	attached := schema.Children{Values: n.Values, Not: n.Not, AllOf: n.AllOf, AnyOf: n.AnyOf, OneOf: n.OneOf}
	if c.engine.ItemsAttached {
		attached.Items = n.Items
	}
	place := 0
	attached.Each(func(child *schema.Node) {
		place++
		if child.Empties != (schema.Digest{}) {
			seen = append(seen, strconv.Itoa(place), string(child.Empties[:]))
		}
	})
	return strings.Join(seen, " ")
}

func (c *Checker) compareRoots(old, next *schema.Node) *Failures {
	return c.compare(nested{node: old}, nested{node: next})
}

// compare finds the failures at and beneath a path of the old schema. A next
// with no node means that the new schema lacks the path.
func (c *Checker) compare(old, next nested) *Failures {
	key := [2]subtree{c.subtreeOf(old), c.subtreeOf(next)}
	if old.node == nil || key[0] == key[1] {
		return nil
	}
	key[0].inBranch = old.inBranch || next.inBranch
	return c.trees.Get(key, func() *Failures {
		failures := c.compareOne(old, next)
		before, after := c.children(old), c.children(next)
		descend, flat := c.compare, pathsCollide(before, after)
		if flat {
			before, after, descend = c.descendants(old), c.descendants(next), c.compareOne
		}
		counterparts := make(map[string]nested, len(after))
		for _, child := range after {
			counterparts[child.segment] = child
		}
		for _, child := range before {
			failures = failures.with(child.segment, descend(child, counterparts[child.segment]))
		}
		return failures.flattened(flat)
	})
}

func (c *Checker) compareOne(old, next nested) *Failures {
	was, is := c.lastAtPath(old.node), c.lastAtPath(next.node)
	key := c.localKey(was, is)
	if key[0] == key[1] {
		return nil
	}
	failed := c.nodes.Get(key, func() []failure { return c.runChecks(was, is) })
	if len(failed) == 0 {
		return nil
	}
	inBranch, ownBranch := old.inBranch || next.inBranch, was != old.node || is != next.node
	return &Failures{old: was, next: is, here: failed, branch: inBranch || ownBranch, ownBranch: ownBranch && !inBranch}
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
	if !c.engine.ItemsAttached {
		a.Items, b.Items = nil, nil
	}
	a.OneOf, b.OneOf = schema.BranchProps(old.OneOf), schema.BranchProps(next.OneOf)
	for _, check := range c.nodeChecks {
		outcome := check.Compare(&a, &b)
		for _, text := range outcome.Errors {
			failed = append(failed, failure{outcome.Name, text})
		}
	}
	if !equality.Semantic.DeepEqual(&a, &b) || !c.sameAttached(old, next) {
		failed = append(failed, failure{check: unhandled})
	}
	return failed
}

// sameAttached compares the subtrees that crdify leaves on a node and that no
// comparator claims.
func (c *Checker) sameAttached(a, b *schema.Node) bool {
	same := func(a, b *schema.Node) bool { return schema.HashOf(a) == schema.HashOf(b) }
	was, is := c.localOf(a), c.localOf(b)
	return was.items == is.items && was.empties == is.empties && same(a.Values, b.Values) && same(a.Not, b.Not) &&
		slices.EqualFunc(a.AllOf, b.AllOf, same) && slices.EqualFunc(a.AnyOf, b.AnyOf, same)
}

// unhandledText is crdify's own wording of the "unhandled" error for two nodes.
func (c *Checker) unhandledText(old, next *schema.Node) string {
	return c.texts.Get(c.localKey(old, next), func() string {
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
