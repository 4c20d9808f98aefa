package crdgate

import (
	"unique"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/apiserver"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
)

// Memory lets calls of Check on the same CRDs, for any targets, share their work.
// It never changes an answer, and is safe for concurrent use.
type Memory struct {
	server     *apiserver.Checker
	prover     *witness.Prover
	preflights memo.Table[gate.Engine, madePreflight]
	diffs      memo.Recent[[2]*schema.Node, []schemadiff.Change]
	excuses    memo.Recent[caseKey, string]
	risks      memo.Recent[versionKey, []bool]
	witnesses  memo.Recent[witnessKey, *witness.Witness]
	answers    answers
}

// caseKey tells apart the changes between two versions of two CRDs.
type caseKey struct {
	old, next                             *crd.CRD
	oldVersion, newVersion, keyword, path string
	kind                                  schemadiff.Kind
	oldNode, newNode                      *schema.Node
	oldValue, newValue                    string
}

func keyOf(c impact.Case) caseKey {
	change := &c.Change
	return caseKey{
		c.Old, c.New, c.OldVersion, c.NewVersion, change.Keyword, change.Path.String(), change.Kind,
		change.OldNode, change.NewNode, string(change.Old), string(change.New),
	}
}

type witnessKey struct {
	caseKey
	examples unique.Handle[string]
}

// diff returns changes that are shared, and must not be edited.
func (m *Memory) diff(old, next *schema.Node) []schemadiff.Change {
	return m.diffs.Get([2]*schema.Node{old, next}, func() []schemadiff.Change { return schemadiff.Diff(old, next) })
}

// harmless gives the reason why a change is harmless. It is empty if that is not proven.
func (m *Memory) harmless(c impact.Case) string {
	return m.excuses.Get(keyOf(c), func() string {
		if reason, ok := impact.Harmless(c); ok {
			return reason
		}
		return ""
	})
}

// versionKey is one version in two CRDs.
type versionKey struct {
	old, next *crd.CRD
	name      string
	was       *schema.Node // a CRD may list a name twice
}

// couldFail gives objectCouldFail for each of the changes that diff finds in a version.
func (m *Memory) couldFail(old, next *crd.CRD, was, is crd.Version) []bool {
	return m.risks.Get(versionKey{old, next, was.Name, was.Schema}, func() []bool {
		return lists.Map(m.diff(was.Schema, is.Schema), func(change schemadiff.Change) bool {
			return objectCouldFail(impact.Case{Old: old, New: next, OldVersion: was.Name, NewVersion: is.Name, Change: change})
		})
	})
}

func (m *Memory) witnessOf(c impact.Case, examples []byte) *witness.Witness {
	return m.witnesses.Get(witnessKey{keyOf(c), unique.Make(string(examples))}, func() *witness.Witness { return m.prover.Find(c, examples) })
}

type madePreflight struct {
	checker *preflight.Checker
	err     error
}

// NewMemory returns a Memory that holds nothing but known, which may be nil.
func NewMemory(known *apiserver.Known) *Memory {
	return &Memory{server: apiserver.NewChecker(known), prover: witness.NewProver()}
}

func (m *Memory) preflightOf(engine gate.Engine) (*preflight.Checker, error) {
	made := m.preflights.Get(engine, func() (made madePreflight) {
		made.checker, made.err = preflight.NewChecker(engine)
		return made
	})
	return made.checker, made.err
}
