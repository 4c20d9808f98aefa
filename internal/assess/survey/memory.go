package survey

import (
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
)

// Memory lets the surveys of one package, for any targets, share their work. It
// never changes an answer.
type Memory struct {
	crds     *crdgate.Memory
	installs install.Memory
}

// NewMemory returns a Memory that holds nothing but known, which may be nil.
func NewMemory(known *apiserver.Known) *Memory { return &Memory{crds: crdgate.NewMemory(known)} }
