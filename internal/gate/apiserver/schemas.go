package apiserver

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// schemaChecker shows that schemas would pass on create. It shows the server
// only the subtrees that it has not passed before. It never concludes that a
// schema fails: that is left to the plain path.
type schemaChecker struct {
	roots  memo.Table[rootKey, bool]
	wholes memo.Table[schema.Digest, bool]
	passed sync.Map // of schema.Digest: shapes that passed as a field or an item
	rules  sync.Map // of schema.Digest: the rulesDigest of each schema that passed
}

type rootKey struct {
	shape, metadata schema.Digest // a description in metadata is an error
	status          bool
}

func (s *schemaChecker) pass(c *crd.CRD) bool {
	spec := &c.Head().Spec
	if c.Origin().V1beta1 || spec.PreserveUnknownFields {
		return false
	}
	if slices.ContainsFunc(spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool { return len(v.SelectableFields) > 0 }) {
		return s.wholes.Get(c.Digest(), func() bool { return len(Validate(nil, c)) == 0 })
	}
	// The status subresource restricts the root, so assuming it is the safe side.
	status := slices.ContainsFunc(spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool {
		return v.Subresources != nil && v.Subresources.Status != nil
	})
	for _, version := range c.Versions() {
		root := version.Schema
		if root == nil {
			return false
		}
		key := rootKey{root.Shape, schema.HashOf(root.Property("metadata")), status}
		if !s.roots.Get(key, func() bool { return s.passRoot(root, status) }) {
			return false
		}
	}
	return true
}

func (s *schemaChecker) passRoot(root *schema.Node, status bool) bool {
	cut, rules := excerpt{passed: &s.passed}, rulesDigest(root)
	_, cut.rulesPassed = s.rules.Load(rules)
	if !creates(cut.root(root), status) {
		return false
	}
	s.rules.Store(rules, struct{}{})
	for _, shape := range cut.shown {
		s.passed.Store(shape, struct{}{})
	}
	return true
}

// creates reports whether the server would create a CRD with this schema.
func creates(props *v1.JSONSchemaProps, status bool) bool {
	defer func() { _ = recover() }() // the server's code panics on a few schemas; the plain path decides then
	version := v1.CustomResourceDefinitionVersion{
		Name: "v1", Served: true, Storage: true, Schema: &v1.CustomResourceValidation{OpenAPIV3Schema: props},
	}
	if status {
		version.Subresources = &v1.CustomResourceSubresources{Status: &v1.CustomResourceSubresourceStatus{}}
	}
	probe, err := toInternal(&v1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "probes.example.com"},
		Spec: v1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: v1.ClusterScoped, Versions: []v1.CustomResourceDefinitionVersion{version},
			Names: v1.CustomResourceDefinitionNames{Plural: "probes", Singular: "probe", Kind: "Probe", ListKind: "ProbeList"},
		},
	}, []string{version.Name})
	return err == nil && len(validation.ValidateCustomResourceDefinition(context.Background(), probe)) == 0
}

// Structural reports whether the server can prune and publish by this schema.
func (c *Checker) Structural(root *schema.Node) bool {
	return c.structural.Get(root.Hash, func() bool { return isStructural(root) })
}

func isStructural(root *schema.Node) bool {
	var internal apiextensions.JSONSchemaProps
	if v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(root.Props(), &internal, nil) != nil {
		return false
	}
	structure, err := structural.NewStructural(&internal)
	return err == nil && len(structural.ValidateStructural(nil, structure)) == 0
}
