package crd

import "encoding/json"

// Text is a manifest as compact JSON.
type Text interface {
	JSON() []byte
	// Pieces together hold all of it.
	Pieces() []Piece
}

// Piece is a part of a Text. Manifests that have a part in common may give equal pieces.
type Piece interface {
	JSON() []byte
	Size() int
}

// WithText keeps the manifest as it was written.
func (c *CRD) WithText(text Text) *CRD {
	copied := *c
	copied.text = text
	return &copied
}

// Text is the manifest as it was written, or else as it is encoded.
func (c *CRD) Text() Text {
	if c.text != nil {
		return c.text
	}
	return encoded{c}
}

// encoded is a Text of one piece.
type encoded struct{ crd *CRD }

func (e encoded) Pieces() []Piece { return []Piece{e} }
func (e encoded) Size() int       { return e.crd.origin.Size }

func (e encoded) JSON() []byte {
	text, _ := json.Marshal(e.crd.Manifest()) // it was decoded from JSON
	return text
}
