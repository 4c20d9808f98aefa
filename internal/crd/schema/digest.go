package schema

import (
	"crypto/sha256"
	"encoding/binary"
)

// Digest identifies a schema by content.
type Digest [sha256.Size]byte

func (n *Node) computeDigests() {
	keywords := n.Keywords
	keywords.Description = ""
	// The protobuf form is deterministic and, like the API server, takes an
	// empty list for an absent one. The generated encoder has no failing path.
	encoded, _ := keywords.Marshal()

	var room [2048]byte
	buf := append(binary.AppendUvarint(room[:0], uint64(len(encoded))), encoded...)
	for _, branches := range [][]*Node{{n.Values, n.Not}, n.AllOf, n.AnyOf, n.OneOf} {
		buf = binary.AppendUvarint(buf, uint64(len(branches)))
		for _, branch := range branches {
			buf = appendChild(buf, branch, hashOf)
		}
	}
	n.Local = sha256.Sum256(buf)
	n.Shape = sha256.Sum256(n.appendFields(append(buf[:0], n.Local[:]...), shapeOf))
	buf = appendString(append(buf[:0], n.Local[:]...), n.Keywords.Description)
	n.Hash = sha256.Sum256(n.appendFields(buf, hashOf))
}

func (n *Node) appendFields(buf []byte, digest func(*Node) *Digest) []byte {
	buf = appendChild(buf, n.Items, digest)
	for _, p := range n.Properties {
		buf = appendChild(appendString(buf, p.Name), p.Node, digest)
	}
	return buf
}

func hashOf(n *Node) *Digest  { return &n.Hash }
func shapeOf(n *Node) *Digest { return &n.Shape }

func appendChild(buf []byte, child *Node, digest func(*Node) *Digest) []byte {
	if child == nil {
		return append(buf, 0)
	}
	return append(append(buf, 1), digest(child)[:]...)
}

func appendString(buf []byte, s string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(s))), s...)
}

// ShapeOf is n.Shape, or the zero Digest for no schema.
func ShapeOf(n *Node) Digest {
	if n == nil {
		return Digest{}
	}
	return n.Shape
}

// HashOf is n.Hash, or the zero Digest for no schema.
func HashOf(n *Node) Digest {
	if n == nil {
		return Digest{}
	}
	return n.Hash
}
