package schema

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// EmptyKeywords lists the keywords that the manifest gives an empty list or map.
// The API server drops those, and so no digest but Empties covers them.
func (n *Node) EmptyKeywords() []string {
	var empty []string
	note := func(keyword string, given bool, length int) {
		if given && length == 0 {
			empty = append(empty, keyword)
		}
	}
	k := &n.Keywords
	note("allOf", n.AllOf != nil, len(n.AllOf))
	note("anyOf", n.AnyOf != nil, len(n.AnyOf))
	note("enum", k.Enum != nil, len(k.Enum))
	note("oneOf", n.OneOf != nil, len(n.OneOf))
	note("properties", n.Properties != nil, len(n.Properties))
	note("required", k.Required != nil, len(k.Required))
	note("x-kubernetes-list-map-keys", k.XListMapKeys != nil, len(k.XListMapKeys))
	note("x-kubernetes-validations", k.XValidations != nil, len(k.XValidations))
	return empty
}

func (n *Node) computeEmpties() {
	var buf []byte
	for _, keyword := range n.EmptyKeywords() {
		buf = appendString(append(buf, 0), keyword)
	}
	var place uint64
	n.Each(func(child *Node) {
		place++
		if child.Empties != (Digest{}) {
			buf = append(binary.AppendUvarint(buf, place), child.Empties[:]...)
		}
	})
	if buf != nil {
		n.Empties = sha256.Sum256(buf)
	}
}

// EmptiesOf is n.Empties, or the zero Digest for no schema.
func EmptiesOf(n *Node) Digest {
	if n == nil {
		return Digest{}
	}
	return n.Empties
}

// Stored is the schema as the API server returns it, with no empty keyword. The
// receiver may be nil.
func (n *Node) Stored() *Node {
	if EmptiesOf(n) == (Digest{}) {
		return n
	}
	k := n.Keywords
	k.Enum, k.Required, k.XListMapKeys, k.XValidations = orNil(k.Enum), orNil(k.Required), orNil(k.XListMapKeys), orNil(k.XValidations)
	children := Children{
		Properties: orNil(slices.Clone(n.Properties)), Items: n.Items.Stored(), Values: n.Values.Stored(), Not: n.Not.Stored(),
		AllOf: allStored(n.AllOf), AnyOf: allStored(n.AnyOf), OneOf: allStored(n.OneOf),
	}
	for i, p := range children.Properties {
		children.Properties[i].Node = p.Node.Stored()
	}
	return New(k, children)
}

func allStored(nodes []*Node) (stored []*Node) {
	for _, n := range nodes {
		stored = append(stored, n.Stored())
	}
	return stored
}

func orNil[List ~[]T, T any](list List) List {
	if len(list) == 0 {
		return nil
	}
	return list
}
