package crdgate

import (
	"bytes"
	"reflect"
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// question is all that the results of a call of Check depend on. Several
// OpenShift releases in a row treat CRDs alike, and so get the same answer.
type question struct {
	conditions
	kube     kubeversion.Version
	upgrades []Upgrade
}

type conditions struct {
	platform                 result.Platform
	engine                   gate.Engine
	oneSchema, frozen, prove bool
}

func (c *checker) questionOn(upgrades []Upgrade) question {
	return question{conditions{c.target.Platform, c.target.Engine, c.target.V0.OneSchema, c.frozen, c.prove}, c.target.Kube, upgrades}
}

func (m *Memory) haveOneAnswer(a, b question) bool {
	return a.conditions == b.conditions && slices.EqualFunc(a.upgrades, b.upgrades, sameUpgrade) && (a.kube == b.kube || m.takeAlike(a.kube, b.kube, a.upgrades))
}

func sameUpgrade(a, b Upgrade) bool {
	return slices.Equal(a.New, b.New) && slices.Equal(a.Old.CRDs, b.Old.CRDs) && bytes.Equal(a.Old.Examples, b.Old.Examples)
}

// takeAlike reports whether two versions of Kubernetes are sure to treat the new CRDs alike.
// From OldestCurrent on, versions differ only in the CEL expressions that they compile.
func (m *Memory) takeAlike(a, b kubeversion.Version, upgrades []Upgrade) bool {
	if !a.Given() || !b.Given() || a.Below(kubeversion.OldestCurrent) || b.Below(kubeversion.OldestCurrent) {
		return false
	}
	differs := func(v crd.Version) bool {
		return !reflect.DeepEqual(m.server.TooNew(v.Schema, a), m.server.TooNew(v.Schema, b))
	}
	return !slices.ContainsFunc(upgrades, func(u Upgrade) bool {
		return slices.ContainsFunc(u.New, func(next *crd.CRD) bool {
			return slices.ContainsFunc(next.Versions(), differs) || next.Classic() != next && slices.ContainsFunc(next.Classic().Versions(), differs)
		})
	})
}

// answers holds the results of the latest calls of Check.
type answers struct {
	mu     sync.Mutex
	latest []answer
}

type answer struct {
	question
	results []Result
}

// These bound the memory of answers. One target takes a few calls, for each side of a change.
const mostAnswers, mostUpgradesInAnswer = 8, 10_000

func (m *Memory) answerTo(q question) (results []Result, found bool) {
	m.answers.mu.Lock()
	defer m.answers.mu.Unlock()
	if i := slices.IndexFunc(m.answers.latest, func(known answer) bool { return m.haveOneAnswer(known.question, q) }); i >= 0 {
		return m.answers.latest[i].results, true
	}
	return nil, false
}

// keep passes over results with an error: a CRD that made a gate panic could do so again in takeAlike.
func (a *answers) keep(q question, results []Result) {
	if len(results) == 0 || len(results) > mostUpgradesInAnswer || slices.ContainsFunc(results, func(r Result) bool { return r.Err != nil }) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.latest = append(slices.Delete(a.latest, 0, max(0, len(a.latest)+1-mostAnswers)), answer{q, results})
}
