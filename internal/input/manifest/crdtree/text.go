package crdtree

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

// pieceSize is about the window of a compressor, so that a piece compresses almost as well alone.
const pieceSize = 32 << 10

// text is a manifest as it was parsed.
type text struct{ *tree.Value }

func (t text) Pieces() []crd.Piece { return appendPieces(nil, t.Value) }

// piece is a run of a value's members, or all of a value that has none. Only its last member may be
// large, and is then left to pieces of its own. Members that a large one keeps apart are in
// different pieces, as they would compress too well side by side.
type piece struct {
	value    *tree.Value
	from, to int
}

var omitted = tree.NewLiteral("0")

func isLarge(v *tree.Value) bool { return v.Size >= pieceSize }

func appendPieces(pieces []crd.Piece, v *tree.Value) []crd.Piece {
	from, count := 0, len(v.Items)+len(v.Fields)
	for i := range count {
		if member := memberAt(v, i); isLarge(member) {
			pieces, from = appendPieces(append(pieces, piece{v, from, i + 1}), member), i+1
		}
	}
	if from < count || count == 0 {
		pieces = append(pieces, piece{v, from, count})
	}
	return pieces
}

func memberAt(v *tree.Value, i int) *tree.Value {
	if v.Is(tree.Array) {
		return v.Items[i]
	}
	return v.Fields[i].Value
}

func (p piece) Size() int    { return p.trimmed().Size }
func (p piece) JSON() []byte { return p.trimmed().JSON() }

func (p piece) trimmed() *tree.Value {
	if p.from == p.to {
		return p.value
	}
	last := memberAt(p.value, p.to-1)
	if isLarge(last) {
		last = omitted
	}
	if p.value.Is(tree.Array) {
		return tree.NewArray(append(slices.Clone(p.value.Items[p.from:p.to-1]), last))
	}
	fields := slices.Clone(p.value.Fields[p.from:p.to])
	fields[len(fields)-1].Value = last
	return tree.NewObject(fields)
}
