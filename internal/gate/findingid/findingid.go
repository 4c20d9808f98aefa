// Package findingid derives a finding's ID from its facts. Users keep IDs in
// waivers and baselines, so the derivation must never change.
package findingid

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Facts are what makes one finding differ from another.
type Facts struct {
	Rule, CRD, FromVersion, Version, Path, Keyword string
	Old, New                                       []byte
}

// Sum is the whole hash, which tells findings apart even if their IDs collide.
func (f Facts) Sum() [sha256.Size]byte {
	buf := make([]byte, 0, 256)
	for _, fact := range []string{f.Rule, f.CRD, f.FromVersion, f.Version, f.Path, f.Keyword, string(f.Old), string(f.New)} {
		buf = append(binary.AppendUvarint(buf, uint64(len(fact))), fact...)
	}
	return sha256.Sum256(buf)
}

// ID is twelve hexadecimal digits.
func (f Facts) ID() string {
	sum := f.Sum()
	return hex.EncodeToString(sum[:6])
}
