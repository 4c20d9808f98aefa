package crdcheck

import (
	"fmt"
	"unique"

	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
)

// complete words a schema finding, and works out its impact.
func (c *checker) complete(e *entry) {
	if e.finding.Rule == ruleid.CRDInvalid {
		e.finding.New = nil // it served the ID, and is no value of the CRD
	}
	if e.first.change == nil {
		return
	}
	finding, change := e.finding, &e.first.change.Change
	finding.Message = describe(change)
	if finding.FromVersion != "" {
		finding.Message = fmt.Sprintf("from %s to %s, both served with no webhook: %s", finding.FromVersion, finding.Version, finding.Message)
	}
	if finding.Hazard {
		finding.Detail = append(finding.Detail, mergingDetail(change))
	}
	switch {
	case c.prover == nil:
	case e.firstHarmful.pair == nil:
		finding.Impact, finding.Detail = Harmless, append(finding.Detail, e.first.harmless)
	default:
		c.findWitness(e)
	}
}

func (c *checker) findWitness(e *entry) {
	defer giveUpOnPanic()
	finding := e.finding
	finding.Impact = Unproven
	met := e.firstHarmful
	w := c.prover.Find(*met.change, met.pair.examples)
	if w == nil && e.lastHarmful.pair != met.pair {
		met = e.lastHarmful
		w = c.prover.Find(*met.change, met.pair.examples)
	}
	var effect impact.Effect
	if w != nil {
		finding.Impact, effect = Breaking, w.Effect
		finding.Witness = &Witness{Outcome: Outcome(w.Outcome), Object: w.Object, Update: w.Update, ReadAs: w.ReadAs, Error: w.Error}
	}
	finding.Detail = append(finding.Detail, impact.Consequences(*met.change, effect)...)
}

// harmless gives the reason why a change is harmless, or nothing.
func harmless(c impact.Case) string {
	defer giveUpOnPanic()
	if reason, ok := impact.Harmless(c); ok {
		return reason
	}
	return ""
}

// giveUpOnPanic leaves a finding unproven when the server's code cannot cope
// with a schema.
func giveUpOnPanic() { _ = recover() }

type examplesKey struct {
	pair     *pair
	examples unique.Handle[string]
}

// failingExamples reports the old bundle's examples that the new CRDs refuse.
func (c *checker) failingExamples(pairs []*pair, examples []byte) (entries []*entry) {
	defer giveUpOnPanic()
	if len(examples) == 0 {
		return nil
	}
	handle := unique.Make(string(examples))
	for _, p := range pairs {
		if p.old == nil || p.next == nil || len(p.entries) == 0 {
			continue
		}
		entries = append(entries, c.examples.Get(examplesKey{p, handle}, func() (found []*entry) {
			for _, failure := range c.prover.FailingExamples(p.old, p.next, examples) {
				found = append(found, c.ledger.record(p, &sighting{Finding: Finding{
					Rule: ruleid.ExampleRefused, CRD: p.name(), Version: failure.Version, Hazard: true,
					Old: jsonText(failure.Name), New: jsonText(failure.Error),
					Message: fmt.Sprintf("the old bundle's own example %q is refused: %s", failure.Name, failure.Error),
				}}))
			}
			return found
		})...)
	}
	return entries
}
