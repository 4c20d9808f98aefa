package proofgen

import (
	"math/rand/v2"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// Objects draws custom resources that mostly follow a version's types, and
// ignore its other keywords. It shares no code with the search for witnesses.
func Objects(def *crd.CRD, version string, seed uint64, count int) []map[string]any {
	d := drawer{rand.New(rand.NewPCG(seed, 0))}
	spec := def.Head().Spec
	objects := make([]map[string]any, count)
	for i := range objects {
		objects[i] = d.object(def.Version(version).Schema, 0)
		objects[i]["apiVersion"], objects[i]["kind"] = spec.Group+"/"+version, spec.Names.Kind
		objects[i]["metadata"] = map[string]any{"name": "example"}
	}
	return objects
}

type drawer struct{ *rand.Rand }

func (d drawer) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d drawer) of(values ...any) any { return values[d.IntN(len(values))] }

func (d drawer) value(n *schema.Node, depth int) any {
	typ := schema.AnyType
	// The server lets a list pass for a string with a format. No proof counts on that.
	if n != nil && (n.Keywords.Format != "" || !d.oneIn(40)) {
		typ = n.Type()
		if len(n.Keywords.Enum) > 0 && !d.oneIn(8) {
			var member any
			_ = json.Unmarshal(n.Keywords.Enum[d.IntN(len(n.Keywords.Enum))].Raw, &member) // null on failure will do
			return member
		}
		if n.Keywords.Nullable && d.oneIn(5) {
			return nil
		}
	}
	switch typ {
	case schema.AnyType:
		typ = d.of("string", "integer", "number", "boolean", "object", "array", "null").(string)
	case schema.IntOrString:
		typ = d.of("string", "integer").(string)
	}
	return d.typed(n, typ, depth)
}

func (d drawer) typed(n *schema.Node, typ string, depth int) any {
	switch typ {
	case "object":
		return d.object(n, depth)
	case "array":
		list := make([]any, d.IntN(3))
		for i := range list {
			list[i] = d.value(n.Child(schema.Step{Kind: schema.IntoItems}), depth+1)
			if d.oneIn(3) {
				list[i] = list[0]
			}
		}
		return list
	case "string":
		return d.of("x", "x", "yy", "zzz", "", "X", "xé", "1", "2024-01-01", "2024-01-01T00:00:00Z", "eHh4")
	case "boolean":
		return d.oneIn(2)
	case "null":
		return nil
	}
	if typ == "number" && d.oneIn(2) {
		return d.of(-1.25, -0.5, 0.25, 0.5, 1.5, 2.25, 2.5, 1e39)
	}
	return []int64{-2, -1, 0, 1, 1, 2, 2, 3, 6, 12, 3e9}[d.IntN(11)]
}

func (d drawer) object(n *schema.Node, depth int) map[string]any {
	object := map[string]any{}
	if n == nil {
		if d.oneIn(2) {
			object["a"] = d.value(nil, depth+1)
		}
		return object
	}
	for _, name := range []string{"a", "b", "c", "z"} {
		if n.Property(name) == nil && (d.oneIn(30) || (n.Values != nil || n.PreservesUnknown()) && d.oneIn(3) || n.Requires(name)) {
			object[name] = d.value(n.Values, depth+1)
		}
	}
	for _, p := range n.Properties {
		// Real schemas are wide and deep, so a large one is sampled thinly.
		if n.Requires(p.Name) && !d.oneIn(30) || depth == 0 || d.IntN(len(n.Properties)+2+depth) < 3 {
			object[p.Name] = d.value(p.Node, depth+1)
		}
	}
	if n.Keywords.XEmbeddedResource && !d.oneIn(10) {
		object["apiVersion"], object["kind"] = "v1", "Example"
	}
	return object
}
