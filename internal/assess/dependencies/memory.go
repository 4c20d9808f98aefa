package dependencies

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Memory lets the indexes of catalogs that resemble each other share their bundles. The zero value is ready to use.
type Memory struct {
	bundles memo.Table[[sha256.Size]byte, *bundle]
}

func (m *Memory) bundleOf(pkg string, b catalog.Bundle) *bundle {
	key := fmt.Appendf(nil, "%q %q %q", pkg, b.Name, b.Version)
	for _, p := range slices.Concat(b.Relations, b.Traits) {
		key = append(fmt.Appendf(key, "%q %d ", p.Type, len(p.Value)), p.Value...)
	}
	return m.bundles.Get(sha256.Sum256(key), func() *bundle { return bundleOf(pkg, b) })
}
