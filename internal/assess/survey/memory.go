package survey

import "github.com/catalog-audit/catalog-audit/internal/gate/crdgate"

// Memory lets the surveys of one package, for any targets, share their work. It
// never changes an answer.
type Memory struct {
	crds *crdgate.Memory
}

// NewMemory returns a Memory that holds nothing yet.
func NewMemory() *Memory { return &Memory{crds: crdgate.NewMemory()} }
