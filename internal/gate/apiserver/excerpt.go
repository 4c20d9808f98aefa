package apiserver

import (
	"crypto/sha256"
	"slices"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// excerpt cuts from a schema the subtrees that have passed before, wherever
// the server's answer for the rest cannot depend on them.
type excerpt struct {
	passed *sync.Map
	// rulesPassed means that the schema's CEL rules have passed together, each in
	// its place. Otherwise all must be shown, as they share one cost budget.
	rulesPassed bool
	shown       []schema.Digest // the shapes that pass if the excerpt does
}

// place is what a node's surroundings ask of it.
type place struct {
	keys []string // fields that the list above checks
	// inMap marks a map's value, whose defaults the server does not validate.
	inMap bool
}

func (e *excerpt) root(n *schema.Node) *v1.JSONSchemaProps {
	if readsSubtree(n) {
		return n.Props()
	}
	// These three have rules of their own at the root.
	meta := []string{"apiVersion", "kind", "metadata"}
	props := e.cut(n, place{}, meta)
	for _, name := range meta {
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
	return k.Default != nil || len(k.XValidations) > 0 || k.XEmbeddedResource ||
		len(n.AllOf)+len(n.AnyOf)+len(n.OneOf) > 0 || n.Not != nil ||
		len(n.Properties) > 0 && (n.Values != nil || k.AdditionalProperties != nil)
}

func (e *excerpt) known(n *schema.Node) bool {
	if n.HasRules && readsSubtree(n) {
		return e.rulesPassed
	}
	_, passed := e.passed.Load(n.Shape)
	return passed && (!n.HasRules || e.rulesPassed)
}

func (e *excerpt) node(n *schema.Node, at place) *v1.JSONSchemaProps {
	if !at.inMap || !n.HasDefaults {
		e.shown = append(e.shown, n.Shape)
	}
	if readsSubtree(n) {
		return n.Props()
	}
	return e.cut(n, at, nil)
}

func (e *excerpt) cut(n *schema.Node, at place, skip []string) *v1.JSONSchemaProps {
	props := n.Keywords
	props.Properties = map[string]v1.JSONSchemaProps{}
	for _, p := range n.Properties {
		if !slices.Contains(skip, p.Name) && (!e.known(p.Node) || slices.Contains(at.keys, p.Name)) {
			props.Properties[p.Name] = *e.node(p.Node, place{inMap: at.inMap})
		}
	}
	if n.Items != nil {
		props.Items = &v1.JSONSchemaPropsOrArray{Schema: e.node(n.Items, place{n.Keywords.XListMapKeys, at.inMap})}
	}
	if n.Values != nil {
		props.AdditionalProperties = &v1.JSONSchemaPropsOrBool{Allows: true, Schema: e.node(n.Values, place{inMap: true})}
	}
	return &props
}

// rulesDigest covers all that the server's answer on a schema's CEL rules
// depends on: the subtrees that they read, and the keywords on the way there.
func rulesDigest(n *schema.Node) schema.Digest {
	if n == nil || !n.HasRules {
		return schema.Digest{}
	}
	if readsSubtree(n) {
		return n.Shape
	}
	items := rulesDigest(n.Items)
	buf := slices.Concat([]byte("way"), n.Local[:], items[:]) // Local covers a map's values in full
	for _, p := range n.Properties {
		if p.Node.HasRules {
			name, rules := sha256.Sum256([]byte(p.Name)), rulesDigest(p.Node)
			buf = append(append(buf, name[:]...), rules[:]...)
		}
	}
	return sha256.Sum256(buf)
}
