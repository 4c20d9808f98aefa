package admit

import (
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// OpenAPIFaults validates a value as it stands, by the OpenAPI keywords alone.
// That is all that classic OLM checks.
func (c *Cache) OpenAPIFaults(n *schema.Node, value any) []Fault {
	if c.fits(n, value) {
		return nil
	}
	if _, err := c.slice(n, value); err != nil {
		return unjudged(err)
	}
	return faultsOf(c.checkOpenAPI(nil, n, value))
}

// Lost lists the fields that an object loses to the endpoint's schema, or to the
// one that it is stored under, as in spec.ports[0].name.
func (e *Endpoint) Lost(object Object) (fields []string) {
	if e.keepUnknown {
		return nil
	}
	object = runtime.DeepCopyJSON(object)
	for _, n := range []*schema.Node{e.Schema, e.storage} {
		if n == nil {
			continue
		}
		if s, err := e.cache.slice(n, object); err == nil {
			fields = append(fields, pruning.PruneWithOptions(object, &s.structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
		}
	}
	return fields
}
