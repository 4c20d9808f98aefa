package apiserver

import (
	"slices"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/schema"
)

// excerpt cuts from a schema the subtrees that have passed before, wherever
// the server's answer for the rest cannot depend on them.
type excerpt struct {
	passed *sync.Map
	shown  []schema.Digest // the shapes that pass if the excerpt does
}

func (e *excerpt) root(n *schema.Node) *v1.JSONSchemaProps {
	if readsSubtree(n) {
		return n.Props()
	}
	// These three have rules of their own at the root.
	meta := []string{"apiVersion", "kind", "metadata"}
	props := e.cut(n, nil, meta)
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
	_, passed := e.passed.Load(n.Shape)
	return passed && !n.HasRules
}

// node copies n, with the named fields whether or not they are known.
func (e *excerpt) node(n *schema.Node, keep []string) *v1.JSONSchemaProps {
	e.shown = append(e.shown, n.Shape)
	if readsSubtree(n) {
		return n.Props()
	}
	return e.cut(n, keep, nil)
}

func (e *excerpt) cut(n *schema.Node, keep, skip []string) *v1.JSONSchemaProps {
	props := n.Keywords
	props.Properties = map[string]v1.JSONSchemaProps{}
	for _, p := range n.Properties {
		if !slices.Contains(skip, p.Name) && (!e.known(p.Node) || slices.Contains(keep, p.Name) || n.HasRules && n.Requires(p.Name)) {
			props.Properties[p.Name] = *e.node(p.Node, nil)
		}
	}
	if n.Items != nil {
		// A set or a map list is checked against its item and its keys.
		props.Items = &v1.JSONSchemaPropsOrArray{Schema: e.node(n.Items, n.Keywords.XListMapKeys)}
	}
	if n.Values != nil {
		props.AdditionalProperties = &v1.JSONSchemaPropsOrBool{Allows: true, Schema: e.node(n.Values, nil)}
	}
	return &props
}
