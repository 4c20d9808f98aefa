package apiserver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// runsRules reports whether validating the node's default may run a CEL rule.
func runsRules(n *schema.Node) bool {
	return n.HasRules && n.Keywords.Default != nil && meetsRule(n, keysOfDefault(n))
}

// meetsRule reports whether a value with no other keys than these may meet a rule.
func meetsRule(n *schema.Node, keys []string) bool {
	return n != nil && n.HasRules && (len(n.Keywords.XValidations) > 0 || meetsRule(n.Items, keys) || meetsRule(n.Values, keys) ||
		slices.ContainsFunc(keys, func(key string) bool { return meetsRule(n.Property(key), keys) }))
}

// keysOfDefault lists the keys at every depth of a node's default.
func keysOfDefault(n *schema.Node) []string {
	var value any
	if n.Keywords.Default == nil || json.Unmarshal(n.Keywords.Default.Raw, &value) != nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(appendKeys(nil, value))))
}

func appendKeys(keys []string, value any) []string {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			keys = appendKeys(keys, item)
		}
	case map[string]any:
		for key, member := range value {
			keys = appendKeys(append(keys, key), member)
		}
	}
	return keys
}

// eachRuledDefault visits the outermost nodes whose defaults may run a rule. It leaves
// out the values of maps, whose defaults the server does not validate.
func eachRuledDefault(n *schema.Node, visit func(*schema.Node)) {
	switch {
	case runsRules(n):
		visit(n)
	case n.HasRules && n.HasDefaults:
		children := schema.Children{Properties: n.Properties, Items: n.Items}
		children.Each(func(child *schema.Node) { eachRuledDefault(child, visit) })
	}
}

// ruledDefaults covers every default that runs a CEL rule, since the server charges them all to one cost budget.
func ruledDefaults(root *schema.Node) schema.Digest {
	var shapes [][]byte
	eachRuledDefault(root, func(n *schema.Node) { shapes = append(shapes, n.Shape[:]) })
	slices.SortFunc(shapes, bytes.Compare)
	return sha256.Sum256(append([]byte("defaults"), slices.Concat(shapes...)...))
}
