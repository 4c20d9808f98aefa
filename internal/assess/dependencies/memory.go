package dependencies

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Memory lets the indexes of catalogs that resemble each other share their bundles. The zero value is ready to use.
type Memory struct {
	bundles memo.Table[[sha256.Size]byte, *bundle]
}

func (m *Memory) bundleOf(pkg string, b catalog.Bundle) *bundle {
	key := appendPart(appendPart(appendPart(make([]byte, 0, 2048), pkg), b.Name), b.Version)
	for _, properties := range [][]property.Property{b.Relations, b.Traits} {
		for _, p := range properties {
			key = appendPart(appendPart(key, p.Type), []byte(p.Value))
		}
	}
	return m.bundles.Get(sha256.Sum256(key), func() *bundle { return bundleOf(pkg, b) })
}

// appendPart writes the length too, so that no two lists of parts give the same key.
func appendPart[T string | []byte](key []byte, part T) []byte {
	return append(binary.AppendUvarint(key, uint64(len(part))), part...)
}
