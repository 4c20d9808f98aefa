package tree

import (
	"hash/maphash"
	"unsafe"
)

// Key is equal for equal bytes. It means nothing to another Hasher, and must
// never reach an output.
type Key [2]uint64

// Hasher makes keys from secret random seeds, so that no input can be built to collide.
type Hasher struct{ seeds [2]maphash.Seed }

// NewHasher draws fresh seeds.
func NewHasher() Hasher { return Hasher{[2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}} }

// Key hashes data.
func (h Hasher) Key(data []byte) Key {
	// maphash.Bytes works in steps of 128 bytes; a string is hashed in one, far sooner.
	text := unsafe.String(unsafe.SliceData(data), len(data))
	return Key{maphash.Comparable(h.seeds[0], text), maphash.Comparable(h.seeds[1], text)}
}
