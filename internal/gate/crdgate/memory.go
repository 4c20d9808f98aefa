package crdgate

import (
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
)

// Memory lets calls of Check on the same CRDs, for any targets, share their work.
// It never changes an answer, and is safe for concurrent use.
type Memory struct {
	server     apiserver.Checker
	prover     *witness.Prover
	preflights memo.Table[gate.Engine, madePreflight]
}

type madePreflight struct {
	checker *preflight.Checker
	err     error
}

// NewMemory returns a Memory that holds nothing yet.
func NewMemory() *Memory { return &Memory{prover: witness.NewProver()} }

func (m *Memory) preflightOf(engine gate.Engine) (*preflight.Checker, error) {
	made := m.preflights.Get(engine, func() (made madePreflight) {
		made.checker, made.err = preflight.NewChecker(engine)
		return made
	})
	return made.checker, made.err
}
