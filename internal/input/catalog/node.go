package catalog

import (
	"bytes"
	"slices"
)

// treeDepth is the depth of the deepest values we use, such as
// properties[i].value.data. Lists and objects at that depth are left empty.
const treeDepth = 4

type kind uint8

const (
	kindNull kind = iota
	kindText
	kindLiteral // a number or a boolean
	kindList
	kindObject
)

// node is a value from JSON or YAML. A nil node is an absent value.
type node struct {
	kind     kind
	merged   bool // into the parent by a YAML "<<" key
	line     int
	key      []byte // in the parent object
	text     []byte
	children []*node
}

// field looks up a key as opm does: in any case, and the last of several.
func (n *node) field(key string) *node {
	if !n.is(kindObject) {
		return nil
	}
	for _, child := range slices.Backward(n.children) {
		if bytes.EqualFold(child.key, []byte(key)) {
			return child
		}
	}
	return nil
}

func (n *node) is(k kind) bool {
	if n == nil {
		return k == kindNull
	}
	return n.kind == k
}

// String returns a scalar as written, and "" for anything else.
func (n *node) String() string {
	if n == nil {
		return ""
	}
	return string(n.text)
}
