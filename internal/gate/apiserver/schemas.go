package apiserver

import (
	"context"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Known holds what the server's code has passed, by digest alone. It is small enough
// to serve every package of a catalog, many of which embed the same Kubernetes types.
// It never changes an answer. The zero value is ready, and safe for concurrent use.
type Known struct {
	roots  memo.Table[rootKey, bool]
	wholes memo.Table[schema.Digest, bool]
	// These hold the shapes that passed as a field or an item.
	valid, structural digests

	costs, compiled memo.Table[rulesKey, []cost]
	firstMinors     memo.Table[expression, uint]
}

type rootKey struct {
	shape, metadata schema.Digest // a description in metadata is an error
	status          bool
}

// pass reports whether a CRD's schemas are sure to pass on create. False does not mean that one
// fails: the caller must then run the server's validation on the whole CRD.
func (k *Known) pass(c *crd.CRD) bool {
	spec := &c.Head().Spec
	if c.Origin().V1beta1 || spec.PreserveUnknownFields {
		return false
	}
	if slices.ContainsFunc(spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool { return len(v.SelectableFields) > 0 }) {
		return k.wholes.Get(c.Digest(), func() bool { return len(Validate(nil, c)) == 0 })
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
		if !k.roots.Get(key, func() bool { return k.passRoot(root, status) }) {
			return false
		}
	}
	return true
}

func (k *Known) passRoot(root *schema.Node, status bool) bool {
	test := func(props *v1.JSONSchemaProps) bool { return creates(props, status) }
	return tryExcerpt(root, &k.valid, test) && (k.rulesPass(root) || test(root.Props()))
}

// creates reports whether the server would create a CRD with this schema.
func creates(props *v1.JSONSchemaProps, status bool) bool {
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
	var errs field.ErrorList
	return err == nil && survives(func() { errs = validation.ValidateCustomResourceDefinition(context.Background(), probe) }) && len(errs) == 0
}

// survives runs the server's code, and catches the panic that a few schemas
// cause. The validation of the whole CRD decides then.
func survives(run func()) (returned bool) {
	defer func() { _ = recover() }()
	run()
	return true
}

// Structural reports whether the server can prune and publish by this schema.
func (c *Checker) Structural(root *schema.Node) bool {
	return c.structural.Get(root.Hash, func() bool { return tryExcerpt(root, &c.known.structural, isStructural) })
}

func isStructural(props *v1.JSONSchemaProps) bool {
	structure, err := structureOf(props)
	return err == nil && len(structural.ValidateStructural(nil, structure)) == 0
}
