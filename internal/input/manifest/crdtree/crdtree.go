// Package crdtree builds CRDs from parsed documents. Releases of an operator repeat most
// of their schemas, so it decodes each distinct schema node only once.
package crdtree

import (
	"slices"
	"strconv"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// Builder gives equal schemas the same node. It is safe for concurrent use, and
// the zero value is ready.
type Builder struct {
	byValue tree.Table[*tree.Value, built]
	byHash  tree.Table[[2]schema.Digest, *schema.Node]
}

// Build gives what crd.Decode would for the document's JSON, and fails when it would.
func (b *Builder) Build(document *tree.Value) (*crd.CRD, error) {
	origin, err := crd.OriginOf(document.Get("apiVersion").Scalar(), document.Size)
	if err != nil {
		return nil, within(err, "apiVersion")
	}
	l, skeleton := lifter{builder: b}, document
	// Conversion from v1beta1 may round a long number in a default. If there is one, the
	// schemas stay in and are converted too.
	if !origin.V1beta1 || !document.OddNumber {
		skeleton = l.skeleton(document, origin.V1beta1)
	}
	if l.err != nil {
		return nil, l.err
	}
	head, err := crd.DecodeAsV1(skeleton.JSON(), origin)
	if err != nil {
		return nil, explain(err)
	}
	schemas := make([]*schema.Node, len(head.Spec.Versions))
	for i, version := range head.Spec.Versions {
		switch {
		case version.Schema == nil || version.Schema.OpenAPIV3Schema == nil:
		case skeleton == document:
			schemas[i] = schema.FromProps(version.Schema.OpenAPIV3Schema)
		default:
			schemas[i] = l.nodes[version.Schema.OpenAPIV3Schema.ID]
		}
	}
	c := crd.New(head, schemas, origin).WithText(text{document})
	if l.miscased || hasMiscasedKey(skeleton, origin) {
		c = c.WithClassic(document.JSON())
	}
	return c, nil
}

// hasMiscasedKey takes every key for one of the CRD's own. A label or a default
// may so cost a second decoding, which then shows no difference.
func hasMiscasedKey(v *tree.Value, origin crd.Origin) bool {
	return slices.ContainsFunc(v.Items, func(item *tree.Value) bool { return hasMiscasedKey(item, origin) }) || anyMiscased(v.Fields, origin)
}

func anyMiscased(fields []tree.Field, origin crd.Origin) bool {
	return slices.ContainsFunc(fields, func(f tree.Field) bool { return origin.Miscased(f.Name) || hasMiscasedKey(f.Value, origin) })
}

// lifter takes the schemas out of a CRD. It leaves a placeholder for each, so that
// Kubernetes' own conversion still decides which version gets which.
type lifter struct {
	builder *Builder
	nodes   map[string]*schema.Node // by the placeholder's id
	err     error

	miscased bool
}

func (l *lifter) skeleton(document *tree.Value, legacy bool) *tree.Value {
	spec := document.Get("spec")
	if !spec.Is(tree.Object) {
		return document
	}
	l.nodes = map[string]*schema.Node{}
	if legacy {
		spec = l.lift(spec, "validation", "spec")
	}
	if versions := spec.Get("versions"); versions.Is(tree.Array) {
		lifted := make([]*tree.Value, len(versions.Items))
		for i, version := range versions.Items {
			lifted[i] = l.lift(version, "schema", "spec", "versions", strconv.Itoa(i))
		}
		spec = spec.With("versions", tree.NewArray(lifted))
	}
	return document.With("spec", spec)
}

// lift replaces the schema in one field of holder, which lies at path.
func (l *lifter) lift(holder *tree.Value, field string, path ...string) *tree.Value {
	const root = "openAPIV3Schema"
	v := holder.Get(field, root)
	if v.IsNull() || l.err != nil {
		return holder
	}
	node, err := l.builder.node(v)
	if err != nil {
		l.err = within(err, append(path, field, root)...)
	}
	l.miscased = l.miscased || node.miscased
	id := strconv.Itoa(len(l.nodes))
	l.nodes[id] = node.Node
	placeholder := tree.NewObject([]tree.Field{{Name: "id", Value: tree.NewString(id)}})
	return holder.With(field, holder.Get(field).With(root, placeholder))
}
