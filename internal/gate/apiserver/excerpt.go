package apiserver

import (
	"maps"
	"slices"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// digests is a set that goroutines share. The zero value is empty.
type digests struct {
	mu  sync.RWMutex
	all map[schema.Digest]struct{}
}

func (d *digests) has(digest schema.Digest) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	_, found := d.all[digest]
	return found
}

func (d *digests) add(digests ...schema.Digest) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.all == nil {
		d.all = map[schema.Digest]struct{}{}
	}
	for _, digest := range digests {
		d.all[digest] = struct{}{}
	}
}

// excerpt cuts from a schema the subtrees that have passed before, wherever the
// server's answer for the rest cannot depend on them. It also drops the CEL rules
// that no default has to satisfy: see [Known.rulesPass] for those.
type excerpt struct {
	passed *digests
	// allDefaults shows every default that meets a rule, as they share one cost budget.
	allDefaults bool
	shown       map[schema.Digest]bool // the shapes that pass if the excerpt does
}

// tryExcerpt gives a test the part of a schema that it has not passed yet.
func tryExcerpt(root *schema.Node, passed *digests, test func(*v1.JSONSchemaProps) bool) bool {
	defaults := ruledDefaults(root)
	e := excerpt{passed: passed, allDefaults: !passed.has(defaults), shown: map[schema.Digest]bool{}}
	if !test(e.root(root)) {
		return false
	}
	passed.add(append(slices.Collect(maps.Keys(e.shown)), defaults)...)
	return true
}

// place is what a node's surroundings ask of it.
type place struct {
	keys []string // fields that the list above checks
	// defaulted means that a default above may hold a value for the node, and so runs its rules.
	defaulted bool
	// read names the fields, at any depth, that such a default or its rules may hold.
	read []string
	// inMap marks a map's value, whose defaults the server does not validate.
	inMap bool
}

func (e *excerpt) root(n *schema.Node) *v1.JSONSchemaProps {
	if readsSubtree(n) || n.Keywords.Default != nil {
		return n.Props()
	}
	props := e.cut(n, place{}, schema.MetaFields())
	for _, name := range schema.MetaFields() {
		if field := n.Property(name); field != nil {
			props.Properties[name] = *field.Props()
		}
	}
	return props
}

// readsSubtree reports whether a node's own keywords are checked against the
// schemas beneath it.
func readsSubtree(n *schema.Node) bool {
	k := &n.Keywords
	return k.XEmbeddedResource || slices.ContainsFunc(branches(n), reachesDown) || len(n.Properties) > 0 && (n.Values != nil || k.AdditionalProperties != nil)
}

func branches(n *schema.Node) []*schema.Node {
	all := slices.Concat(n.AllOf, n.AnyOf, n.OneOf)
	if n.Not != nil {
		all = append(all, n.Not)
	}
	return all
}

// reachesDown reports whether a branch describes the members of its value, and not only the value.
func reachesDown(branch *schema.Node) bool {
	return len(branch.Properties) > 0 || branch.Items != nil || branch.Values != nil || slices.ContainsFunc(branches(branch), reachesDown)
}

func (e *excerpt) known(n *schema.Node) bool {
	wanted := false
	if e.allDefaults {
		eachRuledDefault(n, func(*schema.Node) { wanted = true })
	}
	return !wanted && (e.shown[n.Shape] || e.passed.has(n.Shape))
}

func (e *excerpt) node(n *schema.Node, at place) *v1.JSONSchemaProps {
	if !at.inMap || !n.HasDefaults {
		e.shown[n.Shape] = true
	}
	if readsSubtree(n) {
		return n.Props()
	}
	return e.cut(n, at, nil)
}

func (e *excerpt) cut(n *schema.Node, at place, skip []string) *v1.JSONSchemaProps {
	props := n.Keywords
	props.Properties = map[string]v1.JSONSchemaProps{}
	props.AllOf, props.AnyOf, props.OneOf, props.Not = schema.BranchProps(n.AllOf), schema.BranchProps(n.AnyOf), schema.BranchProps(n.OneOf), n.Not.Props()
	inner := place{defaulted: at.defaulted || n.Keywords.Default != nil, read: slices.Concat(at.read, keysOfDefault(n)), inMap: at.inMap}
	if !inner.defaulted {
		props.XValidations = nil
	} else if len(props.XValidations) > 0 {
		rules := scanRules(n)
		inner.read = slices.Concat(inner.read, rules.Names, rules.Strings)
	}
	for _, p := range n.Properties {
		switch {
		case slices.Contains(skip, p.Name):
		case slices.Contains(inner.read, p.Name), inner.defaulted && n.Requires(p.Name):
			props.Properties[p.Name] = *e.node(p.Node, inner)
		case slices.Contains(at.keys, p.Name) || !e.known(p.Node):
			props.Properties[p.Name] = *e.node(p.Node, place{inMap: at.inMap})
		}
	}
	if n.Items != nil {
		item := inner
		item.keys = n.Keywords.XListMapKeys
		props.Items = &v1.JSONSchemaPropsOrArray{Schema: e.node(n.Items, item)}
	}
	if n.Values != nil {
		inner.inMap = true
		props.AdditionalProperties = &v1.JSONSchemaPropsOrBool{Allows: true, Schema: e.node(n.Values, inner)}
	}
	return &props
}
