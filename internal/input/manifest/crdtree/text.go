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

// piece is a value without its large members, which are pieces of their own.
type piece struct{ value *tree.Value }

var omitted = tree.NewLiteral("0")

func isLarge(v *tree.Value) bool { return v.Size >= pieceSize }

func appendPieces(pieces []crd.Piece, v *tree.Value) []crd.Piece {
	pieces = append(pieces, piece{v})
	for _, item := range v.Items {
		if isLarge(item) {
			pieces = appendPieces(pieces, item)
		}
	}
	for _, field := range v.Fields {
		if isLarge(field.Value) {
			pieces = appendPieces(pieces, field.Value)
		}
	}
	return pieces
}

func (p piece) Size() int    { return p.trimmed().Size }
func (p piece) JSON() []byte { return p.trimmed().JSON() }

func (p piece) trimmed() *tree.Value {
	items, fields := slices.Clone(p.value.Items), slices.Clone(p.value.Fields)
	for i := range items {
		if isLarge(items[i]) {
			items[i] = omitted
		}
	}
	for i := range fields {
		if isLarge(fields[i].Value) {
			fields[i].Value = omitted
		}
	}
	switch {
	case len(items) > 0:
		return tree.NewArray(items)
	case len(fields) > 0:
		return tree.NewObject(fields)
	}
	return p.value
}
