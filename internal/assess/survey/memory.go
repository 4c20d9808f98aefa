package survey

import (
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Memory lets the surveys of one package, for any targets, share their work. It
// never changes an answer.
type Memory struct {
	crds     *crdgate.Memory
	installs install.Memory
	sides    memo.Table[sideKey, side]
}

// sideKey holds all that sideOf looks at.
type sideKey struct {
	content *bundle.Bundle
	entry   listedAs
}

func (m *Memory) sideOf(listed *catalog.Bundle, b *bundle.Bundle) side {
	return m.sides.Get(sideKey{b, entryOf(listed)}, func() side { return sideOf(listed, b) })
}

// NewMemory returns a Memory that holds nothing but known, which may be nil.
func NewMemory(known *apiserver.Known) *Memory { return &Memory{crds: crdgate.NewMemory(known)} }
